//! Which mutants `cfg` leaves out of the build. Only the compiler knows.

use super::replay::replay;
use super::tree::Tree;
use super::{Lab, Slot};
use crate::cargo::Unit;
use crate::plan::{Candidate, by_file};
use crate::sandbox::Exit;
use anyhow::Result;
use nsmut_mutators::weave;
use std::collections::HashSet;

/// The generated mutants among `open` that none of `units` compiles.
pub fn left_out(
    lab: &Lab,
    slot: &mut Slot,
    tree: &Tree,
    units: &[Unit],
    candidates: &[Candidate],
    open: &[usize],
) -> Result<Vec<usize>> {
    let (mut absent, mut unsure, mut marked) = (Vec::new(), HashSet::new(), Vec::new());
    for (path, members) in by_file(lab.workspace, candidates, open) {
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
        let outcome = replay(lab, slot, tree, unit, files, "dep-info=-")?;
        let seen = outcome
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("# env-dep:NSMUT_")?.parse::<usize>().ok());
        // Without an answer, the tests decide.
        let seen: Vec<_> =
            if outcome.exit == Exit::Code(0) { seen.collect() } else { asked().collect() };
        for at in seen {
            unsure.remove(&at);
        }
    }
    absent.extend(unsure);
    Ok(absent)
}
