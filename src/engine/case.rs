//! Which tests have a say about a mutant.

use super::Engines;
use crate::baseline::Baseline;
use crate::config::EngineChoice;
use crate::judge::{Case, Reliability, Search, TestId};
use crate::model::{Engine, test_name};
use nsmut_mutators::weave::Switch;

impl Engines {
    pub(super) fn case<'a>(
        &'a self,
        at: usize,
        switch: Option<Switch>,
        hint: Option<&'a str>,
    ) -> Case<'a> {
        let (candidate, options) = (&self.candidates[at], &self.builder.command.options);
        let Baseline { list, history, reach, .. } = &self.baseline;
        let (tests, groups) = match switch {
            Some(switch) => reach.of(switch.site, list),
            // A test may run a program of a package that it does not depend on.
            None => (Vec::new(), (0..list.groups.len()).collect()),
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
