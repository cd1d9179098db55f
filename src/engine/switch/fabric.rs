//! The woven files, and what becomes of each mutant as the compiler objects to them.

use super::constness::Constness;
use super::includes;
use crate::cargo::{CompileError, Graph, Place, Unit};
use crate::engine::{Lab, board};
use crate::plan::{Candidate, by_file};
use anyhow::Result;
use nsmut_mutators::weave::{Blame, Loom, Switch, Woven};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Another build costs about as much as rebuilding this many mutants.
const WORTH_A_BUILD: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Woven(Switch),
    /// Its arm does not compile, or the code near it; its plain patch may.
    Suspect,
    Unviable(String),
    Rebuild,
}

pub struct Fabric<'a> {
    /// One for each candidate.
    pub fates: Vec<Fate>,
    candidates: &'a [Candidate],
    files: BTreeMap<PathBuf, File>,
    constness: Constness,
    /// Suspects that only stood near an error, with their switches.
    bystanders: BTreeMap<usize, Switch>,
    /// Those that have been woven in a second time.
    readmitted: BTreeSet<usize>,
}

struct File {
    loom: Loom,
    /// The candidate of each edit.
    members: Vec<usize>,
    /// As last shown to the compiler.
    woven: Woven,
}

impl<'a> Fabric<'a> {
    pub fn new(lab: &Lab, graph: &Graph, candidates: &'a [Candidate]) -> Fabric<'a> {
        let is_late = |at: &usize| !graph.at_build_time.contains(&candidates[*at].package);
        let at_run_time: Vec<_> = (0..candidates.len()).filter(is_late).collect();
        let (mut next_site, mut numbered) = (0, Vec::new());
        for (path, members) in by_file(lab.workspace, candidates, &at_run_time) {
            let first_site = next_site;
            next_site += members.len() as u32;
            numbered.extend((next_site <= board::SITES).then_some((path, members, first_site)));
        }
        let plan = |(path, members, first_site): (PathBuf, Vec<usize>, u32)| {
            let edit = |&at: &usize| Some(candidates[at].generated()?.edit.clone());
            let edits: Vec<_> = members.iter().filter_map(edit).collect();
            let loom = Loom::new(&candidates[members[0]].source, &edits, first_site);
            (path, File { woven: loom.weave(&|_| false), loom, members })
        };
        let mut files: BTreeMap<_, _> = numbered.into_par_iter().map(plan).collect();
        // Two names of one file would weave over each other.
        let mut names: BTreeMap<_, usize> = BTreeMap::new();
        files.keys().for_each(|path| *names.entry(lab.snapshot.resolve(path)).or_default() += 1);
        files.retain(|path, _| names[&lab.snapshot.resolve(path)] == 1);
        let (mut fates, mut lines) = (vec![Fate::Rebuild; candidates.len()], Vec::new());
        for (path, file) in &files {
            for (edit, &at) in file.members.iter().enumerate() {
                if let Some(switch) = file.loom.switch(edit) {
                    fates[at] = Fate::Woven(switch);
                    lines.push((path, candidates[at].mutant.line));
                }
            }
        }
        let constness = Constness::new(lab, lines.into_iter());
        Fabric {
            fates,
            candidates,
            files,
            constness,
            bystanders: BTreeMap::new(),
            readmitted: BTreeSet::new(),
        }
    }

    pub fn woven(&self) -> Vec<usize> {
        (0..self.fates.len()).filter(|&at| matches!(self.fates[at], Fate::Woven(_))).collect()
    }

    /// The candidates of woven files for which `holds`, given their file.
    fn members(&self, holds: impl Fn(&Path, &Candidate) -> bool) -> BTreeSet<usize> {
        let all = self
            .files
            .iter()
            .flat_map(|(path, file)| file.members.iter().map(move |&at| (path, at)));
        all.filter(|(path, at)| holds(path, &self.candidates[*at])).map(|(_, at)| at).collect()
    }

    pub fn in_const_fns(&self) -> BTreeSet<usize> {
        self.members(|path, it| self.constness.holds(path, &it.mutant))
    }

    /// The files for the compiler, with the woven mutants that are not `held_back`.
    pub fn weave(
        &mut self,
        lab: &Lab,
        held_back: &BTreeSet<usize>,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let is_kept =
            |at: usize| matches!(self.fates[at], Fate::Woven(_)) && !held_back.contains(&at);
        let files = self.files.par_iter_mut().map(|(_, file)| file);
        files.for_each(|file| file.woven = file.loom.weave(&|edit| is_kept(file.members[edit])));
        let paths: BTreeSet<_> =
            lab.snapshot.rust_files().iter().chain(self.files.keys()).collect();
        let mut shown = Vec::new();
        for path in paths {
            let Some(pristine) =
                lab.snapshot.read(path).ok().and_then(|it| String::from_utf8(it).ok())
            else {
                continue;
            };
            let mut text = self.files.get(path).map_or(&pristine, |file| &file.woven.text).clone();
            self.constness.relax(path, &mut text);
            for file in includes::divert(path, &mut text, |path| self.files.contains_key(path)) {
                shown.push((includes::pristine_copy(&file), lab.snapshot.read(&file)?));
            }
            shown.extend((text != pristine).then(|| (path.clone(), text.into_bytes())));
        }
        Ok(shown)
    }

    /// Takes out the mutants that the errors point at. False if that changes nothing.
    pub fn take_blame(&mut self, errors: &[CompileError]) -> bool {
        let state = |it: &Fabric| (it.woven().len(), it.constness.needed());
        let (before, mut near) = (state(self), Vec::new());
        for error in errors {
            if self.constness.restore(error) {
                continue;
            }
            let blame = |place: &Place| {
                let file = self.files.get(&place.file)?;
                Some((&file.members, file.woven.blame(error.code.as_deref(), place.bytes.clone())))
            };
            for (members, blame) in error.primary.iter().filter_map(blame) {
                match blame {
                    Blame::Arm { edit, certain } => {
                        let fate = &mut self.fates[members[edit]];
                        if !matches!(fate, Fate::Unviable(_)) {
                            *fate = if certain {
                                Fate::Unviable(error.brief.clone())
                            } else {
                                Fate::Suspect
                            };
                        }
                        break;
                    }
                    Blame::Near(edits) => near.extend(edits.iter().map(|&edit| members[edit])),
                    Blame::Nothing => {}
                }
            }
        }
        self.hand_over(self.members(|path, it| self.constness.forbids(path, &it.mutant)));
        // An error beside the arms often follows from one inside them, and goes with it.
        if state(self) == before {
            for at in near {
                if let Fate::Woven(switch) = self.fates[at] {
                    self.fates[at] = Fate::Suspect;
                    self.bystanders.insert(at, switch);
                }
            }
        }
        state(self) != before
    }

    /// Weaves in again the bystanders whose plain patches compile, if they are worth another build.
    pub fn readmit(&mut self) -> bool {
        let mut cleared = std::mem::take(&mut self.bystanders);
        cleared.retain(|at, _| self.fates[*at] == Fate::Rebuild && self.readmitted.insert(*at));
        if cleared.len() < WORTH_A_BUILD {
            return false;
        }
        for (at, switch) in cleared {
            self.fates[at] = Fate::Woven(Switch { check_plain: false, ..switch });
        }
        true
    }

    pub fn hand_over(&mut self, mutants: impl IntoIterator<Item = usize>) {
        for at in mutants {
            if matches!(self.fates[at], Fate::Woven(_)) {
                self.fates[at] = Fate::Rebuild;
            }
        }
    }

    /// Hands over the files that a build script or a proc macro compiles too.
    pub fn spare_build_time(&mut self, units: &[Unit]) {
        let is_early =
            |path: &&PathBuf| units.iter().any(|unit| unit.at_build_time && unit.reads(path));
        let early: BTreeSet<_> = self.files.keys().filter(is_early).map(PathBuf::as_path).collect();
        self.hand_over(self.members(|path, _| early.contains(path)));
    }
}
