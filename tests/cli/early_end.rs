//! `--budget` and `--fail-fast`.

use crate::project::*;

#[test]
fn a_budget_that_the_build_uses_up_is_status_7() {
    let build = "fn main() {\n    loop {\n        std::thread::park();\n    }\n}\n";
    let report = Project::with(&[("build.rs", build)]).run("--budget 1s", 7);
    assert_eq!((&report.0["complete"], report.mutants().len()), (&false.into(), 0));
}

#[test]
fn a_cut_run_gives_an_interval_and_the_next_goes_on() {
    let calls = format!(
        "{TEST}#[test]\nfn calls() {{\n    subject::is_old(1);\n    subject::is_old(100);\n}}\n"
    );
    let project = Project::with(&[("tests/it.rs", &calls)]);
    let cut = project.run("--fail-fast", 2);
    assert_eq!((&cut.0["complete"], cut.misses().len()), (&false.into(), 1));
    let (summary, judged) = (&cut.0["summary"], cut.mutants().len());
    let [low, high] = ["low", "high"].map(|end| summary["estimate"][end].as_f64().unwrap());
    assert!(
        low <= 50.0 && 50.0 < high && (low..=high).contains(&summary["score"].as_f64().unwrap())
    );

    let whole = project.run("--budget 10m", 2);
    assert_eq!((&whole.0["complete"], whole.reused()), (&true.into(), judged));
    assert_eq!(
        (&whole.0["summary"]["score"], whole.0["summary"].get("estimate")),
        (&50.0.into(), None)
    );
}

#[test]
fn fail_fast_stops_only_at_a_miss_that_fails_the_run() {
    let project = Project::with(&[]);
    assert_eq!(project.run("--fail-fast --min-score 50", 0).0["complete"], true);
    project.sh("cp target/nsmut/report.json target/old.json").exits(0);
    assert_eq!(
        project.run("--fresh --fail-fast --known-misses target/old.json", 0).0["complete"],
        true
    );
    assert_eq!(project.run("--fresh --fail-fast --min-score 51", 2).0["complete"], false);
}
