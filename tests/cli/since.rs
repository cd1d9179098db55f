//! `--since`: a change fails for what it brought, and for nothing else.

use crate::project::*;
use serde_json::json;

#[test]
fn it_tests_what_the_branch_and_the_working_tree_changed() {
    let project = Project::with(&[]).committed();
    let elsewhere = "git checkout -qb other; sed -i s/99/98/ src/lib.rs; git commit -qam other";
    project.sh(&format!("{elsewhere}; git checkout -q main")).exits(0);
    assert!(project.run("--since other", 0).mutants().is_empty());

    project.edit("src/lib.rs", "of(2)", "of(2u32)");
    project.sh("git commit -qam committed").exits(0);
    let said = project.sh("nsmut run --since other").exits(0);
    assert!(!said.err.contains("merge base"), "{}", said.err);
    assert_eq!(project.report("target/nsmut").mutants().len(), 2);

    project.append("src/lib.rs", "pub mod new;\npub struct Unmutated(pub u8);\n");
    project.write("src/new.rs", "pub fn yes() -> bool {\n    true\n}\n");
    project.sh("nsmut run --since other").exits(2).prints("src/lib.rs:8");
    let report = project.report("target/nsmut");
    assert_eq!(report.misses(), ["replace yes -> bool with false"]);
    assert_eq!(
        report.0["unchecked"][0],
        json!({ "file": "src/lib.rs", "first": 8, "last": 9, "reason": "no_mutant" })
    );
}

#[test]
fn a_copied_checkout_with_other_line_endings_and_new_comments_has_no_change() {
    let project =
        Project::with(&[("src/lib.rs", &format!("/// Old words.\n{LIBRARY}"))]).committed();
    project.edit("src/lib.rs", "Old words", "New words");
    project.edit("src/lib.rs", "    age", "    // Why.\n\n    age");
    let copy = r"cp -r . ../copy; cd ../copy; sed -i 's/$/\r/' */*.rs; cp .git/index ..";
    let said = project.sh(&format!("{copy}; nsmut run --since base; cmp .git/index ../index"));
    assert_eq!(said.exits(0).prints("0 mutants").err, "");
}

#[test]
fn a_weakened_package_of_shared_assertions_fails() {
    let manifest = format!("{MANIFEST}[workspace]\n[dev-dependencies]\ntest-kit.path = 'kit'");
    let project = Project::with(&[
        ("Cargo.toml", &manifest),
        ("kit/Cargo.toml", &MANIFEST.replace("subject", "test-kit")),
        ("kit/src/lib.rs", "pub fn refute(it: bool) {\n    assert!(!it);\n}\n"),
        ("tests/it.rs", &TEST.replace("assert!(!", "test_kit::refute(")),
    ])
    .committed();
    project.edit("kit/src/lib.rs", "assert!(!it);", "");
    assert_eq!(project.run("--since base", 2).misses(), [ALWAYS_EVEN]);
}

#[test]
fn a_deleted_assertion_fails_and_names_the_lost_killer() {
    let project = Project::with(&[]).committed();
    project.edit("tests/it.rs", SECOND_ASSERTION, "");
    let first = project.sh("nsmut run --since base").exits(2);
    let without_time = regex::Regex::new("mutants in .*?: ").unwrap();
    insta::assert_snapshot!("lost_killer", without_time.replace(&first.out, "mutants: "));
    let report = project.report("target/nsmut");
    assert_eq!(report.misses(), [ALWAYS_EVEN]);
    assert_eq!(report.mutant(ALWAYS_EVEN)["lost_killers"], json!(["subject/it parity"]));

    // Again, with nothing to build at either end.
    assert_eq!(project.sh("nsmut run --since base").exits(2).err.trim(), "Reusing 2 of 2 verdicts");
    assert_eq!(project.report("target/nsmut").reused(), 2);
    project.sh("nsmut run --since base --shard 0/2 -o target/0 || true").exits(0);
    project.sh("nsmut run --since base --shard 1/2 -o target/1 || true").exits(0);
    project.sh("nsmut merge -o target/all target/0 target/1").exits(2);
    assert_eq!(project.report("target/all").verdicts(), report.verdicts());
}

