use super::*;
use crate::{Place, Settings, scan};
use syn::spanned::Spanned;

#[test]
fn ranges_count_the_byte_order_mark_the_shebang_and_carriage_returns() {
    let source = "\u{feff}#!/usr/bin/env größe\r\n// é\r\nfn f() {}\r\n";
    let parsed = parse(source).unwrap();
    assert_eq!(&source[parsed.range(parsed.file.items[0].span())], "fn f() {}");
    assert_eq!(parse("#![no_std]").unwrap().file.attrs.len(), 1);
}

#[test]
fn parses_edition_2015() {
    for source in [
        "trait T { fn f(&self, u8, &mut io::Write, Map<A, B>, a: ::B) -> u8; fn g<F: Fn()>(F); }",
        "type A = Box<Fn(u8) -> u8 + Send>; fn f(a: &'a mut ::std::ops::FnMut(), b: &(Fn() + Send)) {}",
        "fn async(dyn: u8, a: &dyn T) { let await = try!(dyn.try()); match 1 { 0...1 => async(dyn) } }",
        "impl T for Fn(u8) {} fn f<F: Send + Fn()>(a: impl Fn(), b: Box<for<'a> Fn(&'a u8)>) { E::Fn(1) }",
    ] {
        assert_eq!(parse(source).err(), None, "{source}");
    }
}

#[test]
fn an_error_is_where_the_right_edition_fails() {
    assert_eq!(parse("async fn f() {}\nfn 1").err().unwrap().line, 2);
    assert_eq!(parse("fn async() {}\nfn 1").err().unwrap().line, 2);
}

