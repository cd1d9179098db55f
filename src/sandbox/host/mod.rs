//! nsmut's side of the sandbox.

mod attach;
mod cancel;
mod cargo_config;
mod complete;
mod doctor;
mod environment;
mod layout;
mod on_host;
mod prepare;
mod remedy;
mod renames;
mod services;
mod tools;

pub use cancel::{Cancel, Cancelled};
pub use doctor::{ARG0 as PROBE_ARG0, doctor, probe_main};
pub use environment::{environment, own_variables, withheld};
pub use on_host::{ARG0 as ON_HOST_ARG0, main as on_host_main, on_host};
pub use remedy::limit_to_blame;

use super::wire::{self, Ceiling, Done, JobRole, NewCell, NewLayers, Reply};
use super::{
    BOARD_BYTES, Job, Limits, MemoryLayer, Mount, Outcome, Secrets, Service, Spec, View, worker,
};
use anyhow::{Context, Result, anyhow, bail};
use std::collections::BTreeSet;
use std::fs::File;
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::{net::UnixStream, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

/// One worker, with a network of its own. It runs one job at a time and ends when this is dropped,
/// or when nsmut dies.
pub struct Sandbox {
    worker: WorkerProcess,
    board: File,
    /// The cell of the last job, and whether that left anything in it.
    idle: Option<((NewCell, UnixStream), bool)>,
    /// What jobs have needed on one file system.
    joined: BTreeSet<PathBuf>,
    services: Vec<(Service, Option<prepare::Prepared>)>,
    running: Vec<services::ServiceCell>,
    cancel: Cancel,
    secrets: Secrets,
}

struct WorkerProcess {
    process: Child,
    socket: Arc<UnixStream>,
    /// The lists of the memory layers that it holds.
    in_memory: BTreeSet<PathBuf>,
}

impl Sandbox {
    /// Starts a worker, which tests its own walls. Fails with a `Stop` of `Status::NoSandbox`.
    pub fn start(spec: &Spec) -> Result<Sandbox> {
        services::check(&spec.services)?;
        let layout = layout::layout(spec)?;
        let start = || {
            let mut worker = WorkerProcess::spawn(&spec.program)?;
            spec.cancel.register(&worker.socket)?;
            wire::send(&worker.socket, &layout, &[])?;
            let board =
                next_reply(&worker.socket)?.1.pop().context("the worker sent no board")?.into();
            worker.new_cell(&NewCell::default())?;
            Ok(Sandbox {
                worker,
                board,
                idle: None,
                joined: BTreeSet::new(),
                services: spec.services.iter().map(|service| (service.clone(), None)).collect(),
                cancel: spec.cancel.clone(),
                secrets: spec.secrets.clone(),
                running: Vec::new(),
            })
        };
        spec.cancel.check(start().map_err(|error| remedy::no_sandbox(&error).into()))
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// A file that jobs and services can map at [`BOARD`](super::BOARD). Its content stays from job to job.
    pub fn board(&self) -> &File {
        &self.board
    }

    /// Runs a job in a pristine view, home and `/tmp`, with `$NSMUT_SHARED` emptied, unless it
    /// continues another. If it fails and a service has died, its standard error ends with the
    /// service's name and output.
    pub fn run(&mut self, view: &View, job: &Job) -> Result<Outcome> {
        self.run_telling(view, job, drop)
    }

    /// The same. With [`Job::foresee`], `tell` hears whether the job sleeps, each time that changes.
    pub fn run_telling(
        &mut self,
        view: &View,
        job: &Job,
        tell: impl FnMut(bool),
    ) -> Result<Outcome> {
        let outcome = self
            .order(view, JobRole::Captured, job)
            .and_then(|cell| self.finish(cell, tell))
            .and_then(|done| self.complete(done, view, job));
        self.cancel.check(outcome)
    }

    fn order(&mut self, view: &View, role: JobRole, job: &Job) -> Result<(NewCell, UnixStream)> {
        let ceiling = ceiling(&job.limits);
        let joined = if view.is_throwaway() { &self.joined } else { &BTreeSet::new() };
        let will_do = |((made, _), is_dirty): &((NewCell, _), bool)| {
            let is_as_new = !is_dirty && made.ceiling == ceiling && made.joined == *joined;
            made.view == *view && (is_as_new || job.continues && *is_dirty)
        };
        let cell = match self.idle.take().filter(will_do) {
            Some((cell, _)) => cell,
            None => {
                let request =
                    NewCell { view: view.clone(), ceiling, joined: joined.clone(), service: None };
                let socket = self.worker.new_cell(&request)?;
                (request, socket)
            }
        };
        wire::send(&cell.1, &(role, job), &[]).context("cannot hand a job to the sandbox")?;
        Ok(cell)
    }

    fn finish(&mut self, cell: (NewCell, UnixStream), mut tell: impl FnMut(bool)) -> Result<Done> {
        let done = loop {
            match next_reply(&cell.1)?.0 {
                Reply::Asleep(asleep) => tell(asleep),
                Reply::Done(done) => break done,
                _ => bail!("the sandbox answered out of turn"),
            }
        };
        self.idle = Some((cell, done.is_dirty));
        // A job can cut the board short, or lock the next one out of it.
        let board = self.board.metadata()?;
        if board.len() != BOARD_BYTES || board.permissions().mode() & 0o600 != 0o600 {
            self.board.set_len(BOARD_BYTES)?;
            self.board.set_permissions(PermissionsExt::from_mode(0o600))?;
        }
        Ok(*done)
    }
}

impl WorkerProcess {
    fn spawn(program: &Path) -> Result<WorkerProcess> {
        let (socket, far) = UnixStream::pair()?;
        let mut command = Command::new(program);
        // In a group of its own, it gets none of the terminal's signals.
        command.arg0(worker::ARG0).env_clear().current_dir("/").process_group(0);
        command.stdin(OwnedFd::from(far)).stdout(Stdio::null()).stderr(Stdio::null());
        let process =
            command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        Ok(WorkerProcess { process, socket: socket.into(), in_memory: BTreeSet::new() })
    }

    fn new_cell(&mut self, request: &NewCell) -> Result<UnixStream> {
        let mut layers = NewLayers::default();
        for list in request.view.mounts.iter().flat_map(Mount::layers) {
            if !self.in_memory.contains(list) && list.is_file() {
                layers.added.push((list.clone(), MemoryLayer::load(list)?));
                layers.removed.extend(self.in_memory.extract_if(.., |list| !list.exists()));
                self.in_memory.insert(list.clone());
            }
        }
        let (socket, far) = UnixStream::pair()?;
        wire::send(&self.socket, &(request, layers), &[far.as_raw_fd()])
            .context("cannot reach the sandbox's worker")?;
        drop(far);
        next_reply(&socket)?;
        Ok(socket)
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}

fn next_reply(socket: &UnixStream) -> Result<(Reply, Vec<OwnedFd>)> {
    match wire::receive(socket).context("a process of the sandbox died")? {
        (Reply::Failed(reason), _) => Err(anyhow!(reason)),
        reply => Ok(reply),
    }
}

/// Rounded up coarsely, so that jobs with like limits can share a cell.
fn ceiling(limits: &Limits) -> Ceiling {
    let above = |limit: u64, least: u64| {
        limit.saturating_add(limit / 4).max(least).checked_next_power_of_two()
    };
    Ceiling {
        disk: limits.disk.and_then(|bytes| above(bytes, 4 << 30)),
        tasks: limits.tasks.and_then(|tasks| above(tasks, 4096)),
    }
}
