//! The woven files, and what becomes of each mutant as the compiler objects to them.

use crate::cargo::{CompileError, Graph, Unit};
use crate::engine::{Lab, board};
use crate::plan::{Candidate, by_file};
use crate::snapshot::normal;
use anyhow::Result;
use nsmut_mutators::weave::{Blame, Loom, Switch, Woven};
use rayon::prelude::*;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Woven(Switch),
    /// Its arm does not compile; its plain patch may.
    Suspect,
    Unviable(String),
    Rebuild,
}

pub struct Fabric {
    /// One for each candidate.
    pub fates: Vec<Fate>,
    files: BTreeMap<PathBuf, File>,
}

struct File {
    loom: Loom,
    /// The candidate of each edit.
    members: Vec<usize>,
    /// As last shown to the compiler.
    woven: Woven,
}

impl Fabric {
    pub fn new(lab: &Lab, graph: &Graph, candidates: &[Candidate]) -> Fabric {
        let at_run_time = (0..candidates.len())
            .filter(|&at| !graph.at_build_time.contains(&candidates[at].package));
        let mut next_site = 0;
        let mut numbered = Vec::new();
        for (path, members) in by_file(lab.workspace, candidates, &at_run_time.collect::<Vec<_>>())
        {
            let first_site = next_site;
            next_site += members.len() as u32;
            numbered.extend((next_site <= board::SITES).then_some((path, members, first_site)));
        }
        let plan = |(path, members, first_site): (PathBuf, Vec<usize>, u32)| {
            let edits: Vec<_> = members
                .iter()
                .filter_map(|&at| Some(candidates[at].generated()?.edit.clone()))
                .collect();
            let loom = Loom::new(&candidates[members[0]].source, &edits, first_site);
            (path, File { woven: loom.weave(&|_| false), loom, members })
        };
        let mut files: BTreeMap<_, _> = numbered.into_par_iter().map(plan).collect();
        // Two names of one file would weave over each other.
        let mut seen = BTreeSet::new();
        files.retain(|path, _| seen.insert(lab.snapshot.resolve(path)));
        let mut fates = vec![Fate::Rebuild; candidates.len()];
        for file in files.values() {
            for (edit, &at) in file.members.iter().enumerate() {
                fates[at] = file.loom.switch(edit).map_or(Fate::Rebuild, Fate::Woven);
            }
        }
        Fabric { fates, files }
    }

    pub fn woven(&self) -> Vec<usize> {
        (0..self.fates.len()).filter(|&at| matches!(self.fates[at], Fate::Woven(_))).collect()
    }

    /// The candidates inside a `const fn`.
    pub fn in_const_fns(&self) -> BTreeSet<usize> {
        let of = |file: &File| {
            file.loom
                .const_fns()
                .into_iter()
                .flat_map(|it| it.edits)
                .map(|edit| file.members[edit])
                .collect::<Vec<_>>()
        };
        self.files.values().flat_map(of).collect()
    }

    /// The files for the compiler, with the woven mutants that are not `held_back`.
    pub fn weave(
        &mut self,
        lab: &Lab,
        held_back: &BTreeSet<usize>,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let is_kept =
            |at: usize| matches!(self.fates[at], Fate::Woven(_)) && !held_back.contains(&at);
        self.files.par_iter_mut().for_each(|(_, file)| {
            file.woven = file.loom.weave(&|edit| is_kept(file.members[edit]))
        });
        let mut texts: BTreeMap<_, _> =
            self.files.iter().map(|(path, file)| (path.clone(), file.woven.text.clone())).collect();
        let mut pristine = Vec::new();
        for path in lab.snapshot.rust_files() {
            let Some(text) = texts
                .get(path)
                .cloned()
                .or_else(|| String::from_utf8(lab.snapshot.read(path).ok()?).ok())
            else {
                continue;
            };
            let (text, included) =
                divert_includes(path, text, |path| self.files.contains_key(path));
            for file in &included {
                pristine.push((file.with_extension("r~"), lab.snapshot.read(file)?));
            }
            texts.extend((!included.is_empty()).then(|| (path.clone(), text)));
        }
        Ok(texts
            .into_iter()
            .map(|(path, text)| (path, text.into_bytes()))
            .chain(pristine)
            .collect())
    }

