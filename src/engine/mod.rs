//! Builds and runs a mutant for the judge: by a switch where that is sound, else by a rebuild.

mod case;
mod cfg;
mod passed;
mod prepare;
pub mod rebuild;
mod rewritten;
pub mod switch;
mod values;
mod why;

use crate::baseline::Baseline;
use crate::cargo::shim::Style;
use crate::cargo::{Builder, Doctests, Graph, TargetDir, Unit};
use crate::harness::TestRunner;
use crate::judge::{Batch, Case, Executor, Judgement, TestHistory, judge};
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use crate::workers::Worker;
use anyhow::Result;
use nsmut_mutators::weave::Switch;
use passed::Remembering;
use rebuild::{PlainBuild, RebuiltMutant};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use switch::{Optimised, SwitchedMutant};

/// A set of mutants, built and ready to be judged.
pub struct Engines {
    pub candidates: Vec<Candidate>,
    /// One for each candidate.
    pub routes: Vec<Route>,
    pub baseline: Baseline,
    /// For some candidates, the tests that are known to pass on them.
    pub passed: HashMap<usize, Vec<Batch>>,
    pub optimised: Optimised,
    doctests: Vec<Doctests>,
    pub builder: Arc<Builder>,
    runner: Arc<TestRunner>,
    graph: Graph,
    /// Built when the first mutant needs it.
    plain: Mutex<Option<Arc<PlainBuild>>>,
}

/// How a mutant gets its verdict.
#[derive(Clone)]
pub enum Route {
    /// The compiler has decided, with this evidence.
    Decided(Verdict, Engine, Option<String>),
    /// With `rebuild_a_miss`, some test may see the patch and not the switch.
    Switch {
        switch: Switch,
        rebuild_a_miss: bool,
    },
    Rebuild,
}

/// What one worker keeps from mutant to mutant.
pub struct WorkerState {
    pub history: TestHistory,
}

impl Engines {
    /// The verdict on a candidate that needs no test.
    pub fn without_tests(&self, at: usize) -> Option<Judgement> {
        match &self.routes[at] {
            Route::Decided(verdict, engine, evidence) => {
                Some(Judgement::untried(*verdict, *engine, evidence.clone()))
            }
            Route::Switch { switch, rebuild_a_miss: false }
                if self.baseline.reach.misses(switch.site) =>
            {
                Some(Judgement::untried(Verdict::Unreached, Engine::Switch, None))
            }
            Route::Switch { switch, rebuild_a_miss: false } => self.unnoticeable(at, switch.site),
            _ => None,
        }
    }

    /// Runs tests on a candidate. `hint` is its last killer.
    pub fn judge(
        &self,
        worker: &mut Worker,
        state: &mut WorkerState,
        at: usize,
        hint: Option<&str>,
    ) -> Result<Judgement> {
        let (baseline, progress) = (&self.baseline, &self.builder.progress);
        if let Route::Switch { switch, rebuild_a_miss } = self.routes[at] {
            let mut case = self.case(at, Some(switch), hint);
            self.narrow(at, switch.site, &mut case);
            let Engines { builder, graph, runner, optimised, .. } = self;
            optimised.before_mutant(worker, builder, graph, runner, &baseline.built)?;
            let mut mutant = SwitchedMutant { runner, worker, baseline, optimised, switch };
            let passed = self.passed.get(&at).map_or(&[][..], Vec::as_slice);
            let mut judgement = progress.time("switched mutants", || {
                self.try_tests(&mut mutant, &mut state.history, &case, passed)
            })?;
            self.complete(at, switch.site, &state.history, &mut judgement.finding);
            let is_doubted = rebuild_a_miss && judgement.finding.verdict.is_missed();
            if !is_doubted && !mutant.may_owe_to_frames(&judgement)? {
                return Ok(judgement);
            }
        }
        let plain = self.plain(worker)?;
        let dir = plain.copies.borrow(worker, &plain.dir)?;
        let mut judgement = progress
            .time("rebuilt mutants", || self.rebuild(worker, state, &plain, &dir, at, hint))?;
        if self.can_change_inputs(at, &plain) {
            judgement.runs.build = Some(dir.inputs().unwrap_or_default());
        }
        Ok(judgement)
    }

    /// Whether the build of this mutant may look at other files than the unmutated one.
    fn can_change_inputs(&self, at: usize, plain: &PlainBuild) -> bool {
        let candidate = &self.candidates[at];
        let is_early = |unit: &Unit| {
            unit.at_build_time && unit.reads(&self.runner.root.join(&candidate.mutant.file))
        };
        candidate.generated().is_none()
            || self.graph.at_build_time.contains(&candidate.package)
            || plain.built.units.iter().any(is_early)
    }

    fn try_tests(
        &self,
        executor: &mut dyn Executor,
        history: &mut TestHistory,
        case: &Case,
        passed: &[Batch],
    ) -> Result<Judgement> {
        let mut executor = Remembering::new(executor, &self.baseline.list, passed);
        let mut judgement = judge(&mut executor, &self.baseline.list, history, case)?;
        judgement.runs.tests = executor.runs;
        Ok(judgement)
    }

    fn plain(&self, worker: &mut Worker) -> Result<Arc<PlainBuild>> {
        let mut plain = self.plain.lock().expect("no worker panics");
        let build = |worker| {
            PlainBuild::new(&self.builder, worker, &self.graph, Style::Lean, &self.runner.resources)
        };
        Ok(match &*plain {
            Some(built) => built.clone(),
            None => plain.insert(Arc::new(build(worker)?)).clone(),
        })
    }

    fn rebuild(
        &self,
        worker: &mut Worker,
        state: &mut WorkerState,
        plain: &PlainBuild,
        dir: &TargetDir,
        at: usize,
        hint: Option<&str>,
    ) -> Result<Judgement> {
        let (runner, Baseline { built: tests, list, .. }) = (&*self.runner, &self.baseline);
        let notes_inputs = self.can_change_inputs(at, plain);
        let built = match plain.mutate(worker, dir, &self.candidates[at], notes_inputs)? {
            Ok(built) => built,
            Err(judgement) => return Ok(judgement),
        };
        let mut mutant = RebuiltMutant {
            unmutated: runner.moved(tests, &plain.dir, &plain.built),
            mutated: runner.moved(tests, dir, &built),
            doctests: &self.doctests,
            documented: BTreeSet::new(),
            unbuilt: None,
            runner,
            worker,
            list,
            plain,
            dir,
        };
        let judgement =
            self.try_tests(&mut mutant, &mut state.history, &self.case(at, None, hint), &[])?;
        // Doctests that are never run must still compile.
        for doctests in self.doctests.iter().filter(|_| judgement.finding.verdict.is_missed()) {
            mutant.document(doctests)?;
        }
        Ok(mutant.unbuilt.unwrap_or(judgement))
    }
}
