//! `run` and `replay`.

use super::args::{Place, Request};
use super::supervise::Supervisor;
use crate::cargo::Workspace;
use crate::config::MessageFormat;
use crate::model::{Event, Status};
use crate::project::Project;
use crate::report::{self, Console, Messages, Package};
use crate::session::{Ended, RunMode, Session};
use crate::store;
use anyhow::Result;
use std::time::Instant;

pub fn run(request: Request) -> Result<Status> {
    let started = Instant::now();
    let request = request.anchored()?;
    let project = request.open()?;
    let request = request.for_project(&project);
    let (mut supervisor, progress) = Supervisor::new(console_for(&project), |_| true)?;
    let status = Session::open(project, progress).and_then(|mut session| {
        round(&mut session, &mut supervisor, &request, RunMode::Stored, started)
    });
    supervisor.console.finish(&status);
    status
}

/// Standard output goes to whichever format the options ask for.
pub fn console_for(Project { settings, workspace, .. }: &Project) -> Console {
    let options = &settings.options;
    let console = match options.message_format {
        _ if options.format.is_some() => Console::aside(),
        None | Some(MessageFormat::Human) => Console::default(),
        Some(form) => {
            let packages = workspace.members.iter().cloned();
            let packages =
                packages.map(|it| Package { id: it.id, dir: it.dir, targets: it.targets });
            let is_coloured = form == MessageFormat::JsonDiagnosticRenderedAnsi;
            Console::with_messages(Messages::new(
                workspace.root.clone(),
                packages.collect(),
                is_coloured,
            ))
        }
    };
    console.within(options.budget.map(|it| it.0))
}

/// One run, with its reports.
pub fn round(
    session: &mut Session,
    supervisor: &mut Supervisor,
    request: &Request,
    mode: RunMode,
    started: Instant,
) -> Result<Status> {
    let options = session.project.settings.options.clone();
    let Ended { run, status } =
        supervisor.run(&session.canceller(), || session.run(mode, started))??;
    if mode == RunMode::Watch
        && !supervisor.was_interrupted
        && matches!(status, Ok(Status::Interrupted))
    {
        // A save has outdated the round.
        return status;
    }
    let status = status.map_err(|error| session.project.with_hint(error));
    let builds = session.output.build_folder()?;
    let (builds, began) =
        ([builds.join("base/build"), builds], std::time::SystemTime::now() - started.elapsed());
    crate::cargo::sweep(&session.output.folder, &builds, &session.project.workspace, began)?;
    let (output, console) = (&session.output, &mut supervisor.console);
    let has_verdicts = !run.report.mutants.is_empty();
    // A slip on the command line is no run, and must not cost the report of the last one.
    if !has_verdicts && status.as_ref().is_err_and(|it| Status::of(it) == Some(Status::Usage)) {
        return status;
    }
    let mut conclude = || {
        output.save(&run)?;
        output.save_json(store::REQUEST, request)?;
        if has_verdicts || status.is_ok() {
            console.summary(&run, &output.folder.join(store::HTML), options.timings);
        }
        options.format.map_or(Ok(()), |format| super::print(format, &run))
    };
    let concluded = conclude();
    status.and_then(|status| concluded.map(|()| status))
}

/// The project with the options of its last run, for one mutant of that run.
pub fn again(id: String, place: Place) -> Result<Project> {
    let (output, given) = (std::path::absolute(place.output()?)?, place.request().anchored()?);
    let mut request: Request = store::read_json(&output.join(store::REQUEST)).unwrap_or_default();
    // The project may have been run elsewhere, as in CI.
    if Workspace::find_manifest(&request.options).is_err() {
        (request.options.manifest_path, request.config) = (None, None);
    }
    request.options = given.options.over(&request.options)?;
    request.options.output = Some(output);
    (request.config, request.mutant) = (given.config.or(request.config), vec![id]);
    let mut project = request.open()?;
    let options = &mut project.settings.options;
    (options.since, options.in_diff, options.shard) = (None, None, None);
    (options.known_misses, options.min_score, options.only_missed) = (None, None, false);
    options.jobs = Some(std::num::NonZeroUsize::MIN);
    Ok(project)
}

pub fn replay(project: Project) -> Result<Status> {
    let shown = |event: &Event| matches!(event, Event::Warning(_) | Event::TestOutput(_));
    let (mut supervisor, progress) = Supervisor::new(Console::default(), shown)?;
    let mut session = Session::open(project, progress)?;
    let Ended { run, status } =
        supervisor.run(&session.canceller(), || session.run(RunMode::Replay, Instant::now()))??;
    run.report.mutants.iter().try_for_each(|it| report::show(it, None))?;
    status
}
