//! Tells whether a job left anything that the next one could notice.

use super::meter::bytes_used;
use crate::sandbox::SHARED;
use anyhow::Result;
use nix::NixPath;
use nix::sys::statfs::fstatfs;
use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The cell as it was before its first job.
pub struct Pristine {
    /// All that the scratch space held, relative to it.
    paths: Vec<PathBuf>,
    state: Vec<u64>,
}

impl Pristine {
    pub fn record(scratch: &File) -> Result<Pristine> {
        let root = PathBuf::from(format!("/proc/self/fd/{}/", scratch.as_raw_fd()));
        // An overlay's work folder has no permissions, and no job can reach it.
        let entries = WalkDir::new(&root).min_depth(1).into_iter().flatten();
        let mut paths: Vec<PathBuf> = entries
            .filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.into()))
            .collect();
        paths.extend(["/dev/mqueue", "/dev/pts", "/dev/pts/ptmx"].map(PathBuf::from));
        let state = state(scratch, &paths)?;
        Ok(Pristine { paths, state })
    }

    pub fn still_holds(&self, scratch: &File) -> bool {
        state(scratch, &self.paths).is_ok_and(|state| state == self.state)
    }
}

/// A new file or a copy in an overlay shows in the space used; any other change shows in an entry
/// that was there before. A folder's times do not count, so a job may tidy up after itself.
fn state(scratch: &File, paths: &[PathBuf]) -> Result<Vec<u64>> {
    let mut state = vec![bytes_used(&fstatfs(scratch)?), segments().count, queues_and_semaphores()];
    state.extend(resource_limits());
    nix::unistd::fchdir(scratch)?;
    for path in paths {
        let Ok(entry) = path.symlink_metadata() else { continue };
        state.extend([entry.ino(), entry.mode().into(), entry.len(), attribute_bytes(path)?]);
        if !entry.is_dir() && path.is_relative() {
            state.extend(
                [entry.mtime(), entry.mtime_nsec(), entry.ctime(), entry.ctime_nsec()]
                    .map(|part| part as u64),
            );
        }
    }
    nix::unistd::chdir("/")?;
    Ok(state)
}

fn attribute_bytes(path: &Path) -> nix::Result<u64> {
    // SAFETY: with a size of 0 the call writes nothing.
    path.with_nix_path(
        |path| unsafe { libc::llistxattr(path.as_ptr(), std::ptr::null_mut(), 0) } as u64
    )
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

pub fn empty_shared_folder() {
    empty(Path::new(SHARED));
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
