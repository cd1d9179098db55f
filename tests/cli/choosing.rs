//! Which mutants are tried, and which of them fail the run.

use crate::project::*;

#[test]
fn the_loop_from_a_miss_to_a_test() {
    let project = Project::with(&[]);
    project.sh("nsmut run --only-missed").exits(1).complains("no earlier run");
    let id = project.run("", 2).id(OLD_MISSES[1]).to_owned();
    project.append("tests/it.rs", "#[test]\nfn young() {\n    assert!(!subject::is_old(1));\n}\n");
    let report = project.run("--only-missed", 2);
    assert_eq!((report.mutants().len(), report.misses()), (2, vec![OLD_MISSES[1]]));
    assert_eq!(project.run(&format!("--mutant {}", &id[..6]), 2).mutants().len(), 1);
    // A slip keeps the misses.
    project.run("-F nothing", 7);
    project.append("tests/it.rs", "#[test]\nfn old() {\n    assert!(subject::is_old(100));\n}\n");
    assert_eq!(project.run("--only-missed", 0).mutants().len(), 1);
    assert_eq!(project.run("--only-missed", 0).mutants().len(), 0);
}

#[test]
fn known_misses_and_a_least_score_let_a_run_pass() {
    let project = Project::with(&[]);
    project.run("--min-score 50.1", 2);
    project.run("--min-score 50", 0);
    let known = "--known-misses target/nsmut/report.json";
    project.edit("src/lib.rs", "pub fn is_old", "// Moves it down.\npub fn is_old");
    assert_eq!(project.run(known, 0).mutant(OLD_MISSES[0])["known"], true);
    project.edit("tests/it.rs", SECOND_ASSERTION, "");
    assert_eq!(project.run(known, 2).misses(), [ALWAYS_EVEN]);
}

#[test]
fn the_command_line_beats_nsmut_toml_which_beats_mutants_toml() {
    let inherited = "examine_re = ['is_even.*true']\ntimeout_multiplier = 2\n";
    let project = Project::with(&[(".cargo/mutants.toml", inherited)]);
    project.sh("nsmut list").exits(0).complains("`timeout_multiplier` in .cargo/mutants.toml");
    assert_eq!(project.list(""), [ALWAYS_EVEN]);
    project.append("nsmut.toml", "re = 'is_old'\n");
    assert_eq!(project.list(""), OLD_MISSES);
    assert_eq!(project.list("-F 'is_old.*true'"), OLD_MISSES[..1]);
    project.write("other.toml", "mutators = 'none'");
    assert_eq!(project.list("--config other.toml"), [""; 0]);
}

#[test]
fn a_skip_comment_gives_its_reason_and_an_idle_one_a_warning() {
    let project = Project::with(&[]);
    project.edit("src/lib.rs", "pub fn is_old", "// nsmut: skip only a guess\npub fn is_old");
    project.append("src/lib.rs", "// nsmut: skip nothing\npub struct Empty;\n");
    project.sh("nsmut run").exits(0).complains("src/lib.rs:9");
    let report = project.report("target/nsmut");
    let skipped = report.mutant(OLD_MISSES[0]);
    assert_eq!([&skipped["verdict"], &skipped["evidence"]], ["skipped", "only a guess"]);
    assert_eq!(project.list("").len(), 2);
}

#[test]
fn a_hand_written_mutant_must_apply_compile_and_die_to_its_test() {
    let project = Project::with(&[]);
    project.write("tests/other.rs", "#[test]\nfn idle_parity() {}\n");
    project.write(
        "m.patch",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -2 +2 @@\n-    n.is_multiple_of(2)\n+    n > 0\n",
    );
    let mutant = |name: &str, find: &str, replace: &str, killer: &str| {
        format!(
            "[[mutant]]\nname = '{name}'\nfile = 'src/lib.rs'\nfind = '{find}'\nreplace = '{replace}'\nkilled_by = ['{killer}']\n"
        )
    };
    project.append("nsmut.toml", "[[mutant]]\nname = 'patched'\npatch = 'm.patch'\n");
    project.append("nsmut.toml", &mutant("right", "(2)", "(3)", "parity"));
    assert_eq!(project.run("--mutators none", 0).0["summary"]["killed"], 2);

    project.append("nsmut.toml", &mutant("stale", "(7)", "(3)", "parity"));
    project.append("nsmut.toml", &mutant("broken", "(2)", "()", "parity"));
    project.append("nsmut.toml", &mutant("other", "(2)", "(3)", "idle_parity"));
    project.sh("nsmut list").exits(0).complains("`stale` is stale");
    let said = project.sh("nsmut run --mutators none --min-score 0").exits(2);
    said.prints("it is stale: src/lib.rs does not hold the text of `find`")
        .prints("it is unviable")
        .prints("it was not killed by `idle_parity`, but by `subject/it parity`");
}

#[test]
fn each_file_with_functions_and_no_mutant_is_named_with_the_reason() {
    let modules = "mod empty; mod filtered; mod named; mod types; #[cfg(test)] mod tests;
                   #[cfg(all(test, unix))] mod helpers;
                   mod skipped; #[cfg(windows)] mod broken;\n";
    let function = "pub fn f() -> bool { std::hint::black_box(true) }";
    let project = Project::with(&[
        ("src/lib.rs", &format!("{modules}{LIBRARY}")),
        ("build.rs", "fn main() {}"),
        ("src/empty.rs", "pub fn nothing() {}"),
        ("src/filtered.rs", function),
        ("src/named.rs", function),
        ("src/types.rs", "pub type Call = fn();"),
        ("src/tests.rs", function),
        ("src/helpers.rs", function),
        ("src/skipped.rs", &format!("#[cfg_attr(any(), mutants::skip)] {function}")),
        ("src/broken.rs", "fn f() { 1 + }"),
        ("src/forgotten.rs", function),
        ("tests/data/input.rs", function),
        ("fuzz/Cargo.toml", ""),
        ("fuzz/target.rs", function),
    ]);
    let report = project.run("--mutators body --exclude filtered.rs -E named.rs", 2);
    let files = report.0["left_out"].as_array().unwrap().iter();
    let spell =
        |it: &serde_json::Value| format!("{} {}", it["file"], it["reason"]).replace('"', "");
    let expected = [
        "build.rs build_script",
        "src/broken.rs unreadable",
        "src/empty.rs no_mutant",
        "src/filtered.rs excluded",
        "src/forgotten.rs no_module",
        "src/helpers.rs test_code",
        "src/named.rs excluded",
        "src/skipped.rs skipped",
        "src/tests.rs test_code",
    ];
    assert_eq!(Vec::from_iter(files.map(spell)), expected);
}
