//! What a sandbox shows and serves.

use super::{Cancel, Secrets};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub type Env = BTreeMap<String, String>;

/// What stays the same for a worker's whole life.
#[derive(Clone, Debug, Default)]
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
    pub cancel: Cancel,
    /// Taken out of all that jobs and services print.
    pub secrets: Secrets,
}

/// A `[[service]]` of `nsmut.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub name: String,
    pub command: Vec<String>,
    /// Makes the files that each start of `command` begins with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prepare: Vec<String>,
    /// `http://…` or `tcp://…` on loopback, or `output:…`.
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

impl View {
    /// One that no sandbox has mounted yet.
    pub fn new(mounts: Vec<Mount>) -> View {
        static GENERATION: AtomicU64 = AtomicU64::new(0);
        View { mounts, generation: GENERATION.fetch_add(1, Relaxed) }
    }

    /// The mount that shows `path`.
    pub fn mount_of(&self, path: &Path) -> Option<&Mount> {
        self.mounts.iter().rfind(|mount| path.starts_with(mount.at()))
    }

    /// Whether a job leaves the host as it was, and so can be run again.
    pub(super) fn is_throwaway(&self) -> bool {
        !self.mounts.iter().any(|mount| matches!(mount, Mount::Writable { .. }))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mount {
    /// The folders and saved [`MemoryLayer`](super::MemoryLayer)s in `layers`, the first on top.
    /// Writes are thrown away after each job.
    Throwaway { at: PathBuf, layers: Vec<PathBuf> },
    /// The same as a plain copy, where folders can be renamed. Slower.
    Copy { at: PathBuf, layers: Vec<PathBuf> },
    /// A folder of nsmut's own. Writes stay.
    Writable { at: PathBuf, folder: PathBuf },
    /// A regular file or a folder.
    ReadOnly { at: PathBuf, source: PathBuf },
}

impl Mount {
    pub fn at(&self) -> &PathBuf {
        let (Mount::Throwaway { at, .. }
        | Mount::Copy { at, .. }
        | Mount::Writable { at, .. }
        | Mount::ReadOnly { at, .. }) = self;
        at
    }

    pub(super) fn layers(&self) -> &[PathBuf] {
        match self {
            Mount::Throwaway { layers, .. } | Mount::Copy { layers, .. } => layers,
            _ => &[],
        }
    }
}

/// What came of starting the services.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Services {
    /// All are ready, and their processes run these executables.
    Ready { executables: Vec<PathBuf> },
    /// One died, or never got ready.
    Failed { name: String, reason: String, output: String },
}
