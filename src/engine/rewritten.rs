//! Which source files a build script writes over. A switch in such a file would be no true mutant.

use super::rebuild::PlainBuild;
use super::switch::WovenBuild;
use crate::cargo::Graph;
use crate::cargo::shim::Style;
use crate::plan::Candidate;
use crate::workers::{Resources, Worker};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Those among the files of `candidates`.
pub fn files(
    worker: &mut Worker,
    WovenBuild { dir, built, .. }: &WovenBuild,
    graph: &Graph,
    candidates: &[Candidate],
    resources: &Resources,
) -> Result<BTreeSet<PathBuf>> {
    let workspace = dir.workspace();
    let texts = candidates.iter().map(|it| (workspace.root.join(&it.mutant.file), &it.source));
    let (written, mut others): (BTreeMap<_, _>, _) = texts.partition(|it| dir.generates(&it.0));
    // rustc reads from the mirror. A script that reads the file itself may write only if it differs.
    others.retain(|path, _| {
        let mut targets = workspace.owner(path).into_iter().flat_map(|it| &it.targets);
        targets.any(|it| it.is_custom_build())
            && built.inputs.opened.contains(path)
            && !built.units.iter().any(|unit| unit.files.contains(path))
    });
    if !others.is_empty() {
        let plain = PlainBuild::new(&dir.builder, worker, graph, Style::Lean, resources)?;
        let copy = plain.dir.copy_for(0)?;
        let changed = others
            .iter()
            .map(|(path, text)| (path.clone(), format!("{text}\n// changed\n").into()));
        copy.layer.show(&dir.builder.source.snapshot, changed)?;
        // A script that refuses a changed file is for the rebuild to find too.
        let builds = copy.build(worker, plain.options)?.is_ok();
        others.retain(|path, _| !builds || copy.generates(path));
    }
    Ok(written.into_keys().chain(others.into_keys()).collect())
}
