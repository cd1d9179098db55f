//! What the workers have learnt about the tests so far.

use super::{Attempt, Batch, Roster, TestId};
use crate::model::{Blocked, Engine};
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// From best to worst. A test never rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Steady,
    /// It has failed unmutated in a shared process, but never alone.
    Loner,
    /// It has failed unmutated, so it kills nothing.
    Flaky,
    /// It always fails unmutated, and the user set it aside.
    Out,
}

#[derive(Clone, Copy, Default)]
pub struct Passes {
    pub count: u32,
    pub last: Option<Instant>,
}

#[derive(Default)]
pub struct Ledger(Mutex<Pages>);

#[derive(Default)]
pub(super) struct Pages {
    standing: HashMap<TestId, Standing>,
    /// Unmutated passes. Each engine has its own build, and so its own count.
    pub passes: HashMap<(Engine, Vec<TestId>), Passes>,
    /// How many tests of each group have earned trust in runs of their own.
    pub trusted_alone: HashMap<(Engine, usize), usize>,
    /// What the sandbox stopped in unmutated runs.
    pub blocked: HashMap<Batch, Vec<Blocked>>,
    pub kills: HashMap<TestId, u32>,
    /// What a test's last failure cost. A property test that shrinks its input fails slowly.
    pub failing: HashMap<TestId, Duration>,
    pub kills_at: HashMap<String, HashMap<TestId, u32>>,
}

impl Pages {
    pub fn standing(&self, test: TestId) -> Standing {
        self.standing.get(&test).copied().unwrap_or(Standing::Steady)
    }

    fn lower(&mut self, test: TestId, standing: Standing) {
        self.standing.insert(test, standing.max(self.standing(test)));
    }
}

impl Ledger {
    pub(super) fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn standing(&self, test: TestId) -> Standing {
        self.pages().standing(test)
    }

    pub fn lower(&self, test: TestId, standing: Standing) {
        self.pages().lower(test, standing);
    }

    pub fn flaky(&self) -> Vec<TestId> {
        self.pages()
            .standing
            .iter()
            .filter(|(_, it)| **it == Standing::Flaky)
            .map(|(test, _)| *test)
            .collect()
    }

    /// The tests of a group that may share a process.
    pub fn sharers(&self, roster: &Roster, group: usize) -> Batch {
        let worst = if roster.groups[group].together { Standing::Flaky } else { Standing::Steady };
        let pages = self.pages();
        Batch {
            group,
            tests: roster.groups[group]
                .tests
                .clone()
                .filter(|&it| pages.standing(it) <= worst)
                .collect(),
        }
    }

    /// Whether it is known what the sandbox stops when `batch` runs unmutated.
    pub fn knows_blocked(&self, batch: &Batch) -> bool {
        self.pages().blocked.contains_key(batch)
    }

    /// Books an unmutated run.
    pub fn note_unmutated(
        &self,
        roster: &Roster,
        engine: Engine,
        batch: &Batch,
        attempt: &Attempt,
    ) {
        let mut pages = self.pages();
        let is_shared = batch.tests.len() > 1;
        if attempt.went_wrong() {
            let can_leave = is_shared && !roster.groups[batch.group].together;
            for test in attempt.suspects(batch) {
                pages.lower(test, if can_leave { Standing::Loner } else { Standing::Flaky });
            }
        }
        pages.blocked.entry(batch.clone()).or_insert_with(|| attempt.blocked.clone());
        let singles = attempt.passed.iter().filter(|_| is_shared).map(|&test| vec![test]);
        for tests in singles.chain([batch.tests.clone()]) {
            let passes = pages.passes.entry((engine, tests)).or_default();
            *passes = Passes { count: passes.count + 1, last: Some(Instant::now()) };
        }
    }

    pub(super) fn note_failure(&self, test: TestId, attempt: &Attempt) {
        self.pages().failing.insert(test, attempt.usage.cpu + attempt.usage.idle);
    }

    pub(super) fn note_kill(&self, place: &str, test: TestId) {
        let mut pages = self.pages();
        *pages.kills.entry(test).or_default() += 1;
        *pages.kills_at.entry(place.to_owned()).or_default().entry(test).or_default() += 1;
    }
}
