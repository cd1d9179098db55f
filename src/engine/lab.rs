//! What both engines work in: a snapshot, its environment, and the sandboxes.

use super::limits::Budget;
use super::turns::Turns;
use super::{Slot, Watch};
use crate::cargo::{self, Graph, Workspace, shim};
use crate::project::Project;
use crate::sandbox::{Env, Exit, Job, Limits, Mount, Outcome, Sandbox, Spec, View};
use crate::snapshot::Snapshot;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

/// Cargo's JSON is read whole, up to this size.
const TOOL_OUTPUT: usize = 32 << 20;
/// A linker writes through a mapping, where a full disk is a signal.
const DISK_FULL: [&str; 3] =
    ["No space left on device", "Disk quota exceeded", "ld terminated with signal 7"];

pub struct Lab<'a> {
    pub project: &'a Project,
    /// The project's, or that of its merge base.
    pub workspace: &'a Workspace,
    pub snapshot: &'a Snapshot,
    /// For builds and layers.
    pub folder: PathBuf,
    /// The packages whose tests judge.
    pub packages: BTreeSet<String>,
    /// It is the merge base, whose failing tests are set aside.
    pub is_history: bool,
    pub watch: &'a Watch,
    pub spec: Spec,
    pub env: Env,
    pub budget: Budget,
    pub turns: Turns,
    /// Tests get a copy of the project, since one fails in an overlay.
    pub copies: AtomicBool,
}

impl<'a> Lab<'a> {
    pub fn new(
        project: &'a Project,
        snapshot: &'a Snapshot,
        packages: BTreeSet<String>,
        watch: &'a Watch,
    ) -> Result<Lab<'a>> {
        let (spec, budget) = (project.spec()?, Budget::of(&project.settings.options)?);
        Ok(Lab {
            workspace: &project.workspace,
            folder: project.build_folder(),
            env: project.environment(&spec),
            turns: Turns::new(budget.jobs, budget.for_sleepers()),
            budget,
            copies: AtomicBool::new(false),
            is_history: false,
            project,
            snapshot,
            packages,
            watch,
            spec,
        })
    }

    /// A view that no sandbox has mounted yet.
    pub fn view(mounts: Vec<Mount>) -> View {
        static GENERATION: AtomicU64 = AtomicU64::new(0);
        View { mounts, generation: GENERATION.fetch_add(1, Relaxed) }
    }

    /// A job for Cargo or a compiler.
    pub fn tool_job(&self, launch: cargo::Launch, limits: Limits) -> Job {
        let cargo::Launch { command, env, cwd } = launch;
        Job { command, env, cwd, limits, keep_bytes: TOOL_OUTPUT, ..Job::default() }
    }

    /// Runs such a job. A full disk must never pass for an error in the code.
    pub fn run_tool(&self, slot: &mut Slot, view: &View, job: &Job) -> Result<Outcome> {
        let outcome = slot.sandbox.run(view, job)?;
        let tells = |sign| outcome.stdout.contains(sign) || outcome.stderr.contains(sign);
        if outcome.exit != Exit::Code(0) && DISK_FULL.into_iter().any(tells) {
            let error = anyhow::Error::new(std::io::Error::from(std::io::ErrorKind::StorageFull));
            return Err(error.context(format!("cannot build in {}", self.folder.display())));
        }
        Ok(outcome)
    }

    pub fn cargo<S: Into<String>>(&self, args: impl IntoIterator<Item = S>) -> cargo::Launch {
        let toolchain = &self.project.toolchain;
        let mut launch = cargo::Launch {
            command: vec![toolchain.tool("cargo")],
            env: self.env.clone(),
            cwd: self.workspace.root.clone(),
        };
        // Cargo reads its config from where it is started.
        if let Some(folder) = self.workspace.manifest.parent() {
            launch.cwd = folder.into();
        }
        launch.push(args);
        let path = launch.env.entry("PATH".into()).or_default();
        *path = format!("{}:{path}", toolchain.sysroot.join("bin").display());
        launch.env.extend(
            [("CARGO_NET_OFFLINE", "true"), ("RUSTC_WRAPPER", "")]
                .map(|(k, v)| (k.into(), v.into())),
        );
        launch
    }

    pub fn start_slot(&self, index: usize) -> Result<Slot> {
        Ok(Slot { index, sandbox: Sandbox::start(&self.spec)? })
    }

    /// The resolved dependencies, and a worker for each job.
    pub fn start(&self) -> Result<(Graph, Vec<Slot>)> {
        let mut slots = vec![self.watch.time("sandbox", || self.start_slot(0))?];
        let graph = self.watch.time("resolve", || self.resolve(&mut slots[0]))?;
        for index in 1..self.budget.jobs {
            slots.push(self.watch.time("sandbox", || self.start_slot(index))?);
        }
        Ok((graph, slots))
    }

    /// The variables by which a test that calls Cargo gives itself away.
    pub fn noticing(&self) -> [(String, String); 2] {
        [
            ("RUSTC_WRAPPER".into(), shim::path(shim::NOTICE)),
            (shim::ORDERS.into(), self.orders(shim::Style::Plain, false)),
        ]
    }

    pub fn orders(&self, style: shim::Style, incremental: bool) -> String {
        let members = self.workspace.members.iter().map(|member| member.dir.clone()).collect();
        let orders = shim::Orders {
            style,
            incremental,
            began: SystemTime::now() - Duration::from_millis(10),
            members,
            target_dir: self.workspace.target_dir.clone(),
        };
        serde_json::json!(orders).to_string()
    }
}
