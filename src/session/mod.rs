//! Owns a project's output folder and workers, and serves one run after another.

mod advice;
mod base;
mod bounds;
mod choice;
mod early_end;
mod feature_sets;
mod judges;
mod lost_kills;
mod needed_features;
mod observe;
mod rounds;
mod run;
mod set_verdicts;
mod shell;
mod stored;
mod tally;
mod variant;
mod withheld;

pub use feature_sets::journal_of_set;
pub use run::{Ended, RunMode};
pub use shell::attach_live;
pub use variant::Variant;

use crate::baseline::Earlier;
use crate::cargo::{Builder, CargoTest, Graph, Source};
use crate::engine::Engines;
use crate::harness::{TestFilter, TestRunner};
use crate::plan::Candidate;
use crate::progress::Progress;
use crate::project::Project;
use crate::reuse::Reuse;
use crate::sandbox::{Cancel, Spec};
use crate::snapshot::{Snapshot, Subject};
use crate::store::{Output, key};
use crate::workers::{Pool, Resources};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

pub struct Session {
    pub project: Arc<Project>,
    pub output: Output,
    progress: Progress,
    resources: Resources,
    spec: Spec,
    pool: Pool,
}

impl Session {
    /// Locks the output folder. Runs no project code.
    pub fn open(project: Project, progress: Progress) -> Result<Session> {
        let (spec, resources) = (project.spec()?, Resources::of(&project.settings.options)?);
        let (output, pool) = (Output::lock(&project.output)?, Pool::new(spec.clone(), &resources));
        Ok(Session { project: project.into(), output, progress, resources, spec, pool })
    }

    /// What ends the next run from another thread.
    pub fn canceller(&mut self) -> Cancel {
        if self.spec.cancel.is_cancelled() {
            self.spec.cancel = Cancel::default();
            self.restart_workers();
        }
        self.spec.cancel.clone()
    }

    fn restart_workers(&mut self) {
        self.pool = Pool::new(self.spec.clone(), &self.resources);
    }

    /// Goes on with the project as it is now. The workers stay if it asks the same of them.
    pub fn reopen(&mut self, project: Project) -> Result<()> {
        let asks = |it: &Project| {
            let options = &it.settings.options;
            anyhow::Ok((key::of_settings(it, &it.spec()?)?, options.jobs, it.output.clone()))
        };
        if asks(&project)? != asks(&self.project).unwrap_or_default() {
            (self.spec, self.resources) =
                (project.spec()?, Resources::of(&project.settings.options)?);
            self.restart_workers();
        }
        if project.output != self.project.output {
            self.output = Output::lock(&project.output)?;
        }
        self.project = project.into();
        Ok(())
    }

    /// The working tree as it is now.
    fn snapshot(&self, subject: &Subject) -> Result<Arc<Source>> {
        let snapshot = Snapshot::take(subject, &self.output.build_folder()?.join("source"))?;
        Ok(Arc::new(Source { workspace: self.project.workspace.clone(), snapshot }))
    }

    /// Builds `source` in `folder`, with the tests of `packages`.
    fn builder(
        &self,
        source: Arc<Source>,
        packages: BTreeSet<String>,
        folder: PathBuf,
    ) -> Arc<Builder> {
        let (project, settings) = (&self.project, &self.project.settings);
        let command = CargoTest {
            toolchain: project.toolchain.clone(),
            options: settings.options.clone(),
            env: project.environment(&self.spec),
            target: project.target(),
            runner: project.runner(),
            needs_binaries: !(settings.tables.service.is_empty()
                && settings.tables.check.is_empty()),
            packages,
        };
        let (limits, progress) = (self.resources.for_build(), self.progress.clone());
        Arc::new(Builder { source, command, folder, limits, progress })
    }

    fn resolve(&mut self, builder: &Builder) -> Result<Graph> {
        let worker = self.progress.time("sandbox", || self.pool.first())?;
        self.progress.time("resolve", || {
            builder.resolve(worker, &self.project.cargo_config, self.project.checkout())
        })
    }

    /// Builds the candidates, and runs the baseline.
    fn engines(
        &mut self,
        builder: &Arc<Builder>,
        graph: Graph,
        candidates: Vec<Candidate>,
        filter: Option<TestFilter>,
        mode: RunMode,
        reuse: Option<&mut Reuse>,
    ) -> Result<Engines> {
        let tables = &self.project.settings.tables;
        let runner = TestRunner {
            resources: self.resources,
            checks: tables.check.clone(),
            pty: tables.sandbox.pty,
            root: builder.source.workspace.root.clone(),
            started: Instant::now(),
            filter,
            echo: (mode == RunMode::Replay).then(|| self.progress.clone()),
        };
        let mut incremental = self.project.is_narrowed() || mode == RunMode::Watch;
        let earlier: &mut dyn Earlier = match reuse {
            Some(reuse) => {
                reuse.before_build(builder, &graph)?;
                incremental |= reuse.has_verdicts();
                reuse
            }
            None => &mut (),
        };
        Engines::prepare(
            builder.clone(),
            runner.into(),
            &mut self.pool,
            graph,
            candidates,
            incremental,
            earlier,
        )
    }
}
