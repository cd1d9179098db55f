//! The tests of a build: which there are, what each reaches, and how each does unmutated.

mod earlier;
mod failing;
mod reach;
#[cfg(test)]
mod recording_tests;
mod state;
mod survey;
mod values;

pub use earlier::{Earlier, Recalled};
pub use reach::Reach;
pub use values::{Difference, Run};

use crate::board::Setting;
use crate::cargo::{Builder, Built, Doctests, ProjectView, TargetDir};
use crate::harness::{BuiltTests, TestRunner};
use crate::judge::{
    Batch, End, Observation, Reliability, RunRequest, SoloRun, TestHistory, TestList, Trace,
};
use crate::model::Engine;
use crate::workers::{Pool, Worker};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub struct Baseline {
    pub built: BuiltTests,
    pub list: TestList,
    /// As the baseline's own runs leave it.
    pub history: TestHistory,
    /// The tests that always fail.
    pub broken: Vec<SoloRun>,
    pub reach: Reach,
    /// Of the batches that have run, and that no earlier run stood in for.
    pub traces: HashMap<Batch, Vec<Arc<Trace>>>,
}

impl Baseline {
    /// Runs the tests in the first way in which they all pass. That may leave `doctests` to rustdoc.
    pub fn of(
        runner: &TestRunner,
        pool: &mut Pool,
        dir: &TargetDir,
        built: &Built,
        doctests: &mut Vec<Doctests>,
        engine: Engine,
        earlier: &mut dyn Earlier,
    ) -> Result<Baseline> {
        let mut survey = |pool: &mut Pool, doctests: &[Doctests], view| {
            Baseline::of_tests(
                runner,
                pool,
                &dir.builder,
                runner.tests_of(dir, built, doctests, view),
                engine,
                earlier,
            )
        };
        let mut baseline = survey(pool, doctests, ProjectView::Overlay)?;
        if baseline.needs_copy(runner, pool.first()?, dir)? {
            baseline = survey(pool, doctests, ProjectView::Copy)?;
        }
        // A doctest may fail only because it shares a crate with the others.
        let failing = baseline.with_failing_doctests();
        if doctests.iter().any(|it| failing.contains(&it.package) && it.compiled.is_some()) {
            let leave = |it: &Doctests| {
                if failing.contains(&it.package) { it.left_to_rustdoc() } else { it.clone() }
            };
            let by_rustdoc: Vec<_> = doctests.iter().map(leave).collect();
            let other = survey(pool, &by_rustdoc, baseline.built.project_view)?;
            if other.with_failing_doctests().is_empty() {
                (baseline, *doctests) = (other, by_rustdoc);
            }
        }
        Ok(baseline)
    }

    pub fn of_tests(
        runner: &TestRunner,
        pool: &mut Pool,
        builder: &Builder,
        tests: BuiltTests,
        engine: Engine,
        earlier: &mut dyn Earlier,
    ) -> Result<Baseline> {
        let progress = &builder.progress;
        progress.time("baseline", || survey::survey(runner, pool, tests, engine, progress, earlier))
    }

    /// An overlay cannot rename the project's folders, so a broken test may pass in a plain copy.
    fn needs_copy(
        &self,
        runner: &TestRunner,
        worker: &mut Worker,
        dir: &TargetDir,
    ) -> Result<bool> {
        let mut copy = self.built.clone();
        copy.view = dir.test_view(ProjectView::Copy);
        for it in self.broken.iter().filter(|it| it.last.end == End::Failed) {
            let batch = Batch::of(&self.list, it.test);
            if !runner
                .run(worker, &copy, &self.list, RunRequest::unmutated(&batch), Setting::Off)?
                .0
                .went_wrong()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn with_failing_doctests(&self) -> BTreeSet<String> {
        let programs =
            self.broken.iter().map(|it| &self.built.programs[self.list.tests[it.test].group]);
        programs.filter(|it| it.is_doctest).filter_map(|it| it.package.clone()).collect()
    }

    /// These tests have failed unmutated before, though they may have passed this time.
    pub fn distrust(&mut self, names: &BTreeSet<String>) {
        for test in
            (0..self.list.tests.len()).filter(|&it| names.contains(&self.list.tests[it].name))
        {
            self.history.apply(&Observation::Unreliable(test, Reliability::Flaky));
        }
    }

    /// The names of the tests that have a say.
    pub fn judging_tests(&self) -> Vec<String> {
        let tests = (0..self.list.tests.len())
            .filter(|&it| self.history.reliability(it) != Reliability::Broken);
        tests.map(|it| self.list.tests[it].name.clone()).collect()
    }

    pub fn broken_names(&self) -> BTreeSet<String> {
        self.broken.iter().map(|it| self.name_of(it)).collect()
    }
}
