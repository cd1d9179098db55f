//! What each Rust file is to Cargo's targets.

use super::Read;
use crate::cargo::Workspace;
use crate::discover::{self, Root};
use crate::model::Reason;
use anyhow::Result;
use cargo_metadata::Target;
use std::collections::{BTreeMap, BTreeSet};

/// A file that is of two kinds counts as the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Of a library or a program.
    Product,
    Test,
    /// Of an example or a benchmark.
    Example,
    BuildScript,
}

impl Kind {
    fn of(target: &Target) -> Kind {
        match target {
            _ if target.is_test() => Kind::Test,
            _ if target.is_example() || target.is_bench() => Kind::Example,
            _ if target.is_custom_build() => Kind::BuildScript,
            _ => Kind::Product,
        }
    }
}

pub fn roots(workspace: &Workspace, packages: &[String], kind: Kind) -> Vec<Root> {
    let mut roots = Vec::new();
    for member in workspace.members.iter().filter(|it| packages.contains(&it.name)) {
        let targets = member.targets.iter().filter(|target| Kind::of(target) == kind);
        let files = targets.filter_map(|it| pathdiff::diff_paths(&it.src_path, &workspace.root));
        roots.extend(files.map(|file| Root { package: member.name.clone(), file }));
    }
    roots
}

/// Each file of the module trees, by its path from the workspace root.
pub fn kinds(workspace: &Workspace, read: Read) -> Result<BTreeMap<String, Kind>> {
    let mut kinds = BTreeMap::new();
    for kind in [Kind::Product, Kind::Test, Kind::Example, Kind::BuildScript] {
        let roots = roots(workspace, &workspace.names(), kind);
        for (file, reason) in seen(&roots, read)? {
            kinds.entry(file).or_insert(if reason == Reason::TestCode { Kind::Test } else { kind });
        }
    }
    Ok(kinds)
}

/// The arguments with which `cargo test` builds only the tests that are compiled from some of `files`,
/// each after its package.
pub fn test_targets(
    workspace: &Workspace,
    files: &BTreeSet<String>,
    read: Read,
) -> Result<BTreeSet<(String, String)>> {
    let mut arguments = BTreeSet::new();
    for member in &workspace.members {
        for target in member.targets.iter().filter(|it| it.test) {
            let file = pathdiff::diff_paths(&target.src_path, &workspace.root).unwrap_or_default();
            let modules = seen(&[Root { package: member.name.clone(), file }], read)?;
            if files.iter().any(|file| modules.contains_key(file)) {
                let kinds = [
                    ("bin", target.is_bin()),
                    ("test", target.is_test()),
                    ("example", target.is_example()),
                    ("bench", target.is_bench()),
                ];
                let kind = kinds.into_iter().find(|(_, is)| *is);
                let argument =
                    kind.map_or("--lib".into(), |(kind, _)| format!("--{kind}={}", target.name));
                arguments.insert((member.name.clone(), argument));
            }
        }
    }
    Ok(arguments)
}

fn seen(roots: &[Root], read: Read) -> Result<BTreeMap<String, Reason>> {
    let options = discover::Options { mutators: "none".into(), ..Default::default() };
    Ok(discover::discover(roots, &options, read, &|_| false)?.seen)
}
