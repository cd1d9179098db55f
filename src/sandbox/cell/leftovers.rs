//! Tells what a job left that the next one could notice.

use super::meter::bytes_used;
use crate::sandbox::SHARED;
use anyhow::Result;
use nix::NixPath;
use nix::sys::statfs::{fstatfs, statfs};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Beyond this many files, a job counts as having changed everything.
const MOST_LISTED: usize = 20_000;

/// Where all of a cell's writes go. No path leads there any more.
pub struct Scratch {
    pub root: File,
    /// Each folder in it, with the path whose writes it takes.
    pub places: BTreeMap<PathBuf, PathBuf>,
}

/// The cell as its last job left it.
pub struct Leftovers {
    /// Relative to the scratch space.
    own: Listing,
    shared: Listing,
    totals: Vec<u64>,
    /// Some job has left something that only a new cell is rid of.
    pub is_dirty: bool,
}

type Listing = BTreeMap<PathBuf, FileState>;

/// A folder's times do not count, so a job may tidy up after itself.
#[derive(PartialEq)]
struct FileState {
    inode: u64,
    mode: u32,
    attributes: usize,
    /// The size and times of anything but a folder.
    content: Option<[i64; 5]>,
}

impl Leftovers {
    pub fn record(scratch: &Scratch) -> Result<Leftovers> {
        let own = in_scratch(scratch, || list("."))?;
        Ok(Leftovers { own, shared: list(SHARED), totals: totals(scratch)?, is_dirty: false })
    }

    /// To be called before a job. Services write to the shared folder at any time.
    pub fn begin(&mut self, keeps_shared: bool) {
        if !keeps_shared {
            empty(Path::new(SHARED));
        }
        self.shared = list(SHARED);
    }

    /// What has changed since the job began.
    pub fn collect(&mut self, scratch: &Scratch) -> Result<BTreeSet<PathBuf>> {
        let mut left: BTreeSet<_> = changes(&self.shared, &list(SHARED)).cloned().collect();
        let totals = totals(scratch)?;
        // A new file shows in the space used, and any other change in a file that was there.
        let is_as_it_was = || self.own.iter().all(|(path, old)| state(path).as_ref() == Some(old));
        if totals != self.totals || !in_scratch(scratch, is_as_it_was)? {
            let own = in_scratch(scratch, || list("."))?;
            if own.len().max(self.own.len()) == MOST_LISTED {
                left.extend(scratch.places.values().cloned());
            } else {
                left.extend(scratch.as_jobs_see(&self.own, &own));
            }
            (self.own, self.totals, self.is_dirty) = (own, totals, true);
        }
        if statfs(SHARED).is_ok_and(|it| it.files() - it.files_free() >= MOST_LISTED as u64) {
            left.insert(SHARED.into());
        }
        // Messages hold only UTF-8, and the folder above stands for what it holds.
        let in_utf8 = |path: PathBuf| Some(path.ancestors().find_map(Path::to_str)?.into());
        Ok(left.into_iter().filter_map(in_utf8).collect())
    }
}

impl Scratch {
    fn as_jobs_see(&self, before: &Listing, after: &Listing) -> Vec<PathBuf> {
        let inside = |path: &PathBuf| {
            let mut parts = path.strip_prefix(".").ok()?.iter();
            let place = self.places.get(Path::new(parts.next()?))?;
            let inside: PathBuf = place.iter().chain(parts).collect();
            // An overlay copies the folders above a changed file, and gives each a single link.
            let has_entries =
                after.range(path.clone()..).nth(1).is_some_and(|it| it.0.starts_with(path));
            let only_holds_changes = has_entries
                && !before.contains_key(path)
                && inside.symlink_metadata().is_ok_and(|it| it.is_dir() && it.nlink() == 1);
            (!only_holds_changes).then_some(inside)
        };
        changes(before, after).filter_map(inside).collect()
    }
}

