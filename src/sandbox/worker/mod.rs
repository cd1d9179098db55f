//! The worker: nsmut run again, with one thread, in namespaces of its own. It is two processes. The
//! outer one only waits for nsmut's socket to close. The inner one is PID 1 above all cells, so that
//! its death is theirs.

mod base;
mod etc;
mod namespaces;
mod sys;

pub use base::BaseMounts;
pub use namespaces::enter_as;

use super::cell;
use super::wire::{self, NewCell, Reply};
use anyhow::{Context, Result};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::{prctl, wait::waitpid};
use nix::unistd::{ForkResult, Pid, dup2_stdin, fork, setsid};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::process::exit;

pub const ARG0: &str = "nsmut-worker";

pub fn main() -> ! {
    forget_the_caller();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from) else {
        exit(1)
    };
    finish(&socket, run(&socket))
}

/// Ends this process, telling nsmut of an error.
fn finish(socket: &UnixStream, result: Result<()>) -> ! {
    if let Err(error) = &result {
        // With nobody left to tell, there is nothing more to do.
        let _ = wire::send(socket, &Reply::Failed(format!("{error:#}")), &[]);
    }
    exit(result.is_err().into())
}

/// Drops what a process inherits across `exec`: descriptors, and ignored or blocked signals.
fn forget_the_caller() {
    // SAFETY: nothing in this process owns a descriptor above 2 yet, or relies on a handler.
    unsafe {
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0);
        for signal in (1..=libc::SIGRTMAX()).filter(|&signal| signal != libc::SIGPIPE) {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    let _ = SigSet::empty().thread_set_mask();
}

fn run(socket: &UnixStream) -> Result<()> {
    let (layout, _) = wire::receive(socket)?;
    dup2_stdin(io::stdout())?;
    namespaces::enter()?;
    // SAFETY: this process has one thread.
    match unsafe { fork() }.context("cannot fork")? {
        ForkResult::Parent { child } => outlive(socket, child),
        ForkResult::Child => {
            prctl::set_pdeathsig(Signal::SIGKILL)?;
            setsid()?;
            let (mut base, board) = BaseMounts::prepare(layout)?;
            wire::send(socket, &Reply::Ready, &[board.as_raw_fd()])?;
            drop(board);
            fork_cells(socket, &mut base)
        }
    }
}

fn outlive(socket: &UnixStream, inner: Pid) -> Result<()> {
    let ended = cell::pidfd(inner)?;
    // Asking for no event on the socket still reports that its other end has closed.
    let mut fds = [
        PollFd::new(socket.as_fd(), PollFlags::empty()),
        PollFd::new(ended.as_fd(), PollFlags::POLLIN),
    ];
    wire::retry(|| poll(&mut fds, PollTimeout::NONE))?;
    kill(inner, Signal::SIGKILL)?;
    waitpid(inner, None)?;
    Ok(())
}

fn fork_cells(socket: &UnixStream, base: &mut BaseMounts) -> Result<()> {
    let own_pids = File::open("/proc/self/ns/pid")?;
    reap_children_unasked(true);
    loop {
        let ((request, layers), mut fds) = wire::receive::<(NewCell, _)>(socket)?;
        let line = UnixStream::from(fds.pop().context("a request for a cell has no socket")?);
        if let Err(error) = base.provide_for(&request, layers) {
            wire::send(&line, &Reply::Failed(format!("{error:#}")), &[])?;
            continue;
        }
        // SAFETY: this process has one thread.
        match unshare(CloneFlags::CLONE_NEWPID).and_then(|()| unsafe { fork() }) {
            Ok(ForkResult::Child) => {
                // Its owner is never dropped, since `finish` does not return.
                nix::unistd::close(socket.as_raw_fd())?;
                drop(own_pids);
                reap_children_unasked(false);
                finish(&line, cell::serve(&line, base, &request));
            }
            Ok(ForkResult::Parent { .. }) => {}
            Err(error) => wire::send(
                &line,
                &Reply::Failed(format!("cannot make a PID namespace: {error}")),
                &[],
            )?,
        }
        setns(&own_pids, CloneFlags::CLONE_NEWPID)?;
    }
}

fn reap_children_unasked(on: bool) {
    // SAFETY: neither disposition runs code of ours.
    unsafe { libc::signal(libc::SIGCHLD, if on { libc::SIG_IGN } else { libc::SIG_DFL }) };
}
