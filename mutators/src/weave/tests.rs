//! Source in, source out. `tests/weave` shows with rustc that the woven code is right; these notice
//! a wider site or a needless check, which only cost time.

use super::*;
use crate::{Settings, scan};

fn weaver(source: &str, set: &str) -> (Vec<Edit>, Weaver) {
    let settings = Settings { selection: set.parse().unwrap(), ..Settings::default() };
    let mutations = scan(source, Default::default(), &settings).unwrap().mutations;
    let edits: Vec<_> = mutations.into_iter().map(|it| it.edit).collect();
    let weaver = Weaver::new(source, &edits, &Vec::from_iter((7..).take(edits.len())));
    (edits, weaver)
}

fn short(code: &str) -> String {
    let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if code.len() > 44 { format!("{}…{}", &code[..24], &code[code.len() - 16..]) } else { code }
}

/// Plans one edit of a function's body: `[old→new]` stands for `old`, which becomes `new`.
fn plan(body: &str) -> (String, Weaver) {
    let (before, rest) = body.split_once('→').unwrap();
    let ((before, old), (new, after)) =
        (before.rsplit_once('[').unwrap(), rest.split_once(']').unwrap());
    let before = format!("fn wide(_: u64) {{}} fn f(a: u8, s: S) -> u8 {{ {before}");
    let edit = Edit { range: before.len()..before.len() + old.len(), text: new.into() };
    let source = format!("{before}{old}{after} }}");
    let weaver = Weaver::new(&source, &[edit], &[7]);
    (source, weaver)
}

/// Checks which code the switch of an edit stands around, and so what its arm copies.
#[track_caller]
fn assert_site(body: &str, expected: &str) {
    let (source, weaver) = plan(body);
    assert_eq!(&source[weaver.sites[0].site.range.clone()], expected);
}

fn needs_plain_check(body: &str) -> bool {
    plan(body).1.switch(0).unwrap().check_plain
}

#[track_caller]
fn assert_woven(set: &str, source: &str, expected: &str) {
    let weaver = weaver(source, set).1;
    assert_eq!(weaver.weave(&|_| false).text, source);
    assert_eq!(weaver.weave(&|_| true).text.replace("__nsmut::", ""), expected);
}

#[test]
fn an_expression_becomes_a_match_with_the_original_first() {
    assert_woven(
        "condition",
        "fn f() { if a { b } }",
        "fn f() { if (match on(7) { 0 => (a), 1 => (true), _ => (false) }) { b } }",
    );
}

#[test]
fn switches_nest_and_no_line_moves() {
    assert_woven(
        "body,arithmetic",
        "fn f(a: u8) -> u8 {\n a\n - 1\n}",
        "fn f(a: u8) -> u8 {\n  match on(7) { 0 => { (match on(9) { 0 => (a\n - 1), \
         1 => (a + 1), _ => (a / 1) }) }, 1 => { 0 }, _ => { 1 } }\n}",
    );
}

#[test]
fn a_deleted_statement_is_an_empty_arm() {
    assert_woven(
        "statement",
        "fn f() -> u8 { g(); 0 }",
        "fn f() -> u8 {  match on(7) { 0 => { g(); }, _ => {  } } 0 }",
    );
}

#[test]
fn a_deleted_match_arm_gets_a_guard() {
    assert_woven(
        "match_arm",
        "fn f() { match a { 0 => b, _ => g } }",
        "fn f() { match a { 0 if on(7) == 0 => b, _ => g } }",
    );
}

#[test]
fn a_site_holds_all_that_a_new_precedence_regroups() {
    assert_site("g(a [+→-] 1, a)", "a + 1");
    assert_site("g(a * a [+→*] 1)", "a * a + 1");
    assert_site("g(a * a [*→+] 1 * a)", "a * a * 1 * a");
}

#[test]
fn a_site_widens_until_its_temporaries_would_be_dropped_anyway() {
    assert_site("g(s.len() [+→-] 1); 0", "s.len() + 1");
    assert_site("g(s.lock().len() [+→-] 1); 0", "g(s.lock().len() + 1);");
    assert_site("let n = s.lock().len() [+→-] 1; n", "s.lock().len() + 1");
    assert_site("if s.lock().len() [+→-] 1 > a { g() } 0", "s.lock().len() + 1 > a");
    assert_site("g(); let t = h(); t.lock().len() [+→-] 1", "let t = h(); t.lock().len() + 1");
}

#[test]
fn a_site_holds_a_number_that_only_the_removed_code_gives_a_type() {
    assert_site("let mut n = 0; [n += a;→] g(n); 0", "let mut n = 0; n += a; g(n); 0");
    for fixed in ["wide(n); 0", "n", "s[n]", "(n < a).into()", "let _m: u8 = n; 0"] {
        assert_site(&format!("let mut n = 0; [n += a;→] {fixed}"), "n += a;");
    }
    assert_site("let mut n = 0; [n += 1;→] g(n); 0", "n += 1;");
}

#[test]
fn an_edit_deep_in_a_wide_site_gets_a_marker() {
    let woven = plan("let mut n = 0; if c { [n += a;→] } g(n)").1.weave(&|_| true);
    let marker = MARKER_SITES.start + 7;
    assert!(woven.text.contains(&format!("if c {{  __nsmut::on({marker}); n += a; }}")));
    assert_eq!(woven.observed, [(0, Observed::Marker(marker))]);
}

