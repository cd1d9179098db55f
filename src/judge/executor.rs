//! The one operation that an engine offers.

use super::{TestId, TestList};
use crate::model::Blocked;
use crate::sandbox::{Footprint, Limit, Usage};
use anyhow::Result;
use std::sync::Arc;
use std::time::Duration;

pub trait Executor {
    fn run(&mut self, request: RunRequest) -> Result<Attempt>;

    /// Whether [`Executor::run_all`] runs its requests side by side.
    fn has_room(&self) -> bool {
        false
    }

    /// For tests that mostly sleep.
    fn run_all(&mut self, requests: &[RunRequest]) -> Result<Vec<Attempt>> {
        requests.iter().map(|request| self.run(*request)).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RunRequest<'a> {
    pub batch: &'a Batch,
    pub purpose: Purpose,
    /// End the run at its first failure.
    pub stops_early: bool,
    /// Name what the sandbox blocks, which takes time.
    pub trace: bool,
}

impl RunRequest<'_> {
    pub fn unmutated(batch: &Batch) -> RunRequest<'_> {
        RunRequest { batch, purpose: Purpose::Trust, stops_early: false, trace: false }
    }
}

/// Tests of one group that run in one process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Batch {
    pub group: usize,
    /// Sorted.
    pub tests: Vec<TestId>,
    /// The groups that run first, whole and in order, and leave their files to this one.
    pub after: Vec<usize>,
}

impl Batch {
    pub fn of(list: &TestList, test: TestId) -> Batch {
        Batch { group: list.tests[test].group, tests: vec![test], after: Vec::new() }
    }

    pub fn is_solo(&self) -> bool {
        self.tests.len() == 1 && self.after.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Without a mutant, before anything is known of the tests.
    Baseline { patience: Duration },
    /// Without a mutant, to see that the tests pass steadily.
    Trust,
    /// With the mutant, under narrow limits that only raise a suspicion.
    Try,
    /// The same, however often the mutated code runs: long enough to prove most hangs.
    TryLonger,
    /// With the mutant, under the wide limits that make a verdict.
    Confirm,
}

impl Purpose {
    pub fn is_mutated(self) -> bool {
        matches!(self, Purpose::Try | Purpose::TryLonger | Purpose::Confirm)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Passed,
    Failed,
    Over(Excess),
    /// The process said all was well, but left before its tests had ended.
    Cut,
    /// A doctest does not compile.
    Unbuildable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    /// The mutated code ran too often.
    Hits,
    Limit(Limit),
}

#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub end: End,
    /// It was proved to hang, so a repeat will be as quick.
    pub foreseen: bool,
    /// The tests of the batch with a result, sorted.
    pub passed: Vec<TestId>,
    pub failed: Vec<TestId>,
    /// What failed, where the list has no such test: one doctest of many, or a service.
    pub name: Option<String>,
    /// The panic message, or what else ended the process.
    pub message: String,
    pub log: String,
    pub blocked: Vec<Blocked>,
    pub usage: Usage,
    /// It was ended at the first sign of a failure, which a test may have merely printed.
    pub was_stopped: bool,
    /// The tests that could notice what it left in files or services.
    pub affects: Vec<TestId>,
    /// The mutated code may have run in the test program itself, and not only in its children.
    pub ran_mutant_itself: bool,
    /// The mutant was on, and its code never ran.
    pub missed_mutant: bool,
    /// Counted from the start of the run.
    pub ended: Duration,
    pub trace: Arc<Trace>,
}

/// What a run depended on.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The probes of the functions that it entered.
    pub entered: Vec<u32>,
    pub footprint: Footprint,
    /// It may have entered others.
    pub has_gaps: bool,
    pub had_services: bool,
    /// The sandbox stopped something that it tried.
    pub was_blocked: bool,
    /// It may have left something in the memory of its process, or changed that process.
    pub left_state: bool,
}

/// The runs under a mutant, on which its verdict rests.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    pub tests: Vec<MutatedRun>,
    /// What its build looked at, where the mutant can change that.
    pub build: Option<Footprint>,
}

#[derive(Clone, Debug)]
pub struct MutatedRun {
    pub batch: Batch,
    pub end: End,
    pub trace: Arc<Trace>,
}

impl Attempt {
    /// The tests that failed, or else those that had not ended.
    pub fn suspects(&self, batch: &Batch) -> Vec<TestId> {
        if self.end == End::Passed || !self.failed.is_empty() {
            return self.failed.clone();
        }
        let open: Vec<_> = batch
            .tests
            .iter()
            .copied()
            .filter(|it| self.passed.binary_search(it).is_err())
            .collect();
        // A process can also crash or hang after its last test.
        if open.is_empty() { batch.tests.clone() } else { open }
    }

    pub fn went_wrong(&self) -> bool {
        !matches!(self.end, End::Passed | End::Cut)
    }
}
