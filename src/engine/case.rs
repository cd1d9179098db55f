//! Which tests have a say about a mutant.

use super::suite::Suite;
use super::{Engines, Route};
use crate::config::EngineChoice;
use crate::judge::{Case, Search, Standing, Test, TestId};
use crate::model::Engine;
use crate::plan::TestEdits;
use nsmut_mutators::weave::Switch;
use std::collections::BTreeSet;

impl Engines<'_> {
    /// The candidates that one of the edited tests may notice.
    pub fn reached_by(&self, edits: &TestEdits) -> Vec<usize> {
        let Suite { stage, baseline, .. } = &self.suite;
        let is_edited = |test: &Test| {
            let program = &stage.programs[test.group];
            edits.touch(
                test.own_name(),
                program.is_doctest,
                program.package.as_deref(),
                &program.files,
            )
        };
        let edited: Vec<_> = baseline.roster.tests.iter().map(is_edited).collect();
        let is_reached = |at: &usize| {
            let case = match self.routes[*at] {
                Route::Settled(..) => return false,
                Route::Switch { switch, doubt_a_miss: false } => self.case(*at, Some(switch), None),
                // Without probes any test may reach it.
                _ => self.case(*at, None, None),
            };
            baseline.roster.with_groups(&case.tests, &case.groups).any(|test| edited[test])
        };
        (0..self.candidates.len()).filter(is_reached).collect()
    }

    pub(super) fn case<'a>(
        &'a self,
        at: usize,
        switch: Option<Switch>,
        hint: Option<&'a str>,
    ) -> Case<'a> {
        let (candidate, options) = (&self.candidates[at], &self.lab.project.settings.options);
        let Suite { stage, baseline, .. } = &self.suite;
        let roster = &baseline.roster;
        let (tests, groups) = match switch {
            Some(switch) => baseline.reach.of(switch.site, roster),
            None => {
                let judges =
                    self.lab.workspace.with_dependents(BTreeSet::from([candidate.package.clone()]));
                let is_any = !options.test_package.is_empty() || candidate.generated().is_none();
                let judges = |group: &usize| {
                    is_any
                        || stage.programs[*group]
                            .package
                            .as_ref()
                            .is_none_or(|it| judges.contains(it))
                };
                (Vec::new(), (0..roster.groups.len()).filter(judges).collect())
            }
        };
        let is_named = |test: &TestId| {
            candidate.killers().iter().any(|it| Test::is_named(&roster.tests[*test].name, it))
        };
        let in_use = |test: &TestId| baseline.ledger.standing(*test) != Standing::Out;
        let search = if options.kill_matrix || !candidate.killers().is_empty() {
            Search::Each(
                roster
                    .with_groups(&tests, &groups)
                    .filter(|test| in_use(test) && (options.kill_matrix || is_named(test)))
                    .collect(),
            )
        } else if options.engine == Some(EngineChoice::Rebuild) {
            Search::Plain
        } else {
            Search::Quick
        };
        let engine = if switch.is_some() { Engine::Switch } else { Engine::Rebuild };
        let place = candidate.mutant.function.as_ref().unwrap_or(&candidate.mutant.file);
        Case { engine, tests, groups, place, hint, search }
    }
}
