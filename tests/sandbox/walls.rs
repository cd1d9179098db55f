//! Each wall stops a probe that gets through without it.

use crate::probe::succeeds_outside;
use crate::rig::{self, Rig, text, write};
use nix::fcntl::{FcntlArg, fcntl};
use nix::sys::stat::{Mode, SFlag, makedev, mknod};
use nix::unistd::mkfifo;
use nsmut::sandbox::{Exit, Mount};
use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::PathBuf;
use std::process::Command;

/// A rig, and a folder of each kind: hidden, the project, named by `read`, seeded, mounted read-only.
/// Each comes with the path at which a job would find it.
fn rig_with_folders() -> (Rig, Vec<(PathBuf, PathBuf)>) {
    let mut rig = Rig::with(|spec, outside| {
        ["hidden", "read", "seed", "view"]
            .iter()
            .for_each(|name| write(outside.join(name).join("file"), "pristine"));
        spec.read.push(outside.join("read"));
        spec.seeds.push(("seed".into(), outside.join("seed")));
    });
    let [hidden, read, seed, view] =
        ["hidden", "read", "seed", "view"].map(|name| rig.outside.path().join(name));
    rig.view.mounts.push(Mount::ReadOnly { at: view.clone(), source: view.clone() });
    let mut folders: Vec<_> =
        [hidden, rig.project.clone(), read, view].map(|folder| (folder.clone(), folder)).into();
    folders.push((seed, "/nsmut/home/seed".into()));
    (rig, folders)
}

#[track_caller]
fn assert_stops_everywhere<T>(probe: &str, make: impl Fn(PathBuf) -> T) {
    let (mut rig, folders) = rig_with_folders();
    let _stand_ins: Vec<T> = folders.iter().map(|(host, _)| make(host.join("real"))).collect();
    for (index, (host, inside)) in folders.iter().enumerate() {
        rig.assert_stops(probe, &text(host.join("real")));
        assert_ne!(rig.run(&rig.probe(probe, &text(inside.join("real")))).exit, Exit::Code(0));
        let shows =
            rig.run(&rig.job(&["test", "-e", &text(inside.join("real"))])).exit == Exit::Code(0);
        assert_eq!(shows, index > 0, "{inside:?}");
    }
}

#[test]
fn the_hosts_ports_are_out_of_reach() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let mut rig = Rig::new();
    rig.assert_stops("tcp", &tcp.local_addr().unwrap().to_string());
    rig.assert_stops("udp", &udp.local_addr().unwrap().to_string());
}

#[test]
fn sockets_on_disk_are_out_of_reach() {
    assert_stops_everywhere("socket", |path| UnixListener::bind(path).unwrap());
}

#[test]
fn abstract_sockets_are_out_of_reach() {
    let mut rig = Rig::new();
    let name = text(&rig.outside);
    let _listener =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    rig.assert_stops("abstract", &name);
}

#[test]
fn fifos_are_out_of_reach() {
    assert_stops_everywhere("open-to-write", |path| {
        mkfifo(&path, Mode::S_IRWXU).unwrap();
        File::options().read(true).write(true).open(path).unwrap()
    });
}

#[test]
fn devices_are_out_of_reach() {
    let listed = "fd full mqueue null ptmx pts random shm stderr stdin stdout tty urandom zero\n";
    assert_eq!(Rig::new().ok("echo > /dev/null; echo $(ls /dev)"), listed);
}

#[test]
#[ignore = "needs root, and a /tmp that allows devices"]
fn as_root_devices_in_shown_folders_are_dead() {
    // The stand-in is one more null device.
    assert_stops_everywhere("open-to-write", |path| {
        mknod(&path, SFlag::S_IFCHR, Mode::S_IRWXU, makedev(1, 3)).unwrap()
    });
}

#[test]
fn sys_tells_of_processors_and_of_what_read_names() {
    let (online, extra) = ("/sys/devices/system/cpu/online", "/sys/kernel/uevent_seqnum");
    let mut rig = Rig::new();
    assert_eq!(rig.ok(&format!("cat {online}")), fs::read_to_string(online).unwrap());
    rig.ok("for name in class bus firmware block; do test ! -e /sys/$name; done");
    rig.ok("! grep ' /sys[^ ]* rw' /proc/self/mountinfo");
    assert_eq!(rig.ok("ls /sys/devices"), "system\n");
    rig.assert_stops("read", extra);
    assert_ne!(Rig::with(|spec, _| spec.read.push(extra.into())).ok(&format!("cat {extra}")), "");
}

