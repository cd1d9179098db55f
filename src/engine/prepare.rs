//! Builds the project, runs the baseline, and gives each mutant its engine.

use super::rebuild::PlainBuild;
use super::switch::{self, Weaving, WovenBuild};
use super::{Engines, Route, cfg, rewritten};
use crate::baseline::{Baseline, Earlier};
use crate::cargo::shim::Style;
use crate::cargo::{Builder, Doctests, Expected, Graph};
use crate::config::EngineChoice;
use crate::harness::{ProgramKind, TestRunner, compile_doctests};
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use crate::workers::Pool;
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

impl Engines {
    /// Runs the baseline again, for the reach of tests that the last one left out.
    pub fn survey_again(&mut self, pool: &mut Pool, earlier: &mut dyn Earlier) -> Result<()> {
        let tests = self.baseline.built.clone();
        let observed = std::mem::take(&mut self.baseline.reach.values.observed);
        self.baseline =
            Baseline::of_tests(&self.runner, pool, &self.builder, tests, Engine::Switch, earlier)?;
        self.baseline.reach.values.observed = observed;
        Ok(())
    }

    /// An `incremental` woven build is slower the first time, and quicker after an edit.
    pub fn prepare(
        builder: Arc<Builder>,
        runner: Arc<TestRunner>,
        pool: &mut Pool,
        graph: Graph,
        candidates: Vec<Candidate>,
        incremental: bool,
        earlier: &mut dyn Earlier,
    ) -> Result<Engines> {
        let is_reference = builder.command.options.engine == Some(EngineChoice::Rebuild);
        let woven = if is_reference {
            None
        } else {
            switch::build(&builder, pool, &graph, &candidates, incremental, earlier.wants_probes())?
        };
        let with_baseline = |mut woven: WovenBuild| {
            let rewritten =
                rewritten::files(pool.first()?, &woven, &graph, &candidates, &runner.resources)?;
            let mut baseline = Baseline::of(
                &runner,
                pool,
                &woven.dir,
                &woven.built,
                &mut woven.doctests,
                Engine::Switch,
                earlier,
            )?;
            baseline.reach.values.observed = std::mem::take(&mut woven.observed);
            let routes = routes(&woven, &baseline, &candidates, &rewritten);
            anyhow::Ok((routes, baseline, woven.doctests))
        };
        let (switched, mut plain) = (woven.map(with_baseline).transpose()?, None);
        let (routes, baseline, doctests) = match switched {
            Some(switched) if switched.1.broken.is_empty() => switched,
            // A test may fail for the switches' sake alone.
            _ => {
                builder.progress.stage("Building", "the project as it is");
                let style =
                    if is_reference || switched.is_some() { Style::Plain } else { Style::Lean };
                let (build, baseline, doctests) =
                    plain_baseline(&builder, &runner, pool, &graph, style)?;
                let PlainBuild { dir, built, .. } = &**plain.insert(Arc::new(build));
                let passes_plainly = |woven: &Baseline| {
                    woven.broken_names().difference(&baseline.broken_names()).next().cloned()
                };
                match switched.map(|it| (passes_plainly(&it.1), it)) {
                    Some((None, switched)) => switched,
                    other => {
                        if let Some((Some(test), _)) = other {
                            builder.progress.warn(format!("test `{test}` fails only in the build with switches, so every mutant is rebuilt"));
                        }
                        let mut routes = vec![Route::Rebuild; candidates.len()];
                        let all: Vec<_> = (0..candidates.len()).collect();
                        for at in
                            cfg::left_out(pool.first()?, dir, &built.units, &candidates, &all)?
                        {
                            routes[at] =
                                Route::Decided(Verdict::NotCompiled, Engine::Rebuild, None);
                        }
                        (routes, baseline, doctests)
                    }
                }
            }
        };
        Ok(Engines {
            optimised: switch::Optimised::of(&builder, &baseline.built.build),
            candidates,
            routes,
            baseline,
            doctests,
            builder,
            runner,
            graph,
            plain: Mutex::new(plain),
            passed: Default::default(),
        })
    }
}

fn plain_baseline(
    builder: &Arc<Builder>,
    runner: &TestRunner,
    pool: &mut Pool,
    graph: &Graph,
    style: Style,
) -> Result<(PlainBuild, Baseline, Vec<Doctests>)> {
    let plain = PlainBuild::new(builder, pool.first()?, graph, style, &runner.resources)?;
    let mut doctests = Doctests::all(&plain.dir, &plain.built);
    if builder.command.options.engine != Some(EngineChoice::Rebuild) {
        doctests = pool.map(&doctests, |worker, it| compile_doctests(it, worker, &plain.dir))?;
    }
    let baseline = Baseline::of(
        runner,
        pool,
        &plain.dir,
        &plain.built,
        &mut doctests,
        Engine::Rebuild,
        &mut (),
    )?;
    if baseline.broken.is_empty() || style == Style::Plain {
        return Ok((plain, baseline, doctests));
    }
    // A test may fail for lack of debug info.
    plain_baseline(builder, runner, pool, graph, Style::Plain)
}

fn routes(
    woven: &WovenBuild,
    baseline: &Baseline,
    candidates: &[Candidate],
    rewritten: &BTreeSet<std::path::PathBuf>,
) -> Vec<Route> {
    let Baseline { reach, built, .. } = baseline;
    let is_compiler =
        |kind: &_| matches!(kind, ProgramKind::Single { expected: Expected::CompileError, .. });
    // A compiler that a test starts sees no switch. If it only checks, it can still run a `const fn`.
    let evaluates =
        !reach.checking.is_empty() || built.programs.iter().any(|it| is_compiler(&it.kind));
    let units = woven.built.units.iter().filter(|unit| !unit.at_build_time);
    let read_pristine: BTreeSet<_> = units.flat_map(|unit| &unit.files).collect();
    let path = |at: usize| woven.dir.workspace().root.join(&candidates[at].mutant.file);
    let route = |(at, outcome): (usize, &Weaving)| match outcome {
        _ if rewritten.contains(&path(at)) => Route::Rebuild,
        Weaving::Woven(switch) => {
            let is_bypassed = read_pristine.contains(&path(at));
            let rebuild_a_miss = is_bypassed
                || !reach.building.is_empty()
                || (evaluates && woven.evaluable.contains(&at));
            Route::Switch { switch: *switch, rebuild_a_miss }
        }
        Weaving::Unviable(error) => {
            Route::Decided(Verdict::Unviable, Engine::Switch, Some(error.clone()))
        }
        Weaving::Suspect | Weaving::Rebuild => Route::Rebuild,
    };
    let mut routes: Vec<_> = woven.outcomes.iter().enumerate().map(route).collect();
    for &at in &woven.not_compiled {
        routes[at] = Route::Decided(Verdict::NotCompiled, Engine::Switch, None);
    }
    routes
}
