//! The macros and attributes whose expansion is known. Any other may do anything with its input.

fn holds(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == name)
}

/// Of the standard library: they parse their input, so its spacing and a last comma mean nothing.
pub fn is_standard_macro(name: &str) -> bool {
    const NAMES: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
        vec format format_args print println eprint eprintln write writeln panic todo unreachable \
        unimplemented matches concat cfg env option_env include_str include_bytes module_path file \
        compile_error try addr_of addr_of_mut offset_of pin thread_local is_x86_feature_detected";
    holds(NAMES, name)
}

/// They define nothing that code outside can see, and give a position only to a message.
pub fn is_contained_macro(name: &str) -> bool {
    const NAMES: &str = "stringify line column dbg macro_rules trace debug info warn error log \
        log_enabled anyhow bail ensure eyre format_err json quote quote_spanned parse_quote \
        format_ident Token indoc formatdoc lazy_static bitflags cfg_if smallvec hashmap btreemap \
        assert_matches assert_snapshot assert_debug_snapshot assert_json_snapshot expect \
        assert_relative_eq assert_abs_diff_eq assert_approx_eq proptest prop_assert prop_assert_eq \
        prop_assert_ne prop_assume prop_oneof quickcheck select join try_join ready \
        forward_to_deserialize_any doctest";
    is_standard_macro(name) || holds(NAMES, name)
}

/// The compiler's own attributes and derives that leave a function to its callers, with the
/// predicates of `cfg_attr`.
pub fn is_inert_attribute(name: &str) -> bool {
    const NAMES: &str = "doc cfg allow warn deny forbid expect inline cold must_use deprecated \
        track_caller test ignore should_panic repr non_exhaustive default path macro_use \
        automatically_derived target_feature rustfmt clippy diagnostic mutants coverage \
        Debug Clone Copy PartialEq Eq PartialOrd Ord Hash Default \
        no_std no_main feature recursion_limit crate_name crate_type";
    holds(NAMES, name)
}

/// They read neither doc comments nor positions.
pub fn is_plain_attribute(name: &str) -> bool {
    const NAMES: &str = "macro_export no_mangle export_name link link_name link_section used \
        unsafe global_allocator proc_macro proc_macro_derive proc_macro_attribute \
        Serialize Deserialize serde error from source async_trait";
    is_inert_attribute(name) || holds(NAMES, name)
}

/// They may read doc comments, but no positions.
pub fn is_placeless_attribute(name: &str) -> bool {
    const NAMES: &str = "Parser Args Subcommand ValueEnum clap command arg value group \
        Error Display JsonSchema schemars Arbitrary";
    is_plain_attribute(name) || holds(NAMES, name)
}

/// With one of these, code can define what is found without its name.
pub fn is_defining_word(word: &str) -> bool {
    matches!(word, "impl" | "macro_rules" | "macro" | "mod" | "extern")
}

/// With one of these, code can learn where other code stands.
pub fn is_locating_word(word: &str) -> bool {
    matches!(word, "caller" | "Backtrace" | "set_hook" | "PanicInfo" | "PanicHookInfo")
}

/// After one of these, a parenthesis opens a tuple and no call.
pub fn is_keyword(word: &str) -> bool {
    const NAMES: &str = "as break const dyn else for if impl in let match mut move pub ref return \
        static where while yield";
    holds(NAMES, word)
}
