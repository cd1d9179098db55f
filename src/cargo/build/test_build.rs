//! `cargo test`, up to the point where a test would run.

use super::{BuildFailure, CargoTest, NextestTest, TargetDir};
use crate::cargo::{self, CompileError, Config, Launch, Unit, shim};
use crate::sandbox::{Footprint, Limits, Usage};
use crate::workers::Worker;
use anyhow::Result;
use cargo_metadata::Message;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(super) const LONG_EVAL: &str = r#""code":"long_running_const_eval""#;

#[derive(Clone, Default)]
pub struct Built {
    pub units: Vec<Unit>,
    /// What Cargo would run: each test program, and rustdoc without its own name.
    pub launches: Vec<Launch>,
    /// With nextest, these stand in for `launches`. The build of a mutant has none.
    pub nextest: Vec<NextestTest>,
    pub usage: Usage,
    /// Some constant takes long unmutated, and the project allows that.
    pub has_long_eval: bool,
    /// The files in which each function tells that it was entered.
    pub probed: BTreeSet<PathBuf>,
    /// The target folder on the host, and all that its builds have looked at.
    pub folder: PathBuf,
    pub inputs: Footprint,
}

#[derive(Clone, Copy, Default)]
pub struct BuildOptions {
    /// In place of those of an unmutated build.
    pub limits: Option<Limits>,
    /// End the build when rustc finds that a constant takes very long.
    pub stops_long_eval: bool,
    /// How many compilers may run at once.
    pub cores: Option<usize>,
    /// Trace what the processes that Cargo starts look at. An unmutated build always does.
    pub notes_inputs: bool,
}

impl TargetDir {
    pub fn build(
        &self,
        worker: &mut Worker,
        options: BuildOptions,
    ) -> Result<Result<Built, BuildFailure>> {
        let (command, outdated) = (&self.builder.command, self.outdate_rewritten()?);
        let members =
            self.workspace().members.iter().filter(|it| command.packages.contains(&it.name));
        let needs_binaries =
            command.needs_binaries && members.flat_map(|it| &it.targets).any(|it| it.is_bin());
        let mut built = Built { folder: self.folder.clone(), ..Built::default() };
        let mut has_libraries = false;
        let notes_inputs = options.notes_inputs || options.limits.is_none();
        let options = BuildOptions { notes_inputs, ..options };
        for verb in ["build", "test"].into_iter().filter(|verb| needs_binaries || *verb == "test") {
            let outcome = loop {
                let inputs = options.notes_inputs.then(|| self.take_inputs()).transpose()?;
                let cargo = self.cargo(verb, options.cores);
                let outcome = self.builder.run(worker, &self.build_view(), cargo, options)?;
                if let Some(inputs) = inputs {
                    built.inputs = self.store_inputs(inputs, &outcome.footprint)?;
                }
                if !self.wrote_anew(&outcome)? {
                    break outcome;
                }
            };
            self.layer.mark_built()?;
            built.usage.wall += outcome.usage.wall;
            built.usage.disk += outcome.usage.disk;
            built.usage.memory = built.usage.memory.max(outcome.usage.memory);
            built.has_long_eval |= outcome.stdout.contains(LONG_EVAL);
            let (mut artifacts, mut errors) = (Vec::new(), Vec::new());
            for line in outcome.stdout.lines() {
                if let Some(launch) = line.strip_prefix(shim::CAPTURED) {
                    built.launches.push(self.as_for_users(serde_json::from_str(launch)?));
                } else if line.contains("path+file:") || line.contains(r#""level":"error""#) {
                    match serde_json::from_str(line) {
                        Ok(Message::CompilerArtifact(artifact)) => artifacts.push(artifact),
                        Ok(Message::CompilerMessage(it)) => {
                            errors.extend(CompileError::of(&it.message, &self.workspace().root))
                        }
                        _ => {}
                    }
                }
            }
            if let Some(failure) = BuildFailure::of(&outcome, errors)? {
                return Ok(Err(failure));
            }
            has_libraries |= outcome.stdout.contains("dylib\"");
            for artifact in artifacts {
                built.units.extend(self.unit(&artifact)?);
            }
            if options.limits.is_none() {
                self.note_use(&outcome.stdout, &built.units)?;
            }
        }
        outdated.forget()?;
        if command.options.uses_nextest() {
            if options.limits.is_none() {
                built.nextest = self.ask_nextest(worker)?;
            }
            return Ok(Ok(built));
        }
        anyhow::ensure!(
            !built.launches.is_empty() || !built.units.iter().any(|unit| unit.is_test),
            "Cargo ran the tests itself, past the runner that nsmut gave it"
        );
        let is_dynamic =
            |unit: &Unit| unit.rustc.command.iter().any(|it| it.contains("prefer-dynamic"));
        if self.style == shim::Style::Woven && !has_libraries && !built.units.iter().any(is_dynamic)
        {
            built.launches.iter_mut().for_each(|launch| self.shorten_library_path(launch));
        }
        Ok(Ok(built))
    }

