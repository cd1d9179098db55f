//! The commands that run no project code: `list`, `show`, `merge` and `clean`.

use super::args::{Place, Request};
use crate::advice::Adviser;
use crate::model::{Coverage, Event, Status};
use crate::plan::{self, Change, Pool};
use crate::report::{self, Console};
use crate::snapshot::{OUTPUT_MARK, Snapshot};
use crate::store::{self, Journal, Output, Stored};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub fn list(request: &Request, json: bool) -> Result<Status> {
    let project = request.open()?;
    let read = |path: &Path| std::fs::read(project.workspace.root.join(path));
    Snapshot::gather_secrets_in_code(&project.subject());
    let change = Change::of(&project, &read)?;
    let Pool { mut candidates, warnings, .. } =
        Pool::gather(&project, &project.workspace, &read, change.as_ref())?;
    let stale = candidates
        .iter()
        .filter_map(|it| Some(format!("`{}` is stale: {}", it.mutant.description(), it.stale()?)));
    let mut console = Console::default();
    for warning in project.settings.warnings.iter().cloned().chain(warnings).chain(stale) {
        console.event(&Event::Warning(warning));
    }
    let journal = project.output.join(store::JOURNAL);
    let misses =
        if project.settings.options.only_missed { Stored::read(&journal)?.misses } else { None };
    plan::narrow(&project, &mut candidates, misses.as_ref())?;
    candidates.retain(|it| change.as_ref().is_none_or(|change| change.touches(it)));
    let candidates = plan::shard(candidates, project.settings.options.shard);
    let mutants: Vec<_> =
        candidates.iter().filter(|it| it.skipped.is_none()).map(|it| &it.mutant).collect();
    if json {
        report::list_json(&mutants)
    } else {
        report::lines(mutants.iter().map(|it| it.name.as_str()))
    }?;
    Ok(Status::Passed)
}

pub fn show(id: &str, place: &Place) -> Result<Status> {
    let folder = place.output()?;
    let run = store::last_run(&folder)?;
    let judged = plan::by_id(run.report.mutants.iter(), id, |it| &it.mutant.id)?;
    let journals = (0..).map(|set| crate::session::journal_of_set(&folder, set));
    let journals = journals.take_while(|it| it.exists()).map(|it| Stored::read(&it));
    let mut logs = Vec::new();
    for stored in journals {
        logs.extend(stored?.verdicts.remove(&judged.mutant.id));
    }
    // That of the feature set whose verdict holds.
    let log = logs.iter().find(|(finding, _)| finding.verdict == judged.finding.verdict);
    report::show(judged, log.map(|(_, log)| log.as_str()).filter(|log| !log.is_empty()))?;
    Ok(Status::Passed)
}

pub fn merge(output: &Path, shards: &[PathBuf]) -> Result<Status> {
    let runs = shards.iter().map(|folder| anyhow::Ok((folder.clone(), store::last_run(folder)?)));
    let runs: Vec<_> = runs.collect::<Result<_>>()?;
    let coverage = runs
        .iter()
        .fold(Coverage::default(), |all, (_, run)| all.or(&run.report.coverage, |_| true));
    let mut run = store::merge(runs)?;
    run.report.coverage = coverage;
    Adviser::refine(&mut run);
    let mut all = Stored {
        tests: run.report.tests.clone(),
        misses: Some(run.report.misses()),
        ..Stored::default()
    };
    for folder in shards {
        let stored = Stored::read(&folder.join(store::JOURNAL))?;
        all.verdicts.extend(stored.verdicts);
        all.memory.absorb(stored.memory);
    }
    let output = Output::lock(output)?;
    Journal::start(&output.folder.join(store::JOURNAL), &all)?;
    output.save(&run)?;
    if let Ok(request) = store::read_json::<Request>(&shards[0].join(store::REQUEST)) {
        output.save_json(store::REQUEST, &request)?;
    }
    Console::default().summary(&run, &output.folder.join(store::HTML), false);
    Ok(run.report.status())
}

pub fn clean(place: &Place) -> Result<Status> {
    let folder = place.output()?;
    if folder.join(OUTPUT_MARK).exists() {
        Output::lock(&folder)?.clean()?;
    }
    Ok(Status::Passed)
}
