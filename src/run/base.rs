//! `--since` where a change edits tests: what those tests reached, and detected, at the merge base.

use crate::cargo::Workspace;
use crate::engine::{Engines, Lab, Sink, Watch};
use crate::journal::{self, key};
use crate::judge::Judgement;
use crate::model::{Status, Stop};
use crate::plan::{self, Candidate, Change, Pool};
use crate::project::Project;
use crate::report::count;
use crate::sandbox;
use crate::snapshot::{Snapshot, Subject};
use anyhow::Result;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

/// The tests that detected each mutant, by its id.
pub type Killers = HashMap<String, Vec<String>>;
type Hints = HashMap<String, String>;

/// The project as it was at the merge base.
pub struct Base<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
    pub change: &'a Change,
    pub watch: &'a Watch,
}

impl Base<'_> {
    /// For those of `untouched` that an edited test reached at the merge base, and that were
    /// detected there. `now` is the project as it is.
    pub fn killers(
        &self,
        now: &Snapshot,
        untouched: &[&Candidate],
        hints: &Hints,
    ) -> Result<Killers> {
        let Base { project, change, watch, .. } = *self;
        let lab = Lab::new(project, now, Default::default(), watch)?;
        let key = key::of_base(&lab, &change.commit, untouched)?;
        let path = project.build_folder().join("base.json");
        if let Ok((stored, killers)) = journal::read_json::<(String, Killers)>(&path)
            && stored == key
            && !project.settings.options.fresh
        {
            return Ok(killers);
        }
        let killers = match self.find_killers(untouched, hints) {
            // A merge base that does not build is no fault of the change.
            Err(error) if is_broken(&error) => {
                watch.warn(format!("edited tests go unchecked, since at the merge base {error}"));
                return Ok(Killers::new());
            }
            result => result?,
        };
        journal::write_json(&path, &(key, &killers))?;
        Ok(killers)
    }

    fn find_killers(&self, untouched: &[&Candidate], hints: &Hints) -> Result<Killers> {
        let Base { project, subject, change, watch } = *self;
        watch.stage("Checking", "what the edited tests detected at the merge base");
        let folder = project.build_folder().join("base");
        let subject = Subject { instead: change.base.clone(), ..subject.clone() };
        let snapshot = Snapshot::take(&subject, &folder.join("source"))?;
        let (spec, manifest) = (project.spec()?, &project.workspace.manifest);
        let workspace = Workspace::load_with(manifest, &project.toolchain, |line| {
            sandbox::on_host(&spec, &snapshot.binds(), &manifest.with_file_name(""), line)
        })?;
        let read = |path: &Path| snapshot.read(&workspace.root.join(path));
        let candidates = Pool::gather(project, &workspace, &read, None)?.candidates;
        let candidates = change.twins(candidates, untouched);
        if candidates.is_empty() {
            return Ok(Killers::new());
        }

        let judges = plan::judges(project, &workspace, candidates.iter())?;
        let lab = Lab::new(project, &snapshot, judges, watch)?;
        let lab = Lab { workspace: &workspace, folder, is_history: true, ..lab };
        let (graph, mut slots) = lab.start()?;
        let engines = Engines::prepare(&lab, &mut slots, &graph, &candidates)?;
        let reached = engines.reached_by(&change.tests);
        watch.stage("Testing", format!("{} at the merge base", count(reached.len(), "mutant")));
        let detected = Detected::default();
        engines.judge_all(&mut slots, reached, hints, &detected)?;
        Ok(detected.0.into_inner().expect("no worker panics"))
    }
}

fn is_broken(error: &anyhow::Error) -> bool {
    let status = error.downcast_ref::<Stop>().map(|stop| stop.status);
    matches!(status, Some(Status::BaselineFails | Status::Usage))
}

#[derive(Default)]
struct Detected(Mutex<Killers>);

impl Sink for Detected {
    fn judged(&self, candidate: &Candidate, Judgement { finding, .. }: Judgement) -> Result<()> {
        let (mut killers, id) = (self.0.lock().expect("no worker panics"), &candidate.mutant.id);
        killers.remove(id);
        killers.extend(finding.verdict.is_detected().then(|| (id.clone(), finding.killed_by)));
        Ok(())
    }

    /// The mutants that it killed are judged again.
    fn flaky(&self, _: &str) -> Result<()> {
        Ok(())
    }
}
