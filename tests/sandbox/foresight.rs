//! A job that is sure to pass a time limit ends at once, and one that is only slow does not.

use crate::rig::Rig;
use nsmut::sandbox::{Exit, Job, Limit, Limits, Outcome};
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(20);

fn run(script: &str) -> Outcome {
    let mut rig = Rig::new();
    let limits = Limits { idle: Some(LIMIT), cpu: Some(LIMIT), ..Limits::default() };
    let job =
        Job { limits, foresee: true, suspect_after: Some(Duration::ZERO), ..rig.shell(script) };
    rig.run(&job)
}

#[test]
fn sleepers_that_nothing_can_wake_in_time_are_not_waited_for() {
    let outcome = run("sleep 1000 | cat");
    assert_eq!(outcome.exit, Exit::Over(Limit::Wall));
    assert!(outcome.foreseen && outcome.usage.idle < LIMIT);
}

#[test]
fn sleepers_are_waited_for_if_one_will_wake() {
    assert_eq!(run("sleep .3 | cat").exit, Exit::Code(0));
    assert_eq!(run("timeout .3 sleep 1000").exit, Exit::Code(124));
}

#[test]
fn a_loop_that_repeats_its_state_is_not_waited_for() {
    let outcome = run("while :; do :; done");
    assert_eq!(outcome.exit, Exit::Over(Limit::Cpu));
    assert!(outcome.foreseen && outcome.usage.cpu < LIMIT);
}

#[test]
fn a_loop_that_gets_somewhere_runs_to_its_end() {
    assert_eq!(
        run("i=0; while [ $i -lt 400000 ]; do i=$((i+1)); done; echo $i").stdout,
        "400000\n"
    );
}
