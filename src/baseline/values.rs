//! In which runs of the baseline each mutant would have given another value.

use crate::board::{OperandValues, RecordedValues};
use crate::judge::TestId;
use nsmut_mutators::weave::values::value::Value;
use nsmut_mutators::weave::values::{Observed, ObservedExpression};
use std::collections::{HashMap, HashSet};

/// A mutant keeps its values from this many tests, in case one of them turns out flaky.
const KEPT_DIFFERENCES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Run {
    Alone(TestId),
    /// The tests of a group in one process.
    Together(usize),
}

#[derive(Default)]
pub struct Values {
    /// What the woven code tells about each candidate that it observes.
    pub observed: HashMap<usize, Observed>,
    /// Some test did not run, since an earlier run knows that it passes.
    pub lacks_tests: bool,
    /// Whether each run was recorded whole. Of any other run nothing is known.
    is_whole: HashMap<Run, bool>,
    /// The sites that ran too often in a run to be observed to the end.
    given_up: HashSet<(u32, Run)>,
    /// By site and number.
    expressions: HashMap<(u32, u32), Expression>,
}

#[derive(Default)]
struct Expression {
    /// A bit for each mutant.
    may_differ: HashMap<Run, u64>,
    /// By the position of the mutant.
    differences: HashMap<usize, Vec<Difference>>,
    operands: OperandValues,
}

#[derive(Clone, Copy)]
pub struct Difference {
    pub test: TestId,
    pub mutated: Value,
    pub original: Value,
}

impl Values {
    /// Whether a mutant's own code is known to have run in no test, though its site did.
    pub fn never_ran(&self, at: usize, misses: impl Fn(u32) -> bool) -> bool {
        let never_began = |it: &ObservedExpression| {
            self.of(it).is_none()
                && self.is_whole.values().all(|&is_whole| is_whole)
                && self.given_up.iter().all(|(site, _)| *site != it.site)
        };
        !self.lacks_tests
            && match self.observed.get(&at) {
                Some(Observed::Marker(site)) => misses(*site),
                Some(Observed::Expression(it)) => never_began(it),
                _ => false,
            }
    }

    /// False only if the mutant would have done just what the original did, all through the run.
    pub fn may_differ(&self, mutant: &ObservedExpression, run: Run) -> bool {
        let bits = self.of(mutant).and_then(|it| it.may_differ.get(&run));
        mutant.changes_more
            || self.is_whole.get(&run) != Some(&true)
            || self.given_up.contains(&(mutant.site, run))
            || bits.is_some_and(|bits| bits >> mutant.position & 1 == 1)
    }

    pub fn differences(&self, mutant: &ObservedExpression) -> &[Difference] {
        self.of(mutant).and_then(|it| it.differences.get(&mutant.position)).map_or(&[], |it| it)
    }

    /// What the operands were. It is whole only for a mutant that never differs.
    pub fn operands(&self, mutant: &ObservedExpression) -> Option<&OperandValues> {
        self.of(mutant).map(|it| &it.operands)
    }

    fn of(&self, mutant: &ObservedExpression) -> Option<&Expression> {
        self.expressions.get(&(mutant.site, mutant.number))
    }

    pub(super) fn note(&mut self, run: Run, recorded: Option<RecordedValues>) {
        *self.is_whole.entry(run).or_insert(true) &= recorded.is_some();
        let RecordedValues { expressions, given_up } = recorded.unwrap_or_default();
        self.given_up.extend(given_up.into_iter().map(|site| (site, run)));
        for new in expressions {
            let known = self.expressions.entry((new.site, new.number)).or_default();
            *known.may_differ.entry(run).or_default() |= new.may_differ;
            new.operands.into_iter().for_each(|operands| known.operands.merge(operands));
            let Run::Alone(test) = run else { continue };
            for (position, mutated, original) in new.differences {
                let kept = known.differences.entry(position).or_default();
                let has_room = kept.len() < KEPT_DIFFERENCES;
                kept.extend(has_room.then_some(Difference { test, mutated, original }));
            }
        }
    }
}
