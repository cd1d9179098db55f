//! What the tracer has seen of one job.

use crate::model::{Blocked, BlockedKind};
use crate::sandbox::mounts::follow;
use crate::sandbox::wire::{Done, Missing, Need, Rename};
use crate::sandbox::{BIN, BOARD, Footprint, Outcome};
use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};
use nix::unistd::Pid;
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const MOST_BLOCKED: usize = 100;
pub const MOST_PATHS: usize = 20_000;

#[derive(Default)]
pub struct Observed {
    /// The tracer hears of all calls, not only of renames.
    pub is_traced: bool,
    /// It has reached something that listens on loopback or a socket, or listened itself.
    pub has_talked: bool,
    /// The calls of the first process, and of its threads, do not count.
    pub ignores_first: bool,
    first: Option<Pid>,
    counted: HashSet<Pid>,
    /// The paths that were inspected since the job last wrote to any.
    pub inspected: HashSet<OsString>,
    has_gaps: bool,
    opened: BTreeSet<PathBuf>,
    looked: BTreeSet<PathBuf>,
    listed: BTreeSet<PathBuf>,
    made: BTreeSet<PathBuf>,
    blocked: BTreeSet<Blocked>,
    missing: BTreeSet<Missing>,
    renames: BTreeSet<Rename>,
}

impl Observed {
    pub fn counts(&mut self, thread: Pid) -> bool {
        let first = *self.first.get_or_insert(thread);
        if !self.ignores_first || self.counted.contains(&thread) {
            return true;
        }
        !Path::new(&format!("/proc/{first}/task/{thread}")).exists() && self.counted.insert(thread)
    }

    pub fn look(&mut self, path: &Path) {
        for path in on_the_way(path) {
            self.has_gaps |= !add(&mut self.looked, path);
        }
    }

    pub fn open(&mut self, path: &Path) {
        for path in on_the_way(path) {
            self.has_gaps |= !add(&mut self.looked, path.clone());
            add(&mut self.opened, path);
        }
    }

    pub fn list(&mut self, folder: &Path) {
        self.has_gaps |= !add(&mut self.listed, folder.into());
    }

    pub fn lose_track(&mut self) {
        self.has_gaps = true;
    }

    pub fn make(&mut self, path: &Path) {
        add(&mut self.made, path.into());
    }

    pub fn miss(&mut self, path: &Path, need: Need) {
        add(&mut self.missing, Missing { path: path.to_string_lossy().into(), need });
    }

    pub fn rename(&mut self, rename: Rename) {
        add(&mut self.renames, rename);
    }

    /// A target that answers later, such as a server that was still starting, was not blocked.
    pub fn attempt(&mut self, kind: BlockedKind, target: String, stopped: bool) {
        let attempt = Blocked { kind, target };
        if !stopped {
            self.blocked.remove(&attempt);
        } else if self.blocked.len() < MOST_BLOCKED {
            self.blocked.insert(attempt);
        }
    }

    pub fn conclude(mut self, outcome: Outcome) -> Done {
        // What the job made for itself was not kept from it, whatever the host has there.
        let made = |path: &Path| path.ancestors().any(|above| self.made.contains(above));
        self.missing.retain(|missing| !made(missing.path.as_ref()));
        let ran_woven_code = self.looked.contains(Path::new(BOARD));
        let [looked, opened, listed] = [self.looked, self.opened, self.listed].map(|mut paths| {
            paths.retain(|path| self.is_traced && can_matter(path));
            // Messages hold only UTF-8.
            self.has_gaps |= paths.extract_if(.., |path| path.to_str().is_none()).count() > 0;
            paths
        });
        let is_complete = self.is_traced && !self.has_gaps;
        let used_service = self.has_talked || !is_complete;
        let footprint =
            Footprint { looked, opened, listed, used_service, is_complete, ..Footprint::default() };
        let outcome = Outcome { footprint, blocked: self.blocked.into_iter().collect(), ..outcome };
        let (missing, renames) = (self.missing, self.renames);
        Done { outcome, missing, renames, ran_woven_code, is_dirty: true }
    }
}

/// The path, each link that it passes, and where it ends.
fn on_the_way(path: &Path) -> Vec<PathBuf> {
    // Few paths have a link in them, and one call tells.
    let how = OpenHow::new()
        .flags(OFlag::O_PATH | OFlag::O_CLOEXEC)
        .resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
    let climbs = path.iter().any(|part| part == "..");
    if !climbs && matches!(openat2(AT_FDCWD, path, how), Ok(_) | Err(Errno::ENOENT)) {
        return vec![path.into()];
    }
    let mut links = Vec::new();
    let real = follow(Path::new("/"), path, &mut links);
    links
        .into_iter()
        .map(|link| link.at)
        .chain(real)
        .chain((!climbs).then(|| path.into()))
        .collect()
}

/// False if there is no room.
fn add<T: Ord>(set: &mut BTreeSet<T>, item: T) -> bool {
    let has_room = set.len() < MOST_PATHS;
    set.extend(has_room.then_some(item));
    has_room
}

fn can_matter(path: &Path) -> bool {
    let is_fixed = ["/proc", "/sys", "/dev", BIN, BOARD].iter().any(|it| path.starts_with(it));
    path.is_absolute() && !is_fixed || path.starts_with("/dev/shm")
}
