//! Gives each open mutant a verdict: a stored one where that stands, else a new one.

use super::Session;
use super::judges::{Focus, Prepared};
use super::run::{Round, RunMode};
use super::tally::Tally;
use crate::engine::Engines;
use crate::judge::Judgement;
use crate::model::{Engine, Finding, Verdict, count};
use crate::plan::Candidate;
use crate::progress::Progress;
use crate::reuse::Reuse;
use crate::schedule::{self, Sink};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};

impl Session {
    /// `inspect` sees each build.
    pub(super) fn judge_open(
        &mut self,
        tally: &mut Tally,
        reuse: &mut Reuse,
        round: Round,
        focus: &Focus,
        inspect: &mut dyn FnMut(&Engines),
    ) -> Result<()> {
        count_each(tally, without_testing);
        // The build is that of a fresh run, however few mutants it holds.
        let mut pending: BTreeSet<_> = tally.open().map(|it| it.package.clone()).collect();
        let (total, mut has_told) = (tally.open().count(), false);
        let mut account = |tally: &Tally, reuse: &Reuse, progress: &Progress| {
            let open: Vec<_> = tally.open().collect();
            let line = reuse.account(total.saturating_sub(open.len()), &open);
            let is_first = !std::mem::replace(&mut has_told, true);
            line.filter(|_| is_first).inspect(|it| progress.stage("Reusing", it));
        };
        // A budget may take several rounds, and so may a flaky test, which voids stored kills too.
        while tally.open().next().is_some() {
            reuse.ask_for(format!("{:?}", self.judges(round.source, &pending, focus)?));
            count_each(tally, |it| reuse.verdict(it, None));
            write(tally, reuse)?;
            if tally.open().next().is_none() {
                tally.add_tests(reuse.judging_tests())?;
                break;
            }
            let mut open: Vec<_> =
                tally.open().filter(|it| reuse.must_build(it)).cloned().collect();
            tally.sample(&mut open);
            let Prepared { mut engines, mutated, has_only_further_failures } = self.prepare_for(
                round.source,
                pending.clone(),
                open,
                focus,
                round.mode,
                Some(reuse),
            )?;
            let sets_aside =
                self.project.settings.options.skip_failing_tests || has_only_further_failures;
            self.accept(&mut engines, tally, reuse, sets_aside)?;
            inspect(&engines);
            tally.add_tests(engines.baseline.judging_tests())?;

            let numbers: HashMap<_, _> =
                engines.candidates.iter().map(|it| it.mutant.id.clone()).zip(0..).collect();
            count_each(tally, |it| {
                reuse.verdict(it, numbers.get(&it.mutant.id).map(|&at| (&engines, at)))
            });
            account(tally, reuse, &self.progress);
            let mut which = schedule::random_order(&engines.candidates);
            which.retain(|&at| tally.is_open(&engines.candidates[at]));
            if round.mode == RunMode::Watch {
                which.sort_by_cached_key(|&at| !reuse.is_edited(&engines.candidates[at]));
            }
            if !which.is_empty() {
                self.progress.stage("Testing", count(which.len(), "mutant"));
            }
            // The tests that have changed go first. Only a mutant that they miss needs the others.
            let missed = self.judge_built(&mut engines, which, &numbers, tally, reuse, round)?;
            if !missed.is_empty() {
                missed.iter().for_each(|&at| reuse.want_reach(&engines.candidates[at]));
                engines.survey_again(&mut self.pool, reuse)?;
                self.accept(&mut engines, tally, reuse, sets_aside)?;
                self.judge_built(&mut engines, missed, &numbers, tally, reuse, round)?;
            }
            if !tally.open().any(|it| mutated.contains(&it.package)) {
                pending = &pending - &mutated;
                pending.extend(tally.open().map(|it| it.package.clone()));
            }
        }
        account(tally, reuse, &self.progress);
        Ok(())
    }

    fn accept(
        &self,
        engines: &mut Engines,
        tally: &mut Tally,
        reuse: &mut Reuse,
        sets_aside: bool,
    ) -> Result<()> {
        engines.baseline.distrust(&tally.flaky);
        self.warn_of_withheld(engines);
        engines.baseline.accept(sets_aside, &self.progress)?;
        self.progress.time("reuse", || reuse.adopt(&engines.baseline));
        let is_whole = |it: &Candidate| !reuse.lacks_reach(it);
        let whole: Vec<_> = engines.candidates.iter().map(is_whole).collect();
        tally.advice.learn(engines, &whole, &tally.candidates)?;
        write(tally, reuse)
    }

    /// Returns those of `which` that the tests of this baseline miss, while others may reach them.
    fn judge_built(
        &mut self,
        engines: &mut Engines,
        which: Vec<usize>,
        numbers: &HashMap<String, usize>,
        tally: &mut Tally,
        reuse: &mut Reuse,
        round: Round,
    ) -> Result<Vec<usize>> {
        let passed =
            |&at: &usize| (at, reuse.passed(&engines.candidates[at], &engines.baseline.list));
        engines.passed = which.iter().map(passed).collect();
        tally.knows_unreached = which.len() == tally.open().count()
            && !which.iter().any(|&at| reuse.lacks_reach(&engines.candidates[at]));
        let mut sink = Remembering { engines, numbers, tally, reuse, missed: Vec::new() };
        schedule::judge_all(engines, &mut self.pool, which, round.hints, &mut sink)?;
        Ok(sink.missed)
    }
}

struct Remembering<'a> {
    engines: &'a Engines,
    numbers: &'a HashMap<String, usize>,
    tally: &'a mut Tally,
    reuse: &'a mut Reuse,
    missed: Vec<usize>,
}

impl Sink for Remembering<'_> {
    fn judged(&mut self, candidate: &Candidate, judgement: Judgement) -> Result<()> {
        let (at, finding) = (self.numbers[&candidate.mutant.id], &judgement.finding);
        let needs_all = finding.verdict.is_missed()
            || (self.tally.report.kill_matrix && finding.verdict.is_detected());
        if finding.engine == Engine::Switch && needs_all && self.reuse.lacks_reach(candidate) {
            self.reuse.remember_runs(self.engines, at, &judgement);
            self.missed.push(at);
            return Ok(());
        }
        self.reuse.remember(self.engines, at, &judgement);
        write(self.tally, self.reuse)?;
        self.tally.judged(candidate, judgement)
    }

    fn flaky(&mut self, test: &str) -> Result<()> {
        self.reuse.distrust(test);
        self.tally.flaky(test)
    }
}

fn write(tally: &mut Tally, reuse: &mut Reuse) -> Result<()> {
    reuse.take_records().iter().try_for_each(|record| tally.store(record))
}

/// Counts the findings that `known` has for open candidates.
fn count_each(tally: &mut Tally, mut known: impl FnMut(&Candidate) -> Option<Finding>) {
    for candidate in tally.candidates.clone().iter() {
        if let Some(finding) = tally.is_open(candidate).then(|| known(candidate)).flatten() {
            tally.count(candidate, finding);
        }
    }
}

fn without_testing(candidate: &Candidate) -> Option<Finding> {
    let untried = |verdict, why: &String| Finding {
        evidence: Some(why.clone()),
        ..Finding::new(verdict, Engine::Rebuild)
    };
    let skipped = candidate.skipped.as_ref().map(|reason| untried(Verdict::Skipped, reason));
    skipped.or_else(|| candidate.stale().map(|why| untried(Verdict::Unviable, why)))
}
