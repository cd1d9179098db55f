//! Stored verdicts never change an answer.

use crate::project::*;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

#[test]
fn an_unchanged_rerun_builds_nothing_and_reuses_every_verdict() {
    let project = Project::with(&[]).committed();
    let first = project.run("", 2);
    assert_eq!(first.reused(), 0);
    // Without user namespaces nothing could be built or run.
    let confined = "unshare -r sh -ec 'echo 0 > /proc/sys/user/max_user_namespaces; nsmut run'";
    assert_eq!(project.sh(&format!("touch src/lib.rs; {confined}")).exits(2).err, "");
    let second = project.report("target/nsmut");
    assert_eq!((second.reused(), second.verdicts()), (4, first.verdicts()));
    assert_eq!(project.run("-F is_even", 0).reused(), 2);
    assert_eq!(project.run("", 2).reused(), 4);
    assert_eq!(project.run("--fresh", 2).reused(), 0);
    // The lock file that Cargo wrote into the copy is not the project's.
    project.sh("nsmut run --locked").complains("lock file");
}

#[test]
fn the_environment_the_commit_and_the_test_arguments_are_part_of_a_run() {
    let project = Project::with(&[]).committed();
    project.run("-F is_even", 0);
    assert_eq!(project.run("-F is_even -- --skip parity", 2).reused(), 0);
    project.run("-F is_even", 0);
    for before in ["git commit -qm next --allow-empty;", "MODE=lax"] {
        project.sh(&format!("{before} nsmut run -F is_even")).exits(0);
        assert_eq!(project.report("target/nsmut").reused(), 0, "{before}");
    }
}

#[test]
fn checkouts_that_share_a_target_folder_each_get_their_own_verdicts() {
    let project = Project::with(&[]);
    project.sh("cp -r . ../weak; sed -i '/(3)/d' ../weak/tests/it.rs").exits(0);
    for (folder, status) in [("p", 0), ("weak", 2), ("p", 0)] {
        let run = "nsmut run -F is_even --engine rebuild";
        project.sh(&format!("cd ../{folder}; CARGO_TARGET_DIR=../shared {run}")).exits(status);
    }
}

/// Whether `is_N` is tested with a small number hangs on edit N.
const SUBJECT: &str = "
mod limit;
pub fn is_0(n: u32) -> bool { n.gt(&5) }
pub fn is_1(n: u32) -> bool { n.gt(&5) }
pub fn is_2(n: u32) -> bool { n.gt(&5) }
pub fn is_3(n: u32) -> bool { n.gt(&5) }
pub fn is_4(n: u32) -> bool { n.gt(&5) }
pub fn is_5(n: u32) -> bool { n.gt(&5) }
pub fn is_6(n: u32) -> bool { n.gt(&5) }
pub fn is_7(n: u32) -> bool { n.gt(&5) }
#[cfg(test)]
mod tests {
    use super::*;
    fn check(is: fn(u32) -> bool, n: u32) { assert_eq!(is(n), n > 5) }
    fn number(file: &str) -> u32 { std::fs::read_to_string(file).unwrap().parse().unwrap() }
    #[test] fn weakened() { check(is_0, 1) }
    #[test] fn callee() { check(is_2, limit::small()) }
    #[test] fn constant() { check(is_3, limit::SMALL) }
    #[test] fn data() { check(is_4, number(\"data\")) }
    #[test] fn ignored() { check(is_5, number(\"ignored\")) }
    #[test] fn feature() { check(is_6, if cfg!(feature = \"a\") { 1 } else { 9 }) }
    #[test] fn included() { check(is_7, include!(\"../included\")) }
}";

/// A file, and two texts of one length that may stand in it.
const EDITS: [(&str, &str, &str); 8] = [
    ("src/lib.rs", "is_0, 1", "is_0, 9"),
    ("tests/it.rs", "#[test]", "       "),
    ("src/limit.rs", "{ 1 }", "{ 9 }"),
    ("src/limit.rs", "= 1", "= 9"),
    ("data", "1", "9"),
    ("ignored", "1", "9"),
    ("Cargo.toml", "['a']", "['b']"),
    ("included", "1", "9"),
];

#[test]
fn after_random_edits_the_result_is_that_of_a_fresh_run() {
    let project = Project::with(&[
        ("Cargo.toml", &format!("{MANIFEST}[features]\ndefault = ['a']\na = []\nb = []\n")),
        (".gitignore", "target\nignored\n"),
        ("src/lib.rs", SUBJECT),
        ("src/limit.rs", "pub const SMALL: u32 = 1;\npub fn small() -> u32 { 1 }\n"),
        ("tests/it.rs", "#[test] fn deleted() { assert!(!subject::is_1(1)) }\n"),
        ("data", "1"),
        ("ignored", "1"),
        ("included", "1"),
    ])
    .committed();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[5; 32]);
    let (mut is_weak, mut turns) = ([false; 8], Vec::from_iter(0..8));
    // Each kind of edit once, in a random order, and then some of them taken back.
    turns.sort_by_cached_key(|_| random.next_u32());
    turns.extend((0..3).map(|_| random.next_u32() as usize % 8));
    project.run("-F 'with true'", 0);
    for turn in turns {
        let (file, strong, weak) = EDITS[turn];
        let (old, new) = if is_weak[turn] { (weak, strong) } else { (strong, weak) };
        project.edit(file, old, new);
        is_weak[turn] ^= true;
        // Neither the size nor the time of the file gives the edit away.
        project.sh(&format!("touch -d 2020-01-01 {file}")).exits(0);
        let status = if is_weak.contains(&true) { 2 } else { 0 };
        let again = project.run("-F 'with true'", status);
        let weak = (0..8).filter(|&at| is_weak[at]);
        let expected: Vec<_> =
            weak.map(|at| format!("replace is_{at} -> bool with true")).collect();
        assert_eq!(again.misses(), expected, "after editing {file}");
        let fresh = "nsmut run -F 'with true' --fresh -o ../fresh";
        project.sh(fresh).exits(status);
        assert_eq!(again.verdicts(), project.report("../fresh").verdicts(), "after editing {file}");
    }
}
