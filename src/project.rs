//! The project that a command is about: its workspace, toolchain, checkout and settings.

use crate::cargo::{self, Toolchain, Workspace, shim};
use crate::config::{Options, Settings};
use crate::git::Git;
use crate::model::{Status, Stop};
use crate::sandbox::{self, Env, Secrets, Spec};
use crate::snapshot::{Subject, normal};
use anyhow::Result;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Project {
    pub toolchain: Toolchain,
    pub workspace: Workspace,
    pub cargo_config: cargo::Config,
    /// The triple that tests are built for.
    pub target: String,
    pub git: Option<Git>,
    pub settings: Settings,
    /// Where the results go.
    pub output: PathBuf,
    /// `--mutant`: prefixes of ids.
    pub only: Vec<String>,
}

impl Project {
    /// Runs no project code and writes nothing. The paths in `given` are absolute.
    pub fn open(given: &Options, config: Option<&Path>) -> Result<Project> {
        let manifest = Workspace::find_manifest(given)?;
        let folder = manifest.with_file_name("");
        let toolchain = Toolchain::of(&folder)?;
        let mut workspace = Workspace::load(&manifest, &toolchain)?;
        let settings = Settings::load(given, config, &workspace.root, workspace.names())?;
        let manifest = Workspace::find_manifest(&settings.options)?;
        if manifest != workspace.manifest {
            workspace = Workspace::load(&manifest, &toolchain)?;
        }
        let output =
            real(&settings.options.output.clone().unwrap_or(workspace.target_dir.join("nsmut")));
        let sources = workspace.members.iter().flat_map(|member| &member.targets);
        if sources.into_iter().any(|target| target.src_path.starts_with(&output)) {
            let message =
                format!("the output folder {} holds the project's source", output.display());
            return Err(Stop::usage(message).help("give -o a folder of its own").into());
        }
        let cargo_args = &settings.options.cargo_arg;
        let cargo_config = cargo::Config::of(&manifest.with_file_name(""), cargo_args);
        let (toolchain, git) = (toolchain.configured(&cargo_config)?, Git::around(&workspace.root));
        let target = cargo_config.target(&toolchain, cargo_args)?;
        Ok(Project {
            toolchain,
            workspace,
            cargo_config,
            target,
            git,
            settings,
            output,
            only: Vec::new(),
        })
    }

    pub fn checkout(&self) -> &Path {
        self.git.as_ref().map_or(&self.workspace.root, |git| &git.root)
    }

    /// The run is of a few mutants, and others like it will follow.
    pub fn is_narrowed(&self) -> bool {
        let options = &self.settings.options;
        options.only_missed
            || options.since.is_some()
            || options.in_diff.is_some()
            || !self.only.is_empty()
    }

    pub fn target(&self) -> String {
        self.target.clone()
    }

    pub fn runner(&self) -> Vec<String> {
        self.cargo_config.runner(&self.toolchain, &self.target)
    }

    /// What Cargo is told to build and run with, as far as the sandbox might not show it.
    fn tools(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.toolchain.replacements().cloned().chain(self.runner().into_iter().take(1));
        let named = named.chain(self.cargo_config.linker(&self.target)).map(PathBuf::from);
        let is_program = |path: &PathBuf| {
            path.is_absolute()
                && path.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
        };
        named.filter(is_program).chain(self.toolchain.second_sysroot())
    }

    pub fn subject(&self) -> Subject {
        let Workspace { root, target_dir, build_dir, .. } = &self.workspace;
        let sandbox = &self.settings.tables.sandbox;
        let seeds = sandbox.seed.values().map(|source| self.on_host(source));
        Subject {
            packages: self.workspace.folders(&self.toolchain, self.cargo_config.patches(root)),
            checkout: self.git.as_ref().map(|git| git.root.clone()),
            git_dir: self.git.as_ref().map(|git| git.dir.clone()),
            left_out: vec![target_dir.clone(), build_dir.clone(), self.output.clone()],
            lock_file: (!self.settings.options.locked).then(|| root.join("Cargo.lock")),
            instead: Default::default(),
            private: seeds.chain(self.cargo_config.paths().cloned()).collect(),
            variables: sandbox.env.clone(),
            secrets: Secrets::of_this_process(),
        }
    }

    /// A path that nsmut.toml names.
    fn on_host(&self, path: &Path) -> PathBuf {
        let from_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        normal(&from_home.map_or(self.workspace.root.join(path), |(rest, home)| home.join(rest)))
    }

    pub fn spec(&self) -> Result<Spec> {
        let (tables, root) = (&self.settings.tables, &self.workspace.root);
        let existing = |key: &str, path: &PathBuf| {
            let path = self.on_host(path);
            let missing = || {
                Stop::usage(format!(
                    "`{key}` under [sandbox] names {}, which does not exist",
                    path.display()
                ))
            };
            path.exists().then(|| path.clone()).ok_or_else(missing)
        };
        let read = tables.sandbox.read.iter().map(|path| existing("read", path));
        let seeds = tables
            .sandbox
            .seed
            .iter()
            .map(|(at, source)| Ok((at.clone(), existing("seed", source)?)));
        let for_cargo = self.cargo_config.vendored().into_iter().chain(self.tools());
        let for_cargo = for_cargo.filter(|it| !it.starts_with(root));
        Ok(Spec {
            read: read.chain(for_cargo.map(Ok)).collect::<Result<_, _>>()?,
            cargo_configs: self
                .cargo_config
                .paths()
                .filter(|it| !it.starts_with(root))
                .cloned()
                .collect(),
            seeds: seeds.collect::<Result<_, Stop>>()?,
            services: tables.service.clone(),
            secrets: Secrets::of_this_process(),
            ..bare_spec(&self.toolchain)?
        })
    }

    /// A test that fails unmutated may be written for nextest.
    pub fn with_hint(&self, mut error: anyhow::Error) -> anyhow::Error {
        if let Some(Stop { status: Status::BaselineFails, message, help: Some(help) }) =
            error.downcast_mut()
            && message.starts_with("test `")
            && !self.settings.options.uses_nextest()
            && self.workspace.root.join(cargo::NEXTEST_CONFIG).exists()
        {
            *help += "; if the tests are written for nextest, pass --test-tool nextest";
        }
        error
    }

    /// What project code sees.
    pub fn environment(&self, spec: &Spec) -> Env {
        let mut env = sandbox::environment(spec);
        env.extend(self.settings.tables.sandbox.env.clone());
        env
    }
}

/// The sandbox of no project in particular.
pub fn bare_spec(toolchain: &Toolchain) -> Result<Spec> {
    let (program, aliases) = (std::env::current_exe()?, shim::ALIASES.map(String::from).into());
    Ok(Spec { program, aliases, sysroot: toolchain.sysroot.clone(), ..Spec::default() })
}

/// The path without links, as far as it exists.
fn real(path: &Path) -> PathBuf {
    let resolved =
        |up: &Path| Some(normal(&up.canonicalize().ok()?.join(path.strip_prefix(up).ok()?)));
    path.ancestors().find_map(resolved).unwrap_or(path.into())
}
