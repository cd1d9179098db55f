//! The system calls that name a file, and what each does with it.

use libc::*;
use {Access::*, PathArgument::*};

#[derive(Clone, Copy)]
pub enum PathArgument {
    Plain(usize),
    /// The argument before it is the folder that it is relative to.
    At(usize),
    Descriptor(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// As the flags in the next argument say.
    Open,
    /// As the flags say that the next argument points to.
    OpenHow,
    /// Asks about it, without opening it.
    Inspect,
    Execute,
    List,
    Read,
    Change,
    /// Changed if it is there, else made.
    Replace,
    /// Made, unless it is there.
    Make,
    /// From now on, the job's paths may mean other files than the cell's.
    Remount,
}

type Calls = &'static [(c_long, &'static [(PathArgument, Access)])];

/// The `libc` crate lacks the first on some machines. The others are the same on all.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const FCHMODAT2: c_long = 452;

const EVERYWHERE: Calls = &[
    (SYS_openat, &[(At(1), Open)]),
    (SYS_openat2, &[(At(1), OpenHow)]),
    (SYS_newfstatat, &[(At(1), Inspect)]),
    (SYS_statx, &[(At(1), Inspect)]),
    (SYS_faccessat, &[(At(1), Inspect)]),
    (SYS_faccessat2, &[(At(1), Inspect)]),
    (SYS_readlinkat, &[(At(1), Inspect)]),
    (SYS_utimensat, &[(At(1), Inspect)]),
    (SYS_fchownat, &[(At(1), Inspect)]),
    (SYS_statfs, &[(Plain(0), Inspect)]),
    (SYS_chdir, &[(Plain(0), Inspect)]),
    (SYS_getxattr, &[(Plain(0), Inspect)]),
    (SYS_lgetxattr, &[(Plain(0), Inspect)]),
    (SYS_listxattr, &[(Plain(0), Inspect)]),
    (SYS_llistxattr, &[(Plain(0), Inspect)]),
    (SYS_setxattr, &[(Plain(0), Inspect)]),
    (SYS_lsetxattr, &[(Plain(0), Inspect)]),
    (SYS_removexattr, &[(Plain(0), Inspect)]),
    (SYS_lremovexattr, &[(Plain(0), Inspect)]),
    (SYS_inotify_add_watch, &[(Plain(1), Inspect)]),
    (SYS_execve, &[(Plain(0), Execute)]),
    (SYS_execveat, &[(At(1), Execute)]),
    (SYS_getdents64, &[(Descriptor(0), List)]),
    (SYS_mkdirat, &[(At(1), Make)]),
    (SYS_mknodat, &[(At(1), Make)]),
    (SYS_symlinkat, &[(At(2), Make)]),
    (SYS_unlinkat, &[(At(1), Change)]),
    (SYS_fchmodat, &[(At(1), Change)]),
    (FCHMODAT2, &[(At(1), Change)]),
    (SYS_truncate, &[(Plain(0), Change)]),
    (SYS_linkat, &[(At(1), Inspect), (At(3), Make)]),
    (SYS_renameat2, &[(At(1), Change), (At(3), Replace)]),
    (RENAMEAT, &[(At(1), Change), (At(3), Replace)]),
    (SYS_chroot, &[(Plain(0), Remount)]),
    (SYS_pivot_root, &[(Plain(0), Remount)]),
    (SYS_mount, &[(Plain(1), Remount)]),
    (SYS_move_mount, &[(At(3), Remount)]),
];

#[cfg(target_arch = "x86_64")]
const LEGACY: Calls = &[
    (SYS_open, &[(Plain(0), Open)]),
    (SYS_stat, &[(Plain(0), Inspect)]),
    (SYS_lstat, &[(Plain(0), Inspect)]),
    (SYS_access, &[(Plain(0), Inspect)]),
    (SYS_readlink, &[(Plain(0), Inspect)]),
    (SYS_chown, &[(Plain(0), Inspect)]),
    (SYS_lchown, &[(Plain(0), Inspect)]),
    (SYS_utime, &[(Plain(0), Inspect)]),
    (SYS_utimes, &[(Plain(0), Inspect)]),
    (SYS_getdents, &[(Descriptor(0), List)]),
    (SYS_creat, &[(Plain(0), Replace)]),
    (SYS_mkdir, &[(Plain(0), Make)]),
    (SYS_mknod, &[(Plain(0), Make)]),
    (SYS_symlink, &[(Plain(1), Make)]),
    (SYS_unlink, &[(Plain(0), Change)]),
    (SYS_rmdir, &[(Plain(0), Change)]),
    (SYS_chmod, &[(Plain(0), Change)]),
    (SYS_link, &[(Plain(0), Inspect), (Plain(1), Make)]),
    (SYS_rename, &[(Plain(0), Change), (Plain(1), Replace)]),
];
#[cfg(not(target_arch = "x86_64"))]
const LEGACY: Calls = &[];

pub fn all() -> impl Iterator<Item = c_long> {
    EVERYWHERE.iter().chain(LEGACY).map(|(call, _)| *call)
}

/// The calls with two paths, which must lie on one mount.
pub fn renames() -> impl Iterator<Item = c_long> {
    all().filter(|&call| paths_of(call).len() == 2)
}

pub fn paths_of(call: c_long) -> &'static [(PathArgument, Access)] {
    EVERYWHERE.iter().chain(LEGACY).find(|it| it.0 == call).map_or(&[], |it| it.1)
}
