//! Times a command and watches its memory.

use crate::project::{self, Project};
use crate::results::Measurement;
use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Loopback is the only network, and the command's whole tree ends with `unshare`.
const UNSHARE: [&str; 5] = ["--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"];
/// The shell stays as process 1, to reap what the command orphans.
const SHELL: &str = r#"ip link set lo up && "$@"; exit $?"#;
const SAMPLE_EVERY: Duration = Duration::from_millis(100);

/// Runs a command in the project. Returns its time and memory, and its standard output.
pub fn run(
    project: &Project,
    command: &[impl AsRef<OsStr>],
    good_codes: &[i32],
    limit: Duration,
) -> Result<(Measurement, String)> {
    let (stdout, stderr, tmp) =
        (project.beside("stdout"), project.beside("stderr"), project.beside("tmp"));
    fs::create_dir_all(&tmp)?;
    let started = Instant::now();
    let mut child = Command::new("unshare")
        .args(UNSHARE)
        .args(["sh", "-c", SHELL, "sh"])
        .args(command)
        .current_dir(project.root())
        .env("CARGO_NET_OFFLINE", "true")
        .env("CARGO_TERM_COLOR", "never")
        .env("TMPDIR", tmp)
        .env("XDG_CACHE_HOME", project.beside("cache"))
        .env_remove("CARGO_TARGET_DIR")
        // Backtraces would slow each failing test of the peers; the other is from `cargo bench`.
        .env_remove("RUST_BACKTRACE")
        .env_remove("LD_LIBRARY_PATH")
        .stdin(Stdio::null())
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .spawn()
        .context("cannot run unshare")?;

    let (running, ended) = mpsc::channel();
    let pid = child.id();
    let watcher = std::thread::spawn(move || watch(pid, limit, &ended));
    let status = child.wait()?;
    let seconds = started.elapsed().as_secs_f64();
    drop(running);
    let peak_bytes = watcher.join().expect("the watcher does not panic");

    ensure!(seconds < limit.as_secs_f64(), "not done after {} s", limit.as_secs());
    let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (stdout, stderr) = (text(&stdout)?, text(&stderr)?);
    let good = status.code().is_some_and(|code| good_codes.contains(&code));
    ensure!(good, "{status}\n{}{}", last_lines(&stdout), last_lines(&stderr));
    Ok((Measurement { seconds, peak_bytes, ..Measurement::default() }, stdout))
}

/// Returns the peak memory of a process tree once it has ended, and ends it at the limit.
fn watch(pid: u32, limit: Duration, ended: &Receiver<()>) -> u64 {
    let (started, mut peak) = (Instant::now(), 0);
    while ended.recv_timeout(SAMPLE_EVERY) == Err(RecvTimeoutError::Timeout) {
        peak = peak.max(resident(&pid.to_string()).unwrap_or(0));
        if started.elapsed() > limit {
            let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
            break;
        }
    }
    peak
}

/// The resident bytes of a process and its descendants; `None` if it has just ended.
fn resident(pid: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes: u64 = field(&status, "VmRSS")?.strip_suffix(" kB")?.parse().ok()?;
    let threads = fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
    let children: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    Some(kibibytes * 1024 + children.split_whitespace().filter_map(resident).sum::<u64>())
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim())
}

fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    lines[lines.len().saturating_sub(12)..].concat()
}

/// A line that says what this machine is.
pub fn machine() -> Result<String> {
    let cpus = fs::read_to_string("/proc/cpuinfo")?;
    let model = field(&cpus, "model name").unwrap_or(std::env::consts::ARCH);
    let rustc = project::output(Command::new("rustc").arg("--version"))?;
    Ok(format!("{} cores of {model}; {}.", std::thread::available_parallelism()?, rustc.trim()))
}
