//! Builds and runs mutants for the judge: by a switch where that is sound, else by a rebuild.

mod baseline;
mod board;
mod build;
mod case;
mod compiled;
mod doctests;
mod lab;
mod libtest;
mod limits;
mod outcome;
mod pool;
mod prepare;
mod program;
mod queue;
mod rebuild;
mod replay;
mod resolve;
mod seed;
mod services;
mod shell;
mod stage;
mod state;
mod suite;
mod switch;
mod tree;
mod turns;
mod units;
mod watch;

pub use lab::Lab;
pub use pool::Slot;
pub use queue::Sink;
pub use shell::{attach_built, attach_live};
pub use watch::Watch;

use crate::cargo::Graph;
use crate::cargo::shim::Style;
use crate::judge::{Judgement, Standing, judge};
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use anyhow::Result;
use nsmut_mutators::weave::Switch;
use rebuild::{Pristine, Rebuilt};
use stage::Crew;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use suite::Suite;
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

impl Engines<'_> {
    pub fn tests(&self) -> Vec<String> {
        let Suite { baseline, .. } = &self.suite;
        let tests = baseline.roster.tests.iter().enumerate();
        tests
            .filter(|(at, _)| baseline.ledger.standing(*at) != Standing::Out)
            .map(|(_, test)| test.name.clone())
            .collect()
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
                    crew: Crew::new(lab, slot, roster, ledger),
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
            crew: Crew::new(lab, slot, roster, ledger),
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
}