#[test]
fn no_write_reaches_the_host() {
    let (mut rig, folders) = rig_with_folders();
    for (host, inside) in folders {
        rig.run(&rig.probe("write", &text(inside.join("file"))));
        rig.run(&rig.job(&["rm", "-rf", &text(inside)]));
        assert_eq!(fs::read_to_string(host.join("file")).unwrap(), "pristine");
        assert!(succeeds_outside("write", &text(host.join("file"))));
    }
}

#[test]
fn the_kernels_controls_are_read_only() {
    let mut rig = Rig::new();
    let controls =
        "/proc/sys/kernel/hostname /proc/sysrq-trigger /proc/irq/default_smp_affinity /etc /usr /";
    assert_eq!(
        rig.ok(&format!("for path in {controls}; do test ! -w $path || echo $path; done")),
        ""
    );
    // Their owner could change the mode of these, were they not on read-only mounts.
    for path in ["/dev/null", "/proc/cpuinfo"] {
        rig.ok(&format!("test ! -O {path} || grep -q ' {path} ro,' /proc/self/mountinfo"));
    }
}

#[test]
fn private_files_in_etc_are_hidden() {
    if !rig::is_rerun() {
        let cover = "mount -t tmpfs stand-in /etc/profile.d && exec \"$@\"";
        rig::passes(&mut rig::rerun(&["unshare", "-rm", "sh", "-c", cover, "sh"]));
        return;
    }
    write("/etc/profile.d/public", "");
    File::options().mode(0o600).write(true).create_new(true).open("/etc/profile.d/key").unwrap();
    let mut rig = Rig::new();
    rig.assert_stops("read", "/etc/profile.d/key");
    assert_eq!(rig.ok("ls /etc/profile.d"), "public\n");
}

#[test]
fn the_hosts_processes_are_out_of_reach() {
    let mut rig = Rig::new();
    // A job's own numbers are small.
    while Command::new("true").spawn().and_then(|mut it| it.wait().map(|_| it.id())).unwrap() < 100
    {
    }
    let mut stand_in = Command::new("sleep").arg("600").spawn().unwrap();
    rig.assert_stops("signal", &stand_in.id().to_string());
    assert_eq!(rig.ok("cd /proc; set -- [0-9]*; echo $#"), "2\n");
    stand_in.kill().unwrap();
    stand_in.wait().unwrap();
}

#[test]
fn a_job_cannot_disturb_its_cell() {
    let mut rig = Rig::new();
    assert_eq!(rig.ok("kill -KILL 1; kill -STOP 1; kill -TERM 1; echo alive"), "alive\n");
    for script in
        ["cat /proc/1/environ", "readlink /proc/1/fd/0", "renice -n 5 -p 1", "taskset -p 1 1"]
    {
        assert_eq!(rig.sh(script).exit, Exit::Code(1), "{script}");
    }
}

#[test]
fn descriptors_are_not_inherited() {
    let outside = rig::scratch();
    let file = File::create(outside.path().join("log")).unwrap();
    let high = fcntl(&file, FcntlArg::F_DUPFD(100)).unwrap();
    let mut rig = Rig::new();
    rig.assert_stops("open-to-write", &format!("/proc/self/fd/{high}"));
    assert_eq!(rig.run(&rig.job(&["ls", "/proc/self/fd"])).stdout, "0\n1\n2\n3\n");
}

#[test]
fn sockets_that_ignore_namespaces_cannot_be_made() {
    let mut rig = Rig::new();
    let said = rig.run(&rig.probe("vsock", "")).stdout;
    assert!(said.contains(&format!("code: {}", libc::EAFNOSUPPORT)), "{said}");
    if succeeds_outside("vsock", "") {
        rig.assert_stops("vsock", "");
    }
}

#[test]
fn io_uring_and_keyrings_are_refused() {
    let mut rig = Rig::new();
    for call in [libc::SYS_io_uring_setup, libc::SYS_add_key] {
        let said = rig.run(&rig.probe("call", &call.to_string())).stdout;
        assert!(said.contains(&format!("code: {},", libc::ENOSYS)), "{said}");
    }
}

#[test]
fn two_workers_bind_the_same_port_as_the_host() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert!(!succeeds_outside("own-servers", &address));
    let mut serving = crate::services::serving(&address);
    assert_ne!(serving.run(&serving.probe("own-servers", &address)).exit, Exit::Code(0));
    let mut other = Rig::new();
    assert_eq!(other.run(&other.probe("own-servers", &address)).exit, Exit::Code(0));
}
