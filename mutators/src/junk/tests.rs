use crate::{Place, Settings, scan};

/// What `set` finds in a function body, apart from what `classic` finds.
fn added(set: &str, code: &str) -> Vec<String> {
    let source = format!("fn f() {{ {code} }}");
    let settings = Settings { selection: set.parse().unwrap(), ..Settings::default() };
    let found = scan(&source, Place::default(), &settings).unwrap().mutations.into_iter();
    found.filter(|m| m.place != crate::Set::Classic).map(|m| m.description).collect()
}

#[test]
fn only_the_set_all_mutates_asides() {
    for code in [
        r#"let a = b; log::info!("got {}", a + 1);"#,
        r#"if a <= b { tracing::warn!("odd"); }"#,
        "let a = b; debug_assert!(a <= b);",
        "let a = b; list.reserve(16);",
        "String::with_capacity(16)",
        r#"a.expect("present")"#,
        r#"panic!("at {}", a + 1)"#,
        r#"let a = b; assert!(a, "text");"#,
        "const A: u8 = 4;",
        r#"Err(format!("cannot read {a}").into())"#,
        "let a; a = b;",
        "(vec![0; n], [0; N])",
        "(a..n).collect()",
        "if size_of::<A>() <= 8 { a }",
        "if cfg!(unix) { a }",
        "impl A { fn new() -> A { b } }",
    ] {
        assert_eq!(added("default", code), [""; 0], "{code}");
        assert_ne!(added("all", code), [""; 0], "{code}");
    }
}

#[test]
fn what_stands_next_to_an_aside_is_still_mutated() {
    assert_eq!(added("string", r#"Err(Missing("key"))"#).len(), 1);
    let code = "fn g() -> fmt::Result { a()?; b } fn h() -> io::Result<()> { a()?; b }";
    assert_eq!(added("swallow", code), ["ignore the error of a() in f::h"]);
    assert_eq!(added("default", r#"a.first().expect("one")"#), ["replace first with last in f"]);
    assert_eq!(added("default", r#"assert!(a == b, "text")"#), ["replace == with != in f"]);
}

#[test]
fn no_set_adds_what_is_never_run_or_is_the_original() {
    for code in [r#"env!("HOME")"#, "g::<4>()", "#[cfg(test)] let a = 1;", "let A(1..4) = a;"] {
        assert_eq!(added("all", code), [""; 0], "{code}");
    }
    assert_eq!(added("arithmetic", "m!(a * 1)"), ["replace * with + in f"]);
    assert_eq!(added("condition", "if true { a }"), ["replace condition true with false in f"]);
}

#[test]
fn one_effect_is_one_mutant() {
    assert_eq!(added("default", "a += 1; (a - 1, a < 4, a > 1)"), [""; 0]);
    assert_eq!(added("default", "a > 4"), ["replace 4 with 5 in f"]);
    assert_eq!(added("default", "g();"), [""; 0]);
    assert_eq!(added("statement", "g();"), ["delete statement g() in f"]);
    let expected = ["replace condition a with true in f", "delete statement g() in f"];
    assert_eq!(added("default", "if a { g(); }"), expected);
}
