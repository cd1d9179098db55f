//! A target folder of nsmut's own, and `cargo test` up to the point where a test would run.

use super::lab::mount_point;
use super::{Lab, Slot, doctests};
use crate::cargo::shim::{self, Style};
use crate::cargo::{self, CompileError, Config, Launch, Unit};
use crate::model::{Status, Stop};
use crate::sandbox::{Exit, Limit, Limits, Mount, Usage, View};
use crate::snapshot::{Layer, remove};
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Message};
use std::fs;
use std::path::{Path, PathBuf};

const LONG_EVAL: &str = r#""code":"long_running_const_eval""#;

pub struct Tree {
    pub folder: PathBuf,
    /// For compiled doctests.
    pub doctests: PathBuf,
    pub style: Style,
    pub incremental: bool,
    /// Woven files, which only the compiler sees, or else a mutant's patch.
    pub layer: Layer,
}

pub enum Build {
    Done(Built),
    /// With rustc's errors, and all that Cargo said.
    Failed(Vec<CompileError>, String),
    Over(Limit),
    /// The evaluation of a constant does not end.
    Endless(Vec<CompileError>),
}

#[derive(Clone, Default)]
pub struct Built {
    pub units: Vec<Unit>,
    /// What Cargo would run: each test program, and rustdoc without its own name.
    pub launches: Vec<Launch>,
    pub usage: Usage,
    /// Some constant takes long unmutated, and the project allows that.
    pub has_long_eval: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub limits: Limits,
    pub stops_long_eval: bool,
    /// How many compilers may run at once.
    pub cores: Option<usize>,
}

