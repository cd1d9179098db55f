//! Gets the dependencies.

use super::{BuildOptions, Builder, CargoTest, Source};
use crate::cargo::{Config, Graph, Launch};
use crate::model::{Status, Stop};
use crate::sandbox::{self, Exit, View};
use crate::workers::Worker;
use anyhow::{Context, Result};
use std::path::Path;

impl Builder {
    /// Resolves the dependencies, and fetches those that are missing.
    pub fn resolve(&self, worker: &mut Worker, config: &Config, checkout: &Path) -> Result<Graph> {
        let options = &self.command.options;
        let Source { workspace, snapshot } = &*self.source;
        let fetch = |worker: &mut Worker| {
            config.refuse_own_programs(checkout)?;
            self.fetch(worker)
        };
        let root = &workspace.root;
        let mounts = snapshot.mounts_to_resolve(root);
        let may_fetch = !options.offline && !config.is_offline();
        let is_locked = snapshot.copy_of(&root.join("Cargo.lock")).exists();
        // Without a lock file, an offline Cargo would settle for whatever old versions are at hand.
        let mut fetched = may_fetch && !is_locked && workspace.has_outside_dependencies();
        if fetched {
            fetch(worker)?;
        }
        loop {
            let outcome = self.run(
                worker,
                &View::new(mounts.clone()),
                self.metadata(),
                BuildOptions::default(),
            )?;
            if outcome.exit == Exit::Code(0) {
                return Ok(Graph::of(
                    &serde_json::from_str(&outcome.stdout)
                        .context("cannot read `cargo metadata`")?,
                ));
            } else if fetched || !may_fetch {
                return Err(unresolved(&outcome.stderr).into());
            }
            fetch(worker)?;
            fetched = true;
        }
    }

    pub(super) fn metadata(&self) -> Launch {
        let CargoTest { options, target, .. } = &self.command;
        let mut metadata = self.cargo([
            "metadata",
            "--format-version=1",
            "--color=never",
            &format!("--filter-platform={target}"),
        ]);
        // The feature lists belong to chosen packages, which `cargo metadata` cannot be told.
        let has_features = options.all_features || !options.features.is_empty();
        metadata.push(
            has_features
                .then_some("--all-features")
                .into_iter()
                .chain(options.locked.then_some("--locked")),
        );
        metadata.push(self.settings());
        metadata
    }

    /// The arguments that every command of Cargo takes. They may patch or replace a dependency.
    pub(super) fn settings(&self) -> impl Iterator<Item = &String> {
        let args = self.command.options.cargo_arg.iter();
        args.filter(|it| it.starts_with("--config=") || it.starts_with("-Z"))
    }

    /// The one step with a network. It runs no code of the project's.
    fn fetch(&self, worker: &mut Worker) -> Result<()> {
        let CargoTest { toolchain, options, target, .. } = &self.command;
        self.progress.stage("Fetching", "dependencies");
        let cargo = toolchain.tool("cargo");
        let mut line =
            vec![cargo, "fetch".into(), "--color=never".into(), format!("--target={target}")];
        line.extend(self.settings().cloned());
        line.extend(options.locked.then(|| "--locked".into()));
        let cwd = self.source.workspace.manifest.with_file_name("");
        let mut fetch = sandbox::on_host(&worker.spec, &self.source.snapshot.binds(), &cwd, &line);
        toolchain.disarm(&mut fetch);
        let output = fetch.output().context("cannot run `cargo fetch`")?;
        if !output.status.success() {
            let said = worker.spec.secrets.redact(&String::from_utf8_lossy(&output.stderr));
            return Err(unresolved(&said).into());
        }
        worker.restart()
    }
}

fn unresolved(said: &str) -> Stop {
    let said = said.find("error").map_or(said, |at| &said[at..]).trim();
    Stop::new(Status::BaselineFails, format!("Cargo cannot get the dependencies\n{said}"))
        .help("`cargo fetch` must work in the project")
}
