//! One run, from the snapshot to the last verdict.

use super::advice::Advice;
use super::early_end::EarlyEnd;
use super::judges::Focus;
use super::tally::Tally;
use super::{Session, observe};
use crate::cargo::Source;
use crate::model::{Event, Report, Run, Shard, Status, Stop};
use crate::plan::Candidate;
use crate::store::{self, Stored, key};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    /// Reuses verdicts, and stores each new one.
    Stored,
    /// The same, with the mutants of edited functions first.
    Watch,
    /// Stores nothing, and tells what the tests print.
    Replay,
}

/// Whatever was judged, however the run ended.
pub struct Ended {
    pub run: Run,
    pub status: Result<Status>,
}

/// What each round of judging in one run starts from.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub source: &'a Arc<Source>,
    pub stored: &'a Stored,
    /// The test to try first on each mutant, by its id.
    pub hints: &'a HashMap<String, String>,
    pub mode: RunMode,
}

impl Session {
    /// Judges the mutants that the settings ask for. The report counts its time from `started`.
    pub fn run(&mut self, mode: RunMode, started: Instant) -> Result<Ended> {
        let budget = self.project.settings.options.budget.map(|it| it.0);
        let early_end = EarlyEnd::new(self.spec.cancel.clone(), started, budget);
        let mut tally = Tally::new(&self.project, self.progress.clone(), early_end.clone())?;
        let result = self.judge(&mut tally, mode);
        self.warn_of_secret_in_build();
        let is_idle =
            result.as_ref().is_err_and(|it| Status::of(it) == Some(Status::NothingTested));
        let (run, stored) = tally.end(result.is_ok() || is_idle, started);
        let status = match result {
            Err(_) if early_end.has_come() => stored.map(|()| run.report.status()),
            Err(_) if self.spec.cancel.is_cancelled() => Ok(Status::Interrupted),
            result => result.and(stored).map(|()| run.report.status()),
        };
        Ok(Ended { run, status })
    }

    fn judge(&mut self, tally: &mut Tally, mode: RunMode) -> Result<()> {
        let (project, progress) = (self.project.clone(), self.progress.clone());
        let options = &project.settings.options;
        let known = options.known_misses.as_deref().map(store::read_report).transpose()?;
        let path = project.output.join(store::JOURNAL);
        let mut stored = Stored::read(&path)?;
        stored.hints.retain(|_, _| !options.fresh);
        let subject = project.subject();
        let source = progress.time("snapshot", || self.snapshot(&subject))?;
        let choice = self.choose(&source, &stored)?;

        let builder = self.builder(source, choice.judges, self.output.build_folder()?);
        tally.report.shard = options.shard.map(|part| Shard {
            index: part.index,
            count: part.count,
            run: key::of_shards(&project, &builder.source.snapshot, &choice.of_all_shards),
        });
        (tally.changed_code, tally.candidates) = (choice.changed_code, choice.candidates.into());
        tally.report.left_out = choice.left_out;
        let runs_all_tests = choice.weakening.is_some();
        let mut reuse = progress.time("reuse", || {
            self.open_store(tally, &mut stored, &builder.source, mode, runs_all_tests)
        })?;
        if mode != RunMode::Replay {
            // If this run is killed, the report of the last one must not pass for its own.
            self.output.save(&Run { report: tally.report.clone(), ..Run::default() })?;
        }
        tally.known = known.as_ref().map(Report::misses).unwrap_or_default();
        tally.earlier_misses = stored.misses.clone().unwrap_or_default();
        progress.emit(Event::Planned { mutants: tally.candidates.len() });
        let may_be_empty =
            options.since.is_some() || options.in_diff.is_some() || options.only_missed;
        if choice.of_all_shards.is_empty() && !may_be_empty {
            let stop = Stop::new(Status::NothingTested, "there is no mutant to test");
            return Err(stop.help("check the filters, or see `nsmut list`").into());
        }

        tally.advice = Advice::new(builder.source.clone(), &builder.folder, &tally.candidates);
        let round = Round { source: &builder.source, stored: &stored, hints: &stored.hints, mode };
        let (edits, mut observed) = (choice.weakening.as_ref().map(|it| &it.change.tests), None);
        self.judge_in_sets(tally, &mut reuse, round, &Focus::default(), &mut |engines| {
            observed = observed.take().or_else(|| observe::if_whole(engines, edits?));
        })?;
        let Some(weakening) = choice.weakening else { return Ok(()) };
        // The change may have dropped a feature set.
        let before = weakening.change.settings_before(&project.settings, &project.workspace);
        let sets = before.map_or(0, |it| it.options.feature_set.len()).max(tally.sets.count);
        for set in 0..sets.max(1) {
            // What the first set detects is not lost, whatever the others do.
            let standing = |it: &Candidate| {
                Some((it.mutant.id.clone(), (reuse.verdict(it, None)?, String::new())))
            };
            let verdicts = weakening.untouched.iter().filter_map(standing).collect();
            let key = format!("{}-{set}", key::of_verdicts(&project, &self.spec, &builder)?);
            let now = Stored { key, verdicts, ..Stored::default() };
            let round = Round { stored: &now, ..round };
            self.in_set(set, |it| {
                it.find_lost_kills(tally, &mut reuse, round, &weakening, observed.take())
            })?;
        }
        Ok(())
    }
}
