//! The mutants of this run: those that were asked for, and those that an edited test used to detect.

use super::Session;
use super::base::Killers;
use crate::cargo::Source;
use crate::model::Lines;
use crate::plan::{self, Candidate, Change, Pool};
use crate::snapshot::Subject;
use crate::store::Stored;
use anyhow::Result;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

pub struct Choice {
    /// In the order of `nsmut list`.
    pub candidates: Vec<Candidate>,
    /// The ids that the shards of this run deal out among them.
    pub of_all_shards: Vec<String>,
    /// The packages whose tests judge.
    pub judges: BTreeSet<String>,
    /// For the candidates outside the change.
    pub killers_at_base: Killers,
    pub unchecked: Vec<Lines>,
}

impl Session {
    pub(super) fn choose(
        &mut self,
        subject: &Subject,
        source: &Arc<Source>,
        stored: &Stored,
    ) -> Result<Choice> {
        let (project, progress) = (&*self.project.clone(), self.progress.clone());
        let (workspace, part) = (&project.workspace, project.settings.options.shard);
        let read = |path: &Path| source.snapshot.read(&workspace.root.join(path));
        let change = Change::of(project, &read)?;
        let Pool { mut candidates, unchecked, warnings } = progress
            .time("discover", || Pool::gather(project, workspace, &read, change.as_ref()))?;
        project
            .settings
            .warnings
            .iter()
            .chain(&warnings)
            .for_each(|warning| progress.warn(warning));

        let is_touched = |it: &Candidate| change.as_ref().is_none_or(|change| change.touches(it));
        // Taken before narrowing, so that a narrowed run can reuse the verdicts of a whole one.
        let mut judges =
            plan::judges(project, workspace, candidates.iter().filter(|it| is_touched(it)))?;
        plan::narrow(project, &mut candidates, stored.misses.as_ref())?;
        let weakening = change.as_ref().filter(|change| !change.tests.is_empty());
        candidates.retain(|it| is_touched(it) || (weakening.is_some() && it.skipped.is_none()));
        let of_all_shards = candidates.iter().map(|it| it.mutant.id.clone()).collect();

        // Each is dealt out apart, so that a shard asks the merge base about its own share alone.
        let (touched, others): (Vec<_>, Vec<_>) = candidates.iter().partition(|it| is_touched(it));
        let (touched, others) = (plan::shard(touched, part), plan::shard(others, part));
        let killers_at_base = match weakening {
            Some(change) if !others.is_empty() => {
                self.killers_at_base(subject, change, source, &others, &stored.hints)?
            }
            _ => Killers::new(),
        };
        let suspects = others.into_iter().filter(|it| killers_at_base.contains_key(&it.mutant.id));
        judges.extend(plan::judges(project, workspace, suspects.clone())?);
        let chosen: HashSet<_> =
            touched.into_iter().chain(suspects).map(|it| it.mutant.id.clone()).collect();
        candidates.retain(|it| chosen.contains(&it.mutant.id));
        Ok(Choice { candidates, of_all_shards, judges, killers_at_base, unchecked })
    }
}
