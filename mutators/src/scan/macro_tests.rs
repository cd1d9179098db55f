//! Mutants in macro calls and in `macro_rules!`.

use super::*;
use proptest::prelude::*;

fn run(source: &str, selection: &str) -> Scan {
    let settings = Settings { selection: selection.parse().unwrap(), ..Settings::default() };
    scan(source, Place::default(), &settings).unwrap()
}

fn names(source: &str, selection: &str) -> Vec<String> {
    run(source, selection).mutations.into_iter().map(|it| it.description).collect()
}

/// What `families` turn the body of a rule into.
fn rule(matcher: &str, body: &str, families: &str) -> Vec<String> {
    let head = format!("macro_rules! m {{ ({matcher}) => {{");
    let source = format!("{head} {body} }} }}");
    let patched = |it: Mutation| {
        let text = it.edit.apply(&source);
        Vec::from_iter(text[head.len()..text.len() - 3].split_whitespace()).join(" ")
    };
    run(&source, families).mutations.into_iter().map(patched).collect()
}

#[test]
fn items_in_a_call_are_mutated_as_if_they_stood_outside() {
    for call in [
        "cfg_rt! { @ }",
        "feature! { #![feature = \"a\"] @ }",
        "cfg_a! { cfg_b! { @ } }",
        "cfg_if::cfg_if! { if #[cfg(a)] { use b; } else { cfg_b! { @ } } }",
        "cfg_select! { feature = \"a\" => {} _ => { @ } }",
        "pin_project! { struct A { #[pin] a: B } @ }",
    ] {
        let item = "impl A { fn f() -> bool { !a } }";
        let source = call.replace('@', item);
        assert_eq!(names(&source, "default"), names(item, "default"), "{call}");
        assert_eq!(names(&source, "classic"), [""; 0]);
    }
    assert_eq!(names("impl A { cfg_rt! { fn f() { !a } } }", "unary"), ["delete ! in A::f"]);
}

#[test]
fn the_parts_of_a_select_are_mutated() {
    let source = "fn f() { select! { biased; Some(1) = g(2), if a > 3 => h(4), _ = b => { i(5); }
                  recv(c) -> d => 6, else => {} } }";
    let numbers = Vec::from_iter((2..7).map(|n| format!("replace {n} with {} in f", n + 1)));
    assert_eq!(names(source, "number"), numbers);
}

#[test]
fn test_code_in_a_macro_is_not_mutated() {
    for call in [
        "cfg_if! { if #[cfg(test)] { @ } }",
        "cfg_if! { if #[cfg(not(test))] {} else if #[cfg(a)] { @ } else { @ } }",
        "cfg_rt! { #[test] @ }",
        "#[cfg(test)] cfg_rt! { @ }",
        "quickcheck! { @ }",
        "cases! { #[test] fn g(a in 0..5) { @ } }",
        "#[cfg(test)] macro_rules! m { () => { @ } }",
        "macro_rules! test_it { () => { @ } }",
        "macro_rules! m { ($n:ident) => { #[test] fn $n() { @ } } }",
        "fn g() -> impl A { quote! { @ } }",
    ] {
        assert_eq!(names(&call.replace('@', "fn f() { !a }"), "unary"), [""; 0], "{call}");
    }
}

#[test]
fn modules_and_included_files_are_found_whatever_is_selected() {
    let source = r#"cfg_if! { if #[cfg(a)] { mod a; } else { include!("b.rs"); } }
                    #[cfg(test)] mod c; fn f() { include!("d.in"); include!(concat!("e")) }"#;
    let Scan { modules, includes, .. } = run(source, "none");
    let modules = Vec::from_iter(modules.iter().map(|it| (&*it.own.name, it.place.for_tests)));
    assert_eq!(modules, [("a", false), ("c", true)]);
    assert_eq!(Vec::from_iter(includes.iter().map(|it| &it.path)), ["b.rs", "d.in"]);
}

#[test]
fn code_in_a_macro_leaves_the_ids_around_it_alone() {
    let plain = "#[cfg(b)] fn f() { g(); h() }";
    let keys =
        |source: &str| Vec::from_iter(run(source, "statement").mutations.iter().map(|it| it.key));
    assert_eq!(keys(&format!("cfg_a! {{ {plain} }} {plain}"))[1..], keys(plain));
}

