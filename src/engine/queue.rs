//! Deals the mutants out to the workers, and again those whose killer turns out flaky.

use super::{Engines, Route, Slot, pool};
use crate::judge::{Judgement, Standing};
use crate::plan::Candidate;
use anyhow::Result;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Mutex;

/// Takes the verdicts as they come. A later one for a mutant replaces the earlier.
pub trait Sink: Sync {
    fn judged(&self, candidate: &Candidate, judgement: Judgement) -> Result<()>;
    /// The test has failed unmutated, so its kills no longer count.
    fn flaky(&self, test: &str) -> Result<()>;
}

impl Engines<'_> {
    /// Judges these candidates on all slots.
    pub fn judge_all(
        &self,
        slots: &mut [Slot],
        mut which: Vec<usize>,
        hints: &HashMap<String, String>,
        sink: &dyn Sink,
    ) -> Result<()> {
        let (roster, ledger) = (&self.suite.baseline.roster, &self.suite.baseline.ledger);
        let credits = Mutex::new(HashMap::new());
        let told = Mutex::new(BTreeSet::new());
        while !which.is_empty() {
            // What needs no test comes first, and then rebuilds, which take longest.
            let rank = |at: &usize| match self.routes[*at] {
                Route::Settled(..) => 0,
                Route::Switch { switch, doubt_a_miss: false }
                    if self.suite.baseline.reach.misses(switch.site) =>
                {
                    0
                }
                Route::Switch { .. } => 1,
                Route::Rebuild => 2,
            };
            let queues = [0, 1, 2].map(|it| {
                which.iter().copied().filter(|at| rank(at) == it).collect::<VecDeque<_>>()
            });
            let [untested, switched, rebuilt] = queues;
            let one = |slot: &mut Slot, at: usize| {
                let hint = hints.get(&self.candidates[at].mutant.id).map(String::as_str);
                let judgement = self.judge_one(slot, at, hint)?;
                credits.lock().expect("no worker panics").insert(at, judgement.credited.clone());
                sink.judged(&self.candidates[at], judgement)?;
                let mut told = told.lock().expect("no worker panics");
                ledger
                    .flaky()
                    .into_iter()
                    .filter(|test| told.insert(*test))
                    .try_for_each(|test| sink.flaky(&roster.tests[test].name))
            };
            untested.into_iter().try_for_each(|at| one(&mut slots[0], at))?;
            let queues = Mutex::new([rebuilt, switched]);
            // One worker starts on the rebuilds; the others would only wait for its first build.
            let next = |index: usize| {
                let [rebuilt, switched] = &mut *queues.lock().expect("no worker panics");
                match index {
                    0 => rebuilt.pop_front().or_else(|| switched.pop_front()),
                    _ => switched.pop_front().or_else(|| rebuilt.pop_back()),
                }
            };
            pool::drain(self.lab, slots, next, one)?;
            let credits = credits.lock().expect("no worker panics");
            which.retain(|at| {
                credits[at].iter().any(|&test| ledger.standing(test) == Standing::Flaky)
            });
        }
        Ok(())
    }
}
