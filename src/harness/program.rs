//! Whatever can be run as a test.

use super::libtest::HarnessArgs;
use crate::cargo::{Builder, Built, CompiledDoctest, Doctests, Expected, Launch, Unit, shim};
use crate::config::Check;
use crate::judge::{Batch, TestList};
use crate::sandbox::Env;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Program {
    /// What its tests' names begin with.
    pub label: String,
    /// `None` for a check, which judges every package.
    pub package: Option<String>,
    pub launch: Launch,
    pub kind: ProgramKind,
    pub is_doctest: bool,
    /// The files that it was compiled from, as far as they are its own.
    pub files: Vec<PathBuf>,
    /// The stem of the unit that made it.
    pub unit: Option<String>,
    /// For one doctest, a hash of its code.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProgramKind {
    Libtest(HarnessArgs),
    /// One test of this name, whose exit status says all.
    Single {
        name: String,
        expected: Expected,
    },
    /// All the doctests of a package, as rustdoc runs them.
    Rustdoc,
}

impl Program {
    /// The test programs of a build, without doctests.
    pub(super) fn of_build(built: &Built, runner: &[String]) -> Vec<Program> {
        let unit =
            |path: &PathBuf| built.units.iter().find(|it| it.executable.as_ref() == Some(path));
        let by_cargo = built.launches.iter().cloned().filter_map(|mut launch| {
            let unit = unit(&launch.cwd.join(&launch.command[0]))?;
            let kind = if unit.rustc.has("--test") {
                ProgramKind::Libtest(HarnessArgs::parse(&launch.command.split_off(1)))
            } else {
                ProgramKind::Single {
                    name: unit.label.rsplit('/').next()?.into(),
                    expected: Expected::Success,
                }
            };
            launch.command.splice(0..0, runner.iter().cloned());
            Some(Program::of_unit(unit, launch, kind))
        });
        // nextest gives each test a process, and goes by its exit status.
        let by_nextest = built.nextest.iter().filter_map(|test| {
            let kind = ProgramKind::Single { name: test.name.clone(), expected: Expected::Success };
            Some(Program::of_unit(unit(&test.executable)?, test.launch.clone(), kind))
        });
        by_cargo.chain(by_nextest).collect()
    }

    fn of_unit(unit: &Unit, launch: Launch, kind: ProgramKind) -> Program {
        Program {
            label: unit.label.clone(),
            package: Some(unit.package.clone()),
            launch,
            kind,
            is_doctest: false,
            files: unit.files.iter().map(|file| shim::unmirrored(file)).collect(),
            unit: unit.rustc.stem(),
            text: None,
        }
    }

    pub(super) fn of_check(check: &Check, env: Env, cwd: PathBuf) -> Program {
        Program {
            label: "check".into(),
            package: None,
            launch: Launch { command: check.command.clone(), env, cwd },
            kind: ProgramKind::Single { name: check.name.clone(), expected: Expected::Success },
            is_doctest: false,
            files: Vec::new(),
            unit: None,
            text: None,
        }
    }

    pub(super) fn of_doctests(doctests: &Doctests, runner: &[String]) -> Vec<Program> {
        let program = |launch, kind, files| {
            let (label, package) =
                (format!("{}/doc", doctests.package), Some(doctests.package.clone()));
            Program {
                label,
                package,
                launch,
                kind,
                is_doctest: true,
                files,
                unit: None,
                text: None,
            }
        };
        let single = |CompiledDoctest { name, file, text, launch, expected }| Program {
            text: Some(text),
            ..program(launch, ProgramKind::Single { name, expected }, vec![file])
        };
        match doctests.compiled.clone() {
            Some(compiled) => compiled.into_iter().map(single).collect(),
            None => vec![program(doctests.rustdoc_test(runner), ProgramKind::Rustdoc, Vec::new())],
        }
    }

    /// The arguments that make it run the tests of `batch`. A `filtered` list may lack some of its tests.
    pub(super) fn args(
        &self,
        list: &TestList,
        batch: &Batch,
        filtered: bool,
        cores: usize,
    ) -> Vec<String> {
        let ProgramKind::Libtest(harness) = &self.kind else { return Vec::new() };
        let is_whole = !filtered && batch.tests.len() == list.groups[batch.group].tests.len();
        let names =
            || batch.tests.iter().map(|&test| list.tests[test].own_name().to_owned()).collect();
        let mut args = harness.to_run((!is_whole).then(names));
        if !harness.fixes_threads() && !self.launch.env.contains_key("RUST_TEST_THREADS") {
            // Tests that mostly sleep may as well sleep at once, as they do on a larger machine.
            let usage = list.usage(&batch.tests);
            let idle = usage.wall.saturating_sub(4 * usage.cpu).as_millis() as usize;
            let threads = if idle > 50 && !list.groups[batch.group].together { 16 } else { 0 };
            args.push(format!("--test-threads={}", threads.max(cores).min(batch.tests.len())));
        }
        args
    }
}

/// For services and checks: the project's binaries come first on their `PATH`.
pub fn command_env(builder: &Builder, built: &Built) -> Env {
    let mut env = builder.command.env.clone();
    let mut binaries =
        built.units.iter().filter(|unit| !unit.is_test && unit.label.contains("/bin/"));
    if let Some(folder) = binaries.find_map(|unit| unit.executable.as_ref()?.parent()) {
        let path = env.entry("PATH".into()).or_default();
        *path = format!("{}:{path}", folder.display());
    }
    builder.notice_cargo(&mut env);
    env
}
