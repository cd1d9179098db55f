//! The one operation that an engine offers.

use super::{Roster, TestId};
use crate::model::Blocked;
use crate::sandbox::{Limit, Usage};
use anyhow::Result;

pub trait Bench {
    fn mutated(&mut self, batch: &Batch, pace: Pace) -> Result<Attempt>;
    fn unmutated(&mut self, batch: &Batch) -> Result<Attempt>;
}

/// Tests of one group that run in one process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Batch {
    pub group: usize,
    /// Sorted.
    pub tests: Vec<TestId>,
}

impl Batch {
    pub fn of(roster: &Roster, test: TestId) -> Batch {
        Batch { group: roster.tests[test].group, tests: vec![test] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Under budgets that only raise a suspicion.
    Narrow,
    /// Under the limits that make a verdict.
    Wide,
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
    /// What failed, where the roster has no such test: one doctest of many, or a service.
    pub name: Option<String>,
    /// The panic message, or what else ended the process.
    pub message: String,
    pub log: String,
    pub blocked: Vec<Blocked>,
    pub usage: Usage,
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
