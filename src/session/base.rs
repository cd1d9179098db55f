//! `--since` where a change edits tests: what those tests reached, and detected, at the merge base.

use super::{RunMode, Session};
use crate::cargo::{Source, Workspace};
use crate::judge::Judgement;
use crate::model::{Status, count};
use crate::plan::{self, Candidate, Change, Pool};
use crate::sandbox;
use crate::schedule::{self, Sink};
use crate::snapshot::{Snapshot, Subject};
use crate::store::{self, key};
use anyhow::Result;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The tests that detected each mutant, by its id.
pub type Killers = HashMap<String, Vec<String>>;
type Hints = HashMap<String, String>;

impl Session {
    /// For those of `untouched` that an edited test reached at the merge base, and that were
    /// detected there. `now` is the project as it is.
    pub(super) fn killers_at_base(
        &mut self,
        subject: &Subject,
        change: &Change,
        now: &Arc<Source>,
        untouched: &[&Candidate],
        hints: &Hints,
    ) -> Result<Killers> {
        let now = self.builder(now.clone(), Default::default(), self.output.build_folder()?);
        let key = key::of_verdicts(&self.project, &self.spec, &now)?;
        let (key, path) =
            (key::of_base(&key, &change.commit, untouched)?, now.folder.join("base.json"));
        if let Ok((stored, killers)) = store::read_json::<(String, Killers)>(&path)
            && stored == key
            && !self.project.settings.options.fresh
        {
            return Ok(killers);
        }
        let killers = match self.find_killers(subject, change, untouched, hints) {
            // A merge base that does not build is no fault of the change.
            Err(error)
                if matches!(Status::of(&error), Some(Status::BaselineFails | Status::Usage)) =>
            {
                self.progress
                    .warn(format!("edited tests go unchecked, since at the merge base {error}"));
                return Ok(Killers::new());
            }
            result => result?,
        };
        store::write_json(&path, &(key, &killers))?;
        Ok(killers)
    }

    fn find_killers(
        &mut self,
        subject: &Subject,
        change: &Change,
        untouched: &[&Candidate],
        hints: &Hints,
    ) -> Result<Killers> {
        self.progress.stage("Checking", "what the edited tests detected at the merge base");
        let (project, folder) = (self.project.clone(), self.output.build_folder()?.join("base"));
        let subject = Subject { instead: change.base.clone(), ..subject.clone() };
        let (snapshot, manifest) =
            (Snapshot::take(&subject, &folder.join("source"))?, &project.workspace.manifest);
        let workspace = Workspace::load_with(manifest, &project.toolchain, |line| {
            sandbox::on_host(&self.spec, &snapshot.binds(), &manifest.with_file_name(""), line)
        })?;
        let read = |path: &Path| snapshot.read(&workspace.root.join(path));
        let candidates = Pool::gather(&project, &workspace, &read, None)?.candidates;
        let (candidates, mut killers) = (change.twins(candidates, untouched), Killers::new());
        if candidates.is_empty() {
            return Ok(killers);
        }

        let judges = plan::judges(&project, &workspace, candidates.iter())?;
        let builder = self.builder(Arc::new(Source { workspace, snapshot }), judges, folder);
        let engines = self.engines(&builder, candidates, RunMode::Stored)?;
        let reached = engines.reached_by(&change.tests);
        self.progress
            .stage("Testing", format!("{} at the merge base", count(reached.len(), "mutant")));
        schedule::judge_all(&engines, &mut self.pool, reached, hints, &mut killers)?;
        Ok(killers)
    }
}

impl Sink for Killers {
    fn judged(
        &mut self,
        candidate: &Candidate,
        Judgement { finding, .. }: Judgement,
    ) -> Result<()> {
        let id = &candidate.mutant.id;
        self.remove(id);
        self.extend(finding.verdict.is_detected().then(|| (id.clone(), finding.killed_by)));
        Ok(())
    }
}