#[test]
fn a_skip_comment_covers_an_item_in_a_macro() {
    let source = "macro_rules! m { () => {\n// nsmut: skip why\nfn f() {\n!a\n}\nfn g() { !a } } }";
    let found = run(source, "unary").mutations;
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.skipped.is_some())), [true, false]);
}

#[test]
fn a_rule_is_mutated_with_each_kind_of_metavariable() {
    let matcher = "$v:vis $n:ident $t:ty, $l:lifetime $b:block $i:item $s:stmt, $p:pat, $e:expr, \
                   $o:tt $(#[$m:meta])* $($w:tt)*";
    for body in [
        "!$e",
        "$(#[$m])* $v fn $n<$l>(a: &$l $t) -> <$t as $crate::A>::B { !a }",
        "$i $s; if !a $b",
        "match $e { $p => !($e $o 1), }",
        "impl A { fn f() { !a } $($w)* }",
        "impl<T> A $(where $($w)*)? { fn f() { !a } }",
        "$crate::other!(@step $n { fn f(a, b) { !a } })",
        "macro_rules! inner { ($x:expr) => { !$x } }",
    ] {
        assert_eq!(
            rule(matcher, body, "unary"),
            [body.replacen(" !", " ", 1).replace("!$e", "$e")]
        );
    }
    assert_eq!(rule(matcher, "other! { f<$l, $t>() }", "comparison"), [""; 0]);
    assert_eq!(rule(matcher, "$e $o $e", "arithmetic"), [""; 0]);
}

#[test]
fn names_and_values_spell_metavariables() {
    let source =
        "macro_rules! m { ($n:ident $t:ty) => { impl A for $t { fn $n() -> bool { a } } } }";
    assert_eq!(names(source, "body")[0], "replace m!::<impl A for $t>::$n -> bool with true");
    assert_eq!(rule("$e:expr", "g($e)?; a", "swallow"), ["let _ = g($e); a"]);
}

#[test]
fn a_repetition_stays_whole_and_keeps_something_to_repeat() {
    let mutants = |body, families| rule("$($e:expr),*", body, families);
    assert_eq!(mutants("0 $(- $e)*", "arithmetic"), ["0 $(+ $e)*", "0 $(/ $e)*"]);
    assert_eq!(mutants("a; $(g($e);)*", "statement"), ["a;"]);
    assert_eq!(mutants("a; $(g($e));*;", "statement"), ["a;"]);
    assert_eq!(mutants("$(g($e); h();)*", "statement"), ["$(g($e); )*"]);
    assert_eq!(mutants("fn f() { $(g($e);)* h() }", "body"), ["fn f() { () }"]);
    assert_eq!(mutants("if $($e)&&* { a }", "condition"), ["if true { a }", "if false { a }"]);
    assert_eq!(mutants("[$(Some($e)),*]", "option"), [""; 0]);
    assert_eq!(mutants("match a { $($e => b,)* _ => c }", "match_arm"), ["match a { _ => c }"]);
}

fn tokens() -> impl Strategy<Value = String> {
    let words =
        "$e $t $b $i $o $crate $ a 1 \"é\" + * ! , ; = => if else fn impl mod let #[test] é";
    let word = prop::sample::select(Vec::from_iter(words.split(' '))).prop_map(str::to_owned);
    let forms = [
        "@ @",
        "(@)",
        "{@}",
        "$(@)*",
        "$(@),*",
        "$(@;)?",
        "@ + @",
        "g(@, @)",
        "m!{@}",
        "vec![@]",
        "{ g(@); @ }",
        "if @ { @ }",
        "fn f() { @ }",
        "match a { @ => @, _ => 1 }",
    ];
    word.prop_recursive(4, 16, 2, move |inner| {
        (prop::sample::select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replacen('@', &a, 1).replacen('@', &b, 1))
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_tokens_give_patches_and_markers_that_keep_their_brackets(code in tokens()) {
        let source = format!(
            "macro_rules! m {{ ($e:expr, $t:ty, $b:block $i:item $o:tt) => {{ {code} }} }} n! {{ {code} }}"
        );
        let edits = Vec::from_iter(run(&source, "all").mutations.into_iter().map(|it| it.edit));
        let marked = crate::weave::mark(&source, &Vec::from_iter(edits.iter().cloned().enumerate()));
        for text in edits.iter().map(|edit| edit.apply(&source)).chain([marked]) {
            assert_eq!(syntax::parse(&text).err(), None, "{text}");
        }
    }
}
