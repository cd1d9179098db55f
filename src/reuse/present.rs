//! The digest that each ground has now.

use super::{Reuse, digest};
use crate::store::{Ground, KnownUnit, Seen};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What a run has around its source.
#[derive(Clone)]
pub struct Surroundings {
    /// Of all settings that bear on verdicts.
    pub settings: String,
    pub commit: Option<String>,
    /// Folders whose files are covered by the settings and by the names of units.
    pub settled: Vec<PathBuf>,
    /// The target and output folders.
    pub left_out: Vec<PathBuf>,
    /// Before the snapshot was taken.
    pub began: SystemTime,
    /// `killed_by` holds every killer.
    pub kill_matrix: bool,
    /// Nothing stored is used.
    pub is_fresh: bool,
    /// Each baseline runs every test, since something else needs to see them.
    pub runs_all_tests: bool,
}

/// How much of a unit's code counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Items,
    /// All but the tests that only the harness calls.
    Shared,
    All,
}

impl Reuse {
    pub(super) fn digest(&mut self, ground: &Ground) -> u64 {
        if let Some(&known) = self.digests.get(ground) {
            return known;
        }
        let found = self.find_digest(ground).unwrap_or(self.unknown);
        self.digests.insert(ground.clone(), found);
        found
    }

    /// `None` if it is not known, or if there is no such thing any more.
    fn find_digest(&mut self, ground: &Ground) -> Option<u64> {
        let source = self.source.clone();
        Some(match ground {
            Ground::Settings => digest(&self.around.settings),
            Ground::Function(path, key) => {
                let outlines = self.outlines.clone();
                let function = outlines.function(path, key)?;
                let places = function.locates.then(|| self.digest(&Ground::Places));
                digest(&(function.digest, places))
            }
            Ground::Places => {
                digest(&Vec::from_iter(self.outlines.files.values().map(|it| it.digests.places)))
            }
            Ground::Items(name) => self.of_units(|it| it.name == *name, Depth::Items),
            Ground::Code(name) => self.of_units(|it| it.name == *name, Depth::Shared),
            Ground::Readers(path) => self.of_units(|it| it.files.contains_key(path), Depth::Items),
            Ground::Users(package) => {
                let all = &self.memory.build.as_ref()?.dependencies;
                let users: Vec<_> = all.iter().filter(|(_, it)| it.contains(package)).collect();
                let beside = BTreeSet::from_iter(users.iter().flat_map(|it| it.1).cloned());
                let users = BTreeSet::from_iter(users.iter().map(|it| it.0.clone()));
                let is_used = |it: &KnownUnit| it.is_shared && beside.contains(&it.package);
                self.of_units(|it| users.contains(&it.package) || is_used(it), Depth::All)
            }
            Ground::Targets => {
                let units = self.memory.build.as_ref()?.units.iter();
                digest(&BTreeSet::from_iter(units.filter(|it| !it.is_for_tests).map(|it| &it.name)))
            }
            Ground::GitSources => {
                let lock =
                    source.text(&source.workspace.root.join("Cargo.lock")).unwrap_or_default();
                digest(&BTreeSet::from_iter(lock.lines().filter(|it| it.contains("\"git+"))))
            }
            Ground::File(path) => self.files.content(path)?,
            Ground::Metadata(path) => self.files.metadata(path)?,
            Ground::Listing(path) => self.files.listing(path)?,
            Ground::Test(identity) => {
                let known = self.memory.tests.get(identity)?.clone();
                self.first_fallen(&known.grounds).is_none().then_some(known.version)?
            }
            Ground::Suite => {
                let tests: Vec<_> = self.memory.tests.keys().cloned().map(Ground::Test).collect();
                digest(&Vec::from_iter(tests.iter().map(|it| self.digest(it))))
            }
            Ground::Everything => digest(&(source.snapshot.digest, &self.around.commit)),
            Ground::Unknown => return None,
        })
    }

    pub(super) fn of_units(&mut self, counts: impl Fn(&KnownUnit) -> bool, depth: Depth) -> u64 {
        let units = self.memory.build.iter().flat_map(|it| &it.units);
        let (units, mut all): (Vec<_>, _) =
            (units.filter(|it| counts(it)).cloned().collect(), BTreeSet::new());
        for unit in &units {
            let of_file = |(path, seen): (&PathBuf, &Seen)| {
                (path.clone(), self.of_file(unit, path, *seen, depth))
            };
            all.insert((&unit.name, digest(&Vec::from_iter(unit.files.iter().map(of_file)))));
        }
        digest(&all)
    }

    fn of_file(&mut self, unit: &KnownUnit, path: &Path, seen: Seen, depth: Depth) -> u64 {
        let outlines = self.outlines.clone();
        let Some(file) = outlines.files.get(path).filter(|_| seen != Seen::Bytes) else {
            return self.digest(&Ground::File(path.into()));
        };
        let (file, depth) = (&file.digests, if seen == Seen::Code { Depth::All } else { depth });
        let code = match depth {
            Depth::Items if unit.is_for_tests => file.items_for_tests,
            Depth::Items => file.items,
            Depth::Shared => file.shared_code,
            Depth::All => file.code,
        };
        let locates =
            file.locates || (depth != Depth::Items && file.functions.iter().any(|it| it.locates));
        digest(&(code, locates.then(|| self.digest(&Ground::Places))))
    }
}
