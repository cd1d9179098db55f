//! The work of a run goes on in a thread, while this one prints and listens for signals.

use crate::model::{Event, Status};
use crate::progress::Progress;
use crate::report::Console;
use crate::sandbox::Cancel;
use anyhow::{Context, Result};
use nsmut_mutators::syntax::STACK_BYTES;
use std::thread;
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{mpsc, oneshot};

const TICK: Duration = Duration::from_millis(100);

pub struct Supervisor {
    pub console: Console,
    pub was_interrupted: bool,
    inbox: mpsc::UnboundedReceiver<Event>,
    /// A signal between two pieces of work waits here for the second.
    signals: [Signal; 2],
    runtime: Runtime,
}

impl Supervisor {
    /// Prints those events of the returned [`Progress`] that are `shown`.
    pub fn new(console: Console, shown: fn(&Event) -> bool) -> Result<(Supervisor, Progress)> {
        let (events, inbox) = mpsc::unbounded_channel();
        let progress = Progress::new(move |event| _ = shown(&event).then(|| events.send(event)));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let _entered = runtime.enter();
        let signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
        Ok((Supervisor { console, was_interrupted: false, inbox, signals, runtime }, progress))
    }

    /// The first signal cancels the work, and the second ends nsmut at once.
    pub fn run<T: Send>(&mut self, cancel: &Cancel, work: impl FnOnce() -> T + Send) -> Result<T> {
        let Supervisor {
            console,
            was_interrupted,
            inbox,
            signals: [interrupt, terminate],
            runtime,
        } = self;
        let (done, mut result) = oneshot::channel();
        let mut stop = || match std::mem::replace(was_interrupted, true) {
            true => std::process::exit(Status::Interrupted as i32),
            false => cancel.cancel(),
        };
        let follow = async {
            let mut ticks = tokio::time::interval(TICK);
            loop {
                tokio::select! {
                    biased;
                    _ = interrupt.recv() => stop(),
                    _ = terminate.recv() => stop(),
                    Some(event) = inbox.recv() => console.event(&event),
                    result = &mut result => return result.context("nsmut has a bug: see the panic above"),
                    _ = ticks.tick() => console.tick(),
                }
            }
        };
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, move || drop(done.send(work())))?;
            let result = runtime.block_on(follow);
            // A panic has been printed, and has left `result` an error.
            let _ = thread.join();
            result
        })
    }
}
