//! The showcase, run as the README says.

use nsmut::model::{Judged, Mutant, Report, Verdict};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// One run for all the tests: what it printed, and its report.
static RUN: LazyLock<(String, Report)> = LazyLock::new(|| {
    let out = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_nsmut"))
        .args(["run", "-d", "examples/config-generator", "--locked", "-o"])
        .arg(out.path())
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(0), "{printed}");
    let report = std::fs::read(out.path().join("report.json")).unwrap();
    (printed, serde_json::from_slice(&report).unwrap())
});

fn mutants() -> impl Iterator<Item = &'static Judged> {
    RUN.1.mutants.iter()
}

#[test]
fn the_proxy_is_mutated_and_the_provider_is_not() {
    assert!(RUN.1.summary.detected() >= 50);
    assert!(RUN.1.summary.missed() > 0);
    assert!(mutants().all(|judged| judged.mutant.file.starts_with("src/")));
}

#[test]
fn each_hand_written_mutant_has_its_killer() {
    let killers = [
        ("keys renamed", "opencode_keys_are_proxy_names"),
        ("id added", "opencode_keys_are_proxy_names"),
        ("aliases ignored in selection", "select_by_names"),
        ("aliases never marked", "client_configs"),
    ];
    for (name, killer) in killers {
        let mut by_hand = mutants().filter(|judged| judged.mutant.mutator == Mutant::HAND_WRITTEN);
        let finding = &by_hand.find(|judged| judged.mutant.name.contains(name)).unwrap().finding;
        assert_eq!(finding.verdict, Verdict::Killed, "{name}");
        assert!(finding.killed_by.iter().any(|test| test.ends_with(killer)), "{name}: {finding:?}");
    }
}

#[test]
fn a_broken_dry_run_guard_is_killed_and_its_attempt_is_named() {
    let guard = mutants().find(|judged| judged.mutant.name.ends_with("delete ! in switch"));
    let finding = &guard.unwrap().finding;
    assert_eq!(finding.verdict, Verdict::Killed);
    assert!(finding.blocked.iter().any(|attempt| attempt.target == "192.0.2.7:8080"));
    assert!(RUN.0.contains("192.0.2.7:8080"), "{}", RUN.0);
}

/// The verdicts of the generated mutants that lie within this text of `src/opencode.rs`.
fn verdicts_within(text: &str) -> Vec<Verdict> {
    let source = include_str!("../examples/config-generator/src/opencode.rs");
    let (line, start) =
        (1..).zip(source.lines()).find_map(|(n, line)| Some((n, line.find(text)? + 1))).unwrap();
    let within = mutants().filter(|Judged { mutant, .. }| {
        (mutant.file.as_str(), mutant.line, mutant.end_line) == ("src/opencode.rs", line, line)
            && (start..start + text.len()).contains(&mutant.column)
            && mutant.mutator != Mutant::HAND_WRITTEN
    });
    within.map(|judged| judged.finding.verdict).collect()
}

#[test]
fn default_mutates_inside_json() {
    let tested = verdicts_within(r#""npm": "@ai-sdk/openai-compatible""#);
    assert!(tested.contains(&Verdict::Killed), "{tested:?}");
    let untested = verdicts_within(r#""tool_call": true"#);
    assert!(untested.contains(&Verdict::Survived), "{untested:?}");
}

#[test]
fn a_test_that_needs_the_service_kills() {
    let mut killers = mutants().flat_map(|judged| &judged.finding.killed_by);
    let chats =
        ["a_chat_reaches_the_box_under_the_models_name", "every_kind_of_reply_comes_through"];
    assert!(killers.any(|killer| chats.iter().any(|test| killer.ends_with(test))));
}
