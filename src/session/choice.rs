//! The mutants of this run: those that were asked for, and those that an edited test may have lost.

use super::Session;
use crate::cargo::Source;
use crate::discover;
use crate::model::LeftOut;
use crate::plan::{self, Candidate, Change, ChangedCode, Pool};
use crate::store::Stored;
use anyhow::Result;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

pub struct Choice {
    /// In the order of `nsmut list`.
    pub candidates: Vec<Candidate>,
    /// The ids that the shards of this run deal out among them.
    pub of_all_shards: Vec<String>,
    /// The packages whose tests may judge.
    pub judges: BTreeSet<String>,
    pub changed_code: ChangedCode,
    pub left_out: Vec<LeftOut>,
    pub weakening: Option<Weakening>,
}

/// A change that may have weakened tests.
pub struct Weakening {
    pub change: Change,
    /// The mutants outside the change that those tests may have detected.
    pub untouched: Vec<Candidate>,
}

impl Session {
    pub(super) fn choose(&self, source: &Source, stored: &Stored) -> Result<Choice> {
        let (project, progress) = (&self.project, &self.progress);
        let (workspace, options) = (&project.workspace, &project.settings.options);
        let read = |path: &Path| source.snapshot.read(&workspace.root.join(path));
        let change = progress.time("discover", || Change::of(project, &read))?;
        let read = |path: &Path| source.snapshot.read(&workspace.root.join(path));
        let Pool { mut candidates, changed_code, warnings, seen } = progress
            .time("discover", || Pool::gather(project, workspace, &read, change.as_ref()))?;
        project.settings.warnings.iter().chain(&warnings).for_each(|it| progress.warn(it));
        let mutated = candidates.iter().map(|it| it.mutant.file.as_str()).collect();
        let left_out =
            discover::left_out(workspace, &seen, &mutated, source.snapshot.rust_files(), &|path| {
                source.snapshot.read(path)
            });

        let is_touched = |it: &Candidate| change.as_ref().is_none_or(|change| change.touches(it));
        // Taken before narrowing, so that a narrowed run can reuse the verdicts of a whole one.
        let judges =
            plan::judges(project, workspace, candidates.iter().filter(|it| is_touched(it)))?;
        plan::narrow(project, &mut candidates, stored.misses.as_ref())?;
        let exposed = change.as_ref().map(|it| it.tests.exposed(workspace, options)).transpose()?;
        let exposed: HashSet<_> = exposed.into_iter().flatten().collect();
        candidates
            .retain(|it| is_touched(it) || (exposed.contains(&it.package) && it.skipped.is_none()));
        let of_all_shards = candidates.iter().map(|it| it.mutant.id.clone()).collect();

        // Each is dealt out apart, so that a shard asks the merge base about its own share alone.
        let (touched, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(is_touched);
        let [candidates, untouched] = [touched, others].map(|it| plan::shard(it, options.shard));
        let weakening =
            change.filter(|_| !untouched.is_empty()).map(|change| Weakening { change, untouched });
        Ok(Choice { candidates, of_all_shards, judges, changed_code, left_out, weakening })
    }
}
