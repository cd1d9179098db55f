//! Where rustc's errors in woven text lead.

use crate::rustc::Rustc;
use nsmut_mutators::weave::Blame;

/// The blame of each error that the mutants of `set` cause.
fn blames(source: &str, set: &str, edition: &'static str) -> Vec<String> {
    let mutations = crate::mutations(source, set);
    let edits: Vec<_> = mutations.iter().map(|mutation| mutation.edit.clone()).collect();
    let weaver = crate::weaver(source, &edits);
    assert!((0..edits.len()).all(|edit| weaver.switch(edit).is_some()));
    let woven = weaver.weave(&|_| true);
    let errors = Rustc::new(edition).build(&format!("{}\nfn main() {{}}", woven.text));
    let name = |edit: usize| mutations[edit].description.as_str();
    let describe = |blame| match blame {
        Blame::Arm { edit, certain: true } => format!("certain: {}", name(edit)),
        Blame::Arm { edit, certain: false } => format!("suspect: {}", name(edit)),
        Blame::Near(edits) => {
            format!("near: {}", Vec::from_iter(edits.into_iter().map(name)).join("; "))
        }
        Blame::Observer(_) | Blame::Nothing => "nothing".to_owned(),
    };
    errors
        .into_iter()
        .map(|error| describe(woven.blame(error.code.as_deref(), error.span)))
        .collect()
}

#[test]
fn a_missing_operator_or_default_is_certain() {
    let source = "struct S; impl std::ops::BitAnd for S { type Output = S; fn bitand(self, _: S) -> S { S } }
                  fn both(a: S, b: S) { let _c = a & b; }";
    let expected = [
        "certain: replace <impl std::ops::BitAnd for S>::bitand -> S with Default::default()",
        "certain: replace & with | in both",
        "certain: replace & with ^ in both",
    ];
    assert_eq!(blames(source, "classic", "2021"), expected);
}

#[test]
fn an_arm_of_another_type_is_only_a_suspect() {
    let source = "struct S; impl std::ops::Not for S { type Output = (); fn not(self) {} } fn f(a: S) { let _b = !a; }";
    assert_eq!(blames(source, "unary", "2021"), ["suspect: delete ! in f"]);
}

#[test]
fn a_moved_variable_leads_to_the_deleted_assignment() {
    let source =
        "fn f(mut a: String) -> usize { for _ in [(); 2] { drop(a); a = String::new() } a.len() }";
    let blames = blames(source, "statement", "2021");
    assert_eq!(blames[0], "near: delete statement a = String::new() in f");
}

#[test]
fn an_error_outside_all_woven_functions_is_not_the_weavers() {
    assert_eq!(blames("fn f() -> bool { f() } const A: u8 = ();", "classic", "2021"), ["nothing"]);
}

#[test]
fn the_runtime_is_found_in_edition_2015_and_without_a_prelude() {
    let source = "\u{feff}mod a { fn f(a: u8) -> u8 {\r\n a + 1 } }";
    assert_eq!(blames(source, "classic", "2015"), [""; 0]);
    let source = "#[no_implicit_prelude] mod a { fn f(a: u8) -> u8 { a + 1 } }";
    for edition in ["2015", "2024"] {
        assert_eq!(blames(source, "classic", edition), [""; 0]);
    }
}

#[test]
fn a_broken_let_chain_is_certain() {
    let source = "fn f(a: Option<bool>) { if let Some(_) = a && a.is_some() {} }";
    assert_eq!(blames(source, "logical", "2024"), ["certain: replace && with || in f"]);
}
