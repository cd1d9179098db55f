//! `nsmut watch`, as an editor sees it.

use crate::project::*;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

#[test]
fn each_save_brings_a_round_with_all_misses_and_broken_code_ends_nothing() {
    let project = Project::with(&[]);
    let mut command = project.command("exec timeout 200 nsmut watch --message-format json");
    let mut watch = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut messages = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    // The levels of the diagnostics of the next round.
    let mut round = || {
        let own = messages.by_ref().take_while(|it| it["reason"] != "build-finished");
        own.filter_map(|it| Some(it["message"]["level"].as_str()?.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(round(), ["warning"; 2]);

    for (old, new) in [("age.gt(&99)", "age.gt(&99"), ("age.gt(&99", "age.gt(99)")] {
        project.edit("src/lib.rs", old, new);
        assert!(round().contains(&"error".into()), "{new}");
    }
    project.edit("src/lib.rs", "gt(99)", "gt(&98)");
    assert_eq!(round(), ["warning"; 2]);
    assert_eq!(project.report("target/nsmut").reused(), 2);

    // Only a new save ends this round before its test's limit of twenty minutes.
    project.append("tests/it.rs", "#[test] fn quick() {} #[test] fn stuck() { loop { std::thread::sleep(std::time::Duration::from_millis(1)) } }");
    let mut progress = BufReader::new(watch.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("Running 2 tests")));
    project.write(
        "tests/it.rs",
        &format!("{TEST}#[test] fn young() {{ assert!(!subject::is_old(1)) }}"),
    );
    round();
    assert_eq!(round(), ["warning"]);

    project.sh(&format!("kill -INT {}", watch.id())).exits(0);
    assert_eq!(watch.wait().unwrap().code(), Some(130));
}
