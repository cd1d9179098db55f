//! The workspace as its manifests describe it. Learning this runs no project code.

use super::toolchain::{Toolchain, output};
use crate::config::{Options, nearest};
use crate::model::Stop;
use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, Metadata, Package, Target};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug)]
pub struct Workspace {
    pub root: PathBuf,
    pub target_dir: PathBuf,
    /// Where Cargo keeps what it builds on the way; the target folder unless configured.
    pub build_dir: PathBuf,
    /// The manifest that the user pointed at.
    pub manifest: PathBuf,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    /// Its package id, which no other package shares.
    pub id: String,
    pub dir: PathBuf,
    pub targets: Vec<Target>,
    is_default: bool,
    has_outside_dependencies: bool,
    path_dependencies: Vec<PathBuf>,
    /// Those of them that are no dev-dependencies.
    needed_outside_tests: Vec<PathBuf>,
}

impl Workspace {
    /// The manifest that `-d`, `--manifest-path` or the working folder leads to.
    pub fn find_manifest(options: &Options) -> Result<PathBuf> {
        let start = options.manifest_path.as_ref().or(options.dir.as_ref());
        let start = start.map_or(Path::new("."), PathBuf::as_path);
        let start =
            start.canonicalize().map_err(|e| Stop::usage(format!("{}: {e}", start.display())))?;
        if start.is_file() {
            return Ok(start);
        }
        let manifest = start.ancestors().map(|up| up.join("Cargo.toml")).find(|file| file.exists());
        let message = format!("there is no Cargo.toml in {} or above it", start.display());
        Ok(manifest
            .ok_or(Stop::usage(message).help("run nsmut in a Cargo project, or pass -d DIR"))?)
    }

    pub fn load(manifest: &Path, toolchain: &Toolchain) -> Result<Workspace> {
        Workspace::load_with(manifest, toolchain, |line| {
            let mut cargo = Command::new(&line[0]);
            cargo.args(&line[1..]).current_dir(manifest.with_file_name(""));
            cargo
        })
    }

