//! Which mutants `cfg` leaves out of the build. Only the compiler knows.

use crate::cargo::{TargetDir, Unit};
use crate::plan::{Candidate, by_file};
use crate::workers::Worker;
use anyhow::Result;
use nsmut_mutators::weave;
use std::collections::HashSet;

/// The generated mutants among `open` that none of `units` compiles.
pub fn left_out(
    worker: &mut Worker,
    dir: &TargetDir,
    units: &[Unit],
    candidates: &[Candidate],
    open: &[usize],
) -> Result<Vec<usize>> {
    let (mut absent, mut unsure, mut marked) = (Vec::new(), HashSet::new(), Vec::new());
    for (path, members) in by_file(dir.workspace(), candidates, open) {
        if !units.iter().any(|unit| unit.reads(&path)) {
            absent.extend(members);
            continue;
        }
        let conditional = members
            .iter()
            .filter_map(|&at| Some((at, candidates[at].generated()?)))
            .filter(|(_, it)| it.conditional);
        let edits: Vec<_> = conditional.map(|(at, it)| (at, it.edit.clone())).collect();
        if !edits.is_empty() {
            let text = weave::mark(&candidates[members[0]].source, &edits);
            unsure.extend(edits.iter().map(|(at, _)| *at));
            marked.push((path, text, edits));
        }
    }
    for unit in units {
        let here: Vec<_> = marked.iter().filter(|(path, ..)| unit.reads(path)).collect();
        let asked = || here.iter().flat_map(|(.., edits)| edits).map(|(at, _)| *at);
        if !asked().any(|at| unsure.contains(&at)) {
            continue;
        }
        let files =
            here.iter().map(|(path, text, _)| (path.clone(), text.clone().into_bytes())).collect();
        let marks = |names: Vec<String>| {
            names.iter().filter_map(|it| it.strip_prefix("NSMUT_")?.parse().ok()).collect()
        };
        // Without an answer, the tests decide.
        let seen: Vec<usize> =
            dir.variables_read(worker, unit, files)?.map_or_else(|| asked().collect(), marks);
        for at in seen {
            unsure.remove(&at);
        }
    }
    absent.extend(unsure);
    Ok(absent)
}
