//! Which calls on files the walls stop.

use super::{Attempts, Call};
use crate::model::BlockedKind;
use libc::c_long;
use nix::sys::statfs::{OVERLAYFS_SUPER_MAGIC, statfs};
use nix::sys::statvfs::{FsFlags, statvfs};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use {Name::*, Use::*};

/// Where a call has a path among its arguments.
#[derive(Clone, Copy)]
pub enum Name {
    Plain(usize),
    /// The argument before it is the folder that it is relative to.
    At(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// As the flags in the next argument say.
    Open,
    /// As the flags say that the next argument points to.
    OpenHow,
    Read,
    Change,
    /// Changed if it is there, else made.
    Replace,
    /// Made, unless it is there.
    Make,
}

pub const CALLS: &[(c_long, &[(Name, Use)])] = &[
    (libc::SYS_openat, &[(At(1), Open)]),
    (libc::SYS_openat2, &[(At(1), OpenHow)]),
    (libc::SYS_mkdirat, &[(At(1), Make)]),
    (libc::SYS_mknodat, &[(At(1), Make)]),
    (libc::SYS_symlinkat, &[(At(2), Make)]),
    (libc::SYS_linkat, &[(At(3), Make)]),
    (libc::SYS_unlinkat, &[(At(1), Change)]),
    (libc::SYS_fchmodat, &[(At(1), Change)]),
    (libc::SYS_truncate, &[(Plain(0), Change)]),
    (libc::SYS_renameat2, &[(At(1), Change), (At(3), Replace)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_renameat, &[(At(1), Change), (At(3), Replace)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, &[(Plain(0), Open)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, &[(Plain(0), Replace)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, &[(Plain(0), Make)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, &[(Plain(1), Make)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, &[(Plain(0), Change)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, &[(Plain(0), Change)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, &[(Plain(0), Change)]),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, &[(Plain(0), Change), (Plain(1), Replace)]),
];

/// Runtimes read these to learn about the machine, and do without.
const EVERYDAY: [&str; 3] = ["/proc", "/sys", "/run/systemd/userdb"];
/// These are the job's own, or differ for each process that looks.
const OWN: [&str; 10] = [
    "/proc/self",
    "/proc/thread-self",
    "/dev/fd",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/pts",
    "/dev/shm",
    "/dev/mqueue",
    "/nsmut",
];

pub fn inspect(call: &Call, attempts: &mut Attempts) {
    let names =
        CALLS.iter().filter(|(number, _)| *number == call.number).flat_map(|(_, names)| *names);
    for &(name, usage) in names {
        let (folder, index) = match name {
            Plain(index) => (libc::AT_FDCWD, index),
            At(index) => (call.arguments[index - 1] as i32, index),
        };
        let usage = match usage {
            Open => by_flags(call.arguments[index + 1]),
            OpenHow => by_flags(call.word(call.arguments[index + 1]).unwrap_or(0)),
            usage => usage,
        };
        let name = call.bytes(call.arguments[index], libc::PATH_MAX as usize);
        if let Some(path) = name.and_then(|name| call.path(folder, &name)) {
            judge(&path, usage, attempts);
        }
    }
}

fn by_flags(flags: u64) -> Use {
    match flags as i32 {
        flags if flags & libc::O_CREAT != 0 => Replace,
        flags if flags & libc::O_ACCMODE != libc::O_RDONLY => Change,
        _ => Read,
    }
}

fn judge(path: &Path, usage: Use, attempts: &mut Attempts) {
    let under = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    if under(&OWN) || usage == Read && under(&EVERYDAY) {
        return;
    }
    let creates = matches!(usage, Replace | Make);
    let stopped = match path.metadata().map(|file| file.file_type()) {
        Ok(_) if usage == Make => false,
        // The host's FIFO is a different one behind an overlay.
        Ok(kind) if kind.is_fifo() => {
            if statfs(path).is_ok_and(|space| space.filesystem_type() == OVERLAYFS_SUPER_MAGIC) {
                attempts.miss(path, false);
            }
            false
        }
        Ok(kind) if kind.is_char_device() || kind.is_block_device() => !path.starts_with("/dev"),
        Ok(_) => usage != Read && is_read_only(path),
        // A box without the GPU should report what a box with it would.
        Err(_) if path.starts_with("/dev") || usage != Read && path.starts_with("/sys") => true,
        Err(_) if creates && path.parent().is_some_and(Path::exists) => {
            path.parent().is_some_and(is_read_only)
        }
        Err(_)
            if creates
                && path.ancestors().find(|above| above.exists()).is_some_and(is_read_only) =>
        {
            true
        }
        Err(_) => return attempts.miss(path, creates),
    };
    if stopped {
        attempts.note(BlockedKind::File, path.to_string_lossy().into(), true);
    }
}

fn is_read_only(path: &Path) -> bool {
    statvfs(path).is_ok_and(|space| space.flags().contains(FsFlags::ST_RDONLY))
}
