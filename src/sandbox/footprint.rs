//! What a job depended on, and what it left for others to find.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Paths are absolute, as the job saw them. A job that was ended early has the footprint of what it
/// did until then.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// All that its processes named in a system call, found or not, with each link on the way and
    /// each script's interpreter. Nothing in `/proc`, `/sys` or nsmut's own files, and no device.
    pub looked: BTreeSet<PathBuf>,
    /// Those of `looked` that it opened or executed, or tried to.
    pub opened: BTreeSet<PathBuf>,
    /// Those of `looked` that the host has and the sandbox does not show.
    pub hidden: BTreeSet<PathBuf>,
    /// The folders whose entries it read.
    pub listed: BTreeSet<PathBuf>,
    /// What it created, changed or deleted, outside writable mounts. A folder stands for all that
    /// is in it. This is known without [`Job::trace`](super::Job::trace) too.
    pub left: BTreeSet<PathBuf>,
    /// It may have talked to a running service. Without a trace, any job may have.
    pub used_service: bool,
    /// Nothing is missing from the lists that take a trace.
    pub is_complete: bool,
}

impl Footprint {
    /// Whether the job could have noticed a change to one of these paths.
    pub fn sees<P: AsRef<Path>>(&self, changed: impl IntoIterator<Item = P>) -> bool {
        changed.into_iter().any(|path| {
            let path = path.as_ref();
            let mut from_here = self.looked.range(path.to_path_buf()..);
            !self.is_complete
                || from_here.next().is_some_and(|looked| looked.starts_with(path))
                || path.parent().is_some_and(|folder| self.listed.contains(folder))
        })
    }
}
