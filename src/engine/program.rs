//! Whatever can be run as a test.

use super::build::Built;
use super::libtest::{self, HarnessArgs};
use super::outcome::ending;
use super::{Lab, Slot};
use crate::cargo::{Launch, shim};
use crate::judge::{Batch, Roster};
use crate::model::{Status, Stop};
use crate::sandbox::{Env, Exit, Job, View};
use anyhow::Result;
use std::collections::HashSet;
use std::path::PathBuf;

/// Of each stream of a test, this much is kept, and this much more for each test in the batch.
const KEPT: (usize, usize) = (32 << 10, 256);

#[derive(Clone, Debug)]
pub struct Program {
    /// What its tests' names begin with.
    pub label: String,
    /// `None` for a check, which judges every package.
    pub package: Option<String>,
    pub launch: Launch,
    pub kind: Kind,
    pub is_doctest: bool,
    /// The files that it was compiled from, as far as they are its own.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Libtest(HarnessArgs),
    /// One test of this name, whose exit status says all.
    Whole {
        name: String,
        must_fail: bool,
    },
    /// A `compile_fail` doctest: the program is the compiler.
    Refusal {
        name: String,
    },
    /// All the doctests of a package, as rustdoc runs them.
    Rustdoc,
}

impl Program {
    /// The test programs of a build and the checks, without doctests.
    pub fn all(lab: &Lab, built: &Built) -> Vec<Program> {
        let runner = lab.project.runner();
        let mut programs = Vec::new();
        for mut launch in built.launches.iter().cloned() {
            let path = launch.cwd.join(&launch.command[0]);
            let Some(unit) =
                built.units.iter().find(|unit| unit.executable.as_ref() == Some(&path))
            else {
                continue;
            };
            let kind = if unit.rustc.has("--test") {
                Kind::Libtest(HarnessArgs::parse(&launch.command.split_off(1)))
            } else {
                Kind::Whole {
                    name: unit.label.rsplit('/').next().unwrap_or_default().into(),
                    must_fail: false,
                }
            };
            launch.command.splice(0..0, runner.clone());
            let files = unit.files.iter().map(|file| shim::unmirrored(file)).collect();
            programs.push(Program {
                label: unit.label.clone(),
                package: Some(unit.package.clone()),
                launch,
                kind,
                is_doctest: false,
                files,
            });
        }
        let env = Program::command_env(lab, built);
        programs.extend(lab.project.settings.tables.check.iter().map(|check| Program {
            label: "check".into(),
            package: None,
            launch: Launch {
                command: check.command.clone(),
                env: env.clone(),
                cwd: lab.workspace.root.clone(),
            },
            kind: Kind::Whole { name: check.name.clone(), must_fail: false },
            is_doctest: false,
            files: Vec::new(),
        }));
        programs
    }

    /// For services and checks: the project's binaries come first on their `PATH`.
    pub fn command_env(lab: &Lab, built: &Built) -> Env {
        let mut env = lab.env.clone();
        let binaries =
            built.units.iter().filter(|unit| !unit.is_test && unit.label.contains("/bin/"));
        if let Some(folder) = binaries.filter_map(|unit| unit.executable.as_ref()?.parent()).next()
        {
            let path = env.entry("PATH".into()).or_default();
            *path = format!("{}:{path}", folder.display());
        }
        env.extend(lab.noticing());
        env
    }

    fn job_with(&self, lab: &Lab, args: Vec<String>, tests: usize) -> Job {
        let Launch { command, env, cwd } = self.launch.clone();
        let pty = lab.project.settings.tables.sandbox.pty;
        Job {
            command: [command, args].concat(),
            env,
            cwd,
            pty,
            foresee: lab.spec.services.is_empty(),
            keep_bytes: KEPT.0 + KEPT.1 * tests,
            ..Job::default()
        }
    }

    /// The names of its tests.
    pub fn list(&self, lab: &Lab, slot: &mut Slot, view: &View) -> Result<Vec<String>> {
        let args = match &self.kind {
            Kind::Libtest(args) => args,
            Kind::Whole { name, .. } | Kind::Refusal { name } => return Ok(vec![name.clone()]),
            Kind::Rustdoc => return Ok(vec!["doctests".into()]),
        };
        let mut list = |extra: &[&str]| {
            let args = args
                .to_run(None)
                .into_iter()
                .chain(extra.iter().map(|it| it.to_string()))
                .collect();
            let limits = lab.budget.for_baseline(super::limits::FIRST_WAIT);
            let outcome = slot
                .sandbox
                .run(view, &Job { limits, pty: false, ..self.job_with(lab, args, 1 << 18) })?;
            if outcome.exit != Exit::Code(0) {
                let message = format!(
                    "`{}` cannot list its tests: {}\n{}",
                    self.label,
                    ending(&outcome.exit),
                    outcome.stderr.trim_end()
                );
                anyhow::bail!(
                    Stop::new(Status::BaselineFails, message)
                        .help("check the arguments after `--`")
                );
            }
            Ok(libtest::listed(&outcome.stdout))
        };
        let mut names = list(&["--list"])?;
        if !names.is_empty() && !args.runs_ignored() {
            let ignored: HashSet<_> = list(&["--list", "--ignored"])?.into_iter().collect();
            names.retain(|name| !ignored.contains(name));
        }
        Ok(names)
    }

    pub fn job(&self, lab: &Lab, roster: &Roster, batch: &Batch) -> Job {
        let Kind::Libtest(harness) = &self.kind else {
            return self.job_with(lab, Vec::new(), 1 << 10);
        };
        let is_whole = batch.tests.len() == roster.groups[batch.group].tests.len();
        let names =
            || batch.tests.iter().map(|&test| roster.tests[test].own_name().to_owned()).collect();
        let mut args = harness.to_run((!is_whole).then(names));
        if !harness.fixes_threads() && !self.launch.env.contains_key("RUST_TEST_THREADS") {
            // Tests that mostly sleep may as well sleep at once, as they do on a larger machine.
            let usage = roster.usage(&batch.tests);
            let idle = usage.wall.saturating_sub(4 * usage.cpu).as_millis() as usize;
            let threads = if idle > 50 && !roster.groups[batch.group].together { 16 } else { 0 };
            args.push(format!(
                "--test-threads={}",
                threads.max(lab.budget.cores).min(batch.tests.len())
            ));
        }
        self.job_with(lab, args, batch.tests.len())
    }
}
