//! Which tests have a say about a mutant.

use super::{Engines, Route};
use crate::baseline::Baseline;
use crate::config::EngineChoice;
use crate::judge::{Case, Reliability, Search, Test, TestId};
use crate::model::{Engine, test_name};
use crate::plan::TestEdits;
use nsmut_mutators::weave::Switch;
use std::collections::BTreeSet;

impl Engines {
    /// The candidates that one of the edited tests may notice.
    pub fn reached_by(&self, edits: &TestEdits) -> Vec<usize> {
        let Baseline { built, list, .. } = &self.baseline;
        let is_edited = |test: &Test| {
            let program = &built.programs[test.group];
            edits.touch(
                test.own_name(),
                program.is_doctest,
                program.package.as_deref(),
                &program.files,
            )
        };
        let edited: Vec<_> = list.tests.iter().map(is_edited).collect();
        let is_reached = |at: &usize| {
            let case = match self.routes[*at] {
                Route::Decided(..) => return false,
                Route::Switch { switch, rebuild_a_miss: false } => {
                    self.case(*at, Some(switch), None)
                }
                // Without probes any test may reach it.
                _ => self.case(*at, None, None),
            };
            list.with_groups(&case.tests, &case.groups).any(|test| edited[test])
        };
        (0..self.candidates.len()).filter(is_reached).collect()
    }

    pub(super) fn case<'a>(
        &'a self,
        at: usize,
        switch: Option<Switch>,
        hint: Option<&'a str>,
    ) -> Case<'a> {
        let (candidate, options) = (&self.candidates[at], &self.builder.command.options);
        let Baseline { built, list, history, reach, .. } = &self.baseline;
        let (tests, groups) = match switch {
            Some(switch) => reach.of(switch.site, list),
            None => {
                let judges = self
                    .builder
                    .source
                    .workspace
                    .with_dependents(BTreeSet::from([candidate.package.clone()]));
                let is_any = !options.test_package.is_empty() || candidate.generated().is_none();
                let judges = |group: &usize| {
                    is_any
                        || built.programs[*group]
                            .package
                            .as_ref()
                            .is_none_or(|it| judges.contains(it))
                };
                (Vec::new(), (0..list.groups.len()).filter(judges).collect())
            }
        };
        let is_named = |test: &TestId| {
            candidate.killers().iter().any(|it| test_name::is_named(&list.tests[*test].name, it))
        };
        let in_use = |test: &TestId| history.reliability(*test) != Reliability::Broken;
        let search = if options.kill_matrix || !candidate.killers().is_empty() {
            Search::Each(
                list.with_groups(&tests, &groups)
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
