//! One run, from the snapshot to the last verdict.

mod base;
mod bounds;
mod choice;
mod tally;

pub use tally::Tally;

use crate::engine::{Engines, Lab};
use crate::journal::{self, Journal, Record, Stored, key};
use crate::model::{Engine, Finding, Report, Shard, Status, Stop, Verdict};
use crate::plan::Candidate;
use crate::project::Project;
use crate::report::count;
use crate::snapshot::{Snapshot, Subject};
use anyhow::{Context, Result};
use choice::Choice;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use tally::Plan;

/// Takes the snapshot that a run builds from.
pub fn snapshot(project: &Project, subject: &Subject) -> Result<Snapshot> {
    let folder = project.build_folder();
    prepare(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    Snapshot::take(subject, &folder.join("source"))
}

fn prepare(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder.join("source"))?;
    if !folder.join(".gitignore").exists() {
        // Backups and git pass over a folder with these.
        fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    Ok(())
}

/// Judges the mutants that the settings ask for. With `stores`, the journal is read and written.
pub fn run(project: &Project, tally: &Tally, stores: bool) -> Result<()> {
    let (options, watch) = (&project.settings.options, &tally.watch);
    let known = options.known_misses.as_deref().map(journal::read_report).transpose()?;
    let path = project.output.join(journal::JOURNAL);
    let mut stored = Stored::read(&path)?;
    stored.hints.retain(|_, _| !options.fresh);
    let subject = project.subject();
    let snapshot = watch.time("snapshot", || snapshot(project, &subject))?;
    let choice = Choice::make(project, &subject, &snapshot, &stored, watch)?;

    let lab = Lab::new(project, &snapshot, choice.judges, watch)?;
    let key = watch.time("snapshot", || key::of_verdicts(&lab))?;
    let stored = stored.under(key, stores && !options.fresh);
    let shard = options.shard.map(|part| Shard {
        index: part.index,
        count: part.count,
        run: key::of_shards(&lab, &choice.of_all_shards),
    });
    let candidates = Arc::new(choice.candidates);
    tally.begin(Plan {
        candidates: candidates.clone(),
        journal: stores.then(|| Journal::start(&path, &stored)).transpose()?,
        known: known.as_ref().map(Report::misses).unwrap_or_default(),
        killers_at_base: choice.killers_at_base,
        earlier_misses: stored.misses.clone().unwrap_or_default(),
    })?;
    tally.amend(|report| {
        (report.unchecked, report.shard) = (choice.unchecked, shard);
        report.tests.clone_from(&stored.tests);
    })?;
    let may_be_empty = options.since.is_some() || options.in_diff.is_some() || options.only_missed;
    if choice.of_all_shards.is_empty() && !may_be_empty {
        let stop = Stop::new(Status::NothingTested, "there is no mutant to test");
        return Err(stop.help("check the filters, or see `nsmut list`").into());
    }
    judge(&lab, tally, &candidates, &stored)
}

/// Gives each candidate a verdict: a stored one, or a new one.
fn judge(lab: &Lab, tally: &Tally, candidates: &[Candidate], stored: &Stored) -> Result<()> {
    for candidate in candidates {
        if let Some(finding) = without_testing(candidate, stored) {
            tally.count(candidate, finding)?;
        }
    }
    let mut open = tally.open()?;
    if open.is_empty() {
        return Ok(());
    }
    let (graph, mut slots) = lab.start()?;
    // A test that turns out flaky voids its stored kills too, so those may need a second round.
    while !open.is_empty() {
        let engines = Engines::prepare(lab, &mut slots, &graph, &open)?;
        tally.store(&Record::Tests(engines.tests()))?;
        tally.amend(|report| report.tests = engines.tests())?;
        lab.watch.stage("Testing", count(open.len(), "mutant"));
        engines.judge_all(&mut slots, (0..open.len()).collect(), &stored.hints, tally)?;
        drop(engines);
        open = tally.open()?;
    }
    Ok(())
}

fn without_testing(candidate: &Candidate, stored: &Stored) -> Option<Finding> {
    let untried = |verdict, why: &String| Finding {
        evidence: Some(why.clone()),
        ..Finding::new(verdict, Engine::Rebuild)
    };
    let skipped = candidate.skipped.as_ref().map(|reason| untried(Verdict::Skipped, reason));
    skipped.or_else(|| candidate.stale().map(|why| untried(Verdict::Unviable, why))).or_else(|| {
        let (finding, _) = stored.verdicts.get(&candidate.mutant.id)?;
        Some(Finding { reused: true, ..finding.clone() })
    })
}