#[test]
fn a_test_that_is_deleted_ignored_or_moved_away_loses_its_kills() {
    let project = Project::with(&[]).committed();
    for edit in [
        "rm -r tests",
        "sed -i '1i #[ignore]' tests/it.rs",
        "mkdir tests/old; git mv tests/it.rs tests/old",
        "sed -i '1a autotests = false' Cargo.toml",
    ] {
        project.reset();
        project.sh(edit).exits(0);
        let misses = [ALWAYS_EVEN, "replace is_even -> bool with false"];
        assert_eq!(project.run("--since base", 2).misses(), misses, "{edit}");
    }
}

#[test]
fn an_older_miss_under_an_edited_test_does_not_fail_the_run() {
    let test = TEST.replace(SECOND_ASSERTION, "subject::is_old(1);");
    let project = Project::with(&[("tests/it.rs", &test)]).committed();
    project.edit("tests/it.rs", "is_even(2)", "is_even(4)");
    let verdicts = project.run("--since base", 0).verdicts();
    assert_eq!(verdicts.into_values().collect::<Vec<_>>(), ["killed"]);
}

#[test]
fn a_weakened_doctest_fails() {
    let doctest = format!("/// ```\n/// {SECOND_ASSERTION}\n/// ```\n{LIBRARY}");
    let manifest = MANIFEST.replace("doctest = false", "");
    let project = Project::of(&[("Cargo.toml", &manifest), ("src/lib.rs", &doctest)]).committed();
    project.edit("src/lib.rs", SECOND_ASSERTION, "subject::is_even(3);");
    assert_eq!(project.run("--since base", 2).misses(), [ALWAYS_EVEN]);
}

#[test]
fn weakened_shared_test_code_and_data_fail() {
    let test = "#[test]\nfn all() {\n    for line in include_str!(\"../tests/odd.txt\").lines() {\n        \
                checks::refute(is_even(line.parse().unwrap()));\n    }\n}\n";
    let project = Project::of(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", &format!("{LIBRARY}#[cfg(test)]\nmod checks;\n{test}")),
        ("src/checks.rs", "pub fn refute(it: bool) {\n    assert!(!it);\n}\n"),
        ("tests/odd.txt", "3\n"),
    ])
    .committed();
    for edit in ["sed -i /assert/d src/checks.rs", ": > tests/odd.txt"] {
        project.reset();
        project.sh(edit).exits(0);
        assert_eq!(project.run("--since base", 2).misses(), [ALWAYS_EVEN], "{edit}");
    }
}

#[test]
fn a_renamed_file_keeps_its_old_misses_and_its_old_kills() {
    let library = "mod one;\npub use one::*;\n";
    let project = Project::with(&[("src/lib.rs", library), ("src/one.rs", LIBRARY)]).committed();
    for rename in ["git mv", "mv"] {
        project.reset();
        project
            .sh(&format!("{rename} src/one.rs src/two.rs; sed -i s/one/two/ src/lib.rs"))
            .exits(0);
        assert_eq!(project.list("--since base"), [""; 0], "{rename}");
    }
    project.edit("src/two.rs", "pub fn", "// Moves each line down.\npub fn");
    project.edit("tests/it.rs", SECOND_ASSERTION, "");
    assert_eq!(project.run("--since base", 2).misses(), [ALWAYS_EVEN]);
}

#[test]
fn a_const_loses_its_killer_though_no_test_runs_it() {
    let project = Project::with(&[
        ("src/lib.rs", "pub const SIZE: u32 = 2 + 3;\n"),
        ("tests/it.rs", "#[test]\nfn size() {\n    assert_eq!(subject::SIZE, 5);\n}\n"),
    ])
    .committed();
    project.edit("tests/it.rs", "assert_eq!(subject::SIZE, 5)", "assert!(subject::SIZE > 4)");
    assert_eq!(project.run("--since base", 2).misses(), ["replace + with *"]);
}

