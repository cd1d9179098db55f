//! What a job is given, and what comes back.

use crate::rig::{self, Rig};
use nsmut::sandbox::{BOARD_BYTES, Exit, Job, Sandbox, doctor};
use std::os::unix::fs::FileExt;

#[test]
fn reports_how_a_job_ended() {
    let mut rig = Rig::new();
    let outcome = rig.sh("echo out; echo err >&2; exit 7");
    assert_eq!(
        (outcome.exit, &*outcome.stdout, &*outcome.stderr),
        (Exit::Code(7), "out\n", "err\n")
    );
    assert_eq!(outcome.usage.output, 8);
    assert_eq!(rig.sh("kill -ABRT $$").exit, Exit::Signal(libc::SIGABRT));
    assert_eq!(rig.sh("kill -40 $$").exit, Exit::Signal(40));
    let exit = rig.run(&rig.job(&["no-such-program"])).exit;
    assert!(matches!(&exit, Exit::NotStarted(why) if why.contains("no-such-program")), "{exit:?}");
    let exit = rig.run(&Job { cwd: "/no/such/folder".into(), ..rig.job(&["true"]) }).exit;
    assert!(matches!(&exit, Exit::NotStarted(why) if why.contains("/no/such/folder")), "{exit:?}");
}

#[test]
fn a_job_starts_like_any_process() {
    let mut rig = Rig::new();
    assert_eq!(
        rig.ok("readlink /proc/self/fd/0; test -p /dev/stdout; test -p /dev/stderr; ulimit -Hc"),
        "/dev/null\n0\n"
    );
    let status = rig.run(&rig.job(&["cat", "/proc/self/status"])).stdout;
    for empty in ["SigBlk", "CapPrm", "CapEff", "CapBnd"] {
        assert!(status.contains(&format!("{empty}:\t0000000000000000")), "{status}");
    }
    assert_eq!(rig.sh("kill -PIPE $$").exit, Exit::Signal(libc::SIGPIPE));
    assert_eq!(
        rig.ok("id -un; getent hosts localhost $(uname -n) > /dev/null; ls -A ~"),
        "nsmut\n"
    );
}

#[test]
fn stops_at_a_text_and_keeps_both_ends() {
    let mut rig = Rig::new();
    let outcome = rig.run(&Job {
        stop_at: Some("FAILED".into()),
        ..rig.shell("printf FAI; sleep .05; echo LED; sleep 600")
    });
    assert_eq!((outcome.exit, &*outcome.stdout), (Exit::Stopped, "FAILED\n"));
    let outcome = rig.run(&Job {
        keep_bytes: 8,
        ..rig.shell("printf head; head -c 1000000 /dev/zero; printf tail")
    });
    assert_eq!(outcome.stdout, "head\n[1000000 bytes left out]\ntail");
}

#[test]
fn a_job_can_have_a_terminal() {
    let mut rig = Rig::new();
    for trace in [false, true] {
        let script = "test -t 0; test -t 1; stty size; echo err >&2; echo tty > /dev/tty";
        let outcome = rig.run(&Job { pty: true, trace, ..rig.shell(script) });
        assert_eq!(
            (outcome.exit, &*outcome.stdout, &*outcome.stderr),
            (Exit::Code(0), "24 80\nerr\ntty\n", "")
        );
    }
    assert_ne!(rig.sh("echo > /dev/tty").exit, Exit::Code(0));
}

#[test]
fn the_board_lasts_from_job_to_job() {
    let mut rig = Rig::new();
    rig.sandbox.board().write_all_at(b"ping", 0).unwrap();
    assert_eq!(
        rig.ok("head -c 4 /nsmut/board; printf pong > /nsmut/board; touch /tmp/litter"),
        "ping"
    );
    assert_eq!(rig.sandbox.board().metadata().unwrap().len(), BOARD_BYTES);
    assert_eq!(rig.ok("head -c 4 /nsmut/board"), "pong");
}

#[test]
fn nsmut_is_there_under_each_alias() {
    let mut rig = Rig::with(|spec, _| spec.aliases = vec!["one".into(), "two".into()]);
    let size = rig::program().metadata().unwrap().len();
    assert_eq!(
        rig.ok("cd /nsmut/bin; stat -c '%n %s' *; test -x one; test ! -w one"),
        format!("one {size}\ntwo {size}\n")
    );
}

#[test]
fn a_worker_outlives_the_thread_that_started_it() {
    let mut rig = std::thread::spawn(Rig::new).join().unwrap();
    assert_eq!(rig.ok("sleep .05; echo alive"), "alive\n");
}

#[test]
fn the_doctor_finds_every_wall_standing() {
    let mut said = Vec::new();
    let result = doctor(&rig::spec(), &mut said);
    let said = String::from_utf8(said).unwrap();
    assert!(result.is_ok() && said.lines().count() > 10, "{said}{result:?}");
}

#[test]
fn without_user_namespaces_nothing_starts() {
    if !rig::is_rerun() {
        rig::passes(&mut rig::rerun(&rig::WITHOUT_USER_NAMESPACES));
        return;
    }
    let stop: nsmut::model::Stop = Sandbox::start(&rig::spec()).err().unwrap().downcast().unwrap();
    assert_eq!(stop.status, nsmut::model::Status::NoSandbox);
    assert!(stop.message.contains("cannot make a user namespace"), "{stop:?}");
    assert!(stop.help.unwrap().contains("user.max_user_namespaces"));
}

#[test]
fn a_worker_goes_on_when_its_program_is_replaced() {
    let copy = rig::scratch();
    let program = copy.path().join("nsmut");
    assert!(
        std::process::Command::new("cp")
            .args([&rig::program(), &program])
            .status()
            .unwrap()
            .success()
    );
    let mut rig =
        Rig::with(|spec, _| (spec.program, spec.aliases) = (program.clone(), vec!["one".into()]));
    drop(copy);
    rig.ok("test -s /nsmut/bin/one");
}
