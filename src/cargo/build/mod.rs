//! Runs Cargo and rustc in the sandbox, in target folders of nsmut's own.

mod features;
mod inputs;
mod recheck;
mod records;
mod resolve;
mod runtime;
mod seed;
mod target_dir;
mod test_build;

pub use target_dir::{ProjectView, TargetDir};
pub use test_build::{BuildFailure, BuildOptions, Built};

use super::{Launch, Toolchain, Workspace, shim};
use crate::config::Options;
use crate::progress::Progress;
use crate::sandbox::{Env, Exit, Job, Limits, Outcome, View};
use crate::snapshot::Snapshot;
use crate::workers::Worker;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// Cargo's JSON is read whole, up to this size.
const TOOL_OUTPUT: usize = 32 << 20;
/// A linker writes through a mapping, where a full disk is a signal.
const DISK_FULL: [&str; 3] =
    ["No space left on device", "Disk quota exceeded", "ld terminated with signal 7"];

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
        let tells = |sign| outcome.stdout.contains(sign) || outcome.stderr.contains(sign);
        if outcome.exit != Exit::Code(0) && DISK_FULL.into_iter().any(tells) {
            let error = anyhow::Error::new(std::io::Error::from(std::io::ErrorKind::StorageFull));
            return Err(error.context(format!("cannot build in {}", self.folder.display())));
        }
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
        launch.env.extend(
            [("CARGO_NET_OFFLINE", "true"), ("RUSTC_WRAPPER", "")]
                .map(|(k, v)| (k.into(), v.into())),
        );
        launch
    }

    /// Sets a rustc wrapper, so that we learn when a test runs Cargo.
    pub fn notice_cargo(&self, env: &mut Env) {
        env.insert("RUSTC_WRAPPER".into(), shim::path(shim::NOTICE));
        env.insert(shim::SETTINGS.into(), self.shim_settings(shim::Style::Plain, false));
    }

    fn shim_settings(&self, style: shim::Style, incremental: bool) -> String {
        let workspace = &self.source.workspace;
        let settings = shim::ShimSettings {
            style,
            incremental,
            began: SystemTime::now() - Duration::from_millis(10),
            members: workspace.members.iter().map(|member| member.dir.clone()).collect(),
            target_dir: workspace.target_dir.clone(),
        };
        serde_json::json!(settings).to_string()
    }
}
