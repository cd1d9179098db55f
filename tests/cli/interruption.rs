//! Real signals, a second run and a full disk, each in the middle of a run.

use crate::project::*;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// The last mutant, `is_old` as `true`, makes its test wait for as long as `--timeout` allows.
fn slow_project() -> Project {
    let wait = "#[test]\nfn waits() {\n    while subject::is_old(1) {\n        \
                std::thread::sleep(std::time::Duration::from_millis(10));\n    }\n}\n";
    Project::with(&[("tests/it.rs", &format!("{TEST}{wait}"))])
}

fn start(project: &Project, arguments: &str) -> Child {
    let mut command = project.command(&format!("exec nsmut run {arguments} 2> ../said"));
    command.stdout(Stdio::null()).process_group(0).spawn().unwrap()
}

#[track_caller]
fn wait_for(project: &Project, file: &str, text: &str, count: usize) {
    let deadline = Instant::now() + Duration::from_secs(120);
    let read = || std::fs::read_to_string(project.root.join(file)).unwrap_or_default();
    while read().matches(text).count() < count {
        assert!(Instant::now() < deadline, "{}", project.read("../said"));
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn wait_for_verdicts(project: &Project, count: usize) {
    wait_for(project, "target/nsmut/journal.jsonl", "{\"verdict\":{", count);
}

/// A terminal signals the whole group, and `kill` one process.
fn stop(mut run: Child, signal: Signal) -> Option<i32> {
    let id = run.id() as i32;
    kill(Pid::from_raw(if signal == Signal::SIGINT { -id } else { id }), signal).unwrap();
    run.wait().unwrap().code()
}

#[test]
fn a_signal_leaves_a_partial_report_and_makes_no_verdict() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let project = slow_project();
        let run = start(&project, "--timeout 600");
        wait_for_verdicts(&project, 3);
        project.sh("nsmut run").exits(1).complains("another nsmut is running");
        project.sh("nsmut clean").exits(1).complains("another nsmut is running");
        assert_eq!(stop(run, signal), Some(130));
        let report = project.report("target/nsmut");
        assert_eq!((&report.0["complete"], report.mutants().len()), (&false.into(), 3));
        assert_eq!(project.read("target/nsmut/journal.jsonl").matches("{\"verdict\":{").count(), 3);
    }
}

#[test]
fn after_kill_9_and_a_torn_line_the_next_run_keeps_what_was_finished() {
    let project = slow_project();
    let run = start(&project, "--timeout 600");
    wait_for_verdicts(&project, 3);
    assert_eq!(stop(run, Signal::SIGKILL), None);
    assert_eq!(project.report("target/nsmut").0["complete"], false);
    project.append("target/nsmut/journal.jsonl", "{\"verdict\":{\"id\":\"9f");
    assert_eq!(project.run("--timeout 600 -E 'is_old.*true'", 2).reused(), 3);
}

#[test]
fn an_interrupted_run_forgets_no_miss_that_it_did_not_get_to() {
    let project = slow_project();
    assert_eq!(project.run("-- --skip waits", 2).misses(), OLD_MISSES);
    project.sh("rm -f ../said").exits(0);
    let run = start(&project, "--only-missed --timeout 600");
    wait_for(&project, "../said", "Testing", 1);
    wait_for_verdicts(&project, 1);
    assert_eq!(stop(run, Signal::SIGTERM), Some(130));
    assert_eq!(project.list("--only-missed"), OLD_MISSES);
}

#[test]
fn a_signal_at_the_merge_base_leaves_no_older_report_in_place() {
    let build = "fn main() {\n    loop {\n        std::thread::park();\n    }\n}\n";
    let project = Project::with(&[("build.rs", build)]).committed();
    project.run("--since base", 0);
    project.edit("tests/it.rs", SECOND_ASSERTION, "");
    let run = start(&project, "--since base");
    wait_for(&project, "../said", "Building", 1);
    assert_eq!(stop(run, Signal::SIGINT), Some(130));
    assert_eq!(project.report("target/nsmut").0["complete"], false);
}

#[test]
fn a_full_disk_is_named_and_makes_no_verdict() {
    let project = Project::with(&[]);
    let expected = project.run("", 2).verdicts();
    // The disk grows from run to run, so it fills up at another step each time.
    let script = r#"mkdir ../disk; mount -t tmpfs -o size=4k tmpfs ../disk
        for size in 4k 48k 256k 2m 8m; do
            mount -o remount,size=$size ../disk
            nsmut run -o ../disk/out 2> ../said && status=0 || status=$?
            if [ $status != 2 ]; then cat ../said >&2; grep -q 'disk.* is full' ../said; [ $status = 70 ]; fi
        done
        mount -o remount,size=1g ../disk
        nsmut run -o ../disk/out || cp -r ../disk/out/report.json .."#;
    project.write("../script", script);
    project.sh("unshare -rm sh -e ../script").exits(0).complains("No space left");
    assert_eq!(project.report("..").verdicts(), expected);
}
