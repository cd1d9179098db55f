//! A command of the user's own, in the sandbox that tests get.

use super::Session;
use crate::cargo::ProjectView;
use crate::cargo::shim::Style;
use crate::engine::rebuild::PlainBuild;
use crate::harness::{command_env, services};
use crate::plan::{self, Pool};
use crate::sandbox::{Exit, Job, Mount, Sandbox, Spec, View};
use anyhow::Result;
use std::path::Path;

/// With the project as it is, and nothing built.
pub fn attach_live(spec: &Spec, mounts: Vec<Mount>, services_at: &Path, job: &Job) -> Result<Exit> {
    let (mut sandbox, view) = (Sandbox::start(spec)?, View::new(mounts));
    match services::restart(&mut sandbox, &view, &job.env, services_at)? {
        Err(failure) => Err(failure.stop().into()),
        Ok(_) => sandbox.attach(&view, job),
    }
}

impl Session {
    /// With the project built, and with the mutant applied that it names, if any.
    pub fn attach(&mut self, job: &Job) -> Result<Exit> {
        let project = self.project.clone();
        let (source, workspace) = (self.snapshot(&project.subject())?, &project.workspace);
        let (mut candidates, mut packages) = (Vec::new(), workspace.names().into_iter().collect());
        if !project.only.is_empty() {
            let read = |path: &Path| source.snapshot.read(&workspace.root.join(path));
            candidates = Pool::gather(&project, workspace, &read, None)?.candidates;
            plan::narrow(&project, &mut candidates, None)?;
            packages = plan::judges(&project, workspace, candidates.iter())?;
        }
        let builder = self.builder(source, packages, self.output.build_folder()?);
        let (graph, worker) = (self.resolve(&builder)?, self.pool.first()?);
        let plain = PlainBuild::new(&builder, worker, &graph, Style::Plain, &self.resources)?;
        let dir = plain.dir.copy_for(worker.index)?;
        if let Some(mutant) = candidates.first()
            && let Err(failed) = plain.mutate(worker, &dir, mutant, false)?
        {
            let error = failed.finding.evidence.unwrap_or_default();
            self.progress.warn(format!("the mutant does not build\n{error}"));
        }
        let (view, env) =
            (dir.test_view(ProjectView::Overlay), command_env(&builder, &plain.built));
        match services::restart(&mut worker.sandbox, &view, &env, &workspace.root)? {
            Err(failure) if candidates.is_empty() => return Err(failure.stop().into()),
            Err(failure) => self.progress.warn(failure.stop().message),
            Ok(_) => {}
        }
        worker.sandbox.attach(&view, &Job { env, ..job.clone() })
    }
}
