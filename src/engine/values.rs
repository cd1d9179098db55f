//! Uses the values that the baseline saw: to leave out tests, and to say why a mutant survived.

use super::{Engines, why};
use crate::baseline::{Baseline, Run};
use crate::judge::{Case, Judgement, Reliability, Search, TestHistory, TestId};
use crate::model::{Engine, Finding, Verdict, Why};
use crate::sandbox::Secrets;
use nsmut_mutators::weave::values::{Observed, ObservedExpression};
use std::collections::BTreeSet;

impl Engines {
    /// Takes out of a switched mutant's case the tests in which it does just what the original does.
    pub(super) fn narrow(&self, at: usize, site: u32, case: &mut Case) {
        let Some(mutant) = self.comparable(at) else { return };
        let Baseline { list, reach, .. } = &self.baseline;
        let differs = |run| reach.values.may_differ(mutant, run);
        let differing = case.tests.iter().filter(|&&test| differs(Run::Alone(test)));
        let with_differing = BTreeSet::from_iter(differing.map(|&test| list.tests[test].group));
        let together = reach.groups.get(&site).into_iter().flatten().map(|(group, _)| *group);
        let differing_together =
            BTreeSet::from_iter(together.filter(|&it| differs(Run::Together(it))));
        // Beside others a test may get other values, more so once the mutant has run in one of them.
        case.tests.retain(|&test| {
            let group = list.tests[test].group;
            let may_be_it = list.groups[group].has_state || !with_differing.contains(&group);
            differs(Run::Alone(test)) || (may_be_it && differing_together.contains(&group))
        });
        case.groups
            .retain(|group| reach.unknown.contains(group) || differing_together.contains(group));
        if let Search::Each(each) = &mut case.search {
            let left = Vec::from_iter(list.with_groups(&case.tests, &case.groups));
            each.retain(|test| left.contains(test));
        }
    }

    /// The verdict on a switched mutant, if no test is left that could notice it.
    pub(super) fn unnoticeable(&self, at: usize, site: u32) -> Option<Judgement> {
        self.never_differs(at, site)?;
        let mut judgement = Judgement::untried(Verdict::Unreached, Engine::Switch, None);
        self.complete(at, site, &self.baseline.history, &mut judgement.finding);
        Some(judgement)
    }

    /// Makes the finding of a narrowed case speak of all tests that reach the site, and explains it.
    pub(super) fn complete(
        &self,
        at: usize,
        site: u32,
        history: &TestHistory,
        finding: &mut Finding,
    ) {
        let Baseline { list, reach, .. } = &self.baseline;
        let (tests, groups) = reach.of(site, list);
        let mut covering = Vec::from_iter(list.with_groups(&tests, &groups));
        covering.retain(|&test| history.reliability(test) != Reliability::Broken);
        covering.sort_unstable();
        covering.dedup();
        let is_missed = matches!(finding.verdict, Verdict::Survived | Verdict::Unreached);
        if is_missed && reach.values.never_ran(at, |marker| reach.misses(marker)) {
            *finding = Finding::new(Verdict::Unreached, Engine::Switch);
            return;
        }
        finding.covered_by_count = covering.len();
        if covering.is_empty() || !finding.verdict.is_missed() {
            return;
        }
        let names = covering.iter().map(|&test| list.tests[test].name.clone());
        finding.covered_by = names.take(Finding::MOST_NAMES).collect();
        if finding.verdict != Verdict::Flaky {
            finding.verdict = Verdict::Survived;
            let redacted =
                |why: Why| Why { text: Secrets::of_this_process().redact(&why.text), ..why };
            finding.why = self.why(at, site, &tests, history).map(redacted);
        }
    }

    /// Whoever replays a mutant wants to see its tests run.
    fn comparable(&self, at: usize) -> Option<&ObservedExpression> {
        let Observed::Expression(mutant) = self.baseline.reach.values.observed.get(&at)? else {
            return None;
        };
        self.runner.echo.is_none().then_some(mutant)
    }

    fn never_differs(&self, at: usize, site: u32) -> Option<&ObservedExpression> {
        let mutant = self.comparable(at)?;
        let reach = &self.baseline.reach;
        let alone = reach.tests.get(&site).into_iter().flatten().map(|it| Run::Alone(it.0));
        let together = reach.groups.get(&site).into_iter().flatten().map(|it| Run::Together(it.0));
        let differs = alone.chain(together).any(|run| reach.values.may_differ(mutant, run));
        (!differs && reach.unknown.is_empty()).then_some(mutant)
    }

    /// `tests` are those that reach the site alone.
    fn why(&self, at: usize, site: u32, tests: &[TestId], history: &TestHistory) -> Option<Why> {
        let Baseline { list, reach, .. } = &self.baseline;
        if let Some(mutant) = self.never_differs(at, site) {
            let seen = reach.values.operands(mutant).filter(|_| !reach.values.lacks_tests)?;
            return why::no_input(mutant, seen);
        }
        // Only a test that passes alone, every time, surely gets the values that were recorded.
        let is_witness = |test: TestId| {
            history.reliability(test) < Reliability::Flaky
                && !list.groups[list.tests[test].group].together
        };
        match reach.values.observed.get(&at)? {
            Observed::Literal { original, mutated } => {
                let &test = tests.iter().find(|&&test| is_witness(test))?;
                Some(why::other_literal(list.tests[test].own_name(), mutated, original))
            }
            Observed::Marker(_) => None,
            Observed::Expression(mutant) => {
                let seen =
                    reach.values.differences(mutant).iter().find(|it| is_witness(it.test))?;
                Some(why::no_check(list.tests[seen.test].own_name(), mutant, seen))
            }
        }
    }
}
