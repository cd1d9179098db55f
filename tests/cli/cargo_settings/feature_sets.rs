//! `--feature-set`: several builds, and one report.

use crate::project::{MANIFEST, Project, Report};

const LIBRARY: &str = r#"
#[cfg(all(feature = "left", feature = "right"))]
compile_error!("choose one");
#[cfg(feature = "left")]
pub fn left() -> u8 { 7 }
#[cfg(feature = "right")]
pub fn right() -> u8 { 7 }
#[cfg(feature = "third")]
pub mod third;
pub fn shared() -> u8 { 7 }
pub fn unchecked() -> u8 { 7 }
"#;

const TESTS: &str = r#"use subject::*;
#[cfg(feature = "left")] #[test] fn on_the_left() { assert_eq!(left(), 7); shared(); unchecked(); }
#[cfg(feature = "right")] #[test] fn on_the_right() { assert_eq!((right(), shared()), (7, 7)); }
"#;

fn project() -> Project {
    let features = "[features]\ndefault = ['left']\nleft = []\nright = []\nthird = []\n";
    let project = Project::of(&[
        ("Cargo.toml", &format!("{MANIFEST}{features}")),
        ("src/lib.rs", LIBRARY),
        ("src/third.rs", "pub fn third() -> u8 { 7 }\n"),
        ("tests/it.rs", TESTS),
    ]);
    project.append("nsmut.toml", "re = 'with 0'\nfeature-set = ['default', 'right']\n");
    project
}

fn verdicts(report: &Report) -> [&str; 5] {
    let of = |name| report.mutant(&format!("replace {name} -> u8 with 0"))["verdict"].as_str();
    ["left", "right", "shared", "unchecked", "third"].map(|name| of(name).unwrap())
}

#[test]
fn features_that_exclude_each_other_give_one_report_without_a_false_miss() {
    let (project, both) = (project(), ["killed", "killed", "killed", "survived", "not_compiled"]);
    let report = project.run("", 2);
    assert_eq!(verdicts(&report), both);
    assert_eq!(report.mutant("replace third -> u8 with 0")["evidence"], "with the feature `third`");
    let shared = report.id("replace shared -> u8 with 0");
    project
        .sh(&format!("nsmut show {shared}"))
        .exits(0)
        .prints("running 1 test")
        .prints("on_the_right");

    let again = project.run("", 2);
    assert_eq!((verdicts(&again), again.reused()), (both, 5));
    project.sh("nsmut run").exits(2).prints("with the feature `third`");
    // A stored kill goes with the set that made it.
    let report = project.run("--feature-set default", 2);
    assert_eq!(
        verdicts(&report),
        ["killed", "not_compiled", "survived", "survived", "not_compiled"]
    );
}

#[test]
fn a_test_that_only_a_later_set_has_cannot_be_weakened_unnoticed() {
    let project = project().committed();
    project.edit(
        "tests/it.rs",
        "assert_eq!((right(), shared()), (7, 7));",
        "assert_eq!(right(), 7);",
    );
    assert_eq!(project.run("--since base", 2).misses(), ["replace shared -> u8 with 0"]);
}
