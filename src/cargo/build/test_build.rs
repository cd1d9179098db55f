//! `cargo test`, up to the point where a test would run.

use super::{CargoTest, TargetDir};
use crate::cargo::{self, CompileError, Config, Launch, Unit, shim};
use crate::model::{Status, Stop};
use crate::sandbox::{Exit, Footprint, Limits, Usage};
use crate::workers::Worker;
use anyhow::Result;
use cargo_metadata::Message;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) const LONG_EVAL: &str = r#""code":"long_running_const_eval""#;

#[derive(Clone, Default)]
pub struct Built {
    pub units: Vec<Unit>,
    /// What Cargo would run: each test program, and rustdoc without its own name.
    pub launches: Vec<Launch>,
    pub usage: Usage,
    /// Some constant takes long unmutated, and the project allows that.
    pub has_long_eval: bool,
    /// The files in which each function tells that it was entered.
    #[allow(dead_code)]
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
    /// Trace what the processes that Cargo starts look at.
    pub notes_inputs: bool,
}

/// Why a build did not succeed.
pub struct BuildFailure {
    /// [`Exit::Stopped`] where the evaluation of a constant does not end.
    pub exit: Exit,
    pub errors: Vec<CompileError>,
    /// For a person.
    pub output: String,
}

impl BuildFailure {
    pub fn of(exit: Exit, errors: Vec<CompileError>, stderr: &str) -> Result<Option<BuildFailure>> {
        if let Exit::NotStarted(why) = &exit {
            anyhow::bail!("in the sandbox: {why}");
        }
        let rendered: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
        let output = match exit {
            Exit::Over(_) => exit.to_string(),
            _ => rendered + stderr.find("error").map_or(stderr, |at| &stderr[at..]),
        };
        Ok((exit != Exit::Code(0)).then_some(BuildFailure { exit, errors, output }))
    }

    /// For the unmutated project, which must build.
    pub fn stop(self) -> Stop {
        let message =
            format!("the project does not build before any mutation\n{}", self.output.trim_end());
        Stop::new(Status::BaselineFails, message).help(
            "`cargo test` must build offline; name files from outside the project in `read` under \
             [sandbox] in nsmut.toml",
        )
    }
}

impl TargetDir {
    pub fn build(
        &self,
        worker: &mut Worker,
        options: BuildOptions,
    ) -> Result<Result<Built, BuildFailure>> {
        let (view, command) = (self.build_view(), &self.builder.command);
        let members =
            self.workspace().members.iter().filter(|it| command.packages.contains(&it.name));
        let needs_binaries =
            command.needs_binaries && members.flat_map(|it| &it.targets).any(|it| it.is_bin());
        let (mut built, mut has_libraries) = (Built::default(), false);
        for verb in ["build", "test"].into_iter().filter(|verb| needs_binaries || *verb == "test") {
            let (inputs, options) =
                (self.take_inputs()?, BuildOptions { notes_inputs: true, ..options });
            let outcome =
                self.builder.run(worker, &view, self.cargo(verb, options.cores), options)?;
            (built.folder, built.inputs) =
                (self.folder.clone(), self.store_inputs(inputs, &outcome.footprint)?);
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
            if let Some(failure) = BuildFailure::of(outcome.exit, errors, &outcome.stderr)? {
                return Ok(Err(failure));
            }
            has_libraries |= outcome.stdout.contains("dylib\"");
            for artifact in artifacts {
                built.units.extend(self.unit(&artifact)?);
            }
        }
        let is_dynamic =
            |unit: &Unit| unit.rustc.command.iter().any(|it| it.contains("prefer-dynamic"));
        if self.style == shim::Style::Woven && !has_libraries && !built.units.iter().any(is_dynamic)
        {
            built.launches.iter_mut().for_each(|launch| self.shorten_library_path(launch));
        }
        Ok(Ok(built))
    }

    fn cargo(&self, verb: &str, cores: Option<usize>) -> Launch {
        let CargoTest { options, packages, .. } = &self.builder.command;
        let mut cargo = self.builder.cargo([verb, "--message-format=json", "--color=never"]);
        let members =
            self.workspace().members.iter().filter(|member| packages.contains(&member.name));
        cargo.push(members.map(|member| format!("--package={}", member.id)));
        cargo.push(cargo::feature_args(options));
        cargo.push(options.profile.iter().map(|name| format!("--profile={name}")));
        if verb == "test" {
            cargo.push(options.cargo_arg.iter().map(String::as_str).chain(["--"]));
            cargo.push(&options.test_args);
        } else {
            cargo.push(cargo::for_any_build(&options.cargo_arg));
        }
        cargo.env.extend(self.variables());
        cargo.env.extend(cores.map(|cores| ("CARGO_BUILD_JOBS".into(), cores.to_string())));
        cargo
    }

    fn variables(&self) -> [(String, String); 6] {
        let target_dir = self.workspace().target_dir.display().to_string();
        [
            ("CARGO_TARGET_DIR".into(), target_dir.clone()),
            ("CARGO_BUILD_BUILD_DIR".into(), target_dir),
            ("RUSTC_WRAPPER".into(), shim::path(shim::COMPILE)),
            ("RUSTDOC".into(), shim::path(shim::CAPTURE)),
            (Config::runner_variable(&self.builder.command.target), shim::path(shim::CAPTURE)),
            (shim::SETTINGS.into(), self.builder.shim_settings(self.style, self.incremental)),
        ]
    }

    /// Takes nsmut's own variables out again, but for those that a test's call of Cargo needs.
    fn as_for_users(&self, mut launch: Launch) -> Launch {
        for name in
            self.variables().map(|(name, _)| name).into_iter().chain(["CARGO_BUILD_JOBS".into()])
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
