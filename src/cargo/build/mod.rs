//! Runs Cargo and rustc in the sandbox, in target folders of nsmut's own.

mod failure;
mod features;
mod generated;
mod inputs;
mod layout;
mod nextest;
mod recheck;
mod records;
mod resolve;
mod runtime;
mod seed;
mod sweep;
mod target_dir;
mod test_build;
mod variant;

pub use failure::BuildFailure;
pub use nextest::{NEXTEST_CONFIG, NextestTest};
pub use sweep::sweep;
pub use target_dir::{ProjectView, TargetDir};
pub use test_build::{BuildOptions, Built};

use super::{Launch, Toolchain, Workspace, shim};
use crate::config::Options;
use crate::progress::Progress;
use crate::sandbox::{Env, Job, Limits, Outcome, View};
use crate::snapshot::Snapshot;
use crate::workers::Worker;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

/// Cargo's JSON is read whole, up to this size.
const TOOL_OUTPUT: usize = 32 << 20;

/// One version of the project's source: the working tree, or a merge base.
pub struct Source {
    pub workspace: Workspace,
    pub snapshot: Snapshot,
}

impl Source {
    /// The Rust files of the workspace's members.
    pub fn member_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.snapshot.rust_files().iter().filter(|path| self.workspace.owner(path).is_some())
    }

    pub fn text(&self, path: &std::path::Path) -> Option<String> {
        String::from_utf8(self.snapshot.read(path).ok()?).ok()
    }
}

/// The `cargo test` that the user asked for.
#[derive(Clone)]
pub struct CargoTest {
    pub toolchain: Toolchain,
    pub options: Options,
    pub env: Env,
    /// The triple that tests are built for, and the program that runs them there.
    pub target: String,
    pub runner: Vec<String>,
    /// The packages whose tests judge.
    pub packages: BTreeSet<String>,
    /// Services and checks need the binaries, which Cargo builds only for integration tests.
    pub needs_binaries: bool,
}

/// Builds one version of the source.
pub struct Builder {
    pub source: Arc<Source>,
    pub command: CargoTest,
    /// Holds the target folders.
    pub folder: PathBuf,
    /// For a build without a mutant.
    pub limits: Limits,
    pub progress: Progress,
}

impl Builder {
    /// Runs Cargo or a compiler. A full disk must never pass for an error in the code.
    pub(super) fn run(
        &self,
        worker: &mut Worker,
        view: &View,
        launch: Launch,
        options: BuildOptions,
    ) -> Result<Outcome> {
        let Launch { command, env, cwd } = launch;
        let job = Job {
            command,
            env,
            cwd,
            limits: options.limits.unwrap_or(self.limits),
            stop_at: options.stops_long_eval.then(|| test_build::LONG_EVAL.into()),
            keep_bytes: TOOL_OUTPUT,
            is_compiler: true,
            trace: options.notes_inputs,
            only_children: true,
            ..Job::default()
        };
        let outcome = worker.sandbox.run(view, &job)?;
        failure::check_room(&self.folder, &outcome)
            .with_context(|| format!("cannot build in {}", self.folder.display()))?;
        Ok(outcome)
    }

    fn cargo<S: Into<String>>(&self, args: impl IntoIterator<Item = S>) -> Launch {
        let CargoTest { toolchain, env, .. } = &self.command;
        // Cargo reads its config from where it is started.
        let cwd = self.source.workspace.manifest.with_file_name("");
        let mut launch = Launch { command: vec![toolchain.tool("cargo")], env: env.clone(), cwd };
        launch.push(args);
        let path = launch.env.entry("PATH".into()).or_default();
        *path = format!("{}:{path}", toolchain.sysroot.join("bin").display());
        let wrapper = toolchain.workspace_wrapper.clone().unwrap_or_default();
        launch.env.extend([
            ("CARGO_NET_OFFLINE".into(), "true".into()),
            ("RUSTC_WRAPPER".into(), String::new()),
            ("RUSTC_WORKSPACE_WRAPPER".into(), wrapper),
        ]);
        launch
    }

    /// Sets a rustc wrapper, so that we learn when a test runs Cargo.
    pub fn notice_cargo(&self, env: &mut Env) {
        env.insert("RUSTC_WRAPPER".into(), shim::path(shim::NOTICE));
        env.insert(shim::SETTINGS.into(), serde_json::json!(self.shim_settings()).to_string());
    }

    fn shim_settings(&self) -> shim::ShimSettings {
        let workspace = &self.source.workspace;
        shim::ShimSettings {
            style: shim::Style::Plain,
            incremental: false,
            optimised: false,
            began: SystemTime::UNIX_EPOCH,
            written: BTreeSet::new(),
            wrapper: self.command.toolchain.wrapper.clone(),
            members: workspace.members.iter().map(|member| member.dir.clone()).collect(),
            target_dir: workspace.target_dir.clone(),
        }
    }
}
