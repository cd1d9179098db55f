//! The switches of one file.

use super::constants::Constants;
use crate::board::SITES;
use crate::cargo::numbers_for;
use crate::plan::Candidate;
use nsmut_mutators::weave::values::Observed;
use nsmut_mutators::weave::{Switch, Weaver, Woven};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct WovenFile {
    /// The candidate of each edit.
    pub members: Vec<usize>,
    /// The site of each edit, should it be the first of one.
    sites: Vec<u32>,
    /// The text that the weaver was made for.
    source: String,
    weaver: Weaver,
    /// The edits whose observing arms did not compile.
    pub unobserved: HashSet<usize>,
    /// As last shown to the compiler.
    pub woven: Woven,
}

impl WovenFile {
    fn new(members: Vec<usize>, sites: Vec<u32>) -> WovenFile {
        WovenFile { members, sites, ..WovenFile::default() }
    }

    /// Plans the switches, anew if the switched constants have changed the text.
    pub fn plan(&mut self, path: &Path, candidates: &[Candidate], constants: &Constants) {
        let edit = |&at: &usize| Some(candidates[at].generated()?.edit.clone());
        let mut edits: Vec<_> = self.members.iter().filter_map(edit).collect();
        let source = constants.rewrite(path, &candidates[self.members[0]].source, &mut edits);
        if source != self.source {
            (self.weaver, self.source) = (Weaver::new(&source, &edits, &self.sites), source);
        }
    }

    pub fn switches(&self) -> impl Iterator<Item = (usize, Option<Switch>)> {
        self.members.iter().enumerate().map(|(edit, &at)| (at, self.weaver.switch(edit)))
    }

    pub fn weave(&mut self, is_kept: &(dyn Fn(usize) -> bool + Sync)) {
        let observe = |edit| !self.unobserved.contains(&edit);
        self.woven = self.weaver.weave_observing(&|edit| is_kept(self.members[edit]), &observe);
    }

    /// What a recording tells about each candidate, as the file was last woven.
    pub fn observed(&self) -> impl Iterator<Item = (usize, Observed)> {
        self.woven.observed.iter().map(|(edit, it)| (self.members[*edit], it.clone()))
    }
}

/// Gives the mutants of each function numbers that an edit of another function does not change.
pub fn number_sites(
    by_file: BTreeMap<PathBuf, Vec<usize>>,
    candidates: &[Candidate],
) -> BTreeMap<PathBuf, WovenFile> {
    // Room keeps functions apart, but each page of sites that a test touches costs it time.
    let count: usize = by_file.values().map(Vec::len).sum();
    let room = ((4 * count).next_power_of_two() as u32).clamp(1 << 16, SITES / 2);
    let mut taken = HashSet::new();
    let number = |(path, members): (PathBuf, Vec<usize>)| {
        let mut functions = HashMap::new();
        let site = |&at: &usize| {
            let name = candidates[at].mutant.function.as_deref().unwrap_or_default();
            let free = functions.entry(name).or_insert_with(|| numbers_for(&path, name, 0..room));
            free.find(|site| taken.insert(*site)).expect("there are no more mutants than sites")
        };
        let sites = members.iter().map(site).collect();
        (path, WovenFile::new(members, sites))
    };
    by_file.into_iter().map(number).collect()
}
