//! The namespaces that last as long as a worker.

use crate::sandbox::NAME;
use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid, sethostname};
use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;

pub fn enter() -> Result<()> {
    // The id 0 would get its capabilities back at each `exec`.
    let not_root = |id| if id == 0 { 1000 } else { id };
    enter_as(not_root(geteuid().as_raw()), not_root(getegid().as_raw()))?;
    unshare(CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWUTS | CloneFlags::CLONE_NEWPID)
        .context("cannot make network and PID namespaces")?;
    // Podman's seccomp profile refuses this. The name is no wall.
    let _ = sethostname(NAME);
    raise_loopback().context("cannot bring up loopback")?;
    // The next test may bind a port at once, and any port. Neither is a wall, and a container may
    // have these files read-only.
    for setting in ["tcp_max_tw_buckets", "ip_unprivileged_port_start"] {
        let _ = fs::write(format!("/proc/sys/net/ipv4/{setting}"), "0");
    }
    Ok(())
}

/// Enters new user and mount namespaces, in which the caller has these ids.
pub fn enter_as(uid: u32, gid: u32) -> Result<()> {
    let maps = [
        ("setgroups", "deny".into()),
        ("uid_map", format!("{uid} {} 1", geteuid())),
        ("gid_map", format!("{gid} {} 1", getegid())),
    ];
    unshare(CloneFlags::CLONE_NEWUSER).context("cannot make a user namespace")?;
    for (file, text) in maps {
        fs::write(format!("/proc/self/{file}"), text)
            .with_context(|| format!("cannot write {file} of the user namespace"))?;
    }
    unshare(CloneFlags::CLONE_NEWNS).context("cannot make a mount namespace")?;
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)
        .context("cannot make the mounts private")
}

fn raise_loopback() -> Result<()> {
    let socket = UnixDatagram::unbound()?;
    // SAFETY: all zeros are a valid `ifreq`, and the request reads no more than that struct.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    Ok(Errno::result(result).map(drop)?)
}
