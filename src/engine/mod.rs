//! Builds and runs mutants for the judge: by a switch where that is sound, else by a rebuild.

mod baseline;
mod board;
mod build;
mod compiled;
mod doctests;
mod lab;
mod libtest;
mod limits;
mod pool;
mod prepare;
mod program;
mod rebuild;
mod replay;
mod resolve;
mod seed;
mod services;
mod shell;
mod stage;
mod switch;
mod tree;
mod units;
mod watch;

pub use lab::Lab;
pub use pool::Slot;
pub use shell::{attach_built, attach_live};
pub use watch::Watch;

use crate::cargo::Graph;
use crate::cargo::shim::Style;
use crate::config::EngineChoice;
use crate::judge::{Case, Judgement, Search, Standing, Test, TestId, judge};
use crate::model::{Engine, Verdict};
use crate::plan::{Candidate, TestEdits};
use anyhow::Result;
use nsmut_mutators::weave::Switch;
use prepare::Suite;
use rebuild::{Pristine, Rebuilt};
use stage::Crew;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use switch::Switched;
use tree::Tree;

pub struct Engines<'a> {
    lab: &'a Lab<'a>,
    graph: &'a Graph,
    candidates: &'a [Candidate],
    suite: Suite,
    /// One for each candidate.
    routes: Vec<Route>,
    /// Built when the first mutant needs it.
    pristine: Mutex<Option<Arc<Pristine>>>,
    worker_trees: Vec<Mutex<Option<Tree>>>,
}

#[derive(Clone)]
enum Route {
    /// The compiler has decided, with this evidence.
    Settled(Verdict, Engine, Option<String>),
    /// With `doubt_a_miss`, some test may see the patch and not the switch.
    Switch {
        switch: Switch,
        doubt_a_miss: bool,
    },
    Rebuild,
}

/// Takes the verdicts as they come. A later one for a mutant replaces the earlier.
pub trait Sink: Sync {
    fn judged(&self, candidate: &Candidate, judgement: Judgement) -> Result<()>;
    /// The test has failed unmutated, so its kills no longer count.
    fn flaky(&self, test: &str) -> Result<()>;
}

impl Engines<'_> {
    pub fn tests(&self) -> Vec<String> {
        let Suite { baseline, .. } = &self.suite;
        let tests = baseline.roster.tests.iter().enumerate();
        tests
            .filter(|(at, _)| baseline.ledger.standing(*at) != Standing::Out)
            .map(|(_, test)| test.name.clone())
            .collect()
    }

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
            let shared =
                case.groups.iter().flat_map(|&group| baseline.roster.groups[group].tests.clone());
            case.tests.iter().copied().chain(shared).any(|test| edited[test])
        };
        (0..self.candidates.len()).filter(is_reached).collect()
    }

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
            pool::on_all(slots, |slot| {
                // One worker starts on the rebuilds; the others would only wait for its first build.
                let next = |index: usize| {
                    let [rebuilt, switched] = &mut *queues.lock().expect("no worker panics");
                    if index == 0 {
                        rebuilt.pop_front().or_else(|| switched.pop_front())
                    } else {
                        switched.pop_front().or_else(|| rebuilt.pop_back())
                    }
                };
                while let Some(at) = next(slot.index) {
                    one(slot, at).inspect_err(|_| {
                        *queues.lock().expect("no worker panics") = Default::default()
                    })?;
                }
                Ok(())
            })?;
            let credits = credits.lock().expect("no worker panics");
            which.retain(|at| {
                credits[at].iter().any(|&test| ledger.standing(test) == Standing::Flaky)
            });
        }
        Ok(())
    }

    fn judge_one(&self, slot: &mut Slot, at: usize, hint: Option<&str>) -> Result<Judgement> {
        let (lab, Suite { stage, baseline, .. }) = (self.lab, &self.suite);
        let (roster, ledger) = (&baseline.roster, &baseline.ledger);
        match &self.routes[at] {
            Route::Settled(verdict, engine, evidence) => {
                return Ok(Judgement::untried(*verdict, *engine, evidence.clone()));
            }
            &Route::Switch { switch, doubt_a_miss } => {
                let mut bench = Switched {
                    crew: Crew { lab, slot, roster, ledger },
                    stage,
                    baseline,
                    switch,
                    rate: None,
                };
                let judgement = lab.watch.time("switched mutants", || {
                    judge(&mut bench, roster, ledger, &self.case(at, Some(switch), hint))
                })?;
                let is_doubted = doubt_a_miss && judgement.finding.verdict.is_missed();
                if !is_doubted && !bench.may_owe_to_frames(&judgement)? {
                    return Ok(judgement);
                }
            }
            Route::Rebuild => {}
        }
        let pristine = self.pristine(slot)?;
        lab.watch.time("rebuilt mutants", || self.rebuild(slot, &pristine, at, hint))
    }

    fn pristine(&self, slot: &mut Slot) -> Result<Arc<Pristine>> {
        let mut pristine = self.pristine.lock().expect("no worker panics");
        Ok(match &*pristine {
            Some(built) => built.clone(),
            None => pristine
                .insert(Arc::new(Pristine::build(self.lab, slot, self.graph, Style::Lean)?))
                .clone(),
        })
    }

    fn rebuild(
        &self,
        slot: &mut Slot,
        pristine: &Pristine,
        at: usize,
        hint: Option<&str>,
    ) -> Result<Judgement> {
        let (lab, Suite { stage, baseline, doctests }) = (self.lab, &self.suite);
        let (roster, ledger) = (&baseline.roster, &baseline.ledger);
        let mut tree = self.worker_trees[slot.index].lock().expect("no worker panics");
        let tree = match &mut *tree {
            Some(tree) => tree,
            none => none.insert(pristine.copy(lab, slot)?),
        };
        let built = match pristine.mutate(lab, slot, tree, &self.candidates[at])? {
            Ok(built) => built,
            Err(judgement) => return Ok(judgement),
        };
        let mut bench = Rebuilt {
            original: stage.moved_to(lab, &pristine.tree, &pristine.built),
            stage: stage.moved_to(lab, tree, &built),
            crew: Crew { lab, slot, roster, ledger },
            documented: BTreeSet::new(),
            unbuilt: None,
            doctests,
            pristine,
            tree,
        };
        let judgement = judge(&mut bench, roster, ledger, &self.case(at, None, hint))?;
        // Doctests that are never run must still compile.
        for doctests in doctests.iter().filter(|_| judgement.finding.verdict.is_missed()) {
            bench.document(doctests)?;
        }
        Ok(bench.unbuilt.unwrap_or(judgement))
    }

    fn case<'a>(&'a self, at: usize, switch: Option<Switch>, hint: Option<&'a str>) -> Case<'a> {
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
        let all = || {
            tests
                .iter()
                .copied()
                .chain(groups.iter().flat_map(|&group: &usize| roster.groups[group].tests.clone()))
        };
        let is_named = |test: &TestId| {
            candidate.killers().iter().any(|it| Test::is_named(&roster.tests[*test].name, it))
        };
        let in_use = |test: &TestId| baseline.ledger.standing(*test) != Standing::Out;
        let search = if options.kill_matrix || !candidate.killers().is_empty() {
            Search::Each(
                all()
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
