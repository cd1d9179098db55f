//! A traced job's blocked attempts are named, and nothing else is.

use crate::rig::{self, Rig, text, write};
use nsmut::model::Blocked;
use nsmut::model::BlockedKind::{self, File, Network, Socket};
use nsmut::sandbox::{Exit, Job};

#[track_caller]
fn assert_names(rig: &mut Rig, job: Job, kind: BlockedKind, target: &str) {
    let untraced = rig.run(&job);
    assert_eq!(untraced.blocked, [], "{target}");
    assert_eq!(
        rig.run(&Job { trace: true, ..job }).blocked,
        [Blocked { kind, target: target.into() }]
    );
}

#[test]
fn names_addresses() {
    if !rig::is_rerun() {
        // Even without the sandbox these addresses then lead nowhere.
        rig::passes(&mut rig::rerun(&["unshare", "-rn"]));
        return;
    }
    let mut rig = Rig::new();
    for (probe, target) in [
        ("tcp", "192.0.2.7:8080"),
        ("tcp", "127.0.0.1:11434"),
        ("udp", "127.0.0.1:8125"),
        ("send-to", "192.0.2.7:9"),
        ("look-up", "gpu-box.invalid"),
    ] {
        let job = rig.probe(probe, target);
        assert_names(&mut rig, job, Network, target);
    }
    if std::path::Path::new("/proc/net/snmp6").exists() {
        let job = rig.probe("tcp", "[2001:db8::7]:443");
        assert_names(&mut rig, job, Network, "[2001:db8::7]:443");
    }
}

#[test]
fn names_sockets() {
    let mut rig = Rig::new();
    let (shown, hidden) =
        (text(rig.project.join("socket")), text(rig.outside.path().join("socket")));
    let _listener = std::os::unix::net::UnixListener::bind(&shown).unwrap();
    for (probe, name, target) in [
        ("socket", "socket", &shown),
        ("socket", &hidden, &hidden),
        ("abstract", &hidden, &format!("@{hidden}")),
    ] {
        let job = rig.probe(probe, name);
        assert_names(&mut rig, job, Socket, target);
    }
}

#[test]
fn names_files() {
    let mut rig = Rig::with(|spec, outside| {
        write(outside.join("read/file"), "");
        write(outside.join("hidden/file"), "");
        spec.read.push(outside.join("read"));
    });
    let fifo = rig.project.join("fifo");
    nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let job = rig.probe("open-to-write", "fifo");
    assert_names(&mut rig, job, File, &text(fifo));
    for (script, target) in [
        ("echo >", "read/file"),
        ("echo >", "read/new"),
        ("rm", "read/file"),
        ("mkdir", "read/new"),
        ("chmod 600", "read/file"),
        ("cat", "hidden/file"),
        ("unlink", "hidden/file"),
        ("echo >", "hidden/new"),
        ("cat", "/dev/no-such-gpu"),
    ] {
        let target = text(rig.outside.path().join(target));
        let job = rig.shell(&format!("{script} {target}"));
        assert_names(&mut rig, job, File, &target);
    }
}

#[test]
fn ordinary_work_names_nothing() {
    let mut rig = Rig::new();
    let script = "id; nproc; date; ls -l /; mkdir -p a/b ~/.config/c /tmp/d; echo > a/b/e; mv a/b/e /tmp/d; rm -r a file; \
        echo > /dev/null; echo > /dev/stderr; getent hosts localhost; ! cat /no/such/file; ! cat none";
    for job in [
        rig.shell(script),
        rig.probe("own-servers", "127.0.0.1:0"),
        rig.probe("look-up", "localhost"),
    ] {
        let outcome = rig.run(&Job { trace: true, ..job });
        assert_eq!((outcome.exit, outcome.blocked), (Exit::Code(0), vec![]));
    }
}

#[test]
fn what_a_job_makes_for_itself_was_not_kept_from_it() {
    let host = rig::scratch();
    write(host.path().join("a/b/file"), "");
    let mut rig = Rig::new();
    let script =
        format!("cd /; ! mkdir {0}/a/b; mkdir -p {0}/a/b; ! cat {0}/a/b/file", text(&host));
    let outcome = rig.run(&rig.traced(&format!("{script}; rm -r {}", text(&host))));
    assert_eq!((outcome.exit, outcome.blocked), (Exit::Code(0), vec![]));

    let outcome = rig.run(&rig.traced(&format!("test -e {}/a", text(&host))));
    assert_eq!(
        (outcome.blocked, outcome.footprint.hidden),
        (vec![], [host.path().join("a")].into())
    );
}