#[test]
fn finds_expressions_in_macros() {
    for (call, expected) in [
        ("vec![a; n + 1]", &["a", "n + 1"][..]),
        (r#"format!("{x}", x = a + b,)"#, &[r#""{x}""#, "a + b"]),
        ("matches!(a.b(), Some(1 | 2) if c > d)", &["a.b()", "c > d"]),
        (r#"json!({"a": [1, null, {k: -b}], (c): d})"#, &[r#""a""#, "1", "k", "-b", "(c)", "d"]),
        ("select! { a = b => c }", &[]),
    ] {
        let found = macro_exprs(&syn::parse_str(call).unwrap());
        let texts: Vec<_> = found.iter().map(|expr| &call[expr.span().byte_range()]).collect();
        assert_eq!(texts, expected);
    }
}

/// Ways to nest: what comes first, what repeats on each side of a core, and what comes last.
const NESTS: &[[&str; 5]] = &[
    ["fn f() {", "(", "a", ")", "}"],
    ["fn f() {", "{", "a", "}", "}"],
    ["fn f() {", "m![", "a", "]", "}"],
    ["fn f() {", "*", "a", "", "}"],
    ["fn f() {", "", "a", "?.b", "}"],
    ["fn f() {", "", "a", "[b]", "}"],
    ["fn f() {", "", "a", " as u8", "}"],
    ["fn f() {", "", "a", " + a", "}"],
    ["fn f() {", "return ", "a", "", "}"],
    ["fn f() {", "a = ", "a", "", "}"],
    ["fn f() {", "|a, b| ", "a", "", "}"],
    ["fn f() {", "if a {} else ", "{}", "", "}"],
    ["fn f() {", "match ", "a", " {}", "}"],
    ["fn f() { let ", "&", "a", "", "; }"],
    ["type A = ", "&", "a", "", ";"],
    ["type A = ", "A<1, ", "a", ">", ";"],
    ["type A = ", "impl Fn() -> ", "a", "", ";"],
    ["type A = ", "<", "a", ">::B", ";"],
    ["type A = ", "&'a ", "a", "", ";"],
    ["type A = ", "&mut ", "a", "", ";"],
    ["type A = ", "fn() -> ", "a", "", ";"],
    ["use ", "a::", "a", "", ";"],
    ["", "mod a {", "", "}", ""],
];

#[test]
fn whatever_is_not_refused_as_too_deep_fits_the_stack() {
    let check = || {
        for [first, left, core, right, last] in NESTS {
            let nest = |n| [*first, &left.repeat(n), core, &right.repeat(n), last].concat();
            assert!(parse(&nest(20_000)).err().unwrap().message.contains("too deeply"), "{left}");
            let depths: Vec<usize> = (0..20_000).collect();
            let deepest = depths.partition_point(|&n| depth::excess(&nest(n)).is_none()) - 1;
            assert!(deepest >= 400, "{left}{right}: only {deepest}");
            let settings = Settings { selection: "number".parse().unwrap(), ..Settings::default() };
            assert_eq!(scan(&nest(deepest), Place::default(), &settings).err(), None);
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

#[test]
fn long_is_not_deep() {
    for line in ["-1 << 2 | A,", "A | B => { -c }", "fn f() -> A<B> {}", "a.b(|c, d| e);", "|| a,"]
    {
        assert_eq!(depth::excess(&line.repeat(40_000)), None, "{line}");
    }
}

#[test]
fn edition_2015_gets_its_dyn_and_its_names() {
    for (old, new) in [
        (
            "&Fn() &'a FnOnce() *const ::core::ops::FnMut()",
            "&dyn Fn() &'a dyn FnOnce() *const dyn ::core::ops::FnMut()",
        ),
        (
            "let a = Fn(); a as Fn(); type A<T> = Fn();",
            "let a = Fn(); a as dyn Fn(); type A<T> = dyn Fn();",
        ),
        (
            "A<u8, Fn() -> B> A<u8, Fn()> where F: Fn() + B",
            "A<u8, dyn Fn() -> B> A<u8, Fn()> where F: Fn() + B",
        ),
        (
            "&'a dyn Fn() &'a impl Fn() &'a + Fn() &Fn[] &Other()",
            "&'a dyn Fn() &'a impl Fn() &'a + Fn() &Fn[] &Other()",
        ),
        ("for A<for<'a> Fn()>", "for A<dyn for<'a> Fn()>"),
        (
            "try + dyn as a; for dyn in b; dyn 'a + T",
            "r#try + r#dyn as a; for r#dyn in b; dyn 'a + T",
        ),
        (
            "fn f<F: Fn() -> u8>(&self, A<fn() -> B, C>, d: E, ...)",
            "fn f<F: Fn() -> u8>(&self, _: A<fn() -> B, C>, d: E, ...)",
        ),
    ] {
        let bare = |text: &str| text.replace(' ', "");
        assert_eq!(bare(&edition2015::modernize(old.parse().unwrap()).to_string()), bare(new));
    }
}

#[test]
fn depth_counts_what_can_nest_and_nothing_else() {
    // How much of the limit `code` takes, found by nesting it until it is refused.
    let depth = |code: &str| {
        let refused = |n: &usize| depth::excess(&format!("{}({code})", "!".repeat(*n))).is_some();
        depth::LIMIT
            - Vec::from_iter(0..depth::LIMIT).partition_point(|n| !refused(n))
            - depth::BRACKETS
    };
    for (code, expected) in [
        ("a /* - */ - b", 1),
        ("- - a; -b", 2),
        ("(- - a)(b)", 20),
        ("a & 1 * b", 2),
        ("&'a &mut *b", 13),
        ("A<B, C>, -d", 6),
        ("A<fn() -> B, C>", 29),
        ("1 < a, b << 1, c <<d, e", 10),
        ("|a, b| c, d", 3),
        ("a || b, 1 | c, d", 2),
        ("- - a => - b", 3),
        ("- {} #a", 18),
        ("- {} - a", 19),
    ] {
        assert_eq!(depth(code), expected, "{code}");
    }
}

#[test]
fn an_operator_that_compares_does_not_assign() {
    let source = "fn f() { a == b; a != b; a <= b; a >= b; a <<= b; }";
    let settings = Settings { selection: "statement".parse().unwrap(), ..Settings::default() };
    let found = scan(source, Place::default(), &settings).unwrap().mutations;
    assert_eq!(Vec::from_iter(found.iter().map(|it| &source[it.edit.range.clone()])), ["a <<= b;"]);
}

#[test]
fn what_is_neither_json_nor_a_pattern_has_no_expressions() {
    for call in [
        "matches!(a b)",
        "matches!(a, +)",
        "json!({a: +})",
        "json!({+: a})",
        "json!([a b])",
        "json!(+)",
    ] {
        assert_eq!(macro_exprs(&syn::parse_str(call).unwrap()).len(), 0, "{call}");
    }
}

#[test]
fn tokens_are_spelled_as_cargo_mutants_spells_them() {
    let spelled = spell(&"[a;2] b=c d=>e f||g".parse::<proc_macro2::TokenStream>().unwrap());
    assert_eq!(spelled, "[a; 2]b = c d => e f || g");
}