    /// `command` makes the process for a command line.
    pub fn load_with(
        manifest: &Path,
        toolchain: &Toolchain,
        command: impl Fn(&[String]) -> Command,
    ) -> Result<Workspace> {
        let path = format!("--manifest-path={}", manifest.display());
        let line = [
            &toolchain.tool("cargo"),
            "metadata",
            "--no-deps",
            "--offline",
            "--format-version=1",
            &path,
        ];
        let mut cargo = command(&line.map(str::to_owned));
        toolchain.disarm(&mut cargo);
        let metadata: Metadata =
            serde_json::from_str(&output(&mut cargo)?).context("cannot read `cargo metadata`")?;
        let member = |package: &Package| Member {
            name: package.name.to_string(),
            id: package.id.repr.clone(),
            dir: package.manifest_path.parent().unwrap_or(&package.manifest_path).into(),
            targets: package.targets.clone(),
            has_outside_dependencies: package.dependencies.iter().any(|it| it.path.is_none()),
            is_default: metadata.workspace_default_members.contains(&package.id),
            needed_outside_tests: package
                .dependencies
                .iter()
                .filter(|it| it.kind != DependencyKind::Development)
                .filter_map(|it| Some(it.path.clone()?.into()))
                .collect(),
            path_dependencies: package
                .dependencies
                .iter()
                .filter_map(|d| Some(d.path.clone()?.into()))
                .collect(),
        };
        Ok(Workspace {
            members: metadata.packages.iter().map(member).collect(),
            manifest: manifest.to_owned(),
            root: metadata.workspace_root.into(),
            build_dir: metadata.build_directory.unwrap_or(metadata.target_directory.clone()).into(),
            target_dir: metadata.target_directory.into(),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.members.iter().map(|member| member.name.clone()).collect()
    }

    /// Whether anything comes from a registry or from git.
    pub fn has_outside_dependencies(&self) -> bool {
        self.members.iter().any(|member| member.has_outside_dependencies)
    }

    /// The packages to mutate, chosen as Cargo would.
    pub fn chosen(&self, options: &Options) -> Result<Vec<&Member>> {
        if options.package.is_empty() || options.workspace {
            return Ok(self.members.iter().filter(|m| options.workspace || m.is_default).collect());
        }
        self.named(&options.package)
    }

    pub fn named(&self, patterns: &[String]) -> Result<Vec<&Member>> {
        let mut names = BTreeSet::new();
        for pattern in patterns {
            let glob = globset::Glob::new(pattern.split('@').next().unwrap_or(pattern));
            let glob = glob.map_err(|error| Stop::usage(error.to_string()))?.compile_matcher();
            let all = self.members.iter().map(|member| member.name.as_str());
            let matching: Vec<_> = all.clone().filter(|name| glob.is_match(name)).collect();
            if matching.is_empty() {
                let message = format!("the workspace has no package `{pattern}`");
                return Err(Stop::usage(message).help(nearest(pattern, all)).into());
            }
            names.extend(matching);
        }
        Ok(self.members.iter().filter(|member| names.contains(member.name.as_str())).collect())
    }

    /// The innermost member whose folder holds `path`.
    pub fn owner(&self, path: &Path) -> Option<&Member> {
        let around = self.members.iter().filter(|member| path.starts_with(&member.dir));
        around.max_by_key(|member| member.dir.as_os_str().len())
    }

    /// These packages, and every member that depends on one of them.
    pub fn with_dependents(&self, mut names: BTreeSet<String>) -> BTreeSet<String> {
        loop {
            let known = self.members.iter().filter(|member| names.contains(&member.name));
            let dirs: Vec<_> = known.map(|member| &member.dir).collect();
            let users = self
                .members
                .iter()
                .filter(|m| m.path_dependencies.iter().any(|d| dirs.contains(&d)));
            let before = names.len();
            names.extend(users.map(|member| member.name.clone()));
            if names.len() == before {
                return names;
            }
        }
    }

    /// The members that depend on this one, if each does so only in its tests.
    pub fn users_in_tests_only(&self, name: &str) -> Vec<String> {
        let Some(used) = self.members.iter().find(|it| it.name == name) else { return Vec::new() };
        let is_needed = self.members.iter().any(|it| it.needed_outside_tests.contains(&used.dir));
        let users = self
            .members
            .iter()
            .filter(|it| it.name != name && it.path_dependencies.contains(&used.dir));
        users.filter(|_| !is_needed).map(|it| it.name.clone()).collect()
    }

    /// The folders of all packages that the build takes from disk, with their workspaces' roots.
    pub fn folders(&self, toolchain: &Toolchain, patches: Vec<PathBuf>) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::from([self.root.clone()]);
        let mut pending = patches;
        let mut take = |workspace: &Workspace, pending: &mut Vec<PathBuf>| {
            let dirs = workspace.members.iter().map(|member| &member.dir).chain([&workspace.root]);
            folders.extend(dirs.cloned());
            pending.extend(workspace.members.iter().flat_map(|m| m.path_dependencies.clone()));
            pending.retain(|dir| !folders.contains(dir));
        };
        take(self, &mut pending);
        let mut tried = BTreeSet::new();
        while let Some(dir) = pending.pop() {
            // A package that does not load is for the build to report, if it needs it.
            if tried.insert(dir.clone())
                && let Ok(outside) = Workspace::load(&dir.join("Cargo.toml"), toolchain)
            {
                take(&outside, &mut pending);
            }
        }
        folders.extend(tried.into_iter().filter(|dir| dir.is_dir()));
        folders
    }
}

#[cfg(test)]
impl Workspace {
    /// Members in folders of their names, each with those that it uses.
    pub fn imagined(root: &str, members: &[(&str, &[&str])]) -> Workspace {
        let at = |name: &str| Path::new(root).join(name);
        let member = |&(name, uses): &(&str, &[&str])| Member {
            name: name.into(),
            id: name.into(),
            dir: at(name),
            targets: Vec::new(),
            is_default: true,
            has_outside_dependencies: false,
            needed_outside_tests: Vec::new(),
            path_dependencies: uses.iter().map(|name| at(name)).collect(),
        };
        let (target_dir, build_dir, manifest) = (at("target"), at("target"), at("Cargo.toml"));
        Workspace {
            root: root.into(),
            target_dir,
            build_dir,
            manifest,
            members: members.iter().map(member).collect(),
        }
    }
}
