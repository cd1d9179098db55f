//! Holds a job's system calls while the cell looks at them.

use super::{Observed, files, sockets};
use crate::sandbox::cell::seccomp;
use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;
use std::ffi::OsStr;
use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Listener(OwnedFd);

impl Listener {
    /// Listens to all that this thread starts. `None` if nsmut is itself traced in this way.
    pub(super) fn install(
        calls: impl Iterator<Item = libc::c_long>,
    ) -> io::Result<Option<Listener>> {
        let listener = match seccomp::notify(calls) {
            Err(Errno::EBUSY) => return Ok(None),
            listener => listener?,
        };
        const SET_FLAGS: u32 = 0x4008_2104;
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: the request takes no pointer. From Linux 6.6 it keeps job and cell on one CPU.
        unsafe { libc::ioctl(listener.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Ok(Some(Listener(listener)))
    }

    /// Readable when a call waits.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }

    /// Looks at the waiting call and lets it go on. Its process may have died meanwhile.
    pub fn answer(&self, observed: &mut Observed) {
        let listener = self.0.as_raw_fd();
        // SAFETY: all zeros are a valid `seccomp_notif`, and the request writes one.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            if libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) != 0 {
                return;
            }
            notice
        };
        let call = Call {
            pid: Pid::from_raw(notice.pid as i32),
            number: notice.data.nr.into(),
            arguments: notice.data.args,
        };
        if observed.counts(call.pid) {
            files::inspect(&call, observed);
            sockets::inspect(&call, observed);
        }
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let response = libc::seccomp_notif_resp { id: notice.id, val: 0, error: 0, flags };
        // SAFETY: the request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

/// A system call that waits for the tracer.
pub struct Call {
    pid: Pid,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

impl Call {
    /// Up to `length` bytes of the caller's memory; fewer where its mapping ends.
    pub fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let remote = [RemoteIoVec { base: address as usize, len: length }];
        let got = process_vm_readv(self.pid, &mut [IoSliceMut::new(&mut bytes)], &remote).ok()?;
        bytes.truncate(got);
        Some(bytes)
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_ne_bytes(self.bytes(address, 8)?.try_into().ok()?))
    }

    /// The absolute form of a C string that names a file, relative to the descriptor `folder`.
    pub fn path(&self, folder: i32, name: &[u8]) -> Option<PathBuf> {
        let name = Path::new(OsStr::from_bytes(name.split(|&byte| byte == 0).next()?));
        let own = |name: &str| PathBuf::from(format!("/proc/{}/{name}", self.pid));
        // To the cell, these would name its own files.
        for (alias, meant) in [("/proc/self", ""), ("/proc/thread-self", ""), ("/dev/fd", "fd")] {
            if let Ok(rest) = name.strip_prefix(alias) {
                return Some(own(meant).join(rest));
            }
        }
        let base = match folder {
            _ if name.is_absolute() => PathBuf::new(),
            libc::AT_FDCWD => own("cwd").read_link().ok()?,
            _ => own(&format!("fd/{folder}")).read_link().ok()?,
        };
        Some(base.join(name).components().collect())
    }
}
