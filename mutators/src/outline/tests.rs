use super::*;

fn digests(source: &str, other: &str) -> Digests {
    let outlines = [source, other].map(|text| Outline::of(text).unwrap());
    Surroundings::of(outlines.iter()).digests(&outlines[0])
}

/// What falls when `old` becomes `new` in `source`: functions by key, `items`, or `test items`.
#[track_caller]
fn falls_beside(source: &str, old: &str, new: &str, other: &str) -> String {
    assert!(source.contains(old));
    let [before, after] = [source, &source.replacen(old, new, 1)].map(|it| digests(it, other));
    if before.items != after.items {
        return "items".into();
    } else if before.items_for_tests != after.items_for_tests {
        return "test items".into();
    }
    let stands = |it: &&Function| {
        after.functions.iter().any(|now| (&now.key, now.digest) == (&it.key, it.digest))
    };
    let fallen = before.functions.iter().filter(|it| !stands(it)).map(|it| it.key.as_str());
    fallen.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn falls(source: &str, old: &str, new: &str) -> String {
    falls_beside(source, old, new, "")
}

const FILE: &str = "/// Adds.
pub fn add(a: u8, b: u8) -> u8 { assert!(a<9); [a, b].iter().sum() }
#[derive(Debug)]
pub struct S { /** One. */ one: (u8,) }
impl Default for S { fn default() -> S { S { one: (add(0, 1),) } } }
trait T { fn given(&self) -> u8 { 7 } }
fn check() {}
#[cfg(test)]
mod tests {
    use super::*;
    #[test] fn sums() { assert_eq!(add(2, 3), 5); check() }
    #[test] fn other() {}
}";

#[test]
fn comments_and_layout_change_nothing() {
    for (old, new) in [
        ("/// Adds.", "\n\n// So.\n/// Sums.\n/// ```\n/// 1;\n/// ```"),
        ("One.", "Two."),
        ("b: u8)", "b: u8,\r\n)"),
        ("a<9)", "a < /* ten */ 9,)"),
        ("[a, b]", "[\n a,\n b,\n]"),
        ("add(0, 1)", "add(0, 1,)"),
    ] {
        assert_eq!(falls(FILE, old, new), "", "{new}");
    }
}

#[test]
fn a_body_concerns_only_its_function() {
    assert_eq!(falls(FILE, "a<9", "a<8"), "add");
    assert_eq!(falls(FILE, "1),)", "1))"), "Default for S::default");
    assert_eq!(falls(FILE, "{ 7 }", "{ 8 }"), "T::given");
    assert_eq!(falls(FILE, "#[test] fn sums", "#[test] #[should_panic] fn sums"), "tests::sums");
}

#[test]
fn any_other_item_concerns_all() {
    for (old, new) in
        [("a: u8", "a: i8"), ("(u8,)", "(u8)"), ("Debug", "Clone"), ("fn check", "fn f")]
    {
        assert_eq!(falls(FILE, old, new), "items", "{new}");
    }
    assert_eq!(falls(FILE, "use super::*;", "use super::*; impl T for S {}"), "test items");
}

#[test]
fn a_new_test_concerns_only_what_could_call_it() {
    let with = |item: &str| falls(FILE, "#[test] fn other", &format!("{item} #[test] fn other"));
    assert_eq!(with("#[test] fn new() {} fn helper() {}"), "");
    assert_eq!(with("#[test] fn add() {}"), "");
    assert_eq!(with("#[test] fn check() {}"), "tests::sums");
    assert_eq!(with("fn add(_: u8, _: u8) -> u8 { 5 }"), "tests::sums");
    assert_eq!(with("use std::ops::Add;"), "tests::sums, tests::other");
    assert_eq!(with("#[test] fn new() { impl T for S {} }"), "test items");
    let module = "#[cfg(test)] mod more { use std::ops::Add; #[test] fn new() {} } fn check";
    assert_eq!(falls(FILE, "fn check", module), "");
}

#[test]
fn a_test_that_code_calls_is_not_alone() {
    let functions = digests("#[test] fn a() {} #[test] fn b() { a() } fn c() {}", "").functions;
    assert_eq!(Vec::from_iter(functions.iter().map(|it| it.is_lone_test)), [false, true, false]);
}

#[test]
fn a_test_that_another_file_can_name_concerns_that_file() {
    let [before, after] =
        ["mod a;", "mod a; #[test] fn check() {}"].map(|root| digests("fn f() { check() }", root));
    assert_ne!(before.functions[0].digest, after.functions[0].digest);
}

#[test]
fn a_body_that_acts_without_being_entered_is_an_item() {
    let macros = "macro_rules! outer { () => { inner!() } } macro_rules! inner { () => { impl T for S {} } }";
    for source in [
        "const fn f() -> u8 { 1 }",
        "async fn f() -> u8 { 1 }",
        "fn f() -> Box<impl Sized> { Box::new(1) }",
        "fn f() { impl S { const N: u8 = 1; } }",
        "fn f() { #[macro_export] macro_rules! m { () => { 1 } } }",
        "fn f() { #[no_mangle] fn g() -> u8 { 1 } }",
        "fn f() { outer!(); 1; }",
        "fn f() { foreign!(1); }",
        "fn f<const N: u8>() { const { assert!(N > 1) } }",
        "#[cfg_attr(unix, foreign)] fn f() { 1; }",
        "#[foreign] impl S { fn f() { 1; } }",
        "fn f() { #![allow(unused)] 1; }",
        "impl A { fn f() { 1; } } impl B { fn f() {} }",
    ] {
        assert_eq!(falls_beside(source, "1", "2", macros), "items", "{source}");
    }
}

#[test]
fn code_that_sees_its_layout_depends_on_it() {
    let macros = "macro_rules! here { () => { line!() } } macro_rules! say { ($a:expr) => { stringify!($a) } }";
    let moved = |source: &str| falls_beside(&format!(" {source}"), " ", "\n", macros);
    assert_eq!(moved("fn f() -> u32 { line!() } fn g() {}"), "f");
    assert_eq!(moved("fn f() -> u32 { here!() }"), "f");
    assert_eq!(moved("const L: u32 = column!();"), "items");
    assert_eq!(moved("fn f() -> &'static str { say!(a+b) }"), "");
    assert_eq!(falls_beside("fn f() { say!(a+b); }", "+", " + ", macros), "f");
    assert_eq!(falls("/// Help.\n#[derive(Parser)] struct A;", "Help", "Aid"), "items");
    assert!(digests("fn f() { Location::caller(); }", "").functions[0].locates);
}

#[test]
fn a_macro_is_found_by_position() {
    let (test, rules) = ("#[test] fn t() { m!() }", "macro_rules! m { () => { () } }");
    let source = format!("{rules} {test} {rules}");
    assert_eq!(falls(&source, &format!("{test} {rules}"), &format!("{rules} {test}")), "t");
}

#[test]
fn only_a_path_that_plainly_ends_otherwise_includes_no_source() {
    let includes = |path: &str| {
        Outline::of(&format!("const A: &str = include_str!({path});")).unwrap().includes_source
    };
    let paths = [r#""a.txt""#, r#"concat!(env!("D"), "/a.js")"#, r#""a.rs""#, "file!()"];
    assert_eq!(paths.map(includes), [false, false, true, true]);
}

#[test]
fn probes_move_no_line_and_can_be_told_from_the_text() {
    let source =
        "\u{feff}fn a(f: fn(u8)) -> [u8; 1] {\r\n fn a() {} [1] }\nconst fn b() {}\nfn c() {}";
    let functions = digests(source, "").functions;
    let probed = insert_probes(source, functions.iter().zip(7..)).unwrap();
    let probe = |site| format!("{{{{ extern crate __nsmut; __nsmut::on({site}); }}");
    let expected = source.replace("{\r", &(probe(7) + "\r"));
    assert_eq!(probed.text, expected.replace("c() {", &format!("c() {}", probe(8))));
    for word in ["fn a", "[1]", "const"] {
        assert_eq!(Some(probed.offset_before(probed.text.find(word).unwrap())), source.find(word));
    }
    let is_in_probe = |word| probed.is_in_probe(probed.text.find(word).unwrap());
    assert_eq!(["{ extern", "on(8", "[1]", "fn a"].map(is_in_probe), [true, true, false, false]);
    assert!(insert_probes("fn a() {}", functions.iter().zip(7..)).is_none());
}
