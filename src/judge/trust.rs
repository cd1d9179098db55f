//! Whether a test may kill: it must pass without the mutant, often and lately.

use super::{
    Attempt, Batch, Executor, Observation, Reliability, RunRequest, TestHistory, TestId, TestList,
};
use crate::model::{Blocked, Engine};
use anyhow::Result;
use std::time::Duration;

/// A test that fails one time in four passes twenty times in a row once in three hundred.
pub const PASSES: u32 = 20;
/// A slow test gets as many passes as fit into this time, but never fewer than `FEWEST`.
const TIME: Duration = Duration::from_secs(1);
const FEWEST: u32 = 3;
/// A pass is recent for this long, or for ten times the test's own time.
const RECENT: Duration = Duration::from_millis(500);
/// A test that has behaved oddly needs this many times the passes.
const DOUBT: u32 = 5;

/// At least this many quick tests in one process cost as much as one alone.
const BULK_SHARE: usize = 24;

pub struct Trust<'a> {
    pub executor: &'a mut dyn Executor,
    pub list: &'a TestList,
    pub history: &'a mut TestHistory,
    pub engine: Engine,
    /// When the last run ended.
    pub now: Duration,
}

impl Trust<'_> {
    /// Runs `batch` unmutated until `test` has earned trust in it, or has failed.
    pub fn earns(&mut self, batch: &Batch, test: TestId, in_doubt: bool) -> Result<bool> {
        let wall = self.list.wall(&batch.tests);
        let usual = self.passes_needed(batch);
        let is_single = batch.is_solo();
        loop {
            let reliability = self.history.reliability(test);
            if reliability > if is_single { Reliability::OnlyAlone } else { Reliability::Steady } {
                return Ok(false);
            }
            let passes = self.history.passes(self.engine, batch);
            let in_doubt = in_doubt || (reliability == Reliability::OnlyAlone && usual > FEWEST);
            let is_recent = self.now < passes.last + RECENT.max(10 * wall);
            if passes.count >= if in_doubt { DOUBT * usual } else { usual } && is_recent {
                return Ok(true);
            }
            let may_join = is_single && reliability == Reliability::Steady && passes.count < usual;
            let bulk = may_join.then(|| self.bulk(test)).flatten();
            let attempt = self.run_unmutated(bulk.as_ref().unwrap_or(batch))?;
            if bulk.is_some() && attempt.passed.binary_search(&test).is_err() {
                self.history.lower(test, Reliability::OnlyAlone);
            } else if bulk.is_none() && passes.count + 1 == usual {
                self.history.observe(Observation::TrustedAlone(self.engine, batch.group));
            }
        }
    }

    fn passes_needed(&self, batch: &Batch) -> u32 {
        (TIME.div_duration_f64(self.list.wall(&batch.tests)) as u32).clamp(FEWEST, PASSES)
    }

    /// Runs `requests`, which are for one batch that sleeps, and beside them the passes that it lacks.
    pub fn run_beside_passes(&mut self, requests: &[RunRequest]) -> Result<Vec<Attempt>> {
        let batch = requests[0].batch;
        let lacking =
            self.passes_needed(batch).saturating_sub(self.history.passes(self.engine, batch).count);
        let passes =
            vec![RunRequest { trace: true, ..RunRequest::unmutated(batch) }; lacking as usize];
        let mut attempts = self.executor.run_all(&[requests, &passes].concat())?;
        self.now = attempts[0].ended;
        for attempt in attempts.split_off(requests.len()) {
            self.history.note_unmutated(self.list, self.engine, batch, &attempt);
        }
        Ok(attempts)
    }

    /// What the sandbox stops when `batch` runs unmutated.
    pub fn usually_blocked(&mut self, batch: &Batch) -> Result<Vec<Blocked>> {
        match self.history.blocked.get(batch) {
            Some(known) => Ok(known.clone()),
            None => Ok(self.run_unmutated(batch)?.blocked),
        }
    }

    pub fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        self.executor.run(request).inspect(|attempt| self.now = attempt.ended)
    }

    fn run_unmutated(&mut self, batch: &Batch) -> Result<Attempt> {
        let trace = !self.history.blocked.contains_key(batch);
        let attempt = self.run(RunRequest { trace, ..RunRequest::unmutated(batch) })?;
        self.history.note_unmutated(self.list, self.engine, batch, &attempt);
        Ok(attempt)
    }

    /// The tests of a group that cost little more than the start of their process, if `test` is
    /// one. A run of them all is a pass for each, which pays once enough of them have killed.
    fn bulk(&self, test: TestId) -> Option<Batch> {
        let mut batch = self.history.sharers(self.list, self.list.tests[test].group);
        batch.after.clear();
        let wall = |test: &TestId| self.list.tests[*test].usage.wall;
        let start = batch.tests.iter().map(wall).min()?;
        batch.tests.retain(|test| wall(test) <= 3 * start);
        let killers =
            self.history.trusted_alone.get(&(self.engine, batch.group)).copied().unwrap_or(0);
        let measured = self.list.groups[batch.group].usage.wall.div_duration_f64(start) as usize;
        (batch.tests.len() > 1
            && batch.tests.contains(&test)
            && killers > measured.min(batch.tests.len() / BULK_SHARE))
        .then_some(batch)
    }
}
