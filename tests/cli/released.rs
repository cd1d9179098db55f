//! What the release with format 1 stored. `format-1/` holds its output for the usual project.

use crate::project::{OLD_MISSES, Project};

fn with_old_output() -> Project {
    let project = Project::with(&[]);
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1");
    project.sh(&format!("mkdir target; cp -r '{stored}'/* target")).exits(0);
    project
}

#[test]
fn its_run_is_shown_and_printed() {
    let project = with_old_output();
    project
        .sh("nsmut show -o target/whole 6ba5")
        .exits(0)
        .prints("subject/it parity")
        .prints("assertion failed");
    for format in ["html", "markdown", "junit", "sarif", "github", "stryker"] {
        project
            .sh(&format!("nsmut report -o target/whole --format {format}"))
            .exits(0)
            .prints("is_old");
    }
}

#[test]
fn its_shards_merge_into_its_whole_run() {
    let project = with_old_output();
    project.sh("nsmut merge -o target/nsmut target/shard-*").exits(2);
    assert_eq!(project.report("target/nsmut").mutants(), project.report("target/whole").mutants());
}

#[test]
fn its_ids_and_misses_still_hold() {
    let project = with_old_output();
    let (old, new) =
        (project.report("target/whole"), project.run("--known-misses target/whole/report.json", 0));
    let ids =
        |report: &[serde_json::Value]| Vec::from_iter(report.iter().map(|it| it["id"].clone()));
    assert_eq!(ids(new.mutants()), ids(old.mutants()));
    project.sh("nsmut run -o target/whole --only-missed").exits(2);
    let again = project.report("target/whole");
    assert_eq!((again.misses(), again.mutants().len()), (OLD_MISSES.into(), 2));
}
