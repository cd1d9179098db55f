//! Each limit ends a job that runs to its end without it.

use crate::rig::Rig;
use nsmut::sandbox::{Exit, Job, Limit, Limits, Mount, Usage};
use std::time::Duration;

const MIB: u64 = 1 << 20;

/// Returns what the job used when it was free to.
#[track_caller]
fn assert_ends(rig: &mut Rig, job: Job, limit: Limit) -> Usage {
    let free = rig.run(&job);
    assert_eq!(free.exit, Exit::Code(0), "{free:?}");
    let mut limits = job.limits;
    match limit {
        Limit::Wall => limits.wall = Some(Duration::from_millis(30)),
        Limit::Cpu => limits.cpu = Some(free.usage.cpu / 10),
        Limit::Memory => limits.memory = Some(48 * MIB),
        Limit::Disk => limits.disk = Some(MIB),
        Limit::Output => limits.output = Some(MIB),
        Limit::Tasks => limits.tasks = Some(20),
    }
    assert_eq!(rig.run(&Job { limits, ..job }).exit, Exit::Over(limit));
    assert_eq!(rig.ok("cd /proc; set -- [0-9]*; echo $#"), "2\n");
    free.usage
}

#[test]
fn a_job_that_sleeps_and_ignores_signals_is_ended() {
    let mut rig = Rig::new();
    let job = rig.shell("trap '' TERM INT HUP QUIT XCPU; exec >&- 2>&-; sleep .5");
    assert!(assert_ends(&mut rig, job, Limit::Wall).wall >= Duration::from_millis(500));
    let stopped = Job {
        limits: Limits { wall: Some(Duration::from_millis(30)), ..Limits::default() },
        ..rig.shell("kill -STOP $$")
    };
    assert_eq!(rig.run(&stopped).exit, Exit::Over(Limit::Wall));
}

#[test]
fn cpu_time_counts_over_all_processes() {
    let mut rig = Rig::new();
    let spin = |rounds| format!("(i=0; while [ $i -lt {rounds} ]; do i=$((i+1)); done)");
    for script in [spin(150_000), format!("for n in $(seq 100); do {}; done", spin(1500))] {
        let job = rig.shell(&script);
        assert_ends(&mut rig, job, Limit::Cpu);
    }
}

#[test]
fn memory_counts_over_all_processes_once_it_is_touched() {
    let mut rig = Rig::new();
    let job = rig.probe("memory", &(64 * MIB).to_string());
    assert!(assert_ends(&mut rig, job, Limit::Memory).memory >= 64 * MIB);
    let mut four = rig.shell(r#"for n in 1 2 3 4; do "$0" "$@" & done; wait"#);
    four.command.extend(crate::probe::command("memory", &(16 * MIB).to_string()));
    assert_ends(&mut rig, four, Limit::Memory);
    let mut untouched = rig.probe("reserve", &(1024 * MIB).to_string());
    untouched.limits.memory = Some(48 * MIB);
    assert_eq!(rig.run(&untouched).exit, Exit::Code(0));
}

#[test]
fn every_writable_place_counts_as_disk() {
    let mut rig = Rig::new();
    for place in [".", "/tmp", "/dev/shm", "$HOME", "$NSMUT_SHARED"] {
        let job = rig.shell(&format!("head -c {} /dev/zero > {place}/big", 2 * MIB));
        assert!(assert_ends(&mut rig, job, Limit::Disk).disk >= 2 * MIB);
    }
    let job = rig.shell("cd /tmp; touch $(seq 2000)");
    assert_ends(&mut rig, job, Limit::Disk);
}

#[test]
#[ignore = "needs a target folder that is on a disk, not in memory"]
fn what_a_build_writes_to_the_real_disk_counts_too() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut rig = Rig::new();
    rig.view.mounts.push(Mount::Writable { at: "/target".into(), folder: folder.path().into() });
    let write = format!("rm -f /target/big; head -c {} /dev/zero > /target/big", 2 * MIB);
    for script in [write.clone(), format!("{write}; sleep .2")] {
        let job = rig.shell(&script);
        assert!(assert_ends(&mut rig, job, Limit::Disk).disk >= 2 * MIB);
    }
}

#[test]
fn a_flood_of_output_is_ended() {
    let mut rig = Rig::new();
    let job = rig.shell(&format!("head -c {} /dev/zero >&2", 4 * MIB));
    assert_eq!(assert_ends(&mut rig, job, Limit::Output).output, 4 * MIB);
}

#[test]
fn threads_and_processes_count_as_tasks() {
    let mut rig = Rig::new();
    for job in
        [rig.probe("threads", "40"), rig.shell("for n in $(seq 40); do sleep .5 & done; wait")]
    {
        assert_ends(&mut rig, job, Limit::Tasks);
    }
}

#[test]
fn processes_that_double_are_ended() {
    let mut rig = Rig::new();
    // It stops at 4,096 by itself, in case the limit does not.
    let mut job = rig.shell("grow() { if [ $1 -lt 11 ]; then grow $(($1+1)) & grow $(($1+1)) & wait; else sleep 5; fi; }; grow 0");
    job.limits.tasks = Some(100);
    assert_eq!(rig.run(&job).exit, Exit::Over(Limit::Tasks));
}
