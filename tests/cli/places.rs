//! Projects lie in all sorts of places, and nsmut writes nothing in them but its output.

use crate::project::*;

/// Runs `script`, which must find the usual verdicts and write them to `output`.
#[track_caller]
fn assert_usual(project: &Project, script: &str, output: &str) {
    project.sh(script).exits(2);
    let report = project.report(output);
    assert_eq!((report.mutants().len(), report.misses()), (4, OLD_MISSES.into()));
}

#[test]
fn an_odd_path_behind_a_link_from_a_subfolder_without_git() {
    let project = Project::with(&[]);
    let odd = r#"'my prøject, 日本 #1 "a"=b'"#;
    project.sh(&format!("cd ..; cp -r p {odd}; ln -s {odd} link")).exits(0);
    assert_usual(&project, "cd ../link/src; nsmut run", "../link/target/nsmut");
    project.sh("diff -r -x target . ../link/").exits(0);
}

#[test]
fn a_git_worktree_shows_its_repository_to_tests() {
    let asks = "#[test]\nfn asks_git() {\n    let mut git = std::process::Command::new(\"git\");\n    \
                assert!(git.args([\"show\", \"HEAD\"]).status().unwrap().success());\n}\n";
    let project = Project::with(&[("tests/it.rs", &format!("{TEST}{asks}"))]).committed();
    assert_usual(&project, "git worktree add -q ../w; cd ../w; nsmut run", "../w/target/nsmut");
    project.edit("../w/tests/it.rs", SECOND_ASSERTION, "");
    project.sh("cd ../w; nsmut run --since base").exits(2).prints(ALWAYS_EVEN);
    assert_eq!(project.sh("git -C ../w status --short").out, " M tests/it.rs\n");
}

#[test]
fn a_read_only_tree_needs_an_output_folder() {
    let project = Project::with(&[]).committed();
    project.sh("find . -type f -exec chmod a-w {} +").exits(0);
    let run = |arguments: &str| {
        format!("unshare -rm sh -ec 'mount --bind -o ro $PWD $PWD; cd $PWD; nsmut run {arguments}'")
    };
    project.sh(&run("")).exits(1).complains("pass -o");
    assert_usual(&project, &run("-o ../out"), "../out");
    // Root may write to any file, and another user may not.
    let as_user = "unshare --map-user=1000 --map-group=1000 nsmut";
    assert_usual(&project, &format!("{as_user} run -o ../out --engine rebuild"), "../out");
    project.sh(&format!("{as_user} clean -o ../out; test ! -e ../out")).exits(0);
}

#[test]
fn the_target_folder_may_be_elsewhere() {
    let project = Project::with(&[(".cargo/config.toml", "build.target-dir = '../configured'")]);
    assert_usual(&project, "nsmut run", "../configured/nsmut");
    assert_usual(&project, "CARGO_TARGET_DIR=out/put nsmut run", "out/put/nsmut");
    let linked = "rm -r .cargo out; mv ../configured ../moved; ln -s ../moved target; nsmut run";
    assert_usual(&project, linked, "../moved/nsmut");
    assert_eq!(project.run("", 2).reused(), 4);
}

#[test]
fn vendored_dependencies_and_those_beside_the_project_are_found() {
    let package = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'");
    let config = "source.crates-io.replace-with = 'vendored'\nsource.vendored.directory = 'vendor'";
    let project = Project::with(&[
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]\none = '1'\nbeside.path = '../beside'")),
        (".cargo/config.toml", config),
        ("vendor/one/Cargo.toml", &package("one")),
        ("vendor/one/.cargo-checksum.json", r#"{"files":{}}"#),
        ("vendor/one/src/lib.rs", "pub const ONE: u32 = 1;"),
        ("../beside/Cargo.toml", &package("beside")),
        ("../beside/src/lib.rs", "pub const TWO: u32 = 2;"),
        ("src/lib.rs", &LIBRARY.replace("(2)", "(beside::TWO.pow(one::ONE))")),
    ]);
    assert_usual(&project, "unshare -rn nsmut run", "target/nsmut");
    assert!(!project.root.join("Cargo.lock").exists());
    project.edit("../beside/src/lib.rs", "2", "3");
    project.sh("unshare -rn nsmut run").exits(4);
}
