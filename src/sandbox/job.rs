//! One command to run, and what came of it.

use super::{Env, Footprint};
use crate::model::Blocked;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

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
    /// Name what it looked at and what it tried to reach. Slower.
    pub trace: bool,
    /// With `trace`: leave out what its first process does, and keep only what that starts.
    pub only_children: bool,
    /// Start with the files that the sandbox's last job left, if that had the same view.
    pub continues: bool,
    /// End it with [`Exit::Stopped`] once its output holds this text.
    pub stop_at: Option<String>,
    /// Nothing outside the job talks to it, so end it as soon as it is sure to pass its idle or
    /// CPU limit.
    pub foresee: bool,
    /// With `foresee`: once it has computed for this long, look whether it is going in a circle.
    pub suspect_after: Option<Duration>,
    /// It is Cargo or rustc. Of its standard output only diagnostics are redacted, so show no more.
    pub is_compiler: bool,
    /// Of each stream, keep this many bytes: half from the start, half from the end.
    pub keep_bytes: usize,
}

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub wall: Option<Duration>,
    /// The time in which all its threads sleep, which a busy machine does not stretch. Counts as
    /// [`Limit::Wall`].
    pub idle: Option<Duration>,
    /// Of all its processes together.
    pub cpu: Option<Duration>,
    /// Resident bytes of all its processes together.
    pub memory: Option<u64>,
    /// Bytes in throwaway mounts, `/tmp`, `/dev/shm` and the home, and all written to writable mounts.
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
    /// Measured only under an idle limit.
    pub idle: Duration,
    pub cpu: Duration,
    pub memory: u64,
    pub disk: u64,
    pub output: u64,
    pub tasks: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    /// It was ended before its limit, being sure to pass it.
    pub foreseen: bool,
    pub stdout: String,
    pub stderr: String,
    pub usage: Usage,
    /// Sorted and without repeats; empty without [`Job::trace`].
    pub blocked: Vec<Blocked>,
    pub footprint: Footprint,
    /// A rename or link failed that would work on the host, so this outcome says nothing. It will
    /// work for the next job that does not [continue](Job::continues) this one.
    pub must_repeat: bool,
}

impl Outcome {
    /// Of a job that did nothing but end in this way.
    pub fn of(exit: Exit) -> Outcome {
        Outcome {
            exit,
            foreseen: false,
            stdout: String::new(),
            stderr: String::new(),
            usage: Usage::default(),
            blocked: Vec::new(),
            footprint: Footprint::default(),
            must_repeat: false,
        }
    }
}
