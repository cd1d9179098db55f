//! A build's tests, run in the first way in which they all pass.

use super::baseline::{self, Baseline};
use super::build::Built;
use super::doctests::Doctests;
use super::program::Kind;
use super::stage::{Crew, Stage};
use super::tree::Tree;
use super::{Lab, Slot, state};
use crate::judge::{Batch, End};
use crate::model::Engine;
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

/// A build with its tests, and how they did unmutated.
pub struct Suite {
    pub stage: Stage,
    pub doctests: Vec<Doctests>,
    pub baseline: Baseline,
}

impl Suite {
    pub fn of(
        lab: &Lab,
        slots: &mut [Slot],
        tree: &Tree,
        built: &Built,
        doctests: Vec<Doctests>,
        engine: Engine,
    ) -> Result<Suite> {
        let survey = |slots: &mut [Slot], doctests: Vec<Doctests>| {
            let mut stage = Stage::new(lab, tree, built, &doctests);
            let mut baseline =
                lab.watch.time("baseline", || baseline::survey(lab, slots, &mut stage, engine))?;
            state::mark(lab, &built.units, &stage, &mut baseline.roster);
            anyhow::Ok(Suite { stage, doctests, baseline })
        };
        let mut suite = survey(slots, doctests)?;
        if suite.needs_copies(lab, &mut slots[0], tree)? {
            suite = survey(slots, suite.doctests)?;
        }
        // A doctest may fail only because it shares a crate with the others.
        let failing = |suite: &Suite| -> BTreeSet<String> {
            let programs = suite
                .baseline
                .broken
                .iter()
                .map(|it| &suite.stage.programs[suite.baseline.roster.tests[it.test].group]);
            programs.filter(|it| it.is_doctest).filter_map(|it| it.package.clone()).collect()
        };
        let packages = failing(&suite);
        if !suite
            .doctests
            .iter()
            .any(|it| packages.contains(&it.package) && it.programs[0].kind != Kind::Rustdoc)
        {
            return Ok(suite);
        }
        let doctests = suite
            .doctests
            .iter()
            .map(|it| if packages.contains(&it.package) { it.by_rustdoc(lab) } else { it.clone() });
        let other = survey(slots, doctests.collect())?;
        Ok(if failing(&other).is_empty() { other } else { suite })
    }

    /// An overlay cannot rename the project's folders. So if a broken test passes in a plain copy,
    /// all get one from now on.
    fn needs_copies(&self, lab: &Lab, slot: &mut Slot, tree: &Tree) -> Result<bool> {
        let Baseline { roster, ledger, broken, .. } = &self.baseline;
        if broken.is_empty() || lab.copies.swap(true, Relaxed) {
            return Ok(false);
        }
        let stage = Stage { view: tree.test_view(lab), ..self.stage.clone() };
        let crew = &mut Crew::new(lab, slot, roster, ledger);
        for it in broken.iter().filter(|it| it.last.end == End::Failed) {
            if !stage.original(crew, &Batch::of(roster, it.test))?.went_wrong() {
                return Ok(true);
            }
        }
        lab.copies.store(false, Relaxed);
        Ok(false)
    }

    pub fn broken(&self) -> BTreeSet<String> {
        self.baseline.broken.iter().map(|it| self.baseline.name_of(it)).collect()
    }
}
