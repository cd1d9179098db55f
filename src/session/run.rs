//! One run, from the snapshot to the last verdict.

use super::advice::Advice;
use super::early_end::EarlyEnd;
use super::judges::{Focus, Prepared};
use super::tally::Tally;
use super::{Session, observe};
use crate::cargo::Source;
use crate::engine::Engines;
use crate::model::{Engine, Event, Finding, Report, Run, Shard, Status, Stop, Verdict, count};
use crate::plan::Candidate;
use crate::schedule;
use crate::store::{self, Journal, Stored, key};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    /// Reuses verdicts, and stores each new one.
    Stored,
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
        let key = progress.time("snapshot", || key::of_verdicts(&project, &self.spec, &builder))?;
        let stored = stored.under(key, mode == RunMode::Stored && !options.fresh);
        tally.report.shard = options.shard.map(|part| Shard {
            index: part.index,
            count: part.count,
            run: key::of_shards(&project, &builder.source.snapshot, &choice.of_all_shards),
        });
        (tally.changed_code, tally.report.tests) = (choice.changed_code, stored.tests.clone());
        tally.report.left_out = choice.left_out;
        tally.journal =
            (mode == RunMode::Stored).then(|| Journal::start(&path, &stored)).transpose()?;
        if mode == RunMode::Stored {
            // If this run is killed, the report of the last one must not pass for its own.
            self.output.save(&Run { report: tally.report.clone(), ..Run::default() })?;
        }
        tally.known = known.as_ref().map(Report::misses).unwrap_or_default();
        tally.earlier_misses = stored.misses.clone().unwrap_or_default();
        tally.candidates = choice.candidates.into();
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
        self.judge_open(tally, round, &Focus::default(), &mut |engines| {
            observed = observed.take().or_else(|| observe::if_whole(engines, edits?));
        })?;
        choice.weakening.map_or(Ok(()), |it| self.find_lost_kills(tally, round, it, observed))
    }

    /// Gives each open candidate a verdict: a stored one, or a new one. `inspect` sees each build.
    pub(super) fn judge_open(
        &mut self,
        tally: &mut Tally,
        Round { source, stored, hints, mode }: Round,
        focus: &Focus,
        inspect: &mut dyn FnMut(&Engines),
    ) -> Result<()> {
        let untested = tally.open().filter_map(|it| Some((it, without_testing(it, stored)?)));
        for (candidate, finding) in
            untested.map(|(it, finding)| (it.clone(), finding)).collect::<Vec<_>>()
        {
            tally.count(&candidate, finding);
        }
        // A budget may take several rounds, and so may a flaky test, which voids stored kills too.
        while let open = tally.next_round()
            && !open.is_empty()
        {
            let Prepared { mut engines, has_only_further_failures } =
                self.prepare(source, open, focus, mode)?;
            let sets_aside =
                self.project.settings.options.skip_failing_tests || has_only_further_failures;
            engines.baseline.distrust(&tally.flaky);
            self.warn_of_withheld(&engines);
            engines.baseline.accept(sets_aside, &self.progress)?;
            inspect(&engines);
            tally.advice.learn(&engines, &tally.candidates)?;
            tally.add_tests(engines.baseline.judging_tests())?;
            let all = schedule::random_order(&engines.candidates);
            self.progress.stage("Testing", count(all.len(), "mutant"));
            tally.knows_unreached = all.len() == tally.open().count();
            schedule::judge_all(&engines, &mut self.pool, all, hints, tally)?;
        }
        Ok(())
    }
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
