//! `run` and `replay`: the work goes on in a thread, while this one prints and listens for signals.

use super::args::{Place, Request};
use crate::cargo::Workspace;
use crate::engine::Watch;
use crate::journal::{self, Output};
use crate::model::{Run, Status};
use crate::project::Project;
use crate::report::{self, Console};
use crate::run::Tally;
use anyhow::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, oneshot};

pub fn run(request: Request) -> Result<Status> {
    let started = Instant::now();
    let mut request = request.anchored()?;
    let project = request.open()?;
    let (output, options) = (Output::lock(&project.output)?, project.settings.options.clone());
    (request.options.dir, request.options.manifest_path) =
        (None, Some(project.workspace.manifest.clone()));
    supervise(project, started, false, |console, run| {
        output.save(run)?;
        output.save_json(journal::REQUEST, &request)?;
        if !run.report.mutants.is_empty() || run.report.complete {
            console.summary(run, &output.folder.join(journal::HTML), options.timings);
        }
        options.format.map_or(Ok(()), |format| super::print(format, run))
    })
}

/// The project with the options of its last run, for one mutant of that run.
pub fn again(id: String, place: Place) -> Result<Project> {
    let (output, given) = (std::path::absolute(place.output()?)?, place.request().anchored()?);
    let mut request: Request =
        journal::read_json(&output.join(journal::REQUEST)).unwrap_or_default();
    // The project may have been run elsewhere, as in CI.
    if Workspace::find_manifest(&request.options).is_err() {
        request.options.manifest_path = None;
    }
    request.options = given.options.over(&request.options)?;
    (request.config, request.options.output, request.mutant) =
        (given.config.or(request.config), Some(output), vec![id]);
    let mut project = request.open()?;
    let options = &mut project.settings.options;
    (options.since, options.in_diff, options.shard, options.known_misses, options.min_score) =
        (None, None, None, None, None);
    (options.only_missed, options.jobs) = (false, Some(std::num::NonZeroUsize::MIN));
    Ok(project)
}

pub fn replay(project: Project) -> Result<Status> {
    let _output = Output::lock(&project.output)?;
    supervise(project, Instant::now(), true, |_, run| {
        Ok(run.report.mutants.iter().try_for_each(|it| report::show(it, None))?)
    })
}

/// `conclude` gets whatever was judged, however the run ends.
fn supervise(
    project: Project,
    started: Instant,
    is_replay: bool,
    conclude: impl FnOnce(&mut Console, &Run) -> Result<()>,
) -> Result<Status> {
    let (events, mut inbox) = mpsc::unbounded_channel();
    // Nobody listens once the run has been interrupted.
    let tally =
        Arc::new(Tally::new(Watch::new(is_replay, move |event| drop(events.send(event))), started));
    let mut console = Console::default();
    let show = |console: &mut Console, event| {
        if !is_replay || matches!(event, crate::model::Event::Warning(_)) {
            console.event(&event);
        }
    };
    let ending = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let ((done, mut result), tally) = (oneshot::channel(), tally.clone());
        super::spawn(move || drop(done.send(crate::run::run(&project, &tally, !is_replay))))?;
        let (mut ticks, mut ending) = (tokio::time::interval(Duration::from_millis(100)), None);
        loop {
            tokio::select! {
                biased;
                _ = interrupt.recv() => return anyhow::Ok(None),
                _ = terminate.recv() => return Ok(None),
                Some(event) = inbox.recv() => show(&mut console, event),
                _ = ticks.tick() => match ending {
                    Some(_) => return Ok(ending),
                    None => console.tick(),
                },
                result = &mut result, if ending.is_none() => match result.unwrap_or_else(|_| Err(anyhow::anyhow!("nsmut has a bug: see the panic above"))) {
                    Ok(()) => return Ok(Some(Ok(()))),
                    // A signal to the whole process group may have reached a tool first.
                    failed => (ending, ()) = (Some(failed), ticks.reset()),
                },
            }
        }
    })?;
    let is_complete = match &ending {
        Some(Err(error)) => error
            .downcast_ref::<crate::model::Stop>()
            .is_some_and(|it| it.status == Status::NothingTested),
        ending => ending.is_some(),
    };
    let ended = tally.end(is_complete);
    std::iter::from_fn(|| inbox.try_recv().ok()).for_each(|event| show(&mut console, event));
    let status = ended.map(|(run, stored)| {
        conclude(&mut console, &run).and(stored).map(|()| run.report.status())
    });
    match ending {
        Some(ending) => ending.and(status.unwrap_or(Ok(Status::Internal))),
        None => status.transpose().map(|_| Status::Interrupted),
    }
}
