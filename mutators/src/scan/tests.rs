use super::*;
use proptest::prelude::*;
use std::collections::HashSet;

fn run(source: &str, selection: &str) -> Scan {
    let settings = Settings {
        selection: selection.parse().unwrap(),
        error_values: vec![error_value("E :: new ( 1 )").unwrap()],
        skip_calls: vec!["ignored".to_owned()],
    };
    scan(source, Place::default(), &settings).unwrap()
}

fn names(source: &str, selection: &str) -> Vec<String> {
    run(source, selection).mutations.into_iter().map(|m| m.description).collect()
}

fn keys(source: &str, selection: &str) -> Vec<[u8; 32]> {
    run(source, selection).mutations.iter().map(|m| m.key).collect()
}

#[test]
fn names_hold_the_items_around_a_mutant() {
    let source = "mod m { impl<'a> fmt::Display for S<'a, T> { fn fmt(&self) -> fmt::Result {
        match !a { A::B(1|2) | C { d, .. } => e, _ if f
            .g() => h, _ => i } } } } const N: i8 = -1;";
    let inside = " in m::<impl fmt::Display for S<'a, T>>::fmt";
    let body = "replace m::<impl fmt::Display for S<'a, T>>::fmt -> fmt::Result with";
    let expected = [
        format!("{body} Ok(Default::default())"),
        format!("{body} Err(E::new(1))"),
        format!("delete match arm A::B(1 | 2) | C{{d, ..}}{inside}"),
        format!("replace match guard f .g() with true{inside}"),
        format!("replace match guard f .g() with false{inside}"),
        format!("delete !{inside}"),
        "delete -".to_owned(),
    ];
    assert_eq!(names(source, "classic"), expected);
}

#[test]
fn tests_and_what_the_user_excludes_are_never_mutated() {
    let source =
        "#[test] fn a() { !x } #[tokio::test] fn b() { !x } #[cfg(test)] mod c { fn c() { !x } }
        #[mutants::skip] impl D { fn d() { !x } } #[cfg_attr(test, mutants::skip)] fn e() { !x }
        const F: u8 = ignored(!x) .ignored(!y);";
    assert_eq!(names(source, "all"), [""; 0]);
}

#[test]
fn default_looks_where_classic_does_not() {
    let source =
        "impl A { fn new() -> impl B { !a } } impl Default for A { fn default() -> impl B { !a } }
        fn m() -> impl B { m!(!a) }";
    assert_eq!(names(source, "classic"), [""; 0]);
    let places = ["A::new", "<impl Default for A>::default", "m"];
    assert_eq!(names(source, "default"), places.map(|place| format!("delete ! in {place}")));
}

#[test]
fn code_under_a_cfg_or_in_a_macro_is_conditional() {
    let source = "#[inline] fn a() { !x } #[cfg(unix)] impl B { fn b() { !x } } fn c() { m!(!x) }
        fn d() { #[cfg(unix)] g(!x) } fn e() { !x }";
    let found: Vec<_> = run(source, "unary").mutations.iter().map(|m| m.conditional).collect();
    assert_eq!(found, [false, true, true, true, false]);
}

#[test]
fn a_skip_comment_covers_its_item_statement_or_line() {
    let source = "
        // nsmut: skip item
        /// Doc.
        fn a() { !x }
        #[inline]
        // nsmut: skip(unary): after attributes
        fn b() {
            !x
        }
        fn c() {
            // nsmut: skip statement
            g(!x,
              !y);
            h(!x, // nsmut: skip(logical, unary) first line
              !y);
            i(!x,
              !y, // nsmut: skip line
              !z);
            j(\"// nsmut: skip in a string\", !x)
        }";
    let scan = run(source, "classic");
    let reasons: Vec<_> =
        scan.mutations.iter().map(|m| m.skipped.as_deref().unwrap_or("")).collect();
    let c = ["", "statement", "statement", "first line", "first line", "", "line", "", ""];
    assert_eq!(reasons, [&["item", "item", "", "after attributes"][..], &c].concat());
    assert_eq!(scan.warnings, []);
}

#[test]
fn a_comment_that_suppresses_nothing_in_any_set_gets_a_warning() {
    let source = "// nsmut: skip\nstruct A;\n// nsmut: skip(unery)\n// nsmut: skipp\nfn f() {
        g(1); // nsmut: skip(number) a family that is not selected\n h() }";
    let warnings = run(source, "classic").warnings;
    assert_eq!(warnings.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 3, 4]);
    assert!(warnings[1].1.ends_with("did you mean `unary`?"));
}

#[test]
fn keys_survive_reformatting_and_edits_elsewhere() {
    let before = "fn f(a: u8) { g(a + 1, |b| b - 2); match a { 0 => h(a + 1)?, _ => {} } }";
    let after =
        "fn other() { a + 1 }\r\n\r\nfn f(a: u8) {\r\n let new = c + 1;\r\n g(\r\n a + 1, // why
        |b| { b - 2 },\r\n); match a { 0 => { h(\r\na + 1,\r\n)? } _ => {} } }";
    let later: HashSet<_> = keys(after, "all").into_iter().collect();
    for mutation in run(before, "all").mutations {
        assert!(later.contains(&mutation.key), "{}", mutation.description);
    }
}