#[test]
fn in_a_workspace_below_the_git_root_another_members_test_counts() {
    let member = |name| MANIFEST.replace("subject", name) + "[dependencies]\n";
    let project = Project::of(&[
        ("rust/Cargo.toml", "[workspace]\nmembers = ['crates/*']\nresolver = '2'\n"),
        ("rust/nsmut.toml", "mutators = 'classic'\njobs = 1\n"),
        ("rust/crates/subject/Cargo.toml", MANIFEST),
        ("rust/crates/subject/src/lib.rs", LIBRARY),
        ("rust/crates/user/Cargo.toml", &(member("user") + "subject.path = '../subject'\n")),
        ("rust/crates/user/src/lib.rs", TEST),
    ])
    .committed();
    project.edit("rust/crates/user/src/lib.rs", SECOND_ASSERTION, "");
    // Neither a new member nor a repository within this one was there at the merge base.
    project.write("rust/crates/new/Cargo.toml", &member("new"));
    project.write("rust/crates/new/src/lib.rs", "");
    project.sh("git init -q rust/other; touch rust/other/file").exits(0);
    project.sh("cd rust/crates/subject/src; nsmut run --workspace --since base").exits(2);
    let report = project.report("rust/target/nsmut");
    assert_eq!((report.misses(), &report.0["git_prefix"]), (vec![ALWAYS_EVEN], &json!("rust/")));
}

#[test]
fn a_broken_merge_base_is_no_fault_of_the_change() {
    let project = Project::with(&[("tests/it.rs", &TEST.replace("(2)", "(two)"))]).committed();
    project.write("tests/it.rs", TEST);
    project.sh("nsmut run --since base").exits(0).complains("edited tests go unchecked");
}

#[test]
fn a_new_hand_written_mutant_is_part_of_the_change() {
    let project = Project::with(&[]).committed();
    let mutant = "[[mutant]]\nname = 'thirds'\nfile = 'src/lib.rs'\nfind = '(2)'\nreplace = '(3)'";
    project.append("nsmut.toml", mutant);
    assert_eq!(project.list("--since base"), ["thirds"]);
}

#[test]
fn without_a_merge_base_it_says_how_to_get_one() {
    let project = Project::with(&[]);
    project.sh("nsmut run --since main").exits(1).complains("needs a git checkout");
    let project = project.committed();
    project.sh("nsmut run --since mian").exits(1).complains("no merge base of `mian`");
    let clone = "git branch old; git commit -qm next --allow-empty; \
                 git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../shallow; cd ../shallow";
    let said = project.sh(&format!("{clone}; nsmut run --since origin/old"));
    said.exits(1).complains("git fetch --unshallow");
    project.sh("cd ../shallow; git fetch -q --unshallow; nsmut run --since origin/old").exits(0);
}

#[test]
fn a_change_in_any_member_is_tested_unless_p_says_otherwise() {
    let project = Project::with(&[
        ("Cargo.toml", &format!("{MANIFEST}[workspace]\nmembers = ['other']")),
        ("other/Cargo.toml", &MANIFEST.replace("subject", "other")),
        ("other/src/lib.rs", LIBRARY),
    ])
    .committed();
    project.edit("other/src/lib.rs", "99", "100");
    project.sh("git diff > ../change").exits(0);
    assert_eq!(project.list("-D ../change"), OLD_MISSES);
    assert_eq!(project.run("--since base", 2).misses(), OLD_MISSES);
    assert_eq!(
        unchecked(&project.run("--since base -p subject", 0)),
        ["other/src/lib.rs:6 other_package"]
    );
}

