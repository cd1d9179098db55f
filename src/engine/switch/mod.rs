//! The switch engine: all mutants in one build, and a word on the board to choose among them.

mod constants;
mod constness;
mod fabric;
mod file;
mod includes;
mod questions;
mod settle;

pub use fabric::Fate;

use super::baseline::Baseline;
use super::board::{self, Setting};
use super::build::{Built, Terms};
use super::doctests::Doctests;
use super::stage::{Crew, Stage};
use super::tree::Tree;
use super::{Lab, Slot, seed};
use crate::cargo::{Graph, Launch, shim};
use crate::judge::{Attempt, Batch, Bench, End, Judgement, Pace};
use crate::plan::Candidate;
use crate::report::count;
use crate::sandbox::Exit;
use anyhow::Result;
use fabric::Fabric;
use nsmut_mutators::weave::Switch;
use questions::Questions;
use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

pub const TREE: &str = "woven";
const RUNTIME: &str = include_str!("runtime.rs");
/// After this many errors that point at no mutant, rebuilding is the quicker way.
const SEARCHES: usize = 4;

/// Sixteen times the stack of a test's thread.
const LARGE_STACK_KIB: usize = 32 << 10;

/// The build that holds the switches.
pub struct Woven {
    pub tree: Tree,
    pub built: Built,
    pub doctests: Vec<Doctests>,
    pub fates: Vec<Fate>,
    pub not_compiled: Vec<usize>,
    /// The mutants that a compiler could run.
    pub evaluable: BTreeSet<usize>,
}

/// `None` if no mutant can be switched.
pub fn build(
    lab: &Lab,
    slots: &mut [Slot],
    graph: &Graph,
    candidates: &[Candidate],
) -> Result<Option<Woven>> {
    let mut fabric = lab.watch.time("weave", || Fabric::new(lab, graph, candidates));
    if fabric.woven().is_empty() {
        return Ok(None);
    }
    lab.watch.stage("Building", format!("{} at once", count(fabric.woven().len(), "mutant")));
    let tree = Tree::open(lab, TREE, shim::Style::Woven, lab.project.is_narrowed())?;
    lab.watch.time("dependencies", || seed::tree(lab, &tree, graph))?;
    if !lab.watch.time("build", || compile_runtime(lab, &mut slots[0], &tree))? {
        return Ok(None);
    }
    loop {
        let Some(built) =
            lab.watch.time("build", || converge(lab, &mut slots[0], &tree, &mut fabric))?
        else {
            return Ok(None);
        };
        fabric.spare_build_time(lab, &built.units);
        let questions = Questions { lab, tree: &tree, built: &built, candidates };
        let (doctests, not_compiled) = questions.ask(slots, &mut fabric.fates)?;
        let errors: Vec<_> = doctests.iter().flat_map(|it| it.errors.clone()).collect();
        // A doctest may name a constant in a way that was not foreseen.
        let is_blamed =
            fabric.take_blame(&errors) || (!errors.is_empty() && fabric.give_up_constants());
        if !(is_blamed | fabric.readmit()) {
            return Ok(Some(Woven {
                tree,
                built,
                doctests,
                evaluable: fabric.evaluable(),
                fates: fabric.fates,
                not_compiled,
            }));
        }
    }
}

/// False where the runtime cannot be built, as for a target without `core`.
fn compile_runtime(lab: &Lab, slot: &mut Slot, tree: &Tree) -> Result<bool> {
    let (target_dir, target) = (&lab.workspace.target_dir, lab.project.target());
    let text = format!("{RUNTIME}/* {target} {} */", lab.project.toolchain.version()?);
    let (source, library) = (tree.folder.join("nsmut_runtime.rs"), tree.folder.join(shim::RUNTIME));
    let built_from = source.with_extension("built");
    if library.exists() && fs::read_to_string(&built_from).is_ok_and(|old| old == text) {
        return Ok(true);
    }
    // Whatever was woven links the old one.
    crate::snapshot::remove(&built_from)?;
    tree.layer.clear()?;
    fs::write(&source, text)?;
    let mut rustc = Launch {
        command: vec![lab.project.toolchain.tool("rustc")],
        env: lab.env.clone(),
        cwd: target_dir.clone(),
    };
    rustc.push([
        "nsmut_runtime.rs",
        "--crate-type=rlib",
        "--edition=2021",
        "-O",
        "--target",
        &target,
    ]);
    let outcome =
        lab.run_tool(slot, &tree.build_view(lab), &lab.tool_job(rustc, lab.budget.for_build()))?;
    if outcome.exit != Exit::Code(0) {
        lab.watch.warn(format!(
            "the switches do not compile, so every mutant is rebuilt\n{}",
            outcome.stderr
        ));
        return Ok(false);
    }
    fs::rename(source, built_from)?;
    Ok(true)
}