#[test]
fn a_patch_is_checked_where_the_original_may_lend_its_arm_a_type() {
    assert!(needs_plain_check("let mut v = Vec::new(); [v.push(a);→] g(v); 0"));
    assert!(needs_plain_check("let v = made(); [wide(v);→] g(v); 0"));
    assert!(!needs_plain_check("let v = made(); [g(v);→] wide(v); 0"));
    assert!(!needs_plain_check("let mut v = Vec::new(); v.push(a); [v.push(a);→] 0"));
    assert!(!needs_plain_check("let mut v = Vec::<u8>::new(); [v.push(a);→] 0"));
    assert!(!needs_plain_check("[s.push(a);→] 0"));
}

#[test]
fn a_site_has_the_number_of_its_first_edit_and_arms_count_from_one() {
    let (edits, weaver) = weaver("fn f() { g(a + b, !c) }", "arithmetic,unary");
    let switches = (0..=edits.len()).map(|edit| weaver.switch(edit).map(|it| (it.site, it.arm)));
    assert_eq!(Vec::from_iter(switches), [Some((7, 1)), Some((7, 2)), Some((9, 1)), None]);
}

#[test]
fn large_copies_end_where_their_function_has_used_up_its_share() {
    let source = format!("fn f() {{ g(vec![{}]) }}", "item, ".repeat(400));
    let (edits, weaver) = weaver(&source, "entry");
    let woven = (0..edits.len()).filter_map(|edit| weaver.switch(edit)).count();
    let share = (128 << 10) + 8 * source.len();
    assert_eq!((edits.len(), woven), (400, share / (source.len() - 20)));
}

#[test]
fn const_fns_are_found_with_their_lines_and_calls() {
    let source = "fn plain() { a() }\nconst fn outer() {\n m::b().c(); assert!(d());\n \
                  const fn inner() { e() }\n}\nimpl T { const fn method() {} }";
    let found =
        const_fns(source).into_iter().map(|it| (it.name, it.lines, Vec::from_iter(it.calls)));
    let expected =
        r#"[("inner", 4..=4, ["e"]), ("outer", 2..=5, ["b", "c", "d"]), ("method", 6..=6, [])]"#;
    assert_eq!(format!("{:?}", Vec::from_iter(found)), expected);
}

#[test]
fn only_the_chosen_functions_lose_their_const() {
    let mut text =
        "const fn a() {} pub const unsafe extern \"C\" fn r#b() {}\nconst fn r#b() {}".to_owned();
    let found = const_fns(&text);
    remove_const(&mut text, [&found[1]]);
    assert_eq!(
        text,
        "const fn a() {} pub       unsafe extern \"C\" fn r#b() {}\nconst fn r#b() {}"
    );
}

#[test]
fn a_group_of_constants_becomes_calls_and_one_copy_for_each_arm() {
    let home = "pub const A: &[u8] =\n &[half(4)];\nconst fn half(n: u8) -> u8 { n / 2 }\n\
                const B: &'static str = if A.len() > 0 { \"\" } else { \"\" };\nconst _: () = assert!(A[0] > 0);\n\
                fn f() { g(A, B) }";
    let user = "use m::A; fn h() { m::A.len(); T::A; }";
    let at = home.find('/').unwrap();
    let edit = Edit { range: at..at + 1, text: "*".into() };
    let [group] = &constants::groups(&[home, user], &[(0, &edit)])[..] else { panic!("one group") };
    let rewritten =
        |file, text| constants::apply(text, group.rewrite(file, text, 3, "a.rs"), &mut []);
    let (switch, arms) = group.switch(home, 3, &[(1, &edit)]);
    let arms =
        arms.into_iter().map(|(arm, bytes)| format!("arm {arm}: {}\n", short(&switch[bytes])));
    let copy = group.rewrite_copy(1, 0, "A + m::A + u8::A + <T>::A + { const A: u8 = B; } + C");
    let parts = [rewritten(0, home), rewritten(1, user), switch.clone(), arms.collect(), copy];
    insta::assert_snapshot!(parts.join("\n\n"));
}

#[test]
fn a_mark_stands_under_each_cfg_around_its_edit() {
    let source = "#[cfg(a)] mod m { #[cfg(b)] fn f() { one; } #[inline] fn g() { #[cfg(c)] two(); }
        #[cfg_attr(d, inline, cfg(e))] fn h() { v![#[cfg(f)] three, four]; } #[cfg_attr(g, inline)] fn i() {
        match x { #[cfg(h)] five => (), } } } fn j() { six }";
    let deleted =
        ["one", "two", " #[cfg(c)] two();", "three", "four", "#[cfg(h)] five => (),", "six"];
    let edits = deleted.map(|old| (old, "")).into_iter().chain([("#[cfg(c)] two();", "()")]);
    let edit = |(old, text): (&str, &str)| {
        let start = source.find(old).unwrap();
        Edit { range: start..start + old.len(), text: text.into() }
    };
    let marked = mark(source, &Vec::from_iter(edits.map(edit).enumerate()));
    insta::assert_snapshot!(marked.strip_prefix(source).unwrap());
}