fn unchecked(report: &Report) -> Vec<String> {
    let spell = |it: &serde_json::Value| {
        format!("{}:{} {}", it["file"], it["first"], it["reason"]).replace('"', "")
    };
    report.0["unchecked"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn a_submodule_is_compared_like_any_folder() {
    let library = "#[path = \"../inner/code.rs\"]\nmod code;\npub use code::*;\n";
    let project = Project::with(&[("src/lib.rs", library), ("inner/code.rs", LIBRARY)]);
    let commit = "git -C inner add .; git -C inner commit -qm next";
    project.sh(&format!("git init -q inner; {commit}")).exits(0);
    let project = project.committed();
    assert_eq!(project.list("--since base"), [""; 0]);
    project.edit("inner/code.rs", "99", "100");
    assert_eq!(project.list("--since base"), OLD_MISSES);
    project.sh(&format!("{commit}; git commit -qam bump; git diff base > ../change")).exits(0);
    assert_eq!(project.list("--since base"), OLD_MISSES);
    project.sh("nsmut list -D ../change").exits(0).complains("--submodule=diff");
}

#[test]
fn a_git_filter_runs_only_in_the_sandbox() {
    let project = Project::with(&[
        (".gitattributes", "lib.rs filter=code"),
        ("code.sh", "touch ran; base64 $1"),
    ]);
    let filter =
        "git config filter.code.clean 'sh code.sh'; git config filter.code.smudge 'sh code.sh -d'";
    project.sh(&format!("git init -qb main; echo ran >> .gitignore; {filter}")).exits(0);
    let project = project.committed();
    project.sh("rm ran; touch src/lib.rs").exits(0);
    assert_eq!(project.list("--since base"), [""; 0]);
    project.edit("src/lib.rs", "99", "100");
    assert_eq!(project.list("--since base"), OLD_MISSES);
    project.sh("test ! -e ran; git config filter.code.smudge false").exits(0);
    project.sh("nsmut list --since base").exits(0).prints("is_even").complains("counts as new");
}

#[test]
fn a_git_that_knows_no_path_format_will_do() {
    let project = Project::with(&[]).committed();
    project.write("../bin/git", "#!/bin/sh\ncase \"$*\" in *--path-format*|*--end-of-options*) exit 129; esac\nPATH=${PATH#*:} exec git \"$@\"");
    project.edit("src/lib.rs", "99", "100");
    project
        .sh("chmod +x ../bin/git; PATH=$PWD/../bin:$PATH nsmut list --since base")
        .exits(0)
        .prints("is_old");
}

#[test]
fn each_unjudged_line_is_listed_with_its_reason() {
    let project = Project::with(&[]).committed();
    let added = "mod left_out;\n#[cfg(test)]\nmod checks;\n#[cfg(windows)]\npub fn a() -> u8 { 2 }\n\
                 pub fn b() -> std::time::Instant { std::time::Instant::now() }\n\
                 pub fn c() -> u8 { 2 } // nsmut: skip\npub fn d() -> u8 { 2 }\n";
    project.append("src/lib.rs", added);
    for file in ["build.rs", "src/checks.rs", "src/left_out.rs", "src/stray.rs", "tests/new.rs"] {
        project.write(file, "fn main() {}\n");
    }
    let listed = [
        "build.rs:1 build_script",
        "src/left_out.rs:1 excluded",
        "src/lib.rs:8 no_mutant",
        "src/lib.rs:12 not_compiled",
        "src/lib.rs:13 unviable",
        "src/lib.rs:14 skipped",
        "src/lib.rs:15 excluded",
        "src/stray.rs:1 no_module",
    ];
    assert_eq!(unchecked(&project.run("--since base -e left_out.rs -E 'replace d'", 0)), listed);
}

#[test]
fn the_merge_base_is_judged_with_its_own_settings() {
    let main = "fn main() {\n    assert!(subject::is_old(100));\n}\n";
    let project = Project::with(&[("src/main.rs", main)]);
    project.append(
        "nsmut.toml",
        "exclude = 'main.rs'\n[[check]]\nname = 'old age'\ncommand = ['subject']\n",
    );
    let project = project.committed();
    project.edit("nsmut.toml", "['subject']", "['true']");
    let report = project.run("--since base", 2);
    assert_eq!(report.misses(), [OLD_MISSES[1]]);
    assert_eq!(report.mutant(OLD_MISSES[1])["lost_killers"], json!(["check old age"]));
    project.reset();
    project.write(".cargo/mutants.toml", "additional_cargo_test_args = ['--', '--skip', 'parity']");
    assert_eq!(
        project.run("--since base", 2).misses(),
        [ALWAYS_EVEN, "replace is_even -> bool with false"]
    );
}

#[test]
fn data_counts_for_the_tests_that_read_it() {
    let test = "#[test]\nfn all() {\n    for line in std::fs::read_to_string(\"odd.md\").unwrap().lines() {\n        \
                assert!(!subject::is_even(line.parse().unwrap()));\n    }\n}\n";
    let project =
        Project::with(&[("tests/it.rs", test), ("odd.md", "3\n"), ("tests/notes.md", "Old.")])
            .committed();
    project.write("tests/notes.md", "New.");
    assert!(!project.sh("nsmut run --since base").exits(0).err.contains("merge base"));
    project.write("odd.md", "");
    assert_eq!(project.run("--since base", 2).misses(), [ALWAYS_EVEN]);
}

#[test]
fn a_new_test_or_helper_method_builds_nothing() {
    let helper = "pub struct Dir;\nimpl Dir {\n    pub fn old() {}\n}\n";
    let project = Project::with(&[
        ("tests/it.rs", &format!("mod help;\n{TEST}")),
        ("tests/help/mod.rs", helper),
    ])
    .committed();
    project.edit("tests/help/mod.rs", "{}", "{}\n    pub fn new() {}");
    project.append("tests/it.rs", "#[test]\nfn more() {\n    help::Dir::new();\n}\n");
    assert_eq!(project.sh("nsmut run --since base").exits(0).prints("0 mutants").err, "");
}

#[test]
fn a_kill_that_the_code_lost_is_not_blamed_on_an_edited_test() {
    let library = format!(
        "{LIBRARY}pub fn is_odd(n: u32) -> bool {{\n    is_even(n + 1)\n}}\n\
        #[test]\nfn both() {{\n    assert!(is_odd(1) && !is_odd(2));\n    assert!(is_old(100));\n}}\n"
    );
    let project = Project::of(&[("Cargo.toml", MANIFEST), ("src/lib.rs", &library)]).committed();
    project.edit("src/lib.rs", "is_even(n + 1)", "(n + 1).is_multiple_of(2)");
    project.edit("src/lib.rs", "assert!(is_old(100));", "");
    let said = project
        .sh("nsmut run --since base -E 'replace . with'")
        .exits(2)
        .complains("2 mutants outside the change");
    assert!(said.err.find("Testing 2 mutants\n").unwrap() < said.err.find("merge base").unwrap());
    assert!(!said.out.contains("replace is_even"), "{}", said.out);
    assert_eq!(project.report("target/nsmut").misses(), [OLD_MISSES[1]]);
}

#[test]
fn only_what_an_edited_test_entered_is_built_at_the_merge_base() {
    let others = (0..110).map(|n| format!("pub fn f{n}() -> bool {{\n    is_old({n})\n}}\n"));
    let project =
        Project::with(&[("src/lib.rs", &format!("{LIBRARY}{}", String::from_iter(others)))])
            .committed();
    project.edit("tests/it.rs", SECOND_ASSERTION, "");
    let said = project.sh("nsmut run --since base").exits(2);
    let built: Vec<_> = said
        .err
        .lines()
        .filter_map(|it| it.trim().strip_prefix("Building ")?.strip_suffix(" mutants at once"))
        .collect();
    assert_eq!(built, ["112", "2", "2"]);
    let programs =
        "find target/nsmut/build/base -type f -executable -name 'subject-*' -o -name 'it-*.d'";
    assert!(!project.sh(programs).prints("/it-").out.contains("/subject-"));
    assert_eq!(project.report("target/nsmut").misses(), [ALWAYS_EVEN]);
}

#[test]
fn a_changed_member_that_turns_on_a_feature_gets_a_build_of_its_own() {
    let other = MANIFEST.replace("subject", "other")
        + "[dependencies]\nsubject = { path = '..', features = ['off'] }";
    let project = Project::with(&[
        (
            "Cargo.toml",
            &format!("{MANIFEST}[features]\noff = []\n[workspace]\nmembers = ['other']"),
        ),
        ("tests/it.rs", &format!("#![cfg(not(feature = \"off\"))]\n{TEST}")),
        ("other/Cargo.toml", &other),
        (
            "other/src/lib.rs",
            &format!(
                "{LIBRARY}#[test]\nfn old() {{\n    assert!(is_old(200) && !is_old(1));\n}}\n"
            ),
        ),
    ])
    .committed();
    project.edit("src/lib.rs", "of(2)", "of(2u32)");
    project.edit("other/src/lib.rs", "99", "100");
    assert_eq!(
        Vec::from_iter(project.run("--since base", 0).verdicts().into_values()),
        ["killed"; 4]
    );
    project.reset();
    project.edit("other/src/lib.rs", " && !is_old(1)", "");
    assert_eq!(project.run("--since base", 2).misses(), [OLD_MISSES[0]]);
}
