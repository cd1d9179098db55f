//! Where rustc looks for the file of a module.

use super::Root;
use crate::snapshot::normal;
use nsmut_mutators::{Include, Module, Place, Skip};
use std::collections::HashSet;
use std::path::PathBuf;

/// A file that is yet to be read, with what it inherits from its declaration.
#[derive(Clone, Default)]
pub struct Pending {
    pub package: String,
    /// From the workspace root, without `..`.
    pub path: PathBuf,
    /// As the declarations spell it, which is how names show it.
    pub spelled: PathBuf,
    pub origin: Origin,
    pub place: Place,
    /// A `cfg` may leave the file out of the build.
    pub conditional: bool,
    /// The predicates of the `cfg` attributes on the way to it.
    pub conditions: Vec<String>,
    pub skips: Vec<Skip>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Root,
    Name,
    PathAttribute,
}

impl Pending {
    pub fn root(root: &Root) -> Pending {
        let (package, spelled) = (root.package.clone(), root.file.clone());
        Pending { package, path: normal(&spelled), spelled, ..Pending::default() }
    }

    pub fn is_outside_workspace(&self) -> bool {
        self.path.is_absolute() || self.path.starts_with("..")
    }

    /// Files of an earlier turn are read first, so that a file which is declared twice gets the
    /// place with the most mutants.
    pub fn turn(&self) -> (bool, bool) {
        (self.place.is_barren(), self.place.in_macro)
    }

    /// The file of an `include!` in this one. Its own modules lie beside it, as with `#[path]`.
    pub fn included(&self, include: &Include) -> Pending {
        let spelled = self.spelled.with_file_name("").join(&include.path);
        Pending {
            package: self.package.clone(),
            path: normal(&spelled),
            spelled: spelled.components().collect(),
            origin: Origin::PathAttribute,
            place: include.place,
            conditional: true,
            conditions: [&self.conditions[..], &include.conditions].concat(),
            skips: [&self.skips[..], &include.skips].concat(),
        }
    }

    /// The files that `module`, declared in this one, may stand for. Each inner list holds
    /// alternatives of which one should exist; a `cfg_attr` with a `path` adds a list.
    pub fn candidates(&self, module: &Module) -> Vec<Vec<Pending>> {
        let Module { own, parents, .. } = module;
        let child = |file: &str, origin, optional: bool| {
            let first_has_path =
                parents.first().map_or(origin != Origin::Name, |p| p.path.is_some());
            let beside = self.origin != Origin::Name || first_has_path;
            // cargo-mutants knows fewer of these cases, and so finds no file in the others.
            let beside_in_classic =
                self.origin == Origin::Root || (parents.is_empty() && origin != Origin::Name);
            let is_mod_rs = self.spelled.ends_with("mod.rs");
            let mut place = module.place;
            place.in_definition = false;
            place.beyond_classic |= optional || !(is_mod_rs || beside == beside_in_classic);

            let mut spelled = self.spelled.with_extension("");
            if beside || is_mod_rs {
                spelled.pop();
            }
            spelled.extend(parents.iter().map(|p| p.path.as_ref().unwrap_or(&p.name)));
            spelled.push(file);
            Pending {
                package: self.package.clone(),
                path: normal(&spelled),
                spelled: spelled.components().collect(),
                origin,
                place,
                conditional: self.conditional || module.conditional,
                conditions: [&self.conditions[..], &module.conditions].concat(),
                skips: [&self.skips[..], &module.skips].concat(),
            }
        };
        let plain = match &own.path {
            Some(path) => vec![child(path, Origin::PathAttribute, false)],
            None => [".rs", "/mod.rs"]
                .map(|end| child(&format!("{}{end}", own.name), Origin::Name, false))
                .into(),
        };
        let optional = own.conditional_paths.iter();
        let optional = optional.map(|path| vec![child(path, Origin::PathAttribute, true)]);
        std::iter::once(plain).chain(optional).collect()
    }
}

/// A file that is declared twice is test code, or skipped, only if both declarations say so.
pub fn share_openness(files: &mut [Pending]) {
    let open = files.iter().filter(|file| !file.place.excluded);
    let open: HashSet<PathBuf> = open.map(|file| file.path.clone()).collect();
    for file in files.iter_mut().filter(|file| open.contains(&file.path)) {
        (file.place.excluded, file.place.for_tests) = (false, false);
    }
}
