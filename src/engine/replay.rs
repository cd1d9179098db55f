//! Asks rustc a quick question about other source, with the command lines of a finished build.

use super::build::Terms;
use super::tree::Tree;
use super::{Lab, Slot};
use crate::cargo::{Launch, Unit};
use crate::sandbox::Outcome;
use crate::snapshot::{Layer, remove};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// In the target folder: the metadata of libraries as they are without switches.
const PLAIN: &str = "nsmut-plain";

/// Prepares for replays of the `asked` units. A woven library has lost some `const`s, so
/// pristine code may not compile against it. `units` holds each library before its users.
pub fn unweave_libraries(
    lab: &Lab,
    slot: &mut Slot,
    tree: &Tree,
    units: &[Unit],
    asked: &[&Unit],
) -> Result<()> {
    remove(&tree.folder.join(PLAIN))?;
    let mut needed: Vec<&Unit> = Vec::new();
    for unit in units.iter().rev().filter(|it| !it.at_build_time) {
        let file = format!("/lib{}.r", unit.rustc.stem().unwrap_or_default());
        let mut words = asked.iter().chain(&needed).flat_map(|user| &user.rustc.command);
        if words.any(|word| word.contains(&file)) {
            needed.push(unit);
        }
    }
    for unit in needed.into_iter().rev() {
        let rustc = command(lab, tree, unit, "metadata", &lab.workspace.target_dir.join(PLAIN));
        // If this fails, so may a replay without a patch, and then no answer is believed.
        lab.run_tool(slot, &tree.build_view(lab), &Terms::unmutated(lab).job(lab, rustc))?;
    }
    Ok(())
}

fn command(lab: &Lab, tree: &Tree, unit: &Unit, emit: &str, out_dir: &Path) -> Launch {
    let (mut rustc, plain) = (unit.rustc.clone(), lab.workspace.target_dir.join(PLAIN));
    rustc.remove(&["--emit", "--out-dir", "--json", "-C incremental"]);
    for at in 1..rustc.command.len() {
        if rustc.command[at - 1] == "--extern"
            && let Some((name, path)) = rustc.command[at].split_once('=')
            && let Some(file) = Path::new(path).with_extension("rmeta").file_name()
            && tree.folder.join(PLAIN).join(file).exists()
        {
            rustc.command[at] = format!("{name}={}", plain.join(file).display());
        }
    }
    rustc.push([format!("--emit={emit}"), format!("--out-dir={}", out_dir.display())]);
    rustc.push([format!("-Ldependency={}", plain.display())]);
    rustc
}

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
    let rustc = command(lab, tree, unit, emit, Path::new("/tmp"));
    let terms = Terms { stops_long_eval: true, ..Terms::unmutated(lab) };
    lab.run_tool(
        slot,
        &tree.view_over(lab, tree.project_with(lab, Some(&layer))),
        &terms.job(lab, rustc),
    )
}
