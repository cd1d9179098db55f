//! Names what a job tries and the walls stop. The tracer only looks: each call goes on unchanged,
//! so no wall depends on it.

mod files;
mod sockets;

use super::{seccomp, spawn};
use crate::model::{Blocked, BlockedKind};
use crate::sandbox::wire::Missing;
use anyhow::Result;
use nix::errno::Errno;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};

const MOST_BLOCKED: usize = 100;
const MOST_MISSING: usize = 2000;

/// A filter cannot be taken off, so it binds one thread of the cell, which starts the traced jobs.
pub struct Tracer {
    listener: OwnedFd,
    commands: Sender<Command>,
    children: Receiver<io::Result<Pid>>,
}

impl Tracer {
    /// `None` if nsmut is itself traced in this way, as the kernel allows only one listener.
    pub fn start() -> Result<Option<Tracer>> {
        let (commands, to_start) = channel();
        let (started, children) = channel();
        let (installed, listener) = channel();
        std::thread::Builder::new().spawn(move || {
            let calls = files::CALLS.iter().map(|(call, _)| *call).chain(sockets::CALLS);
            let _ = installed.send(seccomp::notify(calls));
            to_start.into_iter().try_for_each(|command| started.send(spawn::start(command)))
        })?;
        let listener = match listener.recv()? {
            Err(Errno::EBUSY) => return Ok(None),
            listener => listener?,
        };
        const SET_FLAGS: u32 = 0x4008_2104;
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: the request takes no pointer. From Linux 6.6 it keeps job and cell on one CPU.
        unsafe { libc::ioctl(listener.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Ok(Some(Tracer { listener, commands, children }))
    }

    pub fn spawn(&self, command: Command) -> io::Result<Pid> {
        self.commands.send(command).map_err(|_| io::Error::other("the tracer has ended"))?;
        self.children.recv().map_err(io::Error::other)?
    }

    /// Readable when a call waits.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// Looks at the waiting call and lets it go on. Its process may have died meanwhile.
    pub fn answer(&self, attempts: &mut Attempts) {
        let listener = self.listener.as_raw_fd();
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
        files::inspect(&call, attempts);
        sockets::inspect(&call, attempts);
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let response = libc::seccomp_notif_resp { id: notice.id, val: 0, error: 0, flags };
        // SAFETY: the request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

#[derive(Default)]
pub struct Attempts {
    pub blocked: BTreeSet<Blocked>,
    pub missing: BTreeSet<Missing>,
}

impl Attempts {
    /// A target that answers later, such as a server that was still starting, was not blocked.
    fn note(&mut self, kind: BlockedKind, target: String, stopped: bool) {
        let attempt = Blocked { kind, target };
        if !stopped {
            self.blocked.remove(&attempt);
        } else if self.blocked.len() < MOST_BLOCKED {
            self.blocked.insert(attempt);
        }
    }

    fn miss(&mut self, path: &Path, created: bool) {
        if self.missing.len() < MOST_MISSING {
            self.missing.insert(Missing { path: path.to_string_lossy().into(), created });
        }
    }
}

/// A system call that waits for the tracer.
struct Call {
    pid: Pid,
    number: libc::c_long,
    arguments: [u64; 6],
}

impl Call {
    /// Up to `length` bytes of the caller's memory; fewer where its mapping ends.
    fn bytes(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        let remote = [RemoteIoVec { base: address as usize, len: length }];
        let got = process_vm_readv(self.pid, &mut [IoSliceMut::new(&mut bytes)], &remote).ok()?;
        bytes.truncate(got);
        Some(bytes)
    }

    fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_ne_bytes(self.bytes(address, 8)?.try_into().ok()?))
    }

    /// The absolute form of a C string that names a file, relative to the descriptor `folder`.
    fn path(&self, folder: i32, name: &[u8]) -> Option<PathBuf> {
        let name = Path::new(OsStr::from_bytes(name.split(|&byte| byte == 0).next()?));
        let base = match folder {
            _ if name.is_absolute() => PathBuf::new(),
            libc::AT_FDCWD => std::fs::read_link(format!("/proc/{}/cwd", self.pid)).ok()?,
            _ => std::fs::read_link(format!("/proc/{}/fd/{folder}", self.pid)).ok()?,
        };
        Some(base.join(name).components().collect())
    }
}
