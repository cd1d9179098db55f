//! Follows a job from its start until nothing of it is left.

use super::capture::{Capture, Lookout};
use super::meter::UsageMeter;
use super::readiness;
use super::spawn::pidfd;
use super::trace::{Listener, Observed};
use crate::sandbox::wire::{self, Reply, retry};
use crate::sandbox::{Exit, Job, Limit, Limits, Outcome};
use anyhow::Result;
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// Most jobs end before their first sample.
const SAMPLE_EVERY: Duration = Duration::from_millis(10);

pub struct RunningJob<'a> {
    pub job: &'a Job,
    pub child: Pid,
    pub socket: &'a UnixStream,
    pub meter: UsageMeter<'a>,
    pub listener: Option<&'a Listener>,
    pub observed: &'a mut Observed,
    pub buffer: &'a mut [u8],
}

struct Stream<'a> {
    /// `None` once it has ended.
    file: Option<File>,
    capture: Capture,
    stop_at: Option<Lookout<'a>>,
    ready_at: Option<Lookout<'a>>,
}

impl RunningJob<'_> {
    /// A service is ready once it has printed `ready_at`.
    pub fn finish(mut self, outputs: Vec<File>, ready_at: Option<&str>) -> Result<Outcome> {
        let job = self.job;
        let mut outputs = outputs.into_iter();
        let mut streams = [job.stop_at.as_deref(); 2].map(|stop_at| Stream {
            file: outputs.next(),
            capture: Capture::new(job.keep_bytes),
            stop_at: stop_at.map(Lookout::new),
            ready_at: ready_at.map(Lookout::new),
        });
        let exit = self.wait(&mut streams);
        self.meter.usage.wall = self.meter.elapsed();
        // From PID 1 this reaches every other process in the namespace, and no fork outruns it.
        let _ = kill(Pid::from_raw(-1), Signal::SIGKILL);
        while reap(0).is_some() {}
        for stream in &mut streams {
            while ready([stream.fd()], Duration::ZERO)? == [true] {
                self.read(stream);
            }
        }
        self.meter.settle()?;
        // A short job can pass these two between samples.
        let lasting =
            Limits { disk: job.limits.disk, output: job.limits.output, ..Limits::default() };
        let exit = match exit? {
            exit @ (Exit::Code(_) | Exit::Signal(_)) => {
                self.meter.passed(&lasting).map_or(exit, Exit::Over)
            }
            exit => exit,
        };
        let [stdout, stderr] = streams.map(|stream| stream.capture.into_text());
        let stdout = if job.pty { stdout.replace("\r\n", "\n") } else { stdout };
        let foreseen = self.meter.foreseen.is_some();
        Ok(Outcome { foreseen, stdout, stderr, usage: self.meter.usage, ..Outcome::of(exit) })
    }

    fn wait(&mut self, streams: &mut [Stream; 2]) -> Result<Exit> {
        let limits = &self.job.limits;
        let child = pidfd(self.child)?;
        let (mut next_sample, mut is_asleep) = (SAMPLE_EVERY, false);
        loop {
            let wake = limits.wall.map_or(next_sample, |wall| wall.min(next_sample));
            let fds = [
                streams[0].fd(),
                streams[1].fd(),
                Some(child.as_fd()),
                Some(self.socket.as_fd()),
                self.listener.map(Listener::fd),
            ];
            let [stdout, stderr, ended, told_to_stop, call] =
                ready(fds, wake.saturating_sub(self.meter.elapsed()))?;
            for (stream, has_data) in streams.iter_mut().zip([stdout, stderr]) {
                if has_data && self.read(stream) {
                    return Ok(Exit::Stopped);
                }
            }
            if let Some(listener) = self.listener.filter(|_| call) {
                listener.answer(self.observed);
            }
            let now = self.meter.elapsed();
            if ended || now >= wake {
                // Orphans are reaped here too.
                while let Some((pid, exit)) = reap(libc::WNOHANG) {
                    if pid == self.child {
                        return Ok(exit);
                    }
                }
            }
            if told_to_stop {
                return Ok(Exit::Stopped);
            }
            if now >= next_sample {
                let idle = self.meter.usage.idle;
                self.meter.sample(limits)?;
                // A job that waits for the tracer waits for this very loop.
                let sleeps = self.meter.usage.idle > idle
                    && ready([self.listener.map(Listener::fd)], Duration::ZERO)? == [false];
                if self.job.foresee && is_asleep != sleeps {
                    is_asleep = !is_asleep;
                    wire::send(self.socket, &Reply::Asleep(is_asleep), &[])?;
                }
                next_sample = self.meter.elapsed() + SAMPLE_EVERY;
            }
            let late = limits.wall.is_some_and(|wall| now >= wall).then_some(Limit::Wall);
            if let Some(limit) = self.meter.passed(limits).or(late) {
                return Ok(Exit::Over(limit));
            }
        }
    }

    /// True if the text to stop at has come.
    fn read(&mut self, stream: &mut Stream) -> bool {
        // A terminal ends with an error, not with an empty read.
        let length =
            stream.file.as_ref().and_then(|mut file| file.read(self.buffer).ok()).unwrap_or(0);
        if length == 0 {
            stream.file = None;
        }
        let bytes = &self.buffer[..length];
        self.meter.usage.output += length as u64;
        stream.capture.push(bytes);
        if stream.ready_at.take_if(|lookout| lookout.sees(bytes)).is_some() {
            readiness::tell();
        }
        stream.stop_at.as_mut().is_some_and(|lookout| lookout.sees(bytes))
    }
}

impl Stream<'_> {
    fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.file.as_ref().map(File::as_fd)
    }
}

/// Waits until one of `fds` can be read or has ended, and says which.
pub fn ready<const N: usize>(
    fds: [Option<BorrowedFd>; N],
    timeout: Duration,
) -> nix::Result<[bool; N]> {
    let mut polled: Vec<PollFd> =
        fds.iter().flatten().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
    retry(|| ppoll(&mut polled, Some(timeout.into()), None))?;
    let mut answers = polled.iter().map(|fd| fd.any().unwrap_or(true));
    Ok(fds.map(|fd| fd.is_some() && answers.next() == Some(true)))
}

/// nix's `waitpid` cannot report death by a real-time signal.
fn reap(flags: i32) -> Option<(Pid, Exit)> {
    let mut status = 0;
    // SAFETY: the call writes one `int`.
    let pid = unsafe { libc::waitpid(-1, &mut status, flags | libc::__WALL) };
    let exit = if libc::WIFEXITED(status) {
        Exit::Code(libc::WEXITSTATUS(status))
    } else {
        Exit::Signal(libc::WTERMSIG(status))
    };
    (pid > 0).then_some((Pid::from_raw(pid), exit))
}
