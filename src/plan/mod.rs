//! Which mutants a run tries: discovery, then the filters, the change, the ids and the shard.

mod candidate;
mod change;
mod filter;
mod hand_written;
mod in_diff;
mod patch;
mod since;
mod test_code;
mod test_edits;
mod touched;
mod unchecked;

pub use candidate::{Candidate, Origin, by_file};
pub use change::Change;
pub use hand_written::fault;
pub use test_edits::TestEdits;

use crate::cargo::Workspace;
use crate::config::Part;
use crate::discover::{self, Found, Root};
use crate::model::{Lines, Stop};
use crate::project::Project;
use anyhow::Result;
use candidate::Generated;
use cargo_metadata::TargetKind;
use filter::Filter;
use std::collections::BTreeSet;
use std::path::Path;
use touched::Touched;

/// Gives the bytes of a file, by its path from the workspace root or by an absolute one.
pub type Read<'a> = &'a (dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Sync);

/// The mutants that pass the filters.
pub struct Pool {
    pub candidates: Vec<Candidate>,
    pub unchecked: Vec<Lines>,
    pub warnings: Vec<String>,
}

impl Pool {
    pub fn gather(
        project: &Project,
        workspace: &Workspace,
        read: Read,
        change: Option<&Change>,
    ) -> Result<Pool> {
        let (settings, options) = (&project.settings, &project.settings.options);
        let (filter, chosen) = (Filter::new(options)?, workspace.chosen(options)?);
        let mut roots = Vec::new();
        for member in &chosen {
            let is_aside = |kind: &TargetKind| {
                matches!(
                    kind,
                    TargetKind::Test
                        | TargetKind::Bench
                        | TargetKind::Example
                        | TargetKind::CustomBuild
                )
            };
            let targets = member.targets.iter().filter(|target| !target.kind.iter().any(is_aside));
            let files = targets
                .filter_map(|target| pathdiff::diff_paths(&target.src_path, &workspace.root));
            roots.extend(files.map(|file| Root { package: member.name.clone(), file }));
        }
        let wanted = discover::Options {
            mutators: options.mutators.clone().unwrap_or("default".into()),
            error_values: options.error.clone(),
            skip_calls: settings.skip_calls.clone(),
        };
        let discovery = discover::discover(&roots, &wanted, read, &|file| filter.wants_file(file))?;
        let (mut candidates, mut unchecked) = (Vec::new(), Vec::new());
        for file in discovery.files {
            unchecked.extend(
                change
                    .filter(|_| filter.wants_file(&file.path))
                    .into_iter()
                    .flat_map(|it| unchecked::lines(it, &file)),
            );
            for Found { mutant, edit, skipped, whole_body, function_lines, conditional } in
                file.mutants
            {
                let origin =
                    Origin::Generated(Generated { edit, whole_body, function_lines, conditional });
                candidates.push(Candidate {
                    mutant,
                    package: file.package.clone(),
                    source: file.text.clone(),
                    origin,
                    skipped,
                });
            }
        }
        let written =
            settings.tables.mutant.iter().map(|it| hand_written::candidate(it, workspace, read));
        let is_chosen = |it: &Candidate| {
            options.package.is_empty()
                || it.stale().is_some()
                || chosen.iter().any(|member| member.name == it.package)
        };
        candidates.extend(written.filter(|it| is_chosen(it) && filter.wants_file(&it.mutant.file)));
        candidates.retain(|it| filter.wants_name(&it.mutant.name));
        Ok(Pool { candidates, unchecked, warnings: discovery.warnings })
    }
}

/// The packages whose tests judge these mutants.
pub fn judges<'a>(
    project: &Project,
    workspace: &Workspace,
    candidates: impl Iterator<Item = &'a Candidate>,
) -> Result<BTreeSet<String>> {
    let named = workspace.named(&project.settings.options.test_package)?;
    if !named.is_empty() {
        return Ok(named.into_iter().map(|member| member.name.clone()).collect());
    }
    let mutated: BTreeSet<_> = candidates.map(|it| it.package.clone()).collect();
    // A hand-written mutant may change a file of no package.
    Ok(if mutated.contains("") {
        workspace.names().into_iter().collect()
    } else {
        workspace.with_dependents(mutated)
    })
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
