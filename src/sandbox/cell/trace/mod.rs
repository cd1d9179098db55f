//! Sees which files a job uses, and what it tries that the walls stop. The tracer only looks: each
//! call goes on unchanged, so no wall depends on it.

mod calls;
mod files;
mod listener;
mod observed;
mod sockets;

pub use listener::Listener;
pub use observed::Observed;

use super::running::ready;
use super::spawn;
use crate::sandbox::Job;
use nix::sys::eventfd::{EfdFlags, EventFd};
use nix::unistd::Pid;
use std::io;
use std::os::fd::AsFd;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// A filter cannot be taken off, and a process can have only one listener. So traced jobs are started
/// by a thread of their own, and the cell's main thread has a filter for the others.
pub struct Tracer {
    /// Hears of renames and links, which are rare, in jobs that are not traced.
    of_renames: Option<Listener>,
    /// Set when the first traced job is started.
    of_all: Option<Option<Listener>>,
    listeners: Receiver<io::Result<Option<Listener>>>,
    commands: Sender<Command>,
    children: Receiver<io::Result<Pid>>,
    has_started: Arc<EventFd>,
}

impl Tracer {
    pub fn start(sees_renames: bool) -> io::Result<Tracer> {
        let (commands, to_start) = channel();
        let (started, children) = channel();
        let (installed, listeners) = channel();
        let has_started = Arc::new(EventFd::from_flags(EfdFlags::EFD_CLOEXEC)?);
        let bell = has_started.clone();
        std::thread::Builder::new().spawn(move || {
            let first = to_start.recv().ok()?;
            installed.send(Listener::install(calls::all().chain(sockets::CALLS))).ok()?;
            [first].into_iter().chain(to_start).try_for_each(|command| {
                started.send(spawn::start(command)).ok()?;
                bell.write(1).ok().map(drop)
            })
        })?;
        let of_renames = if sees_renames { Listener::install(calls::renames())? } else { None };
        Ok(Tracer { of_renames, of_all: None, listeners, commands, children, has_started })
    }

    /// Also returns what must be answered while the job runs.
    pub fn spawn(
        &mut self,
        command: Command,
        job: &Job,
        observed: &mut Observed,
    ) -> io::Result<(Pid, Option<&Listener>)> {
        if !job.trace {
            return Ok((spawn::start(command)?, self.of_renames.as_ref()));
        }
        self.commands.send(command).map_err(|_| io::Error::other("the tracer has ended"))?;
        if self.of_all.is_none() {
            self.of_all = Some(self.listeners.recv().map_err(io::Error::other)??);
        }
        let listener = self.of_all.as_ref().and_then(Option::as_ref);
        observed.is_traced = listener.is_some();
        observed.ignores_first = job.only_children;
        // The start is not over until the job's `execve` has been answered.
        loop {
            let fds = [listener.map(Listener::fd), Some(self.has_started.as_fd())];
            match (listener, ready(fds, Duration::from_secs(3600))?) {
                (_, [_, true]) => break,
                (Some(listener), [true, _]) => listener.answer(observed),
                _ => {}
            }
        }
        self.has_started.read()?;
        Ok((self.children.recv().map_err(io::Error::other)??, listener))
    }
}
