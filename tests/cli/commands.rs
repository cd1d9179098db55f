//! The commands other than `run`.

use crate::project::*;
use serde_json::Value;

#[test]
fn each_help_fits_a_screen() {
    let project = Project::of(&[]);
    for command in
        " run list show replay suggest exec report merge doctor clean completions".split(' ')
    {
        let help = project.sh(&format!("nsmut {command} --help")).exits(0).out;
        assert!(help.lines().count() <= 50, "{help}");
        assert!(help.lines().all(|line| line.len() <= 100), "{help}");
    }
    let help = project.sh("nsmut --help").out;
    assert_eq!(project.sh("cargo nsmut --help").out.replace("cargo-nsmut", "nsmut"), help);
    insta::assert_snapshot!(help);
    project.sh("nsmut completions bash").exits(0).prints("--only-missed");
}

#[test]
fn list_show_and_report_agree_with_the_run() {
    let project = Project::with(&[]).committed();
    let listed = project.sh("nsmut list --json").exits(0).out;
    assert!(!project.root.join("target").exists());
    project.sh("nsmut report --format json").exits(1).complains("`nsmut run` makes one");
    let printed = project.sh("nsmut run --format json").exits(2).complains("Score:").out;
    let written = project.read("target/nsmut/report.json");
    assert_eq!(printed, written);
    assert_eq!(project.sh("nsmut report --format json").exits(0).out, written);
    project.sh("nsmut report --format html | cmp - target/nsmut/report.html").exits(0);

    let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed.len(), 4);
    for (mutant, line) in listed.iter().zip(written.lines().skip(1)) {
        let before_verdict = line.split(",\"verdict\"").next().unwrap();
        assert_eq!(*mutant, serde_json::from_str::<Value>(&format!("{before_verdict}}}")).unwrap());
        project.write("../patch", mutant["diff"].as_str().unwrap());
        project.sh("git apply --check ../patch").exits(0);
    }

    let id = &listed[0]["id"].as_str().unwrap()[..5];
    let shown = project.sh(&format!("cd ..; nsmut show -d p {id}")).exits(0);
    shown.prints("+    true").prints("subject/it parity").prints("assertion failed");
    project.sh("nsmut show ''").exits(1).complains("more than one id");
    project.sh("nsmut show xyz").exits(1).complains("no mutant has the id `xyz`");

    project.sh("touch target/nsmut/mine; nsmut clean").exits(0);
    assert_eq!(project.sh("ls target/nsmut; git status --short").out, "mine\n");
}

#[test]
fn replay_runs_one_mutant_with_the_options_of_the_run_and_stores_nothing() {
    let project = Project::with(&[]);
    project.edit("tests/it.rs", "#[test]", "#[test]\n#[ignore]");
    project.edit("tests/it.rs", "    assert", "    println!(\"on screen\");\n    assert");
    let report = project.run("-- --include-ignored", 2);
    let stored = || project.sh("cd target/nsmut; cat report.json journal.jsonl").exits(0).out;
    let (before, id) = (stored(), report.id(ALWAYS_EVEN));
    project.sh(&format!("nsmut replay {id}")).exits(0).prints("on screen").prints("killed");
    project.sh(&format!("nsmut replay {}", report.id(OLD_MISSES[0]))).exits(2).prints("unreached");

    let typed = "sed -n 2p src/lib.rs; cargo test -q -- --ignored || echo fails; rm -r src; exit 3";
    let shell = project.sh(&format!("echo '{typed}' | SHELL=sh nsmut replay --shell {id}"));
    shell.exits(3).prints("    true").prints("fails");
    assert_eq!((stored(), project.read("src/lib.rs")), (before, LIBRARY.into()));
}

#[test]
fn exec_passes_input_output_and_status_through() {
    let project = Project::with(&[]);
    let said =
        project.sh("cd src; echo in | nsmut exec -- sh -c 'cat; ls; rm *; echo e >&2; exit 9'");
    let said = said.exits(9);
    assert_eq!((&*said.out, &*said.err), ("in\nlib.rs\n", "e\n"));
    assert_eq!(project.read("src/lib.rs"), LIBRARY);
    project.sh("nsmut exec -- sh -c 'kill -9 $$'").exits(137);
    project.sh("cd ..; nsmut exec -- echo no project").exits(0).prints("no project");
    let said = project.sh("nsmut exec -- absent").exits(127);
    assert_eq!(said.err.matches("cannot run").count(), 1, "{}", said.err);
    project.sh("nsmut doctor").exits(0);
}
