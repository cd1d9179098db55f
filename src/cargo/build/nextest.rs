//! Asks nextest which tests it would run, and how it would start each.

use super::{BuildOptions, CargoTest, TargetDir};
use crate::cargo::{Launch, shim};
use crate::model::Stop;
use crate::sandbox::Exit;
use crate::snapshot::remove;
use crate::workers::Worker;
use anyhow::{Context, Result};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

/// From the workspace root.
pub const NEXTEST_CONFIG: &str = ".config/nextest.toml";
/// In the target folder. With these two, nextest needs no Cargo.
const METADATA: &str = "nsmut-cargo-metadata.json";
const BINARIES: &str = "nsmut-binaries.json";

#[derive(Clone)]
pub struct NextestTest {
    pub executable: PathBuf,
    pub name: String,
    /// Runs this test alone.
    pub launch: Launch,
}

/// What `cargo nextest list` prints.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct List {
    rust_suites: BTreeMap<String, Suite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Suite {
    binary_path: PathBuf,
    testcases: BTreeMap<String, serde_json::Value>,
}

impl TargetDir {
    /// For a finished build.
    pub(super) fn ask_nextest(&self, worker: &mut Worker) -> Result<Vec<NextestTest>> {
        let metadata = self.answer(worker, self.builder.metadata())?;
        fs::write(self.folder.join(METADATA), metadata)?;
        let mut binaries = self.nextest("list", &[METADATA]);
        binaries.push(["--list-type=binaries-only", "--message-format=json"]);
        binaries.push(self.choice_of_build("test").into_iter().map(as_nextest_spells_it));
        binaries.env.extend(self.variables());
        fs::write(self.folder.join(BINARIES), self.answer(worker, binaries)?)?;

        let mut list = self.nextest("list", &[METADATA, BINARIES]);
        list.push(["--message-format=json".into()].into_iter().chain(self.choice_of_tests()));
        let list: List = serde_json::from_str(&self.answer(worker, list)?)
            .context("cannot read `cargo nextest list`")?;
        let mut launches = if self.has_scripts() { HashMap::new() } else { self.launches(worker)? };
        let mut tests = Vec::new();
        for (binary, Suite { binary_path, testcases }) in list.rust_suites {
            for (name, case) in testcases {
                if case["filter-match"]["status"] == "matches" {
                    let launch = launches.remove(&(binary_path.clone(), name.clone()));
                    let launch = launch.unwrap_or_else(|| self.through_nextest(&binary, &name));
                    tests.push(NextestTest { executable: binary_path.clone(), name, launch });
                }
            }
        }
        Ok(tests)
    }

    /// How nextest starts each test that it would try only once, by its program and name. To start
    /// these without nextest is several times quicker.
    fn launches(&self, worker: &mut Worker) -> Result<HashMap<(PathBuf, String), Launch>> {
        let (file, runner) = (self.folder.join(shim::LAUNCHES), &self.builder.command.runner);
        remove(&file)?;
        let mut run = self.nextest("run", &[METADATA, BINARIES]);
        run.push(self.overrides());
        run.push(["--no-tests=pass".into()].into_iter().chain(self.choice_of_tests()));
        run.env.extend(self.variables());
        run.env.insert(shim::UNDER_NEXTEST.into(), serde_json::to_string(runner)?);
        self.answer(worker, run)?;
        let mut launches = HashMap::new();
        for line in fs::read_to_string(&file).unwrap_or_default().lines() {
            let mut launch = self.as_for_users(serde_json::from_str(line)?);
            launch.env.remove(shim::UNDER_NEXTEST);
            if launch.env.get("NEXTEST_TOTAL_ATTEMPTS").is_some_and(|it| it == "1")
                && let Some(name) = launch.value("--exact")
            {
                let key = (launch.command[0].clone().into(), name.into());
                launch.command.splice(0..0, runner.iter().cloned());
                launches.insert(key, launch);
            }
        }
        remove(&file)?;
        Ok(launches)
    }

    /// Has nextest itself run one test, with its scripts and its retries.
    fn through_nextest(&self, binary: &str, name: &str) -> Launch {
        let mut run = self.nextest("run", &[METADATA, BINARIES]);
        run.push([format!("--filterset=binary_id(={binary})")]);
        run.push(["--ignore-default-filter", "--run-ignored=all", "--no-capture"]);
        run.push(["--status-level=none", "--final-status-level=none", "--", "--exact", name]);
        // A test that passes when it is tried again has not detected anything.
        run.env.insert("NEXTEST_FLAKY_RESULT".into(), "pass".into());
        self.as_for_users(run)
    }

    /// What a script starts or writes is there only for tests that nextest itself runs after it.
    fn has_scripts(&self) -> bool {
        let args = &self.builder.command.options.nextest_args;
        let path = self.workspace().root.join(NEXTEST_CONFIG);
        let table = self.builder.source.text(&path).unwrap_or_default().parse::<toml::Table>();
        args.settings.iter().any(|it| it.contains("config-file="))
            || !table.is_ok_and(|it| !it.contains_key("scripts") && !it.contains_key("script"))
    }

    fn nextest(&self, verb: &str, files: &[&str]) -> Launch {
        let CargoTest { options, .. } = &self.builder.command;
        let mut nextest = self.builder.cargo(["nextest", verb, "--color=never"]);
        let target_dir = self.workspace().target_dir.display();
        let flags = ["--cargo-metadata", "--binaries-metadata"].into_iter().zip(files);
        nextest.push(flags.map(|(flag, file)| format!("{flag}={target_dir}/{file}")));
        nextest.push(&options.nextest_args.settings);
        if files.contains(&BINARIES) {
            nextest.push(options.cargo_arg.iter().filter(|it| it.starts_with("--config=")));
        }
        nextest
            .env
            .extend(options.nextest_args.retries.clone().map(|it| ("NEXTEST_RETRIES".into(), it)));
        nextest
    }

    fn choice_of_tests(&self) -> Vec<String> {
        let options = &self.builder.command.options;
        [&options.nextest_args.choice[..], &["--".into()], &options.test_args].concat()
    }

    fn answer(&self, worker: &mut Worker, launch: Launch) -> Result<String> {
        let verb = launch.command[1].clone();
        let outcome =
            self.builder.run(worker, &self.build_view(), launch, BuildOptions::default())?;
        if outcome.exit != Exit::Code(0) {
            let said =
                outcome.stderr.find("error").map_or(&*outcome.stderr, |at| &outcome.stderr[at..]);
            let help = "install cargo-nextest, and check that `cargo nextest list` works with these arguments";
            anyhow::bail!(
                Stop::usage(format!("`cargo {verb}` fails\n{}", said.trim_end())).help(help)
            );
        }
        Ok(outcome.stdout)
    }
}

fn as_nextest_spells_it(cargo_arg: String) -> String {
    match cargo_arg.split_once('=') {
        Some(("--profile", name)) => format!("--cargo-profile={name}"),
        Some(("--jobs", count)) => format!("--build-jobs={count}"),
        _ => cargo_arg,
    }
}
