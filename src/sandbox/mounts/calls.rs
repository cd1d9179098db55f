//! The system calls that mount.

use anyhow::{Context, Result};
use nix::NixPath;
use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::mount::{MsFlags, mount};
use nix::sys::stat::Mode;
use nix::sys::statvfs::statvfs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

/// A plain bind mount lets sockets and FIFOs through: it is for regular files and nsmut's own folders.
pub fn bind(source: &Path, target: &Path) -> Result<()> {
    mount(Some(source), target, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)
        .with_context(|| format!("cannot bind {}", source.display()))
}

pub fn kernel(kind: &str, target: &Path, options: &str) -> Result<()> {
    let flags = match kind {
        "devpts" => MsFlags::MS_NOSUID | MsFlags::MS_NOEXEC,
        "tmpfs" => MsFlags::MS_NOSUID | MsFlags::MS_NODEV,
        "proc" => MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC | times_of_proc()?,
        _ => MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC,
    };
    mount(Some(kind), target, Some(kind), flags, Some(options))
        .with_context(|| format!("cannot mount a {kind} file system"))
}

/// The kernel allows a new `/proc` only if it treats access times as the host's does.
fn times_of_proc() -> nix::Result<MsFlags> {
    let host = statvfs("/proc")?.flags().bits();
    let mut flags = MsFlags::empty();
    flags.set(MsFlags::MS_NOATIME, host & libc::ST_NOATIME != 0);
    flags.set(MsFlags::MS_NODIRATIME, host & libc::ST_NODIRATIME != 0);
    const RELATIME: libc::c_ulong = 0x1000;
    flags.set(MsFlags::MS_STRICTATIME, host & (libc::ST_NOATIME | RELATIME) == 0);
    Ok(flags)
}

pub fn tmpfs(target: &Path, options: &str) -> Result<()> {
    std::fs::create_dir_all(target)?;
    kernel("tmpfs", target, &format!("mode=755,{options}"))
}

/// Makes a mount and all below it read-only.
pub fn seal(target: &Path) -> Result<()> {
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: both pointers outlive the call, and the size is that of `change`.
    let result = target.with_nix_path(|path| unsafe {
        let (from, flags) = (libc::AT_FDCWD, libc::AT_RECURSIVE);
        libc::syscall(
            libc::SYS_mount_setattr,
            from,
            path.as_ptr(),
            flags,
            &change,
            size_of_val(&change),
        )
    })?;
    Errno::result(result).map(drop).context("cannot make a mount read-only")
}

/// A short name for `path` with no comma or colon in it, which later mounts do not change. It holds
/// while the descriptor is open.
pub fn by_descriptor(path: &Path) -> nix::Result<(OwnedFd, String)> {
    let fd = open(path, OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty())?;
    let name = format!("/proc/self/fd/{}", fd.as_raw_fd());
    Ok((fd, name))
}