fn expression() -> impl Strategy<Value = String> {
    let leaves = ["a", "1", "0.5", "true", "\"s\"", "'c'", "None", "*p"];
    let forms = [
        "$+$",
        "($<=$)",
        "$&&$",
        "$|&$",
        "-$",
        "!$",
        "g($,$)",
        "($).min($)",
        "Some($)",
        "vec![$,$]",
        "a[($)..($)]",
        "(if($){$}else{$})",
        "({g($)?;if a{return;}a=$;$})",
        "json!({\"k\":($)})",
        "(match a{1=>$,_ if($)=>$,_=>a})",
        "(S{a:$,..b})",
    ];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(str::to_owned);
    leaf.prop_recursive(3, 12, 4, move |inner| {
        (prop::sample::select(forms.to_vec()), [inner.clone(), inner.clone(), inner]).prop_map(
            |(form, parts)| {
                let parts = std::iter::once("").chain(parts.iter().map(String::as_str).cycle());
                parts.zip(form.split('$')).flat_map(|(part, glue)| [part, glue]).collect()
            },
        )
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn all_holds_the_other_sets_under_the_same_unique_keys(code in expression()) {
        let source = format!("fn f() {{ g({code}); g({code}); }}");
        let [classic, default, all] = ["classic", "default", "all"].map(|set| {
            let found = run(&source, set).mutations;
            let keys: HashSet<_> = found.iter().map(|m| m.key).collect();
            assert_eq!(keys.len(), found.len());
            found.into_iter().map(|m| (m.key, m.edit)).collect::<HashSet<_>>()
        });
        assert!(classic.is_subset(&all) && default.is_subset(&all));
    }

    #[test]
    fn every_mutant_is_new_and_parses(code in expression()) {
        let source = format!("fn f() {{ {code} }}");
        for mutation in run(&source, "all").mutations {
            let mutated = mutation.edit.apply(&source);
            assert_ne!(mutated, source);
            assert_eq!(syntax::parse(&mutated).err(), None, "{mutated}");
        }
    }
}

#[test]
fn classic_reads_attributes_only_where_cargo_mutants_does() {
    let counts = |code: &str| {
        let source = code.replace('@', "#[cfg(test)]");
        ["classic", "all"]
            .map(|set| names(&source, set).iter().filter(|it| it.starts_with("delete !")).count())
    };
    for item in [
        "#![cfg(test)] fn f() { !x }",
        "@ trait T { fn f() { !x } }",
        "trait T { @ fn f() { !x } }",
        "impl T { @ fn f() { !x } }",
    ] {
        assert_eq!(counts(item), [0, 0], "{item}");
    }
    for item in ["@ const A: u8 = !x;", "@ static A: u8 = !x;", "impl T { @ const A: u8 = !x; }"] {
        assert_eq!(counts(item), [1, 0], "{item}");
    }
    for code in ["g(!x)", "a.g(!x)", "match !x {}", "S { a: !x }", "!x"] {
        assert_eq!(counts(&format!("fn f() {{ [@ {code}] }}")), [0, 0], "{code}");
    }
    for code in [
        "{ g(1) }",
        "for a in b { g(1) }",
        "if a { g(1) }",
        "loop { g(1) }",
        "return 1;",
        "g(1)?;",
        "unsafe { g(1) }",
        "while a { g(1) }",
        "let a = 1;",
        "m!(1);",
    ] {
        let source = format!("fn f() {{ #[cfg(test)] {code} }}");
        assert_eq!(names(&source, "number"), [""; 0], "{code}");
        let has_classic = !code.starts_with("m!");
        assert_eq!(counts(&source.replace('1', "!x"))[0], usize::from(has_classic), "{code}");
    }
}

#[test]
fn the_wider_sets_heed_test_code_and_skips_on_anything() {
    let heads = [
        "#[cfg(all(unix, test))]",
        "#[mutants::skip]",
        "#[cfg_attr(feature = \"a\", inline, cfg_attr(any(), ::mutants::skip))]",
        "#[cfg(all(unix, a))]",
    ];
    for place in [
        "@ fn g() { 5 * x }",
        "@ mod m { fn g() { 5 * x } }",
        "@ enum E { A = 5 * x }",
        "enum E { @ A = 5 * x }",
        "trait T { @ const A: u8 = 5 * x; }",
        "@ { g(5 * x) }",
        "@ let a = 5 * x;",
        "@ a += 5 * x;",
        "@ a.b[5 * x] = c;",
        "g(@ |a| 5 * x)",
        "g(@ (5 * x))",
        "S { @ a: 5 * x, ..b }",
        "match a { @ 1 => 5 * x, _ => b }",
        "match a { @ b if 5 * x => c }",
    ] {
        let is_mutated = |head| {
            let source = format!("fn f() {{ h; {} }}", place.replace('@', head));
            assert!(!names(&source, "classic").is_empty());
            names(&source, "all").iter().any(|name| !name.starts_with("replace f with"))
        };
        assert_eq!(heads.map(is_mutated), [false, false, false, true], "{place}");
    }
}

#[test]
fn types_patterns_and_attributes_have_only_classic_mutants() {
    let source = "#[a = 2 - 5] fn f(a: [u8; 2 - 5]) { let 2..5 = g::<{ 2 - 5 }>(); }
                  trait T { const A: u8 = 2 - 5; }";
    assert_eq!((names(source, "arithmetic").len(), names(source, "number").len()), (8, 0));
}

#[test]
fn a_skip_comment_covers_a_module_and_the_end_of_a_statement() {
    let source = "mod a;\n// nsmut: skip(unary) b (c)\nmod b;\nmod c;\nfn f() {\n g(!x,\n !y\n ); // nsmut: skip end\n !z }";
    let scan = run(source, "unary");
    assert_eq!(Vec::from_iter(scan.modules.iter().map(|it| it.skips.len())), [0, 1, 0]);
    let reasons = Vec::from_iter(scan.mutations.iter().map(|it| it.skipped.as_deref()));
    assert_eq!(reasons, [Some("end"), Some("end"), None]);
}

/// Users keep ids in `--known-misses` files, so these must never change.
#[test]
fn keys_stay_as_they_were_released() {
    let long = "x".repeat(70);
    let source = format!(
        "fn f(a: u8) -> u8 {{ g(h(a + 1, [b,]) - c::<D,>(e) > 2, \"{long}\r\n\" == i.j.k.l.m.n.o.p.q); \
         match a {{ 0 => !a, _ => m!(-a) }} }}"
    );
    let ids = run(&source, "all").mutations.into_iter();
    let ids =
        ids.map(|it| format!("{} {}\n", &blake3::Hash::from(it.key).to_hex()[..8], it.description));
    insta::assert_snapshot!(String::from_iter(ids));
}

#[test]
fn each_family_says_what_it_changes() {
    let source = r#"fn f(_a: u8, b_: u8) { Regex::new("^a*"); vec![c, d]; S { e, ..f };
        g(the_first_long_argument, the_second_long_argument, the_third); }"#;
    insta::assert_snapshot!(
        names(source, "regex,entry,struct_field,parameter,statement").join("\n")
    );
}
