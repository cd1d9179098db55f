//! Asks rustc a quick question about other source, with the command lines of a finished build.

use super::build::Terms;
use super::tree::Tree;
use super::{Lab, Slot};
use crate::cargo::Unit;
use crate::sandbox::Outcome;
use crate::snapshot::Layer;
use anyhow::Result;
use std::path::PathBuf;

/// Compiles `unit` with `files` in place of the project's, only as far as `emit` needs.
pub fn replay(
    lab: &Lab,
    slot: &mut Slot,
    tree: &Tree,
    unit: &Unit,
    files: Vec<(PathBuf, Vec<u8>)>,
    emit: &str,
) -> Result<Outcome> {
    let layer = Layer::new(lab.folder.join(format!("question-{}", slot.index)));
    layer.clear()?;
    layer.show(lab.snapshot, files)?;
    let mut rustc = unit.rustc.clone();
    rustc.remove(&["--emit", "--out-dir", "--json", "-C incremental"]);
    rustc.push([&format!("--emit={emit}"), "--out-dir=/tmp"]);
    let terms = Terms { stops_long_eval: true, ..Terms::unmutated(lab) };
    lab.run_tool(
        slot,
        &tree.view_over(lab, tree.project_with(lab, Some(&layer))),
        &terms.job(lab, rustc),
    )
}
