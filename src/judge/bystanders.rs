//! A test that never runs a mutant's code can still fail, through state that another test leaves.
//! So wherever such state is seen, the tests also run together, as under `cargo test`.

use super::{Attempt, Batch, TestHistory, TestList};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A whole program runs in place of some of its tests if that at most doubles the time, give or
/// take this much.
const SLACK: Duration = Duration::from_millis(10);

/// The programs that must run whole, each after these others.
#[derive(Default)]
pub struct Bystanders {
    due: BTreeMap<usize, BTreeSet<usize>>,
    done: BTreeMap<usize, BTreeSet<usize>>,
}

impl Bystanders {
    pub fn need(&mut self, list: &TestList, group: usize, after: &[usize]) {
        let usual = &list.groups[group].after;
        let done = self.done.get(&group);
        if !done.is_some_and(|done| after.iter().all(|it| done.contains(it))) {
            let known = usual.iter().chain(after).chain(done.into_iter().flatten());
            self.due.entry(group).or_default().extend(known);
        }
    }

    /// Takes in a run under the mutant.
    pub fn note(&mut self, list: &TestList, batch: &Batch, attempt: &Attempt) {
        let group = &list.groups[batch.group];
        // Memory is shared only with code in the same process.
        let in_memory = attempt.ran_mutant_itself && (group.has_state || attempt.trace.left_state);
        if in_memory || group.shares_files {
            self.need(list, batch.group, &[]);
        }
        for &test in attempt.affects.iter().filter(|it| batch.tests.binary_search(it).is_err()) {
            match list.tests[test].group {
                same if same == batch.group => self.need(list, same, &[]),
                later if list.runs_before(batch.group, later) => {
                    self.need(list, later, &[&batch.after[..], &[batch.group]].concat());
                }
                _ => {}
            }
        }
    }

    /// What to run for `batch`: itself, its whole program, or nothing if that has run.
    pub fn widen(&mut self, list: &TestList, history: &TestHistory, batch: Batch) -> Option<Batch> {
        let whole = history.sharers(list, batch.group);
        let is_covered = batch.tests.iter().all(|it| whole.tests.binary_search(it).is_ok());
        let group = &list.groups[batch.group];
        let is_cheap = group.together || group.usage.wall <= 2 * list.wall(&batch.tests) + SLACK;
        if is_covered && is_cheap && self.due.contains_key(&batch.group) {
            return self.take(whole);
        }
        (!is_covered || !self.done.contains_key(&batch.group)).then_some(batch)
    }

    /// The next program that must still run whole.
    pub fn next(&mut self, list: &TestList, history: &TestHistory) -> Option<Batch> {
        loop {
            let whole = history.sharers(list, *self.due.keys().next()?);
            if let Some(batch) = self.take(whole) {
                return Some(batch);
            }
        }
    }

    fn take(&mut self, whole: Batch) -> Option<Batch> {
        let after = self.due.remove(&whole.group)?;
        self.done.insert(whole.group, after.clone());
        (!whole.tests.is_empty()).then(|| Batch { after: after.into_iter().collect(), ..whole })
    }
}
