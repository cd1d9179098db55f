//! `--since` where a change edits tests: what those tests reached, and detected, at the merge base.

use crate::cargo::Workspace;
use crate::engine::{Engines, Lab, Sink, Slot, Watch};
use crate::judge::Judgement;
use crate::model::Finding;
use crate::plan::{self, Candidate, Change, Pool};
use crate::project::Project;
use crate::sandbox;
use crate::snapshot::{Snapshot, Subject};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The project as it was at the merge base.
pub struct Base {
    folder: PathBuf,
    snapshot: Snapshot,
    workspace: Workspace,
    /// The mutants that the change leaves as they are.
    pub candidates: Vec<Candidate>,
}

impl Base {
    /// `untouched` holds the ids of those mutants.
    pub fn open(
        project: &Project,
        subject: &Subject,
        change: &Change,
        untouched: &BTreeSet<&String>,
    ) -> Result<Base> {
        let folder = project.build_folder().join("base");
        let snapshot = Snapshot::take(
            &Subject { instead: change.base.clone(), ..subject.clone() },
            &folder.join("source"),
        )?;
        let (spec, manifest) = (project.spec()?, &project.workspace.manifest);
        let at_base = |line: &[String]| {
            sandbox::on_host(&spec, &snapshot.binds(), &manifest.with_file_name(""), line)
        };
        let workspace = Workspace::load_with(manifest, &project.toolchain, at_base)?;
        let read = |path: &Path| snapshot.read(&workspace.root.join(path));
        let mut candidates = Pool::gather(project, &workspace, &read, None)?.candidates;
        candidates.retain(|it| {
            untouched.contains(&it.mutant.id) && it.skipped.is_none() && it.stale().is_none()
        });
        Ok(Base { folder, snapshot, workspace, candidates })
    }

    pub fn lab<'a>(&'a self, project: &'a Project, watch: &'a Watch) -> Result<Lab<'a>> {
        let packages = plan::judges(project, &self.workspace, self.candidates.iter())?;
        let lab = Lab::new(project, &self.snapshot, packages, watch)?;
        Ok(Lab { workspace: &self.workspace, folder: self.folder.clone(), is_history: true, ..lab })
    }

    /// The findings at the merge base for these ids.
    pub fn judge(
        &self,
        engines: &Engines,
        slots: &mut [Slot],
        ids: &BTreeSet<String>,
        hints: &HashMap<String, String>,
    ) -> Result<HashMap<String, Finding>> {
        let which =
            (0..self.candidates.len()).filter(|&at| ids.contains(&self.candidates[at].mutant.id));
        let findings = Findings::default();
        engines.judge_all(slots, which.collect(), hints, &findings)?;
        Ok(findings.0.into_inner().expect("no worker panics"))
    }
}

#[derive(Default)]
struct Findings(Mutex<HashMap<String, Finding>>);

impl Sink for Findings {
    fn judged(&self, candidate: &Candidate, judgement: Judgement) -> Result<()> {
        self.0
            .lock()
            .expect("no worker panics")
            .insert(candidate.mutant.id.clone(), judgement.finding);
        Ok(())
    }

    fn flaky(&self, _: &str) -> Result<()> {
        Ok(())
    }
}
