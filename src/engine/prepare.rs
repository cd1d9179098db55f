//! Builds the project, runs the baseline, and gives each mutant its engine.

use super::doctests::Doctests;
use super::pool::each;
use super::program::Kind;
use super::rebuild::Pristine;
use super::suite::Suite;
use super::switch::{self, Fate, Woven};
use super::{Engines, Lab, Route, Slot, compiled};
use crate::cargo::Graph;
use crate::cargo::shim::Style;
use crate::config::EngineChoice;
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

impl<'a> Engines<'a> {
    pub fn prepare(
        lab: &'a Lab,
        slots: &mut [Slot],
        graph: &'a Graph,
        candidates: &'a [Candidate],
    ) -> Result<Engines<'a>> {
        let is_reference = lab.project.settings.options.engine == Some(EngineChoice::Rebuild);
        let woven = if is_reference { None } else { switch::build(lab, slots, graph, candidates)? };
        let switched = match woven {
            Some(woven) => Some((
                Suite::of(
                    lab,
                    slots,
                    &woven.tree,
                    &woven.built,
                    woven.doctests.clone(),
                    Engine::Switch,
                )?,
                woven,
            )),
            None => None,
        };
        let worker_trees = (0..lab.budget.workers()).map(|_| Mutex::default()).collect();
        let engines = |suite: Suite, routes, pristine| {
            suite.baseline.accept(lab)?;
            Ok(Engines {
                lab,
                graph,
                candidates,
                suite,
                routes,
                pristine: Mutex::new(pristine),
                worker_trees,
            })
        };
        let switched = match switched {
            Some((suite, woven)) if suite.baseline.broken.is_empty() => {
                let routes = routes(lab, &woven, &suite, candidates);
                return engines(suite, routes, None);
            }
            other => other,
        };

        // A test may fail for the switches' sake alone, or for lack of debug info.
        lab.watch.stage("Building", "the project as it is");
        let mut style = if is_reference || switched.is_some() { Style::Plain } else { Style::Lean };
        let (pristine, suite) = loop {
            let pristine = Pristine::build(lab, &mut slots[0], graph, style)?;
            let mut doctests = Doctests::all(lab, &pristine.built);
            if !is_reference {
                doctests = each(lab, slots, &doctests, |slot, it| {
                    lab.watch.time("doctests", || it.extract(lab, slot, &pristine.tree))
                })?;
            }
            let suite =
                Suite::of(lab, slots, &pristine.tree, &pristine.built, doctests, Engine::Rebuild)?;
            if suite.baseline.broken.is_empty() || style == Style::Plain {
                break (pristine, suite);
            }
            style = Style::Plain;
        };
        if let Some((woven_suite, woven)) = switched {
            let Some(test) = woven_suite.broken().difference(&suite.broken()).next().cloned()
            else {
                let routes = routes(lab, &woven, &woven_suite, candidates);
                return engines(woven_suite, routes, Some(Arc::new(pristine)));
            };
            lab.watch.warn(format!(
                "test `{test}` fails only in the build with switches, so every mutant is rebuilt"
            ));
        }
        let mut routes = vec![Route::Rebuild; candidates.len()];
        let all: Vec<_> = (0..candidates.len()).collect();
        for at in compiled::left_out(
            lab,
            &mut slots[0],
            &pristine.tree,
            &pristine.built.units,
            candidates,
            &all,
        )? {
            routes[at] = Route::Settled(Verdict::NotCompiled, Engine::Rebuild, None);
        }
        engines(suite, routes, Some(Arc::new(pristine)))
    }
}

fn routes(lab: &Lab, woven: &Woven, suite: &Suite, candidates: &[Candidate]) -> Vec<Route> {
    let (reach, programs) = (&suite.baseline.reach, &suite.stage.programs);
    // A compiler that a test starts sees no switch. If it only checks, it can still run a `const fn`.
    let evaluates = !reach.checking.is_empty()
        || programs.iter().any(|it| matches!(it.kind, Kind::Refusal { .. }));
    let units = woven.built.units.iter().filter(|unit| !unit.at_build_time);
    let read_pristine: BTreeSet<_> = units.flat_map(|unit| &unit.files).collect();
    let route = |(at, fate): (usize, &Fate)| match fate {
        Fate::Woven(switch) => {
            let is_bypassed =
                read_pristine.contains(&lab.workspace.root.join(&candidates[at].mutant.file));
            let doubt_a_miss = is_bypassed
                || !reach.building.is_empty()
                || (evaluates && woven.evaluable.contains(&at));
            Route::Switch { switch: *switch, doubt_a_miss }
        }
        Fate::Unviable(error) => {
            Route::Settled(Verdict::Unviable, Engine::Switch, Some(error.clone()))
        }
        Fate::Suspect | Fate::Rebuild => Route::Rebuild,
    };
    let mut routes: Vec<_> = woven.fates.iter().enumerate().map(route).collect();
    for &at in &woven.not_compiled {
        routes[at] = Route::Settled(Verdict::NotCompiled, Engine::Switch, None);
    }
    routes
}
