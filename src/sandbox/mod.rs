//! The only place where project code runs.
//!
//! Three kinds of process take part, and each has a folder here:
//!
//! - `host` is nsmut itself. It decides what to show, and holds a socket to each of the others.
//! - A `worker` owns a user and a network namespace, and forks cells.
//! - A `cell` is PID 1 of its own PID, mount and IPC namespaces. It runs job after job, and is
//!   replaced when one has left something behind.

mod cell;
mod cgroup;
mod ending;
mod footprint;
mod host;
mod job;
mod memory_layer;
mod mounts;
mod secrets;
mod spec;
mod wire;
mod worker;

pub use cgroup::memory_limit;
pub use footprint::Footprint;
pub use host::{
    Cancel, Cancelled, Sandbox, doctor, environment, limit_to_blame, on_host, withheld,
};
pub use job::{Exit, Job, Limit, Limits, Outcome, Usage};
pub use memory_layer::{Content, LayerEntry, MemoryLayer};
pub use secrets::Secrets;
pub use spec::{Env, Mount, Service, Services, Spec, View};

/// Inside: the folder that holds nsmut itself under each of [`Spec::aliases`].
pub const BIN: &str = "/nsmut/bin";
/// Inside: the file behind [`Sandbox::board`].
pub const BOARD: &str = "/nsmut/board";
/// The size of the board. It is sparse.
pub const BOARD_BYTES: u64 = 64 << 20;
/// Inside: the scratch home.
pub const HOME: &str = "/nsmut/home";
/// Inside: `$NSMUT_SHARED`, the folder that jobs and services have in common.
pub const SHARED: &str = "/nsmut/shared";

/// Whether a path that no mount of the view covers is the sandbox's own, and no file of the host's.
pub fn is_own(path: &std::path::Path) -> bool {
    ["/nsmut", "/tmp", "/var/tmp", "/dev", "/proc", "/sys"].iter().any(|own| path.starts_with(own))
}

/// The name of the user, and of the machine, inside.
const NAME: &str = "nsmut";

/// Becomes the worker, and never returns, if this process was started as one. Call it before any
/// thread exists.
pub fn serve_if_worker() {
    match std::env::args_os().next().as_ref().and_then(|name| name.to_str()) {
        Some(worker::ARG0) => worker::main(),
        Some(host::ON_HOST_ARG0) => host::on_host_main(),
        Some(host::PROBE_ARG0) => host::probe_main(),
        _ => {}
    }
}
