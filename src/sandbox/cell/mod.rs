//! A cell: PID 1 for the jobs that it runs, one after another.

mod capture;
mod cycle;
mod foresight;
mod leftovers;
mod meter;
mod readiness;
mod seccomp;
mod sleepers;
mod spawn;
mod trace;
mod walls;
mod watch;

pub use spawn::pidfd;
pub use watch::ready;

use super::wire::{self, Done, NewCell, Order, Reply, Role, Terminal};
use super::worker::Stage;
use super::{Exit, Job, Outcome, Usage};
use anyhow::Result;
use foresight::Foresight;
use leftovers::Pristine;
use meter::Meter;
use spawn::Streams;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use trace::{Attempts, Tracer};
use watch::Watch;

struct Cell<'a> {
    socket: &'a UnixStream,
    scratch: File,
    /// Made for the first traced job.
    tracer: Option<Tracer>,
    buffer: Vec<u8>,
}

/// Raises the walls, then runs jobs until nsmut hangs up or a job leaves something behind.
pub fn serve(socket: &UnixStream, stage: &Stage, request: &NewCell) -> Result<()> {
    let scratch = walls::raise(stage, request)?;
    let pristine = Pristine::record(&scratch)?;
    let mut cell = Cell { socket, scratch, tracer: None, buffer: vec![0; 64 << 10] };
    wire::send(socket, &Reply::Ready, &[])?;
    while let Ok(((role, job), _)) = wire::receive::<Order>(socket) {
        let is_service = matches!(role, Role::Service(_));
        if !is_service {
            leftovers::empty_shared_folder();
        }
        let mut done = cell.run(role, &job)?;
        let reusable = !is_service && pristine.still_holds(&cell.scratch);
        done.reusable = reusable;
        readiness::silence();
        wire::send(socket, &Reply::Done(done.into()), &[])?;
        if !reusable {
            break;
        }
    }
    Ok(())
}

impl Cell<'_> {
    fn run(&mut self, role: Role, job: &Job) -> Result<Done> {
        let (mut streams, ends) = match role {
            Role::Attached { terminal, interactive } => Streams::open(terminal, true, interactive)?,
            _ => Streams::open(if job.pty { Terminal::All } else { Terminal::None }, false, false)?,
        };
        if let Role::Attached { .. } = role {
            let far: Vec<File> =
                streams.input.take().into_iter().chain(streams.outputs.drain(..)).collect();
            wire::send(
                self.socket,
                &Reply::Streams,
                &far.iter().map(File::as_raw_fd).collect::<Vec<_>>(),
            )?;
            self.socket.read_exact(&mut [0])?;
        }
        if job.trace && self.tracer.is_none() {
            self.tracer = Tracer::start()?;
        }
        let tracer = self.tracer.as_ref().filter(|_| job.trace);
        let meter = Meter::start(&self.scratch, Foresight::new(job))?;
        let child = spawn::command(job, ends).and_then(|command| match tracer {
            Some(tracer) => tracer.spawn(command),
            None => spawn::start(command),
        });
        let mut attempts = Attempts::default();
        let mut outcome = match child {
            Ok(child) => {
                if let Role::Service(readiness) = role {
                    readiness::announce(self.socket.try_clone()?, readiness)?;
                }
                let (socket, buffer) = (self.socket, &mut self.buffer[..]);
                Watch { job, child, socket, meter, tracer, attempts: &mut attempts, buffer }
                    .finish(streams.outputs)?
            }
            Err(error) => not_started(job, &error),
        };
        outcome.blocked = attempts.blocked.into_iter().collect();
        Ok(Done { outcome, missing: attempts.missing, reusable: false })
    }
}

fn not_started(job: &Job, error: &std::io::Error) -> Outcome {
    let program = job.command.first().map_or("", String::as_str);
    Outcome {
        exit: Exit::NotStarted(format!("cannot run `{program}`: {error}")),
        foreseen: false,
        stdout: String::new(),
        stderr: String::new(),
        usage: Usage::default(),
        blocked: Vec::new(),
    }
}
