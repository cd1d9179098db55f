//! Gets the dependencies.

use super::{Lab, Slot};
use crate::cargo::Graph;
use crate::model::{Status, Stop};
use crate::sandbox::{self, Exit, Mount};
use anyhow::{Context, Result};

impl Lab<'_> {
    /// Resolves the dependencies, and fetches those that are missing.
    pub fn resolve(&self, slot: &mut Slot) -> Result<Graph> {
        let options = &self.project.settings.options;
        let target = self.project.target();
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
        // Cargo may have to write the lock file.
        let mut mounts = self.snapshot.mounts(None);
        let root = &self.workspace.root;
        mounts.push(Mount::Writable { at: root.clone(), folder: self.snapshot.copy_of(root) });
        let inner = mounts.iter().filter(|it| it.at().starts_with(root) && it.at() != root);
        mounts.extend(inner.cloned().collect::<Vec<_>>());
        let job = self.tool_job(metadata, self.budget.for_build());
        let may_fetch = !options.offline && !self.project.cargo_config.is_offline();
        let is_locked = self.snapshot.copy_of(&root.join("Cargo.lock")).exists();
        // Without a lock file, an offline Cargo would settle for whatever old versions are at hand.
        let mut fetched = may_fetch && !is_locked && self.workspace.has_outside_dependencies();
        if fetched {
            self.fetch(&target, slot)?;
        }
        loop {
            let outcome = self.run_tool(slot, &Lab::view(mounts.clone()), &job)?;
            if outcome.exit == Exit::Code(0) {
                return Ok(Graph::of(
                    &serde_json::from_str(&outcome.stdout)
                        .context("cannot read `cargo metadata`")?,
                ));
            } else if fetched || !may_fetch {
                return Err(unresolved(&outcome.stderr).into());
            }
            self.fetch(&target, slot)?;
            fetched = true;
        }
    }

    /// The one step with a network. It runs no code of the project's.
    fn fetch(&self, target: &str, slot: &mut Slot) -> Result<()> {
        self.watch.stage("Fetching", "dependencies");
        let cargo = self.project.toolchain.tool("cargo");
        let mut line =
            vec![cargo, "fetch".into(), "--color=never".into(), format!("--target={target}")];
        line.extend(self.project.settings.options.locked.then(|| "--locked".into()));
        let cwd = self.workspace.manifest.with_file_name("");
        let mut fetch = sandbox::on_host(&self.spec, &self.snapshot.binds(), &cwd, &line);
        self.project.toolchain.disarm(&mut fetch);
        self.project.cargo_config.refuse_own_programs(self.project.checkout())?;
        let output = fetch.output().context("cannot run `cargo fetch`")?;
        if !output.status.success() {
            return Err(unresolved(&String::from_utf8_lossy(&output.stderr)).into());
        }
        // A running sandbox does not see what was added to Cargo's home since its start.
        *slot = self.start_slot(slot.index)?;
        Ok(())
    }
}

fn unresolved(said: &str) -> Stop {
    let said = said.find("error").map_or(said, |at| &said[at..]).trim();
    Stop::new(Status::BaselineFails, format!("Cargo cannot get the dependencies\n{said}"))
        .help("`cargo fetch` must work in the project")
}
