//! Which tests of a new build need not run unmutated again.

use super::Reuse;
use crate::baseline::{Earlier, Recalled};
use crate::harness::BuiltTests;
use crate::judge::{Attempt, Batch, TestList, Trace};
use crate::model::Engine;
use crate::plan::Candidate;
use crate::store::{FactId, Ground, Grounds, KnownTest, Pass};
use std::collections::HashSet;

impl Reuse {
    /// How a batch would pass, if it need not run. A batch of several has their facts as `members`.
    fn recalled(&mut self, identity: &str, members: usize) -> Option<Attempt> {
        let known = self
            .standing_test(identity)
            .filter(|it| !it.is_flaky && !self.around.runs_all_tests)?;
        let tests = known.grounds.iter().filter(|&it| matches!(self.ground(it), Ground::Test(_)));
        let is_wanted = self.wanted.iter().any(|function| enters(&known, *function));
        let is_same = tests.count() == members && self.places(&known.grounds) == known.places;
        let Pass { usage, left_state, footprint } = known.pass.filter(|_| is_same && !is_wanted)?;
        self.left_out.insert(identity.into());
        let trace = Trace { footprint, left_state, ..Trace::default() }.into();
        Some(Attempt { usage, trace, ..Attempt::default() })
    }

    pub(super) fn function_of(&mut self, candidate: &Candidate) -> Option<FactId> {
        self.place_of(candidate).0.map(|it| self.fact(it))
    }

    /// Whether the baseline has left out a test that may reach this candidate.
    pub fn lacks_reach(&mut self, candidate: &Candidate) -> bool {
        self.lacks_reach_since(candidate, &Grounds::default())
    }

    /// The same for the tests that are not in `suite`. A run that did not hold the candidate may have
    /// stored them.
    pub(super) fn lacks_reach_since(&mut self, candidate: &Candidate, suite: &Grounds) -> bool {
        if self.left_out.is_empty() {
            return false;
        }
        let function = self.function_of(candidate);
        let mut entering = self
            .left_out
            .iter()
            .map(|it| (it, &self.memory.tests[it]))
            .filter(|(_, it)| enters(it, function));
        entering.any(|(identity, known)| {
            !suite.contains(self.memory.facts.id((Ground::Test(identity.clone()), known.version)))
        })
    }

    /// Makes the next baseline run each test that may reach this candidate.
    pub fn want_reach(&mut self, candidate: &Candidate) {
        let function = self.function_of(candidate);
        self.wanted.insert(function);
    }
}

impl Earlier for Reuse {
    fn recall(&mut self, built: &BuiltTests, list: &TestList) -> Recalled {
        self.enter(built, list);
        let kills = self
            .verdicts
            .iter()
            .filter(|(_, (it, _))| it.engine == Engine::Switch && it.verdict.is_detected());
        let bases = kills.filter_map(|(id, _)| self.memory.bases.get(id));
        let killers: HashSet<_> = bases.flat_map(|it| it.grounds.iter()).collect();
        let (mut recalled, suite) = (Recalled::default(), std::mem::take(&mut self.suite));
        self.left_out.clear();
        for (test, identity) in suite.identities.iter().enumerate() {
            let Some(known) = self.standing_test(identity) else { continue };
            recalled
                .passing
                .extend(self.recalled(identity, 0).map(|it| (Batch::of(list, test), it)));
            recalled.flaky.extend(known.is_flaky.then_some(test));
            let has_killed = killers.contains(&self.fact(Ground::Test(identity.clone())));
            recalled.trusted.extend((has_killed && known.pass.is_some()).then_some(test));
        }
        for (group, identity) in suite.group_identities.iter().enumerate() {
            let tests: Vec<_> = list.groups[group].tests.clone().collect();
            let is_known = |&test: &usize| self.standing_test(&suite.identities[test]).is_some();
            if tests.len() > 1 && tests.iter().all(is_known) {
                let attempt = self.recalled(identity, tests.len());
                recalled
                    .passing
                    .extend(attempt.map(|it| (Batch { group, tests, after: Vec::new() }, it)));
            }
        }
        recalled
    }

    fn wants_probes(&self) -> bool {
        self.has_probes() && self.has_verdicts()
    }
}

fn enters(test: &KnownTest, function: Option<FactId>) -> bool {
    function.is_none_or(|fact| test.grounds.contains(fact))
}
