use crate::{Place, Settings, scan};

/// What `set` finds in a function body, apart from what `classic` finds.
fn added(set: &str, code: &str) -> Vec<String> {
    let source = format!("fn f() {{ {code} }}");
    let settings = Settings { selection: set.parse().unwrap(), ..Settings::default() };
    let found = scan(&source, Place::default(), &settings).unwrap().mutations.into_iter();
    found.filter(|m| !m.is_classic()).map(|m| m.description).collect()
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

#[test]
fn more_kinds_of_noise_are_found_only_in_all() {
    for code in [
        "g(debug_assert_eq!(a, 5))",
        "g(defmt::println!(5))",
        "fn size_hint() -> impl A { 5 }",
        "impl Debug for A { fn fmt() -> impl A { 5 } }",
        "let a = b; drop(a);",
        r#"let a = b; assert_eq!(a, b, "text");"#,
        r#"g(anyhow!("two words"))"#,
        "if a { info!(); warn!() }",
        "g(const { 5 })",
        "[a; 5]",
        "vec![0 ; n]",
        "impl Default for A { fn default() -> A { b } }",
    ] {
        assert_eq!(added("default", code), [""; 0], "{code}");
        assert_ne!(added("all", code), [""; 0], "{code}");
    }
}

#[test]
fn what_only_looks_like_noise_is_mutated() {
    for (set, code) in [
        ("condition", "if a { panic!() }"),
        ("condition", "if a { info!(); g() }"),
        ("condition", "if g() < 8 { a }"),
        ("condition", "if size_of::<A>() < b { a }"),
        ("number", "assert_eq!(a, 5)"),
        ("number", "assert_eq!(5, a)"),
        ("number", "vec![5, a]"),
        ("number", "m![5; a]"),
        ("number", "if cfg!(unix) { 5 }"),
        ("number", "a + 5"),
        ("number", "5 < a"),
        ("string", r#"g("two words")"#),
        ("string", r#"Err(" key ")"#),
        ("string", r#"Err(a(b(c(d(e(f("two words")))))))"#),
        ("statement", "if a { b = c; } g()"),
    ] {
        assert_ne!(added(&format!("classic,{set}"), code), [""; 0], "{code}");
    }
}

#[test]
fn an_operand_of_zero_or_one_hides_a_swap() {
    for code in ["m!(a + 0)", "m!(a -= 0)", "m!(a << 0)", "m!(a | 0)", "m!(a /= 1)"] {
        let count = |code: &str| added("arithmetic,bitwise", code).len();
        assert_eq!(count(code) + 1, count(&code.replace(['0', '1'], "2")), "{code}");
    }
    assert_eq!(["m!(-0)", "m!(!0)", "m!(-1)"].map(|code| added("unary", code).len()), [0, 1, 1]);
}

#[test]
fn a_boundary_repeats_a_number() {
    let count = |code| added("number,boundary", code).len();
    assert_eq!(["a >= 1_0", "a <= 1", "a <= 5"].map(count), [1, 1, 2]);
    assert_eq!(added("default", "a -= 1; g(a)").len(), 0);
}

#[test]
fn what_seldom_compiles_is_left_out() {
    assert_eq!(added("statement", "let a; match b { C => a = d, _ => {} } a"), [""; 0]);
    assert_eq!(added("swallow", "g(a()?)"), [""; 0]);
}
