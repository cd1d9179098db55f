//! Stored verdicts never change an answer.

mod edits;
mod watch;

use crate::project::*;

#[test]
fn an_unchanged_rerun_builds_nothing_and_reuses_every_verdict() {
    let project = Project::with(&[]).committed();
    let first = project.run("", 2);
    assert_eq!(first.reused(), 0);
    // Without user namespaces nothing could be built or run.
    let confined = "unshare -r sh -ec 'echo 0 > /proc/sys/user/max_user_namespaces; nsmut run'";
    let edits = "touch src/lib.rs; echo new > README.md; git add .; git commit -qm next";
    let said = project.sh(&format!("{edits}; {confined}")).exits(2);
    assert_eq!(said.err.trim(), "Reusing 4 of 4 verdicts");
    let second = project.report("target/nsmut");
    assert_eq!((second.reused(), second.verdicts()), (4, first.verdicts()));
    assert_eq!(project.run("-F is_even", 0).reused(), 2);
    assert_eq!(project.run("", 2).reused(), 4);
    assert_eq!(project.run("--fresh", 2).reused(), 0);
    // The lock file that Cargo wrote into the copy is not the project's.
    project.sh("nsmut run --locked").complains("lock file");
}

#[test]
fn the_environment_and_the_test_arguments_are_grounds_and_a_narrow_run_keeps_the_rest() {
    let project = Project::with(&[]);
    project.run("", 2);
    assert_eq!(project.run("-F is_even -- --skip parity", 2).reused(), 0);
    assert_eq!(project.run("", 2).reused(), 2);
    project
        .sh("MODE=lax nsmut run -F is_even")
        .exits(0)
        .complains("2 fell with the options, the environment");
}

#[test]
fn verdicts_of_shards_stand_in_a_new_checkout_of_a_later_commit() {
    let project = Project::with(&[("build.rs", "fn main() {}"), ("README.md", "Old.")]).committed();
    project.sh("for k in 0 1; do nsmut run --shard $k/2 -o ../$k || :; done; nsmut merge -o ../all ../0 ../1").exits(2);
    project.write("README.md", "A new one.");
    project.edit(
        "src/lib.rs",
        "pub fn is_even(n: u32)",
        "// A comment.\npub fn is_even(\n    n: u32,\n)",
    );
    project.sh("git commit -qam later; cd ..; mv p origin; git clone -q origin p").exits(0);
    project.sh("nsmut run -o ../all").exits(2).complains("4 of 4 verdicts");
}

#[test]
fn after_a_new_test_only_that_runs_on_the_misses() {
    let counted = "#[test] fn old() { subject::is_old(1); }";
    let project = Project::with(&[("tests/old.rs", counted)]);
    assert!(!project.sh("nsmut run").exits(2).err.contains("Reusing"));
    project.append("tests/it.rs", "#[test] fn young() { assert!(!subject::is_old(1)) }");
    let said = project
        .sh("nsmut run")
        .exits(2)
        .complains("2 of 4 verdicts; 2 fell with new or changed tests");
    said.complains("Running 1 test unmutated");
    let report = project.report("target/nsmut");
    assert_eq!(report.misses(), [OLD_MISSES[1]]);
    assert_eq!(report.mutant(OLD_MISSES[1])["covered_by_count"], 2);

    // A run of other mutants stores the new test, which the miss has still not met.
    project.append("tests/it.rs", "#[test] fn aged() { assert!(subject::is_old(100)) }");
    project.run("-F is_even", 0);
    project.run("", 0);
}

#[test]
fn a_test_that_an_edit_breaks_stops_the_run_though_every_verdict_stands() {
    let library =
        "pub fn is_even(n: u32) -> bool { n.is_multiple_of(2) }\npub fn fail() { panic!() }";
    let test = "#[test] fn line() {
        let said = std::process::Command::new(env!(\"CARGO_BIN_EXE_subject\")).output().unwrap().stderr;
        assert!(String::from_utf8(said).unwrap().contains(\":2:\"));
    }";
    let main = "fn main() { subject::fail() }";
    let project =
        Project::with(&[("src/lib.rs", library), ("src/main.rs", main), ("tests/line.rs", test)]);
    project.run("-F is_even", 0);
    project.edit("src/lib.rs", "\n", "\n// Moved.\n");
    project.sh("nsmut run -F is_even").exits(4).complains("line` fails before any mutation");
}

#[test]
fn an_edit_in_one_member_leaves_the_verdicts_of_the_others() {
    let manifest = |name: &str| MANIFEST.replace("subject", name);
    let library = format!("{LIBRARY}#[test] fn even() {{ assert!(is_even(2)) }}");
    let project = Project::of(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'"),
        ("a/Cargo.toml", &manifest("a")),
        ("a/src/lib.rs", &library),
        ("b/Cargo.toml", &manifest("b")),
        ("b/src/lib.rs", &library),
    ]);
    project.run("", 2);
    project.edit("b/Cargo.toml", "[lib]", "version = '2.0.0'\n[lib]");
    project.append("b/src/lib.rs", "pub struct New;");
    let report = project.run("", 2);
    let is_as_expected = |it: &serde_json::Value| {
        it["reused"] == (it["file"] == "a/src/lib.rs" || it["verdict"] == "unreached")
    };
    assert!(report.mutants().iter().all(is_as_expected), "{:#}", report.0);
}

#[test]
fn a_mutant_that_did_not_compile_is_judged_once_it_does() {
    let project = Project::with(&[
        ("src/lib.rs", "pub struct Age;\npub fn age() -> Age { Age }"),
        ("tests/it.rs", ""),
    ]);
    let verdict = |status| project.run("", status).mutants()[0]["verdict"].clone();
    assert_eq!(verdict(7), "unviable");
    project.edit("src/lib.rs", "pub struct", "#[derive(Default)] pub struct");
    assert_eq!(verdict(2), "unreached");
}

#[test]
fn what_a_doctest_includes_and_a_build_script_does_not_find_are_grounds() {
    let example = "/// ```
/// let n = include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/n\"));
/// assert_eq!(subject::is_even(n), n % 2 == 0);
/// ```
";
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        println!("cargo:rustc-env=LAX={}", std::fs::exists("no/such").unwrap());
    }"#;
    let test = r#"#[test] fn t() { assert!(env!("LAX") == "true" || !subject::is_old(1)) }"#;
    let project = Project::with(&[
        ("Cargo.toml", &MANIFEST.replace("doctest = false", "")),
        ("src/lib.rs", &format!("{example}{LIBRARY}")),
        ("build.rs", script),
        ("tests/it.rs", test),
        ("n", "3"),
    ]);
    project.run("-F 'with true'", 0);
    project.write("n", "2");
    assert_eq!(project.run("-F 'with true'", 2).misses(), [ALWAYS_EVEN]);
    project.write("no/such", "");
    assert_eq!(project.run("-F 'with true'", 2).misses(), [ALWAYS_EVEN, OLD_MISSES[0]]);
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
