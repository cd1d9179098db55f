//! Relays a job's streams to nsmut's own. The job never holds the real ones: through a terminal it
//! could type into the user's shell, and through a redirection reopen a host file.

use super::{Sandbox, next_reply};
use crate::sandbox::cell::ready;
use crate::sandbox::wire::{JobRole, Terminal, retry};
use crate::sandbox::{Exit, Job, Secrets, View};
use anyhow::{Context, Result};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{SetArg, Termios, cfmakeraw, tcgetattr, tcsetattr};
use nix::unistd::{getpgrp, tcgetpgrp};
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::thread;
use std::time::Duration;

/// How soon a job hears that the window has a new size.
const GLANCE: Duration = Duration::from_millis(100);
const END_OF_INPUT: u8 = 4;

impl Sandbox {
    /// As `run`, but with nsmut's own standard streams, or a terminal if those are one.
    pub fn attach(&mut self, view: &View, job: &Job) -> Result<Exit> {
        // Reading a terminal from the background would stop nsmut.
        let in_background = tcgetpgrp(io::stdin()).is_ok_and(|group| group != getpgrp());
        let interactive = io::stdin().is_terminal() && io::stdout().is_terminal() && !in_background;
        let terminal = match (interactive, job.pty) {
            (true, false) if !io::stderr().is_terminal() => Terminal::ButStderr,
            (false, false) => Terminal::None,
            _ => Terminal::All,
        };
        let cell = self.order(view, JobRole::Attached { terminal, interactive }, job)?;
        let mut streams = next_reply(&cell.1)?.1.into_iter().map(File::from);
        let input = streams.next().context("the sandbox sent no streams")?;
        let raw = interactive.then(|| RawMode::enter(&input)).transpose()?;
        // The job starts once its terminal has the right size.
        (&cell.1).write_all(&[0])?;
        let (ended, ending) = io::pipe()?;
        let own = [
            io::stdout().as_fd().try_clone_to_owned()?,
            io::stderr().as_fd().try_clone_to_owned()?,
        ];
        io::stdout().flush()?;
        let secrets = &self.secrets.clone();
        let done = thread::scope(|scope| {
            scope.spawn(move || feed(input, ended, !in_background, interactive));
            for (from, to) in streams.zip(own) {
                // If nsmut's reader has gone, closing `from` passes that on to the job.
                scope.spawn(move || relay(from, to.into(), secrets));
            }
            let done = self.finish(cell, drop);
            drop(ending);
            done
        });
        drop(raw);
        eprint!("{}", self.obituary()?);
        Ok(done?.outcome.exit)
    }
}

/// Not `io::copy`, whose splicing ignores the offset that two streams into one file share.
fn relay(mut from: File, mut to: File, secrets: &Secrets) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        ready([Some(from.as_fd())], Duration::from_secs(3600))?;
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&secrets.redact_bytes(&buffer[..length]))?,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) => {}
            Err(error) => return Err(error),
        }
    }
}

/// Passes nsmut's input on, until that or the job ends.
fn feed(mut job: File, ended: PipeReader, may_read: bool, interactive: bool) -> io::Result<()> {
    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    fcntl(&job, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
    let mut buffer = vec![0; 64 << 10];
    loop {
        if !may_read {
            break;
        }
        let [has_input, has_ended] = ready([Some(input.as_fd()), Some(ended.as_fd())], GLANCE)?;
        if has_ended {
            return Ok(());
        }
        if interactive {
            copy_window_size(&job);
        }
        if has_input {
            match input.read(&mut buffer)? {
                0 => break,
                length => pour(&job, &buffer[..length], &ended)?,
            }
        }
    }
    if job.is_terminal() { job.write_all(&[END_OF_INPUT; 2]) } else { Ok(()) }
}

/// A write to a full terminal would block even after the job has ended.
fn pour(mut job: &File, mut bytes: &[u8], ended: &PipeReader) -> io::Result<()> {
    while !bytes.is_empty() {
        let mut fds = [
            PollFd::new(job.as_fd(), PollFlags::POLLOUT),
            PollFd::new(ended.as_fd(), PollFlags::POLLIN),
        ];
        retry(|| poll(&mut fds, PollTimeout::NONE))?;
        if fds[1].any() != Some(false) {
            break;
        }
        match job.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            written => bytes = &bytes[written?..],
        }
    }
    Ok(())
}

fn copy_window_size(job: &File) {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the requests write and read one `winsize`.
    unsafe {
        if libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &mut size) == 0 {
            libc::ioctl(job.as_raw_fd(), libc::TIOCSWINSZ, &size);
        }
    }
}

/// While it lives, each key goes to the job's terminal, Ctrl-C too.
struct RawMode(Termios);

impl RawMode {
    fn enter(job: &File) -> nix::Result<RawMode> {
        let before = tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        cfmakeraw(&mut raw);
        tcsetattr(io::stdin(), SetArg::TCSADRAIN, &raw)?;
        copy_window_size(job);
        Ok(RawMode(before))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = tcsetattr(io::stdin(), SetArg::TCSADRAIN, &self.0);
    }
}
