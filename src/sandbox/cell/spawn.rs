//! Starts a job's first process.

use crate::sandbox::Job;
use crate::sandbox::wire::Terminal;
use anyhow::Result;
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::pty::{posix_openpt, ptsname_r, unlockpt};
use nix::sys::termios::{OutputFlags, SetArg, tcgetattr, tcsetattr};
use nix::unistd::{AccessFlags, Pid, access, setsid};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::{fs::OpenOptionsExt, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The far ends of a job's standard streams.
pub struct Streams {
    pub input: Option<File>,
    /// Its output, then its errors if they go apart.
    pub outputs: Vec<File>,
}

impl Streams {
    /// Also returns the job's own three ends.
    pub fn open(
        terminal: Terminal,
        attached: bool,
        interactive: bool,
    ) -> Result<(Streams, [File; 3])> {
        let (input, stdin, output, stdout) = if terminal == Terminal::None {
            let (output, stdout) = pipe()?;
            let (stdin, input) = if attached {
                pipe().map(|(r, w)| (r, Some(w)))?
            } else {
                (File::open("/dev/null")?, None)
            };
            (input, stdin, output, stdout)
        } else {
            let (master, slave) = open_terminal(interactive)?;
            (Some(master.try_clone()?), slave.try_clone()?, master, slave)
        };
        let mut outputs = vec![output];
        let stderr = if terminal == Terminal::All {
            stdout.try_clone()?
        } else {
            let (errors, stderr) = pipe()?;
            outputs.push(errors);
            stderr
        };
        Ok((Streams { input, outputs }, [stdin, stdout, stderr]))
    }
}

fn pipe() -> io::Result<(File, File)> {
    io::pipe().map(|(reader, writer)| (OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// Unless a person reads it, its output has plain newlines.
fn open_terminal(interactive: bool) -> Result<(File, File)> {
    let master = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC)?;
    unlockpt(&master)?;
    let slave = File::options()
        .read(true)
        .write(true)
        .custom_flags(libc::O_NOCTTY)
        .open(ptsname_r(&master)?)?;
    let mut modes = tcgetattr(&slave)?;
    modes.output_flags.set(OutputFlags::ONLCR, interactive);
    tcsetattr(&slave, SetArg::TCSANOW, &modes)?;
    let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the request reads one `winsize`.
    Errno::result(unsafe { libc::ioctl(slave.as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
    Ok((OwnedFd::from(master).into(), slave))
}

/// `look` hears of each path that the start depends on.
pub fn command(
    job: &Job,
    [stdin, stdout, stderr]: [File; 3],
    mut look: impl FnMut(&Path),
) -> io::Result<Command> {
    let (name, arguments) =
        job.command.split_first().ok_or(io::Error::other("the command is empty"))?;
    let cwd = PathBuf::from("/").join(&job.cwd);
    look(&cwd);
    if !cwd.is_dir() {
        return Err(io::Error::other(format!("the sandbox has no folder {}", cwd.display())));
    }
    // Given a path, and no `pre_exec`, the standard library uses `posix_spawn` and not a fork.
    let program = if name.contains('/') {
        cwd.join(name)
    } else {
        let folders = job.env.get("PATH").map_or("/usr/bin:/bin", String::as_str).split(':');
        let candidates = folders.map(|folder| cwd.join(folder).join(name));
        candidates
            .inspect(|path| look(path))
            .find(|path| path.is_file() && access(path, AccessFlags::X_OK).is_ok())
            .ok_or(io::Error::other("no such program on the sandbox's PATH"))?
    };
    let mut command = Command::new(program);
    if stdin.is_terminal() {
        // SAFETY: the closure makes two system calls, and neither allocates nor takes a pointer.
        unsafe {
            command.pre_exec(|| {
                Ok(setsid()
                    .and_then(|_| Errno::result(libc::ioctl(0, libc::TIOCSCTTY, 0)))
                    .map(drop)?)
            });
        }
    }
    command.arg0(name).args(arguments).env_clear().envs(&job.env).current_dir(cwd);
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    Ok(command)
}

/// Takes the command, so that the cell's copies of the job's streams close.
pub fn start(mut command: Command) -> io::Result<Pid> {
    command.spawn().map(|child| Pid::from_raw(child.id() as i32))
}

/// A descriptor that turns readable when the process ends.
pub fn pidfd(process: Pid) -> nix::Result<OwnedFd> {
    // SAFETY: the call takes no pointer, and returns a descriptor that nothing else owns.
    unsafe {
        Errno::result(libc::syscall(libc::SYS_pidfd_open, process.as_raw(), 0))
            .map(|fd| OwnedFd::from_raw_fd(fd as i32))
    }
}
