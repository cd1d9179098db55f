//! What is known of each test. It changes only by [`Observation`]s, so copies of it can be kept alike.

use super::{Attempt, Batch, TestId, TestList};
use crate::model::{Blocked, Engine};
use std::collections::HashMap;
use std::time::Duration;

/// From best to worst. A test never rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliability {
    Steady,
    /// It has failed unmutated in a shared process, but never alone.
    OnlyAlone,
    /// It has failed unmutated, so it kills nothing.
    Flaky,
    /// It always fails unmutated, and the user set it aside.
    Broken,
}

#[derive(Clone, Debug)]
pub enum Observation {
    /// A run without a mutant: which tests passed, what the sandbox stopped, and when it ended.
    Unmutated {
        engine: Engine,
        batch: Batch,
        passed: Vec<TestId>,
        blocked: Vec<Blocked>,
        ended: Duration,
    },
    Unreliable(TestId, Reliability),
    /// A test of this program has earned trust in runs of its own.
    TrustedAlone(Engine, usize),
    /// How long a test took to fail under a mutant.
    Failure(TestId, Duration),
    /// A test killed a mutant in this function or file.
    Kill(TestId, String),
}

#[derive(Clone, Copy, Default)]
pub struct Passes {
    pub count: u32,
    pub last: Duration,
}

#[derive(Clone, Default)]
pub struct TestHistory {
    reliability: HashMap<TestId, Reliability>,
    /// Each engine has its own build, and so its own count.
    passes: HashMap<(Engine, Batch), Passes>,
    pub(super) trusted_alone: HashMap<(Engine, usize), usize>,
    pub(super) blocked: HashMap<Batch, Vec<Blocked>>,
    pub(super) kills: HashMap<TestId, u32>,
    pub(super) kills_at: HashMap<String, HashMap<TestId, u32>>,
    /// A property test that shrinks its input fails slowly.
    pub(super) time_to_fail: HashMap<TestId, Duration>,
    /// What was observed through this copy, and has not been passed on.
    pub news: Vec<Observation>,
}

impl TestHistory {
    pub fn observe(&mut self, observation: Observation) {
        self.apply(&observation);
        self.news.push(observation);
    }

    /// Takes in what another copy has observed.
    pub fn apply(&mut self, observation: &Observation) {
        match *observation {
            Observation::Unmutated { engine, ref batch, ref passed, ref blocked, ended } => {
                self.blocked.entry(batch.clone()).or_insert_with(|| blocked.clone());
                let solo =
                    |&test| Batch { group: batch.group, tests: vec![test], after: Vec::new() };
                let singles = passed.iter().filter(|_| !batch.is_solo()).map(solo);
                for batch in singles.chain([batch.clone()]) {
                    let passes = self.passes.entry((engine, batch)).or_default();
                    *passes = Passes { count: passes.count + 1, last: passes.last.max(ended) };
                }
            }
            Observation::Unreliable(test, found) => {
                _ = self.reliability.insert(test, found.max(self.reliability(test)))
            }
            Observation::TrustedAlone(engine, group) => {
                *self.trusted_alone.entry((engine, group)).or_default() += 1
            }
            Observation::Failure(test, took) => _ = self.time_to_fail.insert(test, took),
            Observation::Kill(test, ref place) => {
                *self.kills.entry(test).or_default() += 1;
                *self.kills_at.entry(place.clone()).or_default().entry(test).or_default() += 1;
            }
        }
    }

    pub fn lower(&mut self, test: TestId, reliability: Reliability) {
        self.observe(Observation::Unreliable(test, reliability));
    }

    pub fn note_unmutated(
        &mut self,
        list: &TestList,
        engine: Engine,
        batch: &Batch,
        attempt: &Attempt,
    ) {
        if attempt.went_wrong() {
            let can_leave = !batch.is_solo() && !list.groups[batch.group].together;
            for test in attempt.suspects(batch) {
                self.lower(
                    test,
                    if can_leave { Reliability::OnlyAlone } else { Reliability::Flaky },
                );
            }
        }
        let (batch, passed, blocked) =
            (batch.clone(), attempt.passed.clone(), attempt.blocked.clone());
        self.observe(Observation::Unmutated {
            engine,
            batch,
            passed,
            blocked,
            ended: attempt.ended,
        });
    }

    pub fn reliability(&self, test: TestId) -> Reliability {
        self.reliability.get(&test).copied().unwrap_or(Reliability::Steady)
    }

    pub(super) fn passes(&self, engine: Engine, batch: &Batch) -> Passes {
        self.passes.get(&(engine, batch.clone())).copied().unwrap_or_default()
    }

    pub fn flaky(&self) -> Vec<TestId> {
        let flaky = self.reliability.iter().filter(|(_, it)| **it == Reliability::Flaky);
        flaky.map(|(test, _)| *test).collect()
    }

    /// The tests of a group that may share a process.
    pub fn sharers(&self, list: &TestList, group: usize) -> Batch {
        let worst =
            if list.groups[group].together { Reliability::Flaky } else { Reliability::Steady };
        let tests = list.groups[group].tests.clone().filter(|&it| self.reliability(it) <= worst);
        Batch { group, tests: tests.collect(), after: list.groups[group].after.clone() }
    }
}
