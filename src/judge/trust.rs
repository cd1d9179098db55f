//! Whether a test may kill: it must pass without the mutant, often and lately.

use super::{Batch, Bench, Ledger, Roster, Standing, TestId};
use crate::model::{Blocked, Engine};
use anyhow::Result;
use std::time::Duration;

/// A test that fails one time in four passes twenty times in a row once in three hundred.
const PASSES: u32 = 20;
/// A slow test gets as many passes as fit into this time, but never fewer than `FEWEST`.
const TIME: Duration = Duration::from_secs(2);
const FEWEST: u32 = 3;
/// A pass is recent for this long, or for ten times the test's own time.
const RECENT: Duration = Duration::from_millis(500);
/// A test that has behaved oddly needs this many times the passes.
const DOUBT: u32 = 5;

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
            let in_bulk = is_single
                && standing == Standing::Steady
                && passes.count < usual
                && self.bulk_pays(batch.group);
            let batch =
                if in_bulk { &self.ledger.sharers(self.roster, batch.group) } else { batch };
            let attempt = bench.unmutated(batch)?;
            self.ledger.note_unmutated(self.roster, self.engine, batch, &attempt);
            if in_bulk && attempt.passed.binary_search(&test).is_err() {
                self.ledger.lower(test, Standing::Loner);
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

    /// One run of a whole group is a pass for each of its tests. That is worth its price once
    /// single runs have cost a good part of it.
    fn bulk_pays(&self, group: usize) -> bool {
        let spent =
            self.ledger.pages().spent.get(&(self.engine, group)).copied().unwrap_or_default();
        let group = &self.roster.groups[group];
        let baseline: Duration =
            self.roster.tests[group.tests.clone()].iter().map(|it| it.usage.wall).sum();
        group.tests.len() > 1
            && spent.saturating_sub(baseline / 2) > group.usage.wall * (PASSES / 2)
    }
}