    fn cargo(&self, verb: &str, cores: Option<usize>) -> Launch {
        let options = &self.builder.command.options;
        let mut cargo = self.builder.cargo([verb, "--message-format=json", "--color=never"]);
        cargo.push(self.choice_of_build(verb));
        if verb == "test" && options.uses_nextest() {
            cargo.push(["--no-run"]);
        } else if verb == "test" {
            cargo.push(["--"]);
            cargo.push(&options.test_args);
        }
        cargo.env.extend(self.variables());
        cargo.env.extend(cores.map(|cores| ("CARGO_BUILD_JOBS".into(), cores.to_string())));
        cargo
    }

    /// The arguments that say what `cargo VERB` builds, and where.
    pub(super) fn choice_of_build(&self, verb: &str) -> Vec<String> {
        let CargoTest { options, packages, .. } = &self.builder.command;
        let members =
            self.workspace().members.iter().filter(|member| packages.contains(&member.name));
        let mut args: Vec<_> = members.map(|member| format!("--package={}", member.id)).collect();
        args.extend(cargo::feature_args(options));
        args.extend(options.profile.iter().map(|name| format!("--profile={name}")));
        if verb == "test" {
            args.extend_from_slice(&options.cargo_arg);
        } else {
            args.extend(cargo::for_any_build(&options.cargo_arg).into_iter().cloned());
        }
        args.extend(self.overrides());
        args
    }

    /// For what the user sets with `--config`, which beats [`TargetDir::variables`].
    pub(super) fn overrides(&self) -> impl Iterator<Item = String> {
        let CargoTest { options, target, .. } = &self.builder.command;
        let config = Config::of(&self.workspace().manifest.with_file_name(""), &options.cargo_arg);
        let target_dir = self.workspace().target_dir.display().to_string();
        let runner = config.override_of(&["target", target, "runner"], &shim::path(shim::CAPTURE));
        runner.into_iter().chain(config.override_of(&["build", "build-dir"], &target_dir))
    }

    pub(super) fn variables(&self) -> Vec<(String, String)> {
        let CargoTest { target, toolchain, .. } = &self.builder.command;
        let target_dir = self.workspace().target_dir.display().to_string();
        let settings = shim::ShimSettings {
            style: self.style,
            incremental: self.incremental,
            optimised: self.optimised,
            began: SystemTime::now() - Duration::from_millis(10),
            written: self.written(),
            ..self.builder.shim_settings()
        };
        vec![
            ("CARGO_TARGET_DIR".into(), target_dir.clone()),
            ("CARGO_BUILD_BUILD_DIR".into(), target_dir),
            ("RUSTC_WRAPPER".into(), shim::path(shim::COMPILE)),
            ("RUSTDOC".into(), shim::path(shim::CAPTURE)),
            (Config::runner_variable(target), shim::path(shim::CAPTURE)),
            // The tests of a proc macro are built for the host.
            (Config::runner_variable(&toolchain.host), shim::path(shim::CAPTURE)),
            (shim::SETTINGS.into(), serde_json::json!(settings).to_string()),
        ]
    }

    /// Takes nsmut's own variables out again, but for those that a test's call of Cargo needs.
    pub(super) fn as_for_users(&self, mut launch: Launch) -> Launch {
        for name in
            self.variables().into_iter().map(|(name, _)| name).chain(["CARGO_BUILD_JOBS".into()])
        {
            match self.builder.command.env.get(&name) {
                Some(value) => launch.env.insert(name, value.clone()),
                None => launch.env.remove(&name),
            };
        }
        self.builder.notice_cargo(&mut launch.env);
        launch
    }

    /// The loader searches Cargo's folders at each start, which takes a good part of a quick test's time.
    /// A test that does need them fails its baseline, and then gets a plain build.
    fn shorten_library_path(&self, launch: &mut Launch) {
        let is_cargos = |folder: &Path| {
            let inner = folder.strip_prefix(&self.workspace().target_dir);
            inner.is_ok_and(|inner| !inner.iter().any(|part| part == "build"))
                || folder.starts_with(&self.builder.command.toolchain.sysroot)
        };
        if let Some(path) = launch.env.get_mut("LD_LIBRARY_PATH") {
            *path = path
                .split(':')
                .filter(|folder| !is_cargos(Path::new(folder)))
                .collect::<Vec<_>>()
                .join(":");
        }
    }
}