impl Tree {
    pub fn open(lab: &Lab, name: &str, style: Style, incremental: bool) -> Result<Tree> {
        let folder = lab.folder.join(name);
        let doctests = lab.folder.join(format!("{name}-doctests"));
        let layer = Layer::new(lab.folder.join(format!("{name}-layer")));
        // Records and links hold absolute paths, which Cargo does not check.
        let (stamp, version) = (folder.join("nsmut-stamp"), lab.project.toolchain.version()?);
        let owner = format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), version, &lab.workspace.root, &lab.workspace.target_dir)
        );
        if !fs::read_to_string(&stamp).is_ok_and(|old| old == owner) {
            [&folder, &doctests].into_iter().try_for_each(|folder| remove(folder))?;
            layer.clear()?;
        }
        for folder in [&folder.join("tmp"), &doctests] {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        fs::write(stamp, owner)?;
        Ok(Tree { layer, folder, doctests, style, incremental })
    }

    /// The host's path of a file in the target folder.
    pub fn on_host(&self, lab: &Lab, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix(&lab.workspace.target_dir).unwrap_or(path))
    }

    fn project(&self, lab: &Lab) -> Vec<Mount> {
        self.project_with(lab, Some(&self.layer).filter(|_| self.style != Style::Woven))
    }

    /// The project under `layer`, and over the files that build scripts have added to it.
    pub fn project_with(&self, lab: &Lab, layer: Option<&Layer>) -> Vec<Mount> {
        let (mut mounts, generated) =
            (lab.snapshot.mounts(layer), self.folder.join(shim::GENERATED));
        for (_, root) in lab.snapshot.binds() {
            let added = Some(generated.join(root.strip_prefix("/").unwrap_or(&root)))
                .filter(|it| it.is_dir());
            if let Some(Mount::Throwaway { layers, .. }) =
                mounts.iter_mut().find(|it| *mount_point(it) == root)
            {
                layers.extend(added);
            }
        }
        mounts
    }

    pub fn build_view(&self, lab: &Lab) -> View {
        let mut mounts = self.project(lab);
        mounts.push(Mount::Writable {
            at: lab.workspace.target_dir.clone(),
            folder: self.folder.clone(),
        });
        mounts.push(Mount::Writable { at: doctests::FOLDER.into(), folder: self.doctests.clone() });
        if self.style == Style::Woven {
            mounts.extend(self.project_with(lab, Some(&self.layer)).into_iter().map(|mount| {
                let at = shim::mirrored(mount_point(&mount));
                match mount {
                    Mount::Throwaway { layers, .. } => Mount::Throwaway { at, layers },
                    Mount::ReadOnly { source, .. } | Mount::Writable { folder: source, .. } => {
                        Mount::ReadOnly { at, source }
                    }
                }
            }));
        }
        Lab::view(mounts)
    }

    pub fn test_view(&self, lab: &Lab) -> View {
        self.view_over(lab, self.project(lab))
    }

    /// The built files, not to be changed, with these mounts of the project.
    pub fn view_over(&self, lab: &Lab, mut project: Vec<Mount>) -> View {
        project.push(Mount::Throwaway {
            at: lab.workspace.target_dir.clone(),
            layers: vec![self.folder.clone()],
        });
        project
            .push(Mount::ReadOnly { at: doctests::FOLDER.into(), source: self.doctests.clone() });
        Lab::view(project)
    }

    pub fn build(&self, lab: &Lab, slot: &mut Slot, terms: Terms) -> Result<Build> {
        let (view, tables) = (self.build_view(lab), &lab.project.settings.tables);
        // `cargo test` builds binaries only for integration tests, but services and checks need them.
        let has_binary = lab.workspace.members.iter().any(|member| {
            lab.packages.contains(&member.name)
                && member.targets.iter().any(|target| target.is_bin())
        });
        let needs_binaries = has_binary && !(tables.service.is_empty() && tables.check.is_empty());
        let mut built = Built::default();
        for verb in ["build", "test"].into_iter().filter(|verb| needs_binaries || *verb == "test") {
            let mut job = lab.tool_job(self.cargo(lab, verb, terms)?, terms.limits);
            job.stop_at = terms.stops_long_eval.then(|| LONG_EVAL.into());
            let outcome = lab.run_tool(slot, &view, &job)?;
            self.layer.mark_built()?;
            built.usage.wall += outcome.usage.wall;
            built.usage.memory = built.usage.memory.max(outcome.usage.memory);
            built.has_long_eval |= outcome.stdout.contains(LONG_EVAL);
            let (mut artifacts, mut errors) = (Vec::new(), Vec::new());
            for line in outcome.stdout.lines() {
                if let Some(launch) = line.strip_prefix(shim::CAPTURED) {
                    built.launches.push(self.as_for_users(lab, serde_json::from_str(launch)?));
                } else if line.contains("path+file:") || line.contains(r#""level":"error""#) {
                    match serde_json::from_str(line) {
                        Ok(Message::CompilerArtifact(artifact)) => artifacts.push(artifact),
                        Ok(Message::CompilerMessage(it)) => {
                            errors.extend(CompileError::of(&it.message, &lab.workspace.root))
                        }
                        _ => {}
                    }
                }
            }
            match outcome.exit {
                Exit::Code(0) => {}
                Exit::Stopped => return Ok(Build::Endless(errors)),
                Exit::Over(limit) => return Ok(Build::Over(limit)),
                Exit::NotStarted(why) => anyhow::bail!("cannot run Cargo in the sandbox: {why}"),
                _ => return Ok(failure(errors, &outcome.stderr)),
            }
            for artifact in artifacts {
                built.units.extend(self.unit(lab, &artifact)?);
            }
        }
        Ok(Build::Done(built))
    }

    fn cargo(&self, lab: &Lab, verb: &str, terms: Terms) -> Result<Launch> {
        let options = &lab.project.settings.options;
        let mut cargo = lab.cargo([verb, "--message-format=json", "--color=never"]);
        let members =
            lab.workspace.members.iter().filter(|member| lab.packages.contains(&member.name));
        cargo.push(members.map(|member| format!("--package={}", member.id)));
        cargo.push(cargo::feature_args(options));
        cargo.push(options.profile.iter().map(|name| format!("--profile={name}")));
        if verb == "test" {
            cargo.push(options.cargo_arg.iter().map(String::as_str).chain(["--"]));
            cargo.push(&options.test_args);
        } else {
            cargo.push(cargo::for_any_build(&options.cargo_arg));
        }
        cargo.env.extend(self.variables(lab));
        cargo.env.extend(terms.cores.map(|cores| ("CARGO_BUILD_JOBS".into(), cores.to_string())));
        Ok(cargo)
    }

    fn variables(&self, lab: &Lab) -> [(String, String); 6] {
        let target_dir = lab.workspace.target_dir.display().to_string();
        [
            ("CARGO_TARGET_DIR".into(), target_dir.clone()),
            ("CARGO_BUILD_BUILD_DIR".into(), target_dir),
            ("RUSTC_WRAPPER".into(), shim::path(shim::COMPILE)),
            ("RUSTDOC".into(), shim::path(shim::CAPTURE)),
            (Config::runner_variable(&lab.project.target()), shim::path(shim::CAPTURE)),
            (shim::ORDERS.into(), lab.orders(self.style, self.incremental)),
        ]
    }

    /// Takes nsmut's own variables out again, but for those that a test's call of Cargo needs.
    fn as_for_users(&self, lab: &Lab, mut launch: Launch) -> Launch {
        for name in
            self.variables(lab).map(|(name, _)| name).into_iter().chain(["CARGO_BUILD_JOBS".into()])
        {
            match lab.env.get(&name) {
                Some(value) => launch.env.insert(name, value.clone()),
                None => launch.env.remove(&name),
            };
        }
        launch.env.extend(lab.noticing());
        launch
    }

    /// What the shim recorded when it compiled this artifact, in this run or an earlier one.
    fn unit(&self, lab: &Lab, artifact: &Artifact) -> Result<Option<Unit>> {
        let Some(member) =
            lab.workspace.members.iter().find(|it| it.id == artifact.package_id.repr)
        else {
            return Ok(None);
        };
        let (target, records) = (&artifact.target, self.folder.join(shim::RECORDS));
        let read = |path: &Path| serde_json::from_slice::<Launch>(&fs::read(path).ok()?).ok();
        let stems = artifact.filenames.iter().filter_map(|file| file.file_stem());
        let mut stems = stems.flat_map(|stem| [stem, stem.strip_prefix("lib").unwrap_or(stem)]);
        // Cargo names some outputs by a copy that has lost its hash.
        let newest = || {
            let prefix = target.name.replace('-', "_");
            let files = fs::read_dir(&records).ok()?.flatten();
            let mut files: Vec<_> =
                files.filter(|it| it.file_name().to_string_lossy().starts_with(&prefix)).collect();
            files.sort_by_key(|it| it.metadata().and_then(|it| it.modified()).ok());
            let fits = |it: &Launch| {
                it.has("--crate-type")
                    && it.root().is_some_and(|root| {
                        root == crate::snapshot::normal(target.src_path.as_ref())
                    })
            };
            files.iter().rev().filter_map(|it| read(&it.path())).find(fits)
        };
        let rustc = stems.find_map(|stem| read(&records.join(stem))).or_else(newest);
        let lost = || format!("no record of how {} was built; run `nsmut clean`", target.src_path);
        let rustc = rustc.with_context(lost)?;
        let (folder, stem) = rustc.value("--out-dir").zip(rustc.stem()).with_context(lost)?;
        let dep_info =
            fs::read(self.on_host(lab, &Path::new(folder).join(stem + ".d"))).with_context(lost)?;
        let kinds = [
            (target.is_bin(), "bin/"),
            (target.is_example(), "example/"),
            (target.is_bench(), "bench/"),
            (target.is_test(), ""),
        ];
        let kind = kinds
            .into_iter()
            .find(|(is, _)| *is)
            .map_or("lib".into(), |(_, kind)| format!("{kind}{}", target.name));
        Ok(Some(Unit {
            package: member.name.clone(),
            label: format!("{}/{kind}", member.name),
            at_build_time: target.is_custom_build() || target.is_proc_macro(),
            is_test: artifact.profile.test,
            executable: artifact.executable.clone().map(Into::into),
            files: Unit::files_in(&String::from_utf8_lossy(&dep_info), &rustc.cwd),
            rustc,
        }))
    }
}

fn failure(errors: Vec<CompileError>, stderr: &str) -> Build {
    let rendered: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
    let from_cargo = stderr.find("error").map_or(stderr, |at| &stderr[at..]);
    Build::Failed(errors, format!("{rendered}{from_cargo}"))
}

impl Build {
    /// The result of building the unmutated project, which must succeed.
    pub fn unmutated(self) -> Result<Built> {
        let said = match self {
            Build::Done(built) => return Ok(built),
            Build::Failed(_, said) => said,
            Build::Over(limit) => format!("it went over the limit of {limit:?}").to_lowercase(),
            Build::Endless(_) => "a constant takes too long to evaluate".into(),
        };
        let message =
            format!("the project does not build before any mutation\n{}", said.trim_end());
        let help = "`cargo test` must build offline; if it needs files from outside the project, name them in `read` under [sandbox] in nsmut.toml";
        Err(Stop::new(Status::BaselineFails, message).help(help).into())
    }
}
