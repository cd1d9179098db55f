//! Whether a test may kill: it must pass without the mutant, often and lately.

use super::{Batch, Bench, Ledger, Roster, Standing, TestId};
use crate::model::{Blocked, Engine};
use anyhow::Result;
use std::time::Duration;

/// A test that fails one time in four passes twenty times in a row once in three hundred.
const PASSES: u32 = 20;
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
    pub roster: &'a Roster,
    pub ledger: &'a Ledger,
    pub engine: Engine,
}

impl Trust<'_> {
    /// Runs `batch` unmutated until `test` has earned trust in it, or has failed.
    pub fn earns(
        &self,
        bench: &mut dyn Bench,
        batch: &Batch,
        test: TestId,
        in_doubt: bool,
    ) -> Result<bool> {
        let wall = self.roster.wall(&batch.tests);
        let usual = (TIME.div_duration_f64(wall) as u32).clamp(FEWEST, PASSES);
        let is_single = batch.tests.len() == 1;
        loop {
            let standing = self.ledger.standing(test);
            if standing > if is_single { Standing::Loner } else { Standing::Steady } {
                return Ok(false);
            }
            let key = (self.engine, batch.tests.clone());
            let passes = self.ledger.pages().passes.get(&key).copied().unwrap_or_default();
            let in_doubt = in_doubt || (standing == Standing::Loner && usual > FEWEST);
            let is_recent = passes.last.is_some_and(|last| last.elapsed() < RECENT.max(10 * wall));
            if passes.count >= if in_doubt { DOUBT * usual } else { usual } && is_recent {
                return Ok(true);
            }
            let bulk = (is_single && standing == Standing::Steady && passes.count < usual)
                .then(|| self.bulk(test))
                .flatten();
            let batch = bulk.as_ref().unwrap_or(batch);
            let attempt = bench.unmutated(batch)?;
            self.ledger.note_unmutated(self.roster, self.engine, batch, &attempt);
            if bulk.is_some() && attempt.passed.binary_search(&test).is_err() {
                self.ledger.lower(test, Standing::Loner);
            } else if bulk.is_none() && passes.count + 1 == usual {
                *self
                    .ledger
                    .pages()
                    .trusted_alone
                    .entry((self.engine, batch.group))
                    .or_default() += 1;
            }
        }
    }

    /// What the sandbox stops when `batch` runs unmutated.
    pub fn usually_blocked(&self, bench: &mut dyn Bench, batch: &Batch) -> Result<Vec<Blocked>> {
        if let Some(known) = self.ledger.pages().blocked.get(batch) {
            return Ok(known.clone());
        }
        let attempt = bench.unmutated(batch)?;
        self.ledger.note_unmutated(self.roster, self.engine, batch, &attempt);
        Ok(attempt.blocked)
    }

    /// The tests of a group that cost little more than the start of their process, if `test` is
    /// one. A run of them all is a pass for each, which pays once enough of them have killed.
    fn bulk(&self, test: TestId) -> Option<Batch> {
        let mut batch = self.ledger.sharers(self.roster, self.roster.tests[test].group);
        let wall = |test: &TestId| self.roster.tests[*test].usage.wall;
        let start = batch.tests.iter().map(wall).min()?;
        batch.tests.retain(|test| wall(test) <= 3 * start);
        let killers = self
            .ledger
            .pages()
            .trusted_alone
            .get(&(self.engine, batch.group))
            .copied()
            .unwrap_or(0);
        let measured = self.roster.groups[batch.group].usage.wall.div_duration_f64(start) as usize;
        (batch.tests.len() > 1
            && batch.tests.contains(&test)
            && killers > measured.min(batch.tests.len() / BULK_SHARE))
        .then_some(batch)
    }
}