fn changes<'a>(before: &'a Listing, after: &'a Listing) -> impl Iterator<Item = &'a PathBuf> {
    before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path))
}

fn in_scratch<T>(scratch: &Scratch, look: impl FnOnce() -> T) -> Result<T> {
    nix::unistd::fchdir(&scratch.root)?;
    let seen = look();
    nix::unistd::chdir("/")?;
    Ok(seen)
}

/// A folder without permissions, such as an overlay's work folder, is listed as empty.
fn list(folder: &str) -> Listing {
    let paths = WalkDir::new(folder).into_iter().flatten().map(|entry| entry.into_path());
    paths.filter_map(|path| state(&path).map(|state| (path, state))).take(MOST_LISTED).collect()
}

fn state(path: &Path) -> Option<FileState> {
    let it = path.symlink_metadata().ok()?;
    let content = [it.len() as i64, it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
    let content = (!it.is_dir()).then_some(content);
    Some(FileState { inode: it.ino(), mode: it.mode(), attributes: attributes(path), content })
}

/// How many extended attributes a file has, but for an overlay's own.
fn attributes(path: &Path) -> usize {
    let mut names = [0u8; 1024];
    // SAFETY: the call writes no more than the length given.
    let length = path.with_nix_path(|path| unsafe {
        libc::llistxattr(path.as_ptr(), names.as_mut_ptr().cast(), names.len())
    });
    let Some(names) = length.ok().and_then(|length| names.get(..length.try_into().ok()?)) else {
        return usize::MAX;
    };
    names.split(|&byte| byte == 0).filter(|name| !name.starts_with(b"user.overlay.")).count()
}

/// The space used, and all that a job can leave outside files.
fn totals(scratch: &Scratch) -> Result<Vec<u64>> {
    let used = bytes_used(&fstatfs(&scratch.root)?);
    let mut totals = vec![used, segments().count, queues_and_semaphores()];
    totals.extend(resource_limits());
    for entry in ["/dev/mqueue", "/dev/pts", "/dev/pts/ptmx"].iter().flat_map(fs::metadata) {
        totals.extend([entry.mode().into(), entry.len()]);
    }
    Ok(totals)
}

/// The cell's own, which a job can change with `prlimit` and the next would inherit.
fn resource_limits() -> impl Iterator<Item = u64> {
    (0..=libc::RLIMIT_RTTIME).flat_map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes one `rlimit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        [limit.rlim_cur, limit.rlim_max]
    })
}

/// System V shared memory.
pub struct Segments {
    pub count: u64,
    pub resident_pages: u64,
}

pub fn segments() -> Segments {
    const SHM_INFO: i32 = 14;
    let mut info = [0u64; 16];
    // SAFETY: the call writes a `shm_info`: an `int` and five `long`s.
    unsafe { libc::syscall(libc::SYS_shmctl, 0, SHM_INFO, &mut info) };
    Segments { count: info[0] & u64::from(u32::MAX), resident_pages: info[2] }
}

fn queues_and_semaphores() -> u64 {
    let (mut queues, mut semaphores) = ([0u32; 16], [0u32; 16]);
    // SAFETY: the calls write a `msginfo` and a `seminfo`, of at most ten `int`s.
    unsafe {
        libc::syscall(libc::SYS_msgctl, 0, libc::MSG_INFO, &mut queues);
        libc::syscall(libc::SYS_semctl, 0, 0, libc::SEM_INFO, &mut semaphores);
    }
    // `msgpool` and `semusz` are the numbers in use.
    u64::from(queues[0] + semaphores[7])
}

/// Errors are ignored, since a service may be writing there meanwhile.
fn empty(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o755));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if fs::remove_file(&path).is_err()
            && fs::remove_dir_all(&path).is_err()
            && !path.is_symlink()
        {
            empty(&path);
            let _ = fs::remove_dir(&path);
        }
    }
}
