//! The woven files, and what becomes of each mutant as the compiler objects to them.

use super::constants::{Constants, Objection};
use super::constness::Constness;
use super::file::{WovenFile, number_sites};
use super::probes::Probes;
use crate::board;
use crate::cargo::{CompileError, Graph, Outlines, Source, Unit, shim};
use crate::plan::{Candidate, by_file};
use crate::snapshot::normal;
use anyhow::Result;
use nsmut_mutators::weave::values::Observed;
use nsmut_mutators::weave::{Blame, PRISTINE_EXTENSION, Switch, divert_includes};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// Another build costs about as much as rebuilding this many mutants.
const WORTH_A_BUILD: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Weaving {
    Woven(Switch),
    /// Its arm does not compile, or the code near it; its plain patch may.
    Suspect,
    Unviable(String),
    Rebuild,
}

pub struct WovenSources<'a> {
    /// One for each candidate.
    pub outcomes: Vec<Weaving>,
    pub probes: Probes<'a>,
    candidates: &'a [Candidate],
    files: BTreeMap<PathBuf, WovenFile>,
    constness: Constness,
    constants: Constants<'a>,
    /// Suspects that only stood near an error, with their switches.
    bystanders: BTreeMap<usize, Switch>,
    /// Those that have been woven in a second time.
    readmitted: BTreeSet<usize>,
}

