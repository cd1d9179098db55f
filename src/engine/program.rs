//! Whatever can be run as a test, and what its exit means.

use super::build::Built;
use super::libtest::{self, HarnessArgs, Results};
use super::{Lab, Slot};
use crate::cargo::Launch;
use crate::judge::{Attempt, Batch, End, Excess, Roster};
use crate::model::{Status, Stop};
use crate::sandbox::{Env, Exit, Job, Limit, Outcome, View};
use anyhow::Result;
use std::collections::{HashMap, HashSet};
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
            let files =
                unit.files.iter().map(|file| crate::cargo::shim::unmirrored(file)).collect();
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
            trace: true,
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

    /// What a run of `batch` says about its tests.
    pub fn read(&self, roster: &Roster, batch: &Batch, outcome: Outcome) -> Attempt {
        let Outcome { exit, stdout, stderr, usage, blocked, .. } = outcome;
        let mut attempt = Attempt { usage, blocked, ..Attempt::default() };
        let must_fail =
            matches!(self.kind, Kind::Whole { must_fail: true, .. } | Kind::Refusal { .. });
        attempt.end = match exit {
            Exit::Over(limit) => End::Over(Excess::Limit(limit)),
            Exit::NotStarted(_) => End::Failed,
            _ if (exit == Exit::Code(0)) != must_fail => End::Passed,
            _ => End::Failed,
        };
        let results = Results::parse(&stdout);
        if let Kind::Libtest(_) = self.kind {
            let ids: HashMap<_, _> =
                batch.tests.iter().map(|&test| (roster.tests[test].own_name(), test)).collect();
            let known = |names: &[&str]| {
                let mut tests: Vec<_> =
                    names.iter().filter_map(|name| ids.get(name).copied()).collect();
                tests.sort_unstable();
                tests
            };
            attempt.passed = known(&results.passed);
            if attempt.end == End::Failed {
                attempt.failed = known(&results.failed);
                // With every test reported, the failed ones are known and the rest have passed.
                if results.ran.is_some() && !attempt.failed.is_empty() {
                    attempt.passed = batch
                        .tests
                        .iter()
                        .copied()
                        .filter(|it| !attempt.failed.contains(it))
                        .collect();
                }
            } else if attempt.end == End::Passed && results.ran.is_none() {
                attempt.end = End::Cut;
            }
        } else if self.kind == Kind::Rustdoc && attempt.end == End::Failed {
            attempt.name = results.failed.first().map(|name| format!("{} {name}", self.label));
            if stdout.contains("Couldn't compile the test.") {
                attempt.end = End::Unbuildable;
            }
        }
        if attempt.end == End::Passed {
            attempt.passed = batch.tests.clone();
        }
        let failed = results.failed.first().map(|name| name.to_string());
        attempt.log = stdout + &stderr;
        let words = || libtest::failure_message(&attempt.log, failed.as_deref());
        attempt.message = match (attempt.end, &exit) {
            (End::Passed, _) => String::new(),
            (End::Cut, _) => "the process left with status 0 before its tests had ended".into(),
            (End::Failed, Exit::Code(0)) => "it should have failed, and did not".into(),
            (_, Exit::Code(101)) => words(),
            (End::Over(_), _) => ending(&exit),
            _ => format!("{}\n{}", ending(&exit), words()).trim_end().to_owned(),
        };
        attempt
    }
}

pub fn ending(exit: &Exit) -> String {
    match exit {
        Exit::Code(code) => format!("it exited with status {code}"),
        Exit::Signal(number) => match nix::sys::signal::Signal::try_from(*number) {
            Ok(signal) => format!("it died of {signal}"),
            Err(_) => format!("it died of signal {number}"),
        },
        Exit::Over(Limit::Wall) => "it did not end in time".into(),
        Exit::Over(Limit::Cpu) => "it kept computing past its limit".into(),
        Exit::Over(Limit::Memory) => "it went over its memory limit".into(),
        Exit::Over(Limit::Disk) => "it went over its limit of scratch disk".into(),
        Exit::Over(Limit::Output) => "it went over its output limit".into(),
        Exit::Over(Limit::Tasks) => "it went over its limit of threads and processes".into(),
        Exit::Stopped => "it failed".into(),
        Exit::NotStarted(why) => format!("it could not be started: {why}"),
    }
}
