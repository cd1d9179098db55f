//! One crate with misses, and what can be called in it.

use super::api::Api;
use super::calls::{Callers, Catalog};
use crate::cargo::{Source, Unit, shim};
use crate::plan::Candidate;
use crate::snapshot::normal;
use nsmut_mutators::weave::Switch;
use std::path::PathBuf;

pub struct Subject<'a> {
    pub unit: &'a Unit,
    pub root: PathBuf,
    /// The name by which other crates use it, if it is a library.
    pub library: Option<String>,
    pub api: Api,
    pub catalog: Catalog,
    pub misses: Vec<Miss<'a>>,
}

pub struct Miss<'a> {
    pub candidate: &'a Candidate,
    pub switch: Switch,
    /// The function that holds it.
    pub function: Option<usize>,
    /// For each function, how many calls lie between it and that one.
    pub distances: Vec<Option<usize>>,
}

impl<'a> Subject<'a> {
    /// Takes those of the `woven` misses that `unit` compiles. `None` if it has none.
    pub fn new(
        source: &Source,
        unit: &'a Unit,
        woven: &mut Vec<(&'a Candidate, Switch)>,
    ) -> Option<Subject<'a>> {
        let file = |it: &Candidate| normal(&source.workspace.root.join(&it.mutant.file));
        let own: Vec<_> = woven.extract_if(.., |it| unit.reads(&file(it.0))).collect();
        let root = shim::unmirrored(&unit.rustc.root().filter(|_| !own.is_empty())?);
        let library = unit
            .rustc
            .value("--crate-name")
            .filter(|_| unit.label.ends_with("/lib"))
            .map(String::from);
        let api = Api::read(&root, library.is_some(), &externs(unit), &|path| source.text(path));
        let callers = Callers::new(&api);
        let miss = |(candidate, switch): (&'a Candidate, Switch)| {
            let (file, line) = (file(candidate), candidate.mutant.line);
            let function = api
                .functions
                .iter()
                .position(|it| api.modules[it.module].file == file && it.lines.contains(&line));
            Miss { candidate, switch, function, distances: callers.distances(function) }
        };
        let misses: Vec<_> = own.into_iter().map(miss).collect();
        let nearest = |function: usize| misses.iter().filter_map(|it| it.distances[function]).min();
        let catalog =
            Catalog::new(&api, &(0..api.functions.len()).map(nearest).collect::<Vec<_>>());
        Some(Subject { unit, root, library, api, catalog, misses })
    }
}

/// The crates that a unit depends on, by the names that its source uses.
pub fn externs(unit: &Unit) -> Vec<String> {
    let values = unit.rustc.command.windows(2).filter(|it| it[0] == "--extern");
    values.map(|it| it[1].split('=').next().unwrap_or_default().into()).collect()
}
