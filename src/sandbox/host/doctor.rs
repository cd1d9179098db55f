//! Tries each wall on a stand-in: once from outside, where the probe must get through, and once from inside.

use super::{Sandbox, environment, remedy};
use crate::sandbox::{BIN, Exit, Job, Limit, Limits, Mount, Spec, View};
use anyhow::{Context, Result, anyhow, bail};
use nix::sys::{signal::kill, stat::Mode};
use nix::unistd::{Pid, mkfifo};
use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub const ARG0: &str = "nsmut-probe";
/// A probe's exit status when it did not get through.
const STOPPED: i32 = 3;

/// `nsmut doctor`: tries each wall and prints a line for it. Fails like [`Sandbox::start`].
pub fn doctor(spec: &Spec, out: &mut dyn Write) -> Result<()> {
    let spec = Spec { aliases: vec![ARG0.into()], services: Vec::new(), ..spec.clone() };
    let folder = tempfile::Builder::new()
        .prefix("nsmut-doctor")
        .tempdir_in("/tmp")
        .context("cannot make a folder in /tmp")?;
    let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
    let (project, hidden, file) = (path("project"), path("hidden"), path("project/file"));
    let (socket, fifo) = (path("project/socket"), path("project/fifo"));
    fs::create_dir(&project)?;
    fs::write(&hidden, "")?;
    mkfifo(fifo.as_str(), Mode::S_IRWXU)?;
    let tcp = TcpListener::bind("127.0.0.1:0")?;
    let _listeners = (
        UnixListener::bind(&socket)?,
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&project)?)?,
        File::options().read(true).write(true).open(&fifo)?,
    );

    let mut sandbox = Sandbox::start(&spec)?;
    let view = View {
        mounts: vec![Mount::Throwaway {
            at: project.clone().into(),
            layers: vec![project.clone().into()],
        }],
        generation: 0,
    };
    let env = environment(&spec);
    let mut inside = |probe: &str, target: &str, limits: Limits| {
        let command = [ARG0, probe, target].map(String::from).into();
        let mut job = Job { command, env: env.clone(), limits, ..Job::default() };
        job.env.insert("PATH".into(), BIN.into());
        sandbox
            .run(&view, &job)
            .map(|outcome| outcome.exit)
            .map_err(|error| remedy::no_sandbox(&error))
    };
    let mut report = |wall: &str, holds: bool| -> Result<()> {
        writeln!(out, "{} {wall}", if holds { "ok    " } else { "FAILED" })?;
        if holds {
            Ok(())
        } else {
            Err(remedy::no_sandbox(&anyhow!("this does not hold: {wall}")).into())
        }
    };
    let patient = Limits { wall: Some(Duration::from_secs(30)), ..Limits::default() };

    let own_pid = std::process::id().to_string();
    for (wall, probe, target) in [
        ("the host's network is out of reach", "tcp", &tcp.local_addr()?.to_string()),
        ("Unix sockets on disk are out of reach", "socket", &socket),
        ("abstract Unix sockets are out of reach", "abstract", &project),
        ("FIFOs are out of reach", "fifo", &fifo),
        ("the host's files are hidden", "read", &hidden),
        ("the host's processes cannot be signalled", "signal", &own_pid),
        ("the host's devices are hidden", "same-device", &fs::metadata("/dev")?.dev().to_string()),
    ] {
        if !Command::new(&spec.program).arg0(ARG0).args([probe, target]).status()?.success() {
            bail!("the `{probe}` probe fails even outside the sandbox");
        }
        report(wall, inside(probe, target, patient)? == Exit::Code(STOPPED))?;
    }
    let wrote = inside("write", &file, patient)? == Exit::Code(0);
    let is_gone =
        !Path::new(&file).exists() && inside("read", &file, patient)? == Exit::Code(STOPPED);
    report("writes to the project are thrown away", wrote && is_gone)?;
    report(
        "tests have a loopback network of their own",
        inside("listen", &tcp.local_addr()?.to_string(), patient)? == Exit::Code(0),
    )?;
    let small = Limits { memory: Some(16 << 20), ..patient };
    report(
        "a test that takes too much memory is stopped",
        inside("hoard", "", small)? == Exit::Over(Limit::Memory),
    )?;
    let brief = Limits { wall: Some(Duration::from_millis(50)), ..patient };
    report("a test that hangs is stopped", inside("hoard", "", brief)? == Exit::Over(Limit::Wall))
}

pub fn probe_main() -> ! {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, name, target] = &arguments[..] else { std::process::exit(1) };
    std::process::exit(if probe(name, target).is_ok() { 0 } else { STOPPED })
}

fn probe(name: &str, target: &str) -> io::Result<()> {
    let holds = |condition: bool| condition.then_some(()).ok_or(io::ErrorKind::NotFound.into());
    match name {
        "tcp" => TcpStream::connect(target).map(drop),
        "listen" => {
            TcpListener::bind(target).and_then(|_listener| TcpStream::connect(target)).map(drop)
        }
        "socket" => UnixStream::connect(target).map(drop),
        "abstract" => UnixStream::connect_addr(&SocketAddr::from_abstract_name(target)?).map(drop),
        // This open fails unless the FIFO has a reader.
        "fifo" => File::options().write(true).custom_flags(libc::O_NONBLOCK).open(target).map(drop),
        "read" => File::open(target).map(drop),
        "write" => fs::write(target, "written"),
        "same-device" => holds(fs::metadata("/dev")?.dev().to_string() == target),
        "signal" => {
            // In a container nsmut's number may be one that the cell uses too, so its name is checked.
            let pid = target.parse().map_err(io::Error::other)?;
            let name = fs::read_to_string(format!("/proc/{pid}/cmdline"))?;
            holds(!name.starts_with(ARG0) && !name.starts_with(crate::sandbox::worker::ARG0))?;
            Ok(kill(Pid::from_raw(pid), None)?)
        }
        "hoard" => {
            let _hoard = std::hint::black_box(vec![1u8; 64 << 20]);
            std::thread::sleep(Duration::from_secs(60));
            Ok(())
        }
        _ => std::process::exit(1),
    }
}
