//! Which mutants a run tries: discovery, then the filters, the change, the ids and the shard.

mod candidate;
mod change;
mod filter;
mod hand_written;
mod judges;
mod modules;
mod patch;
mod pool;
mod probes;
mod weakening;

pub use candidate::{Candidate, Origin, by_file};
pub use change::{Change, ChangedCode, Files};
pub use hand_written::fault;
pub use judges::Judges;
pub use pool::Pool;
pub use probes::probes;
pub use weakening::{Observed, Suspects, TestEdits};

use crate::cargo::Workspace;
use crate::config::Part;
use crate::model::Stop;
use crate::project::Project;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::Path;

/// Gives the bytes of a file, by its path from the workspace root or by an absolute one.
pub type Read<'a> = &'a (dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Sync);

/// The packages whose tests judge these mutants.
pub fn judges<'a>(
    project: &Project,
    workspace: &Workspace,
    candidates: impl Iterator<Item = &'a Candidate>,
) -> Result<BTreeSet<String>> {
    let mutated = candidates.map(|it| it.package.clone()).collect();
    Ok(Judges::of(workspace, &project.settings.options, mutated)?.all())
}

/// Keeps the mutants that `--mutant` and `--only-missed` ask for.
pub fn narrow(
    project: &Project,
    candidates: &mut Vec<Candidate>,
    last_misses: Option<&BTreeSet<String>>,
) -> Result<(), Stop> {
    let mut ids = BTreeSet::new();
    for prefix in &project.only {
        ids.insert(by_id(candidates.iter(), prefix, |it| &it.mutant.id)?.mutant.id.clone());
    }
    candidates.retain(|it| ids.is_empty() || ids.contains(&it.mutant.id));
    if project.settings.options.only_missed {
        let no_run = || {
            Stop::usage(format!(
                "--only-missed finds no earlier run in {}",
                project.output.display()
            ))
            .help("run once without it")
        };
        let misses = last_misses.ok_or_else(no_run)?;
        candidates.retain(|it| misses.contains(&it.mutant.id));
    }
    Ok(())
}

/// The one item whose id starts with `prefix`.
pub fn by_id<T>(
    items: impl Iterator<Item = T>,
    prefix: &str,
    id: impl Fn(&T) -> &String,
) -> Result<T, Stop> {
    let mut matching = items.filter(|item| id(item).starts_with(prefix));
    match (matching.next(), matching.next()) {
        (Some(item), None) => Ok(item),
        (Some(one), Some(other)) => Err(Stop::usage(format!(
            "more than one id starts with `{prefix}`: {}, {}",
            id(&one),
            id(&other)
        ))
        .help("give more of it")),
        (None, _) => Err(Stop::usage(format!("no mutant has the id `{prefix}`"))
            .help("`nsmut list --json` shows the ids")),
    }
}

/// Deals the mutants out in turn, so that costly neighbours spread over all shards.
pub fn shard<T>(candidates: Vec<T>, part: Option<Part>) -> Vec<T> {
    let Part { index, count } = part.unwrap_or(Part { index: 0, count: 1 });
    candidates.into_iter().skip(index).step_by(count).collect()
}