    /// Takes out the mutants that the errors point at. False if they point at none.
    pub fn take_blame(&mut self, errors: &[CompileError]) -> bool {
        let (before, mut near, mut constant) = (self.woven().len(), Vec::new(), Vec::new());
        for error in errors {
            let blame = |place: &crate::cargo::Place| {
                let file = self.files.get(&place.file)?;
                Some((file, file.woven.blame(error.code.as_deref(), place.bytes.clone())))
            };
            let blames: Vec<_> = error.primary.iter().filter_map(blame).collect();
            let arm = blames.iter().find_map(|(file, blame)| match blame {
                Blame::Arm { edit, certain } => Some((file.members[*edit], *certain)),
                _ => None,
            });
            let needed_const = self.needed_const(error);
            match arm {
                _ if !needed_const.is_empty() => constant.extend(needed_const),
                Some((at, true)) if !matches!(self.fates[at], Fate::Unviable(_)) => {
                    self.fates[at] = Fate::Unviable(error.brief.clone())
                }
                Some((at, false)) if matches!(self.fates[at], Fate::Woven(_)) => {
                    self.fates[at] = Fate::Suspect
                }
                Some(_) => {}
                None => near.extend(blames.iter().flat_map(|(file, blame)| match blame {
                    Blame::Near(edits) => edits.iter().map(|&edit| file.members[edit]).collect(),
                    _ => Vec::new(),
                })),
            }
        }
        self.hand_over(constant);
        // An error beside the arms often follows from one inside them, and goes with it.
        if self.woven().len() == before {
            self.hand_over(near);
        }
        self.woven().len() < before
    }

    pub fn hand_over(&mut self, mutants: impl IntoIterator<Item = usize>) {
        for at in mutants {
            if matches!(self.fates[at], Fate::Woven(_)) {
                self.fates[at] = Fate::Rebuild;
            }
        }
    }

    /// The mutants of the `const fn` that lost its `const` to them, and that `error` calls for.
    fn needed_const(&self, error: &CompileError) -> Vec<usize> {
        let Some(path) =
            error.message.split('`').nth(1).filter(|_| error.code.as_deref() == Some("E0015"))
        else {
            return Vec::new();
        };
        static GENERICS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"::<[^`]*>$").expect("a valid pattern"));
        let name = GENERICS.replace(path, "");
        let name = name.rsplit("::").next().unwrap_or_default();
        let mut named = Vec::new();
        for (path, file) in &self.files {
            for function in file.loom.const_fns().into_iter().filter(|it| it.name == name) {
                let is_cited = error.related.iter().filter(|place| place.file == *path).any(|place| {
                    let blame = file.woven.blame(None, place.bytes.clone());
                    matches!(blame, Blame::Near(edits) if edits.iter().any(|edit| function.edits.contains(edit)))
                });
                let members = function.edits.iter().map(|&edit| file.members[edit]);
                named.push((
                    is_cited,
                    members
                        .filter(|&at| matches!(self.fates[at], Fate::Woven(_)))
                        .collect::<Vec<_>>(),
                ));
            }
        }
        let any_cited = named.iter().any(|(is_cited, _)| *is_cited);
        named
            .into_iter()
            .filter(|(is_cited, _)| *is_cited || !any_cited)
            .flat_map(|(_, members)| members)
            .collect()
    }

    /// Hands over the files that a build script or a proc macro compiles too.
    pub fn spare_build_time(&mut self, units: &[Unit]) {
        let is_early =
            |path: &Path| units.iter().any(|unit| unit.at_build_time && unit.reads(path));
        let early: Vec<_> = self
            .files
            .iter()
            .filter(|(path, _)| is_early(path))
            .flat_map(|(_, file)| file.members.clone())
            .collect();
        self.hand_over(early);
    }
}

/// Points each `include_str!` of a woven file at a pristine copy, whose name has the same length.
/// Returns the text and those files.
fn divert_includes(
    path: &Path,
    mut text: String,
    is_woven: impl Fn(&Path) -> bool,
) -> (String, Vec<PathBuf>) {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"include_(?:str|bytes)!\s*\(\s*"([^"\\/][^"\\]*\.rs)""#)
            .expect("a valid pattern")
    });
    let names = INCLUDE.captures_iter(&text).filter_map(|found| found.get(1));
    let files = names.map(|name| (name.end(), normal(&path.with_file_name(name.as_str()))));
    let files: Vec<_> = files.filter(|(_, file)| is_woven(file)).collect();
    for (end, _) in &files {
        text.replace_range(end - 1..*end, "~");
    }
    (text, files.into_iter().map(|(_, file)| file).collect())
}
