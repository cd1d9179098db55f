//! A cell: PID 1 for the jobs that it runs, one after another.

mod capture;
mod cycle;
mod foresight;
mod leftovers;
mod meter;
mod readiness;
mod running;
mod seccomp;
mod sleepers;
mod spawn;
mod trace;
mod walls;

pub use running::ready;
pub use spawn::pidfd;

use super::wire::{self, Done, JobRole, NewCell, Order, Reply, Terminal};
use super::worker::BaseMounts;
use super::{Exit, Job, Outcome};
use anyhow::Result;
use foresight::Foresight;
use leftovers::{Leftovers, Scratch};
use meter::UsageMeter;
use running::RunningJob;
use spawn::Streams;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use trace::{Observed, Tracer};

struct Cell<'a> {
    socket: &'a UnixStream,
    scratch: Scratch,
    tracer: Tracer,
    buffer: Vec<u8>,
}

/// Raises the walls, then runs jobs until nsmut hangs up.
pub fn serve(socket: &UnixStream, base: &BaseMounts, request: &NewCell) -> Result<()> {
    let scratch = walls::raise(base, request)?;
    let mut leftovers = Leftovers::record(&scratch)?;
    let tracer = Tracer::start(request.service.is_none() && request.view.is_throwaway())?;
    let mut cell = Cell { socket, scratch, tracer, buffer: vec![0; 64 << 10] };
    wire::send(socket, &Reply::Ready, &[])?;
    while let Ok(((role, job), _)) = wire::receive::<Order>(socket) {
        leftovers.begin(job.continues || request.service.is_some());
        let mut done = cell.run(role, &job)?;
        readiness::silence();
        if request.service.is_none() {
            done.outcome.footprint.left = leftovers.collect(&cell.scratch)?;
            done.is_dirty = leftovers.is_dirty;
        }
        wire::send(socket, &Reply::Done(done.into()), &[])?;
    }
    Ok(())
}

impl Cell<'_> {
    fn run(&mut self, role: JobRole, job: &Job) -> Result<Done> {
        let (mut streams, ends) = match role {
            JobRole::Attached { terminal, interactive } => {
                Streams::open(terminal, true, interactive)?
            }
            _ => Streams::open(if job.pty { Terminal::All } else { Terminal::None }, false, false)?,
        };
        if let JobRole::Attached { .. } = role {
            let far: Vec<File> =
                streams.input.take().into_iter().chain(streams.outputs.drain(..)).collect();
            wire::send(
                self.socket,
                &Reply::Streams,
                &far.iter().map(File::as_raw_fd).collect::<Vec<_>>(),
            )?;
            self.socket.read_exact(&mut [0])?;
        }
        let meter = UsageMeter::start(&self.scratch.root, Foresight::new(job))?;
        let mut observed = Observed::default();
        let child = spawn::command(job, ends, |path| _ = job.trace.then(|| observed.look(path)))
            .and_then(|command| self.tracer.spawn(command, job, &mut observed));
        let outcome = match child {
            Ok((child, listener)) => {
                let ready_at = match role {
                    JobRole::Service(readiness) => {
                        readiness::announce(self.socket.try_clone()?, readiness)?
                    }
                    _ => None,
                };
                let (socket, buffer) = (self.socket, &mut self.buffer[..]);
                RunningJob { job, child, socket, meter, listener, observed: &mut observed, buffer }
                    .finish(streams.outputs, ready_at.as_deref())?
            }
            Err(error) => {
                let program = job.command.first().map_or("", String::as_str);
                Outcome::of(Exit::NotStarted(format!("cannot run `{program}`: {error}")))
            }
        };
        Ok(observed.conclude(outcome))
    }
}
