//! The rebuild engine: applies a mutant's patch and builds. It is the reference.

use super::board::Setting;
use super::build::{Built, Failure, Terms};
use super::doctests::Doctests;
use super::program::Program;
use super::stage::{Crew, Stage};
use super::tree::Tree;
use super::{Lab, Slot, seed};
use crate::cargo::Graph;
use crate::cargo::shim::Style;
use crate::judge::{Attempt, Batch, Bench, End, Judgement, Pace};
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use crate::sandbox::{Exit, Limit, Usage};
use crate::snapshot::remove;
use anyhow::Result;
use std::collections::BTreeSet;
use std::fs;
use std::sync::Mutex;

pub const TREES: [&str; 2] = ["lean", "plain"];

/// The unmutated project, built without switches. Each worker patches a copy of its tree.
pub struct Pristine {
    pub tree: Tree,
    pub built: Built,
    terms: Terms,
    /// The packages whose doctests are compiled.
    documented: Mutex<BTreeSet<String>>,
}

impl Pristine {
    pub fn build(lab: &Lab, slot: &mut Slot, graph: &Graph, style: Style) -> Result<Pristine> {
        let tree = Tree::open(lab, TREES[usize::from(style == Style::Plain)], style, true)?;
        lab.watch.time("dependencies", || seed::tree(lab, &tree, graph))?;
        let terms = Terms::unmutated(lab);
        let built = lab
            .watch
            .time("plain build", || tree.build(lab, slot, terms))?
            .map_err(Failure::stop)?;
        // A build that was fresh says nothing of how long one takes.
        let record = tree.folder.join("nsmut-cost");
        let earlier: Usage =
            serde_json::from_slice(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
        let usage = Usage {
            wall: built.usage.wall.max(earlier.wall),
            memory: built.usage.memory.max(earlier.memory),
            disk: built.usage.disk.max(earlier.disk),
            ..earlier
        };
        fs::write(record, serde_json::to_vec(&usage)?)?;
        let cores = Some((2 * lab.budget.cores / lab.budget.jobs).clamp(1, lab.budget.cores));
        let terms = Terms {
            limits: lab.budget.for_rebuild(usage),
            stops_long_eval: !built.has_long_eval,
            cores,
        };
        Ok(Pristine { tree, built, terms, documented: Mutex::default() })
    }

    /// A worker's own copy.
    pub fn copy(&self, lab: &Lab, slot: &Slot) -> Result<Tree> {
        let open = || Tree::open(lab, &format!("worker-{}", slot.index), self.tree.style, true);
        let tree = open()?;
        remove(&tree.folder)?;
        tree.layer.clear()?;
        seed::duplicate(&self.tree.folder, &tree.folder, true)?;
        open()
    }

    /// Builds a mutant in `tree`, or gives the verdict of a build that fails.
    pub fn mutate(
        &self,
        lab: &Lab,
        slot: &mut Slot,
        tree: &Tree,
        candidate: &Candidate,
    ) -> Result<Result<Built, Judgement>> {
        let files = candidate
            .patched()
            .into_iter()
            .map(|(file, text)| (lab.workspace.root.join(file), text.into_bytes()));
        tree.layer.show(lab.snapshot, files)?;
        Ok(tree.build(lab, slot, self.terms)?.map_err(verdict_of))
    }
}

fn verdict_of(Failure { exit, errors, said }: Failure) -> Judgement {
    let (verdict, evidence) = match (exit, errors.iter().find(|error| error.is_about_code())) {
        (Exit::Stopped, _) => (
            Verdict::Unviable,
            "error: constant evaluation is taking a long time (long_running_const_eval)".into(),
        ),
        (_, Some(error)) => (Verdict::Unviable, error.brief.clone()),
        (Exit::Over(Limit::Wall | Limit::Cpu), _) => {
            (Verdict::Timeout, "the build did not end".into())
        }
        (Exit::Over(_), _) => (Verdict::OutOfMemory, format!("in the build, {said}")),
        _ if is_mutants_doing(&said) => (Verdict::Unviable, said.clone()),
        _ => (Verdict::Error, said.clone()),
    };
    Judgement { log: said, ..Judgement::untried(verdict, Engine::Rebuild, Some(evidence)) }
}

/// The same build succeeds unmutated, so these failures without a diagnostic are the mutant's: a
/// build script, a patched manifest, a proc macro that overflows rustc's stack.
fn is_mutants_doing(said: &str) -> bool {
    let signs = [
        "failed to run custom build command",
        "failed to parse manifest",
        "overflowed its stack",
        "SIGSEGV",
        "SIGABRT",
    ];
    signs.iter().any(|sign| said.contains(sign)) && !said.contains("SIGKILL")
}

/// One rebuilt mutant, for the judge.
pub struct Rebuilt<'a> {
    pub crew: Crew<'a>,
    pub doctests: &'a [Doctests],
    pub pristine: &'a Pristine,
    pub original: Stage,
    pub tree: &'a Tree,
    pub stage: Stage,
    /// The packages whose doctests are compiled with the mutant.
    pub documented: BTreeSet<String>,
    /// The verdict, if they do not compile.
    pub unbuilt: Option<Judgement>,
}

impl<'a> Rebuilt<'a> {
    fn doctests_of(&self, program: &Program) -> Option<&'a Doctests> {
        self.doctests
            .iter()
            .find(|it| program.is_doctest && program.package.as_ref() == Some(&it.package))
    }

    /// Compiles a package's doctests with the mutant, once.
    pub fn document(&mut self, doctests: &Doctests) -> Result<()> {
        let Crew { lab, slot, .. } = &mut self.crew;
        if self.unbuilt.is_none() && self.documented.insert(doctests.package.clone()) {
            self.unbuilt =
                doctests.compile_again(lab, slot, self.tree, self.pristine.terms)?.map(verdict_of);
            self.stage.view = self.tree.test_view(lab);
        }
        Ok(())
    }
}

impl Bench for Rebuilt<'_> {
    fn mutated(&mut self, batch: &Batch, pace: Pace) -> Result<Attempt> {
        if let Some(doctests) = self.doctests_of(&self.stage.programs[batch.group]) {
            self.document(doctests)?;
        }
        if self.unbuilt.is_some() {
            return Ok(Attempt { end: End::Unbuildable, ..Attempt::default() });
        }
        self.stage.mutated(&mut self.crew, batch, Setting::Off, pace)
    }

    fn unmutated(&mut self, batch: &Batch) -> Result<Attempt> {
        if let Some(doctests) = self.doctests_of(&self.stage.programs[batch.group]) {
            let Crew { lab, slot, .. } = &mut self.crew;
            let mut documented = self.pristine.documented.lock().expect("no worker panics");
            if documented.insert(doctests.package.clone()) {
                doctests.compile_again(lab, slot, &self.pristine.tree, Terms::unmutated(lab))?;
            }
            // The mutant's view was renewed for the same doctests just before.
            if self.original.view.generation < self.stage.view.generation {
                self.original.view = self.pristine.tree.test_view(lab);
            }
        }
        self.original.original(&mut self.crew, batch)
    }
}
