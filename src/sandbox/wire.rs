//! The messages between nsmut, a worker and a cell, and the socket that carries them.

use super::mounts::Step;
use super::{Job, MemoryLayer, Outcome, View};
use nix::errno::Errno;
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

/// To a worker, once: what all its cells show of the host.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub program: PathBuf,
    pub aliases: Vec<String>,
    /// Mounted once, so that all cells share the kernel's caches of them.
    pub lasting: Vec<Step>,
    /// Mounted for each cell, because their content changes while the worker lives.
    pub fresh: Vec<Step>,
    /// What `read` names in `/sys`.
    pub in_sys: Vec<PathBuf>,
    /// Files with secrets, each with the text that stands for it in whichever mount holds it.
    pub redacted: Vec<(PathBuf, String)>,
    /// Tools that nobody asked for by name. One that cannot be mounted is left out.
    pub dispensable: BTreeSet<PathBuf>,
}

/// To a worker, with [`NewLayers`] and a socket: fork a cell that listens there.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NewCell {
    pub view: View,
    pub ceiling: Ceiling,
    /// Paths that must be plain files on one file system, with the folders above them.
    pub joined: BTreeSet<PathBuf>,
    pub service: Option<ServiceFiles>,
}

/// Changes to the memory layers that a worker holds, each by the file that lists it.
#[derive(Default, Serialize, Deserialize)]
pub struct NewLayers {
    pub added: Vec<(PathBuf, MemoryLayer)>,
    pub removed: Vec<PathBuf>,
}

/// The worker keeps what each service's `prepare` made, by the service's number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ServiceFiles {
    Make(usize),
    StartFrom(usize),
}

/// What the kernel refuses outright. It lies above a job's limits, and holds when a job grows
/// faster than it is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ceiling {
    pub disk: Option<u64>,
    pub tasks: Option<u64>,
}

impl Ceiling {
    pub fn mount_options(&self) -> String {
        self.disk.map(|bytes| format!("size={bytes}")).unwrap_or_default()
    }
}

/// To a cell. While a job runs, any further byte on the socket stops it.
#[derive(Debug, Serialize, Deserialize)]
pub enum JobRole {
    Captured,
    /// Answered first by [`Reply::Streams`]. The job starts when a byte comes back.
    Attached {
        terminal: Terminal,
        interactive: bool,
    },
    /// Answered first by [`Reply::Serving`], if it gets that far.
    Service(Readiness),
}

/// Which of a job's standard streams are a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Terminal {
    None,
    ButStderr,
    All,
}

/// How to tell that a service is ready.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Readiness {
    StaysAlive,
    Prints(String),
    /// To this HTTP request. Without one, a connection is enough.
    Answers {
        addresses: Vec<SocketAddr>,
        request: Option<String>,
    },
}

pub type Order = (JobRole, Job);

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The walls stand. A worker's comes with the board.
    Ready,
    Failed(String),
    /// Comes with the far ends of the job's input, its output and, if apart, its errors.
    Streams,
    Serving(Vec<PathBuf>),
    /// With [`Job::foresee`]: all its threads have fallen asleep, or one has woken.
    Asleep(bool),
    Done(Box<Done>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Done {
    pub outcome: Outcome,
    pub missing: BTreeSet<Missing>,
    pub renames: BTreeSet<Rename>,
    /// Known of a traced job: it opened the board, so it may have run a mutant.
    pub ran_woven_code: bool,
    /// The cell is of use only to a job that continues this one.
    pub is_dirty: bool,
}

/// A file that a traced job did not find. Only nsmut can tell whether the sandbox hid it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Missing {
    pub path: String,
    pub need: Need,
}

/// What a call needed of a path.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    /// Only to learn about it.
    Glance,
    File,
    /// The folder to create it in.
    Folder,
}

/// A rename or hard link that crosses mounts, or moves a folder of an overlay.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rename {
    pub from: PathBuf,
    pub to: PathBuf,
    pub crosses_mounts: bool,
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize, fds: &[RawFd]) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    let rights = [ControlMessage::ScmRights(fds)];
    let control = if fds.is_empty() { &[][..] } else { &rights };
    let data = [IoSlice::new(&frame)];
    let sent =
        retry(|| sendmsg::<()>(socket.as_raw_fd(), &data, control, MsgFlags::MSG_NOSIGNAL, None))?;
    socket.write_all(&frame[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut header = [0; 8];
    let mut space = nix::cmsg_space!([RawFd; 3]);
    let mut fds = Vec::new();
    let got = retry(|| {
        let mut data = [IoSliceMut::new(&mut header)];
        let flags = MsgFlags::MSG_CMSG_CLOEXEC;
        let message = recvmsg::<()>(socket.as_raw_fd(), &mut data, Some(&mut space), flags)?;
        for control in message.cmsgs()? {
            if let ControlMessageOwned::ScmRights(raw) = control {
                // SAFETY: the kernel has just made these descriptors, and nothing else owns them.
                fds.extend(raw.into_iter().map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }));
            }
        }
        Ok(message.bytes)
    })?;
    socket.read_exact(&mut header[got..])?;
    let mut body = vec![0; u64::from_le_bytes(header) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

/// Repeats a call that a signal handler interrupted.
pub fn retry<T>(mut call: impl FnMut() -> nix::Result<T>) -> nix::Result<T> {
    loop {
        match call() {
            Err(Errno::EINTR) => {}
            result => return result,
        }
    }
}
