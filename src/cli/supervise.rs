//! The work of a run goes on in a thread, while this one prints and listens for signals.

use crate::engine::Watch;
use crate::model::{Event, Run, Status, Stop};
use crate::project::Project;
use crate::report::Console;
use crate::run::Tally;
use anyhow::{Context, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, oneshot};

const TICK: Duration = Duration::from_millis(100);

/// Whatever was judged, however the run ended.
pub struct Ended {
    pub run: Run,
    pub status: Result<Status>,
}

/// A replay stores nothing, and shows the tests' output in place of the progress.
pub fn supervise(
    project: Project,
    console: &mut Console,
    started: Instant,
    is_replay: bool,
) -> Result<Ended> {
    let (events, mut inbox) = mpsc::unbounded_channel();
    let watch = Watch::new(is_replay, move |event| {
        if !is_replay || matches!(event, Event::Warning(_)) {
            // Nobody listens once the run has been interrupted.
            let _ = events.send(event);
        }
    });
    let tally = Arc::new(Tally::new(&project, watch, started)?);
    let shared = tally.clone();
    let work = move || crate::run::run(&project, &shared, !is_replay);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        anyhow::Ok(tokio::select! {
            biased;
            _ = interrupt.recv() => None,
            _ = terminate.recv() => None,
            result = in_thread(work) => Some(result),
            () = follow(&mut inbox, console) => unreachable!("the tally keeps the channel open"),
        })
    })?;
    let (run, stored) = tally.end(match &ending {
        Some(Err(error)) => status_of(error) == Some(Status::NothingTested),
        ending => ending.is_some(),
    });
    std::iter::from_fn(|| inbox.try_recv().ok()).for_each(|event| console.event(&event));
    let status =
        ending.map_or(Ok(Status::Interrupted), |it| it.and(stored).map(|()| run.report.status()));
    Ok(Ended { run, status })
}

pub fn status_of(error: &anyhow::Error) -> Option<Status> {
    error.downcast_ref::<Stop>().map(|stop| stop.status)
}

async fn in_thread(work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let (done, result) = oneshot::channel();
    super::spawn(move || drop(done.send(work())))?;
    let result = result.await.context("nsmut has a bug: see the panic above")?;
    if result.is_err() {
        // A signal to the whole process group may have reached a tool first.
        tokio::time::sleep(TICK).await;
    }
    result
}

async fn follow(inbox: &mut mpsc::UnboundedReceiver<Event>, console: &mut Console) {
    let mut ticks = tokio::time::interval(TICK);
    loop {
        tokio::select! {
            biased;
            event = inbox.recv() => match event {
                Some(event) => console.event(&event),
                None => return,
            },
            _ = ticks.tick() => console.tick(),
        }
    }
}
