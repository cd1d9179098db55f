//! What the names of the standard library's methods and macros suggest about types.
//!
//! Any type may have a method of any name, so a name never says whether a value is moved or has a
//! destructor. It only suggests where the arms of a switch have one type, which rustc then checks.

fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// The method returns one type, whatever it is called on.
pub fn is_query(method: &str) -> bool {
    let queries = "len count any all contains contains_key starts_with ends_with eq ne cmp \
                   partial_cmp position rposition len_utf8 capacity eq_ignore_ascii_case \
                   leading_zeros trailing_zeros count_ones";
    method.starts_with("is_") || listed(queries, method)
}

/// The method may return a wrapper that names the types of its receiver and arguments.
fn is_adaptor(method: &str) -> bool {
    let adaptors = "map filter filter_map flat_map flatten take_while skip_while map_while skip \
                    step_by rev enumerate zip chain cloned copied peekable inspect scan cycle fuse";
    listed(adaptors, method)
}

/// As [`is_adaptor`], but other types have a method of this name that borrows.
pub fn may_wrap(method: &str) -> bool {
    is_adaptor(method) || listed("take into_iter split rsplit splitn and_then then", method)
}

/// The method may return a type that no other method returns.
pub fn names_its_result(method: &str) -> bool {
    let iterators = "union intersection difference symmetric_difference keys values into_keys \
                     into_values to_lowercase to_uppercase matches rmatches";
    may_wrap(method) || listed(iterators, method)
}

/// The type of the result follows from the types of the receiver and the arguments.
pub fn is_determined(method: &str) -> bool {
    let determined = "iter iter_mut clone to_string to_owned to_vec next next_back peek first last \
                      min max pop unwrap expect unwrap_or unwrap_or_else unwrap_or_default ok \
                      ok_or ok_or_else map_err map_or lines find rfind nth keys values lock entry \
                      or_insert or_default join replace to_lowercase to_uppercase split_at fold \
                      windows chunks get_mut remove drain as_deref as_bytes as_str as_slice \
                      as_ptr chars char_indices bytes abs pow strip_prefix strip_suffix \
                      split_once split_whitespace to_digit";
    let families = ["checked_", "saturating_", "wrapping_", "trim"];
    families.iter().any(|start| method.starts_with(start))
        || may_wrap(method)
        || listed(determined, method)
}

/// The caller chooses the type of the result.
pub fn converts(method: &str) -> bool {
    listed("into try_into parse collect sum product unzip", method)
}

/// The function may make a container without naming what it holds.
pub fn starts_empty(function: &str, arguments: usize) -> bool {
    let sized = "with_capacity with_hasher channel sync_channel bounded";
    (arguments == 0
        && listed("new default uninit unbounded unbounded_channel null null_mut", function))
        || listed(sized, function)
}

/// The type has no parameters and no destructor.
pub fn is_primitive(name: &str) -> bool {
    listed("bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64", name)
}

/// The macro evaluates its arguments as ordinary expressions and never prints their text.
pub fn is_transparent(name: &str) -> bool {
    formats(name) || listed("vec json matches try r#try", name)
}

/// The macro takes a format string, which has to stay a literal.
pub fn formats(name: &str) -> bool {
    let formatters = "format format_args write writeln print println eprint eprintln panic \
                      unreachable todo unimplemented assert_eq assert_ne debug_assert_eq \
                      debug_assert_ne";
    listed(formatters, name)
}

/// As a statement, the macro declares nothing.
pub fn is_expression(name: &str) -> bool {
    is_transparent(name) || listed("assert debug_assert dbg", name)
}

pub fn is_assembly(name: &str) -> bool {
    listed("asm naked_asm global_asm", name)
}
