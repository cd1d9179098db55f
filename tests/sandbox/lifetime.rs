//! Nothing outlives its job, its sandbox or nsmut.

use crate::rig::{self, Rig, eventually, processes_with, text};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use nsmut::sandbox::{Mount, Service};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

/// A word that only this test's processes have in their command line.
fn mark(test: u32) -> String {
    format!("60.{test}{:09}", std::process::id())
}

#[test]
fn a_daemon_ends_with_its_job() {
    let script = |mark: &str| {
        format!(
            "setsid sh -c 'trap \"\" TERM HUP; exec sleep {mark}' > /dev/null 2>&1 & echo $!; sleep .05"
        )
    };
    let pid = Command::new("sh").args(["-c", &script(&mark(1))]).output().unwrap().stdout;
    eventually(|| processes_with(&mark(1)) == 1);
    let pid = Pid::from_raw(String::from_utf8(pid).unwrap().trim().parse().unwrap());
    nix::sys::signal::kill(pid, Signal::SIGKILL).unwrap();

    let mut rig = Rig::new();
    rig.ok(&script(&mark(2)));
    assert_eq!(processes_with(&mark(2)), 0);
}

fn with_sleeping_service(mark: &str) -> Rig {
    let service = Service {
        name: "sleeper".into(),
        command: vec!["sleep".into(), mark.into()],
        prepare: vec![],
        ready: None,
    };
    let mut rig = Rig::with(|spec, _| spec.services = vec![service]);
    rig.restart();
    rig
}

#[test]
fn services_end_with_the_sandbox() {
    let rig = with_sleeping_service(&mark(3));
    assert_eq!(processes_with(&mark(3)), 1);
    drop(rig);
    assert_eq!(processes_with(&mark(3)), 0);
}

#[test]
fn the_terminals_signals_miss_jobs_and_kill_9_leaves_nothing() {
    if let Ok(mark) = env::var("MARK") {
        let mut rig = with_sleeping_service(&mark);
        let folder = env::current_dir().unwrap();
        rig.view.mounts = vec![Mount::Writable { at: "/notes".into(), folder }];
        rig.project = "/notes".into();
        fs::remove_dir_all(&rig.outside).unwrap();
        rig.sh(&format!(": {mark}; trap 'touch hit' INT; touch started; until [ -e sent ]; do sleep .01; done; touch alive; sleep {mark}"));
        return;
    }
    let notes = rig::scratch();
    // The stand-in for nsmut ignores the signal, so that it stays to see what becomes of the job.
    let mut command = rig::rerun(&["--ignore-signal=INT"]);
    let mut nsmut = command
        .env("MARK", mark(4))
        .current_dir(&notes)
        .process_group(0)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| notes.path().join("started").exists());
    killpg(Pid::from_raw(nsmut.id() as i32), Signal::SIGINT).unwrap();
    rig::write(notes.path().join("sent"), "");
    eventually(|| notes.path().join("alive").exists());
    assert!(!notes.path().join("hit").exists());

    assert_kill_9_ends_all(&mut nsmut);
    assert_eq!(processes_with(&mark(4)), 0);
    assert!(!fs::read_to_string("/proc/self/mountinfo").unwrap().contains(&text(&notes)));
}

pub fn assert_kill_9_ends_all(nsmut: &mut Child) {
    let family = descendants(nsmut.id());
    assert!(family.len() >= 4, "a worker of two, a cell and a job: {family:?}");
    nsmut.kill().unwrap();
    nsmut.wait().unwrap();
    // A zombie has no command line.
    let has_ended = |pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
    eventually(|| family.iter().all(has_ended));
}

fn descendants(ancestor: u32) -> Vec<u32> {
    let children = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        entry
            .file_name()
            .to_str()?
            .parse()
            .ok()
            .filter(|_| status.contains(&format!("PPid:\t{ancestor}\n")))
    });
    children.flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}

#[test]
fn cancelling_ends_the_running_job_and_refuses_later_ones() {
    let (cancel, mark) = (nsmut::sandbox::Cancel::default(), format!("63.{}", std::process::id()));
    let mut rig = Rig::with(|spec, _| spec.cancel = cancel.clone());
    let (sleeper, quick) = (rig.job(&["sleep", &mark]), rig.job(&["true"]));
    let errors = std::thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| processes_with(&mark) > 0);
            cancel.cancel();
        });
        [sleeper, quick].map(|job| rig.sandbox.run(&rig.view, &job).unwrap_err())
    });
    assert!(errors.iter().all(|error| error.is::<nsmut::sandbox::Cancelled>()), "{errors:?}");
    eventually(|| processes_with(&mark) == 0);
    let later = nsmut::sandbox::Sandbox::start(&nsmut::sandbox::Spec { cancel, ..rig::spec() });
    assert!(later.is_err_and(|error| error.is::<nsmut::sandbox::Cancelled>()));
}