/// Builds until no mutant is left that keeps the build from succeeding. `None` if weaving as such
/// does, or the project itself.
fn converge(lab: &Lab, slot: &mut Slot, tree: &Tree, fabric: &mut Fabric) -> Result<Option<Built>> {
    let mut attempt = |fabric: &mut Fabric, held_back: &BTreeSet<usize>| loop {
        tree.layer.show(lab.snapshot, fabric.weave(lab, held_back)?)?;
        let terms = Terms {
            limits: lab.budget.for_build(),
            stops_long_eval: fabric.has_constants(),
            cores: None,
        };
        match tree.build(lab, slot, terms)? {
            Ok(built) => return anyhow::Ok(Some(built)),
            Err(failure) if fabric.take_blame(&failure.errors) => {}
            _ if fabric.give_up_constants() => {}
            _ => return Ok(None),
        }
    };
    for _ in 0..SEARCHES {
        if let Some(built) = attempt(fabric, &BTreeSet::new())? {
            return Ok(Some(built));
        }
        let mut suspects = fabric.woven();
        if attempt(fabric, &suspects.iter().copied().collect())?.is_none() {
            break;
        }
        // Halve: all before `suspects` builds, and all after is held back with its second half.
        let mut later = BTreeSet::new();
        while suspects.len() > 1 {
            let second = suspects.split_off(suspects.len() / 2);
            let held_back = later.iter().chain(&second).copied().collect();
            match attempt(fabric, &held_back)? {
                Some(_) => suspects = second,
                None => later = held_back,
            }
        }
        fabric.hand_over(suspects);
    }
    Ok(None)
}

/// One woven mutant, for the judge.
pub struct Switched<'a> {
    pub crew: Crew<'a>,
    pub stage: &'a Stage,
    pub baseline: &'a Baseline,
    pub switch: Switch,
    /// Its hits for each second of CPU, once a test has run over its budget.
    pub rate: Option<f64>,
}

impl Switched<'_> {
    /// Woven frames are larger, so a stack that overflows here may hold in the plain patch. Not so
    /// if a far larger one overflows too.
    pub fn may_owe_to_frames(&mut self, judgement: &Judgement) -> Result<bool> {
        let Some(&test) = judgement
            .credited
            .first()
            .filter(|_| judgement.log.contains("has overflowed its stack"))
        else {
            return Ok(false);
        };
        let (mut stage, batch) = (self.stage.clone(), Batch::of(self.crew.roster, test));
        let launch = &mut Arc::make_mut(&mut stage.programs[batch.group]).launch;
        launch.env.insert("RUST_MIN_STACK".into(), (LARGE_STACK_KIB << 10).to_string());
        let with_room = format!("ulimit -s {} && exec \"$@\"", 4 * LARGE_STACK_KIB);
        launch.command.splice(0..0, ["sh".into(), "-c".into(), with_room, "sh".into()]);
        let Switch { site, arm, .. } = self.switch;
        let setting = Setting::On { site, arm, budget: u64::MAX };
        Ok(!stage
            .mutated(&mut self.crew, &batch, setting, Pace::Wide)?
            .log
            .contains("has overflowed its stack"))
    }
}

impl Bench for Switched<'_> {
    fn mutated(&mut self, batch: &Batch, pace: Pace) -> Result<Attempt> {
        let Switch { site, arm, .. } = self.switch;
        let usual = self.baseline.reach.hits(site, batch);
        let budget =
            usual.map_or(u64::MAX, |usual| self.crew.lab.budget.hits(usual, pace, self.rate));
        let attempt =
            self.stage.mutated(&mut self.crew, batch, Setting::On { site, arm, budget }, pace)?;
        if let End::Over(_) = attempt.end {
            let hits = board::read(self.crew.slot.sandbox.board())?.hits;
            self.rate = Some(hits as f64 / attempt.usage.cpu.as_secs_f64().max(1e-4));
        }
        Ok(attempt)
    }

    fn unmutated(&mut self, batch: &Batch) -> Result<Attempt> {
        self.stage.original(&mut self.crew, batch)
    }
}
