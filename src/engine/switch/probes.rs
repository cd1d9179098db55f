//! Which files get a probe in each function, and the way back from their errors.

use crate::cargo::{CompileError, Graph, Outlines, Source};
use nsmut_mutators::outline::{Probed, insert_probes};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Probes<'a> {
    outlines: &'a Outlines,
    wanted: BTreeSet<&'a Path>,
    /// As last shown to the compiler, without their text.
    inserted: BTreeMap<PathBuf, Probed>,
}

impl<'a> Probes<'a> {
    /// `woven` holds the files with switches, by the names that their mutants give them.
    pub fn new<'p>(
        source: &Source,
        outlines: &'a Outlines,
        graph: &Graph,
        woven: impl Iterator<Item = &'p PathBuf>,
    ) -> Probes<'a> {
        // Two names of one file would weave over each other.
        let target =
            |path: &PathBuf| Some(source.snapshot.resolve(path)).filter(|real| real != path);
        let linked: BTreeSet<_> = woven.filter_map(target).collect();
        let package = |path: &Path| source.workspace.owner(path).map(|it| &it.name);
        // Any of the package's files may be the one that is included, probes and all.
        let including = outlines.files.iter().filter(|(_, it)| it.includes_source);
        let including: BTreeSet<_> = including.filter_map(|(path, _)| package(path)).collect();
        let is_wanted = |path: &&Path| {
            let is_spared = |name| including.contains(name) || graph.at_build_time.contains(name);
            !linked.contains(*path) && !package(path).is_some_and(is_spared)
        };
        let wanted = outlines.files.keys().map(PathBuf::as_path).filter(is_wanted).collect();
        Probes { outlines, wanted, inserted: BTreeMap::new() }
    }

    /// Adds the probes to the woven text of a file.
    pub fn insert(&mut self, path: &Path, text: &mut String) {
        self.inserted.remove(path);
        let file = self.outlines.files.get(path).filter(|_| self.wanted.contains(path));
        let probed = file
            .and_then(|it| insert_probes(text, it.digests.functions.iter().zip(it.sites.clone())));
        if let Some(mut probed) = probed {
            *text = std::mem::take(&mut probed.text);
            self.inserted.insert(path.into(), probed);
        }
    }

    pub fn files(&self) -> BTreeSet<PathBuf> {
        self.inserted.keys().cloned().collect()
    }

    /// The errors with their places as they would be without probes.
    pub fn as_without(&self, errors: &[CompileError]) -> Vec<CompileError> {
        let mut errors = errors.to_vec();
        for place in errors.iter_mut().flat_map(|it| it.primary.iter_mut().chain(&mut it.related)) {
            if let Some(probed) = self.inserted.get(&place.file) {
                place.bytes =
                    probed.offset_before(place.bytes.start)..probed.offset_before(place.bytes.end);
            }
        }
        errors
    }

    /// Takes the probes out of the files in which an error points at one, or out of all if an error
    /// points nowhere, as the linker's do. False if that changes nothing.
    pub fn take_blame(&mut self, errors: &[CompileError]) -> bool {
        let before = self.wanted.len();
        for place in errors.iter().flat_map(|it| &it.primary) {
            if self.inserted.get(&place.file).is_some_and(|it| it.is_in_probe(place.bytes.start)) {
                self.wanted.remove(place.file.as_path());
            }
        }
        if !errors.is_empty() && errors.iter().all(|it| it.primary.is_empty()) {
            self.wanted.clear();
        }
        self.wanted.len() < before
    }
}