impl<'a> WovenSources<'a> {
    pub fn new(
        project: &Source,
        outlines: &'a Outlines,
        graph: &Graph,
        candidates: &'a [Candidate],
    ) -> WovenSources<'a> {
        let is_late = |at: &usize| !graph.at_build_time.contains(&candidates[*at].package);
        let at_run_time: Vec<_> = (0..candidates.len()).filter(is_late).collect();
        let mut by_file = by_file(&project.workspace, candidates, &at_run_time);
        // Two names of one file would weave over each other.
        let mut names: BTreeMap<_, usize> = BTreeMap::new();
        by_file
            .keys()
            .for_each(|path| *names.entry(project.snapshot.resolve(path)).or_default() += 1);
        let mut sites = 0;
        by_file.retain(|path, members| {
            sites += members.len() as u32;
            names[&project.snapshot.resolve(path)] == 1 && sites <= board::SITES / 2
        });
        let mut constants = Constants::new(project, candidates, &by_file, board::SITES / 2);
        let mut outcomes = vec![Weaving::Rebuild; candidates.len()];
        constants.switches().for_each(|(at, switch)| outcomes[at] = Weaving::Woven(switch));
        constants.weave(|_| true);
        let probes = Probes::new(project, outlines, graph, by_file.keys());
        by_file.retain(|_, members| {
            members.retain(|&at| outcomes[at] == Weaving::Rebuild);
            !members.is_empty()
        });
        let mut files = number_sites(by_file, candidates);
        files.par_iter_mut().for_each(|(path, file)| file.plan(path, candidates, &constants));
        let mut lines = Vec::new();
        for (path, file) in &files {
            for (at, switch) in file.switches().filter_map(|(at, switch)| Some((at, switch?))) {
                outcomes[at] = Weaving::Woven(switch);
                lines.push((path, candidates[at].mutant.line));
            }
        }
        let constness = Constness::new(project, lines.into_iter());
        let (bystanders, readmitted) = Default::default();
        let mut sources = WovenSources {
            outcomes,
            probes,
            candidates,
            files,
            constness,
            constants,
            bystanders,
            readmitted,
        };
        // Without its `const`, a function may call what its plain patch may not.
        for at in sources.members(|path, it| sources.constness.holds(path, &it.mutant)) {
            if let (Weaving::Woven(switch), Some(it)) =
                (&mut sources.outcomes[at], candidates[at].generated())
            {
                switch.check_plain |= it.edit.text.contains('(');
            }
        }
        sources
    }

    pub fn woven(&self) -> Vec<usize> {
        (0..self.outcomes.len())
            .filter(|&at| matches!(self.outcomes[at], Weaving::Woven(_)))
            .collect()
    }

    /// The candidates of woven files for which `holds`, given their file.
    fn members(&self, holds: impl Fn(&Path, &Candidate) -> bool) -> BTreeSet<usize> {
        let all = self
            .files
            .iter()
            .flat_map(|(path, file)| file.members.iter().map(move |&at| (path, at)));
        all.filter(|(path, at)| holds(path, &self.candidates[*at])).map(|(_, at)| at).collect()
    }

    /// The mutants that a compiler could run.
    pub fn evaluable(&self) -> BTreeSet<usize> {
        &self.members(|path, it| self.constness.holds(path, &it.mutant)) | &self.constants.members()
    }

    pub fn observed(&self) -> HashMap<usize, Observed> {
        self.files.values().flat_map(WovenFile::observed).collect()
    }

    pub fn has_constants(&self) -> bool {
        self.constants.members().iter().any(|&at| matches!(self.outcomes[at], Weaving::Woven(_)))
    }

    /// The files for the compiler, with the woven mutants that are not `held_back`.
    pub fn weave(
        &mut self,
        project: &Source,
        held_back: &BTreeSet<usize>,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let is_kept =
            |at: usize| matches!(self.outcomes[at], Weaving::Woven(_)) && !held_back.contains(&at);
        let mut shown = self.constants.weave(is_kept);
        self.files.par_iter_mut().for_each(|(path, file)| {
            file.plan(path, self.candidates, &self.constants);
            file.weave(&is_kept);
        });
        for (at, planned) in self.files.values().flat_map(WovenFile::switches) {
            if let Weaving::Woven(Switch { check_plain, .. }) = self.outcomes[at] {
                self.outcomes[at] = planned
                    .map_or(Weaving::Rebuild, |it| Weaving::Woven(Switch { check_plain, ..it }));
            }
        }
        let paths: BTreeSet<_> =
            project.snapshot.rust_files().iter().chain(self.files.keys()).collect();
        let mut texts = BTreeMap::new();
        for path in paths {
            let Some(pristine) = project.text(path) else { continue };
            let woven = self.files.get(path).map(|file| file.woven.text.clone());
            let mut text =
                woven.unwrap_or_else(|| self.constants.rewrite(path, &pristine, &mut []));
            self.constness.relax(path, &mut text);
            self.probes.insert(path, &mut text);
            texts.insert(path.as_path(), (text, pristine));
        }
        let changed: BTreeSet<_> = texts
            .iter()
            .filter(|(_, (text, pristine))| text != pristine)
            .map(|(path, _)| *path)
            .collect();
        for (path, (mut text, pristine)) in texts {
            let beside = |name: &str| normal(&path.with_file_name(name));
            for name in divert_includes(&mut text, |name| changed.contains(&*beside(name))) {
                let file = beside(&name);
                shown
                    .push((file.with_extension(PRISTINE_EXTENSION), project.snapshot.read(&file)?));
            }
            shown.extend((text != pristine).then(|| (path.to_owned(), text.into_bytes())));
        }
        Ok(shown)
    }

    /// Takes out the mutants that the errors point at. False if that changes nothing.
    pub fn take_blame(&mut self, errors: &[CompileError]) -> bool {
        let errors = self.probes.as_without(errors);
        let state = |it: &WovenSources| {
            let unobserved: usize = it.files.values().map(|file| file.unobserved.len()).sum();
            (it.woven().len(), it.constness.needed(), unobserved)
        };
        let (before, mut near) = (state(self), Vec::new());
        let (mut arms, mut constants) = (Vec::new(), Vec::new());
        for error in
            errors.iter().filter(|error| !self.constness.restore(error)).collect::<Vec<_>>()
        {
            match self.constants.in_arms(error) {
                Some(Objection::Arm(at)) => arms.push((at, true, error)),
                Some(Objection::Group(members)) => constants.extend(members),
                None => match self.blame(error) {
                    Ok((at, certain)) => arms.push((at, certain, error)),
                    Err(mutants) => {
                        near.extend(mutants);
                        constants.extend(self.constants.near(error));
                    }
                },
            }
        }
        // Where a constant cannot be a call, its copies in arms fail too, for no fault of theirs.
        for (at, certain, error) in arms.into_iter().filter(|_| constants.is_empty()) {
            if !matches!(self.outcomes[at], Weaving::Unviable(_)) {
                self.outcomes[at] =
                    if certain { Weaving::Unviable(error.brief.clone()) } else { Weaving::Suspect };
            }
        }
        self.hand_over(constants);
        self.hand_over(self.members(|path, it| self.constness.forbids(path, &it.mutant)));
        // An error beside the arms often follows from one inside them, and goes with it.
        if state(self) == before {
            for at in near {
                if let Weaving::Woven(switch) = self.outcomes[at] {
                    self.outcomes[at] = Weaving::Suspect;
                    self.bystanders.insert(at, switch);
                }
            }
        }
        state(self) != before
    }

    /// The mutant in whose arm `error` lies and whether it is surely at fault, or else those near it.
    /// An observing arm with an error is left out from now on.
    fn blame(&mut self, error: &CompileError) -> Result<(usize, bool), Vec<usize>> {
        let mut near = Vec::new();
        for place in &error.primary {
            let Some(file) = self.files.get_mut(&place.file) else { continue };
            match file.woven.blame(error.code.as_deref(), place.bytes.clone()) {
                Blame::Arm { edit, certain } => return Ok((file.members[edit], certain)),
                Blame::Near(edits) => near.extend(edits.iter().map(|&edit| file.members[edit])),
                Blame::Observer(edits) => file.unobserved.extend(edits),
                Blame::Nothing => {}
            }
        }
        Err(near)
    }

    /// Hands over all switched constants. False if there were none.
    pub fn give_up_constants(&mut self) -> bool {
        let had = self.has_constants();
        self.hand_over(self.constants.members());
        had
    }

    /// Weaves in again the bystanders whose plain patches compile, if they are worth another build.
    pub fn readmit(&mut self) -> bool {
        let mut cleared = std::mem::take(&mut self.bystanders);
        cleared
            .retain(|at, _| self.outcomes[*at] == Weaving::Rebuild && self.readmitted.insert(*at));
        if cleared.len() < WORTH_A_BUILD {
            return false;
        }
        for (at, switch) in cleared {
            self.outcomes[at] = Weaving::Woven(Switch { check_plain: false, ..switch });
        }
        true
    }

    pub fn hand_over(&mut self, mutants: impl IntoIterator<Item = usize>) {
        for at in mutants {
            if matches!(self.outcomes[at], Weaving::Woven(_)) {
                self.outcomes[at] = Weaving::Rebuild;
            }
        }
    }

    /// Hands over the files that a build script or a proc macro compiles too.
    pub fn spare_build_time(&mut self, project: &Source, units: &[Unit]) {
        let early: BTreeSet<_> = units
            .iter()
            .filter(|unit| unit.at_build_time)
            .flat_map(|unit| &unit.files)
            .map(|it| shim::unmirrored(it))
            .collect();
        let is_early = |at: &usize| {
            early.contains(&project.workspace.root.join(&self.candidates[*at].mutant.file))
        };
        self.hand_over(self.woven().into_iter().filter(is_early).collect::<Vec<_>>());
    }
}
