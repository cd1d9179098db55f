//! The only place where project code runs.

use crate::model::Blocked;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Inside: the folder that holds nsmut itself under each of [`Spec::aliases`].
pub const BIN: &str = "/nsmut/bin";
/// Inside: the file behind [`Sandbox::board`].
pub const BOARD: &str = "/nsmut/board";
/// The size of the board. It is sparse.
pub const BOARD_BYTES: u64 = 64 << 20;

pub type Env = BTreeMap<String, String>;

/// What stays the same for a worker's whole life.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spec {
    /// The nsmut binary, which is run again as the worker.
    pub program: PathBuf,
    /// Names for `program` in [`BIN`]; it sees each as its `argv[0]`.
    pub aliases: Vec<String>,
    /// The toolchain's sysroot.
    pub sysroot: PathBuf,
    /// More host files and folders to show read-only, each at its own path.
    pub read: Vec<PathBuf>,
    /// Cargo config files outside the project, to show at their own paths without their secrets.
    pub cargo_configs: Vec<PathBuf>,
    /// A path under the scratch home, and the host file or folder that each job finds there.
    pub seeds: Vec<(PathBuf, PathBuf)>,
    pub services: Vec<Service>,
}

/// A `[[service]]` of `nsmut.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub command: Vec<String>,
    /// `http://…` or `tcp://…`, on loopback.
    pub ready: Option<String>,
}

/// How the project appears to a job: mounts, applied in order. Sources are host paths, which may
/// be made after the worker starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub mounts: Vec<Mount>,
    /// Raised when a source's content has changed, so that nothing mounted earlier is used again.
    pub generation: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mount {
    /// The folders in `layers`, the first on top. Writes are thrown away after each job.
    Throwaway { at: PathBuf, layers: Vec<PathBuf> },
    /// A folder of nsmut's own. Writes stay.
    Writable { at: PathBuf, folder: PathBuf },
    /// A regular file or a folder.
    ReadOnly { at: PathBuf, source: PathBuf },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// A bare program name is looked up in the `PATH` of `env`.
    pub command: Vec<String>,
    /// The whole environment.
    pub env: Env,
    pub cwd: PathBuf,
    pub limits: Limits,
    /// Give it a terminal. All output then counts as standard output, with plain newlines.
    pub pty: bool,
    /// Name what it tried to reach, in [`Outcome::blocked`]. Slower.
    pub trace: bool,
    /// End it with [`Exit::Stopped`] once its standard output holds this text.
    pub stop_at: Option<String>,
    /// Of each stream, keep this many bytes: half from the start, half from the end.
    pub keep_bytes: usize,
}

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub wall: Option<Duration>,
    /// Of all its processes together.
    pub cpu: Option<Duration>,
    /// Resident bytes of all its processes together.
    pub memory: Option<u64>,
    /// Bytes in throwaway mounts, `/tmp`, `/dev/shm` and the home together.
    pub disk: Option<u64>,
    pub output: Option<u64>,
    pub tasks: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Wall,
    Cpu,
    Memory,
    Disk,
    Output,
    Tasks,
}

/// How a job's first process ended. Whatever it left running has been killed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Over(Limit),
    /// By [`Job::stop_at`].
    Stopped,
    /// The command could not be started, for this reason.
    NotStarted(String),
}

/// What a job used. The peaks are sampled, and may be 0 for a short job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Duration,
    pub cpu: Duration,
    pub memory: u64,
    pub disk: u64,
    pub output: u64,
    pub tasks: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
    pub usage: Usage,
    /// The kernel counted a refused or unroutable packet during the job.
    pub touched_network: bool,
    /// Sorted and without repeats; empty without [`Job::trace`].
    pub blocked: Vec<Blocked>,
}

/// What came of starting the services.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Services {
    /// All are ready, and their processes run these executables.
    Ready { executables: Vec<PathBuf> },
    /// One died, or never got ready.
    Failed { name: String, reason: String, output: String },
}

/// One worker, with a network of its own. It runs one job at a time and ends when this is dropped,
/// or when nsmut dies.
pub struct Sandbox {
    board: File,
}

impl Sandbox {
    /// Starts a worker, which tests its own walls. Fails with a `Stop` of `Status::NoSandbox`.
    pub fn start(_spec: &Spec) -> Result<Sandbox> {
        anyhow::bail!("no sandbox")
    }

    /// A file that jobs and services can map at [`BOARD`]. Its content stays from job to job.
    pub fn board(&self) -> &File {
        &self.board
    }

    /// Runs a job in a pristine view, home and `/tmp`, with `$NSMUT_SHARED` emptied.
    pub fn run(&mut self, _view: &View, _job: &Job) -> Result<Outcome> {
        anyhow::bail!("no sandbox")
    }

    /// As `run`, but with nsmut's own standard streams, or a terminal if those are one.
    pub fn attach(&mut self, _view: &View, _job: &Job) -> Result<Exit> {
        anyhow::bail!("no sandbox")
    }

    /// Ends any running services, starts them anew, and waits until each is ready.
    pub fn restart_services(&mut self, _view: &View, _env: &Env, _cwd: &Path) -> Result<Services> {
        anyhow::bail!("no sandbox")
    }
}

/// The environment that project code sees: nsmut's own, less secrets, proxies, pointers to real
/// config and the names of one job or terminal, with the scratch home and the pinned toolchain.
pub fn environment(_spec: &Spec) -> Env {
    Env::new()
}

/// A command for `cargo fetch`, the one step with the host's network and files. It sees each
/// `(folder, at)` of `binds` in place of `at`, so that the user's tree is not written.
pub fn on_host(
    _spec: &Spec,
    _binds: &[(PathBuf, PathBuf)],
    _cwd: &Path,
    _command: &[String],
) -> std::process::Command {
    std::process::Command::new("false")
}

/// `nsmut doctor`: tries each wall and prints a line for it. Fails like [`Sandbox::start`].
pub fn doctor(_spec: &Spec, _out: &mut dyn std::io::Write) -> Result<()> {
    anyhow::bail!("no sandbox")
}

/// Becomes the worker, and never returns, if this process was started as one. Call it before any
/// thread exists.
pub fn serve_if_worker() {}
