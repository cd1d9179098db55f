//! What a build is made of, and whether the stored one is still that of the source.

use super::present::Depth;
use super::runs::OfUnit;
use super::{Reuse, digest};
use crate::cargo::{Builder, Built, Graph, Outlines, Source, Unit, shim};
use crate::snapshot::is_rust;
use crate::store::{Ground, Grounds, KnownBuild, KnownUnit, Seen};
use anyhow::Result;
use nsmut_mutators::weave::PRISTINE_EXTENSION;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

impl Reuse {
    /// Whether building again would give the same.
    pub(super) fn build_stands(&mut self) -> bool {
        let Some(KnownBuild { inputs, bytes, .. }) = self.memory.build.clone() else {
            return false;
        };
        self.bytes() == bytes && self.first_fallen(&inputs).is_none()
    }

    pub fn before_build(&mut self, builder: &Builder, graph: &Graph) -> Result<()> {
        self.dependencies.clone_from(&graph.members_used);
        // Cargo knows only of those inputs that a build script has told it of.
        let inputs = self.memory.build.as_ref().map(|it| it.inputs.clone()).unwrap_or_default();
        let is_stale = inputs.iter().any(|it| self.ground(it).path().is_some() && !self.stands(it));
        if is_stale { builder.outdate_builds() } else { Ok(()) }
    }

    /// Whether the last build had probes. Its verdicts can only stand on one that has them too.
    pub(super) fn has_probes(&self) -> bool {
        let units = self.memory.build.iter().flat_map(|it| &it.units);
        units.flat_map(|it| it.files.values()).any(|seen| *seen == Seen::Items)
    }

    pub(super) fn code_stands(&mut self) -> bool {
        self.memory.build.as_ref().map(|it| it.code) == Some(self.code())
    }

    fn bytes(&mut self) -> u64 {
        let source = self.source.clone();
        let units = self.memory.build.iter().flat_map(|it| &it.units);
        let mut files: BTreeSet<_> = units.flat_map(|it| it.files.keys().cloned()).collect();
        files.insert(source.workspace.root.join("Cargo.lock"));
        let files = Vec::from_iter(files.into_iter().map(|it| self.digest(&Ground::File(it))));
        // A new file can become a module or a target.
        let rust = (source.snapshot.code_digest, source.snapshot.rust_files());
        digest(&(files, rust, &self.around.settings, &self.request))
    }

    fn code(&mut self) -> u64 {
        let code = self.of_units(|_| true, Depth::All);
        let targets = self.source.workspace.members.iter().flat_map(|it| &it.targets);
        let targets = Vec::from_iter(targets.map(|it| it.src_path.as_str()));
        digest(&(code, targets, &self.request))
    }

    /// Takes this build for the current one.
    pub(super) fn adopt_build(&mut self, built: &Built) {
        let source = self.source.clone();
        let units = built
            .units
            .iter()
            .map(|unit| known_unit(&source, &self.outlines, built, unit))
            .collect();
        let dependencies = self.dependencies.clone();
        self.memory.build = Some(KnownBuild { units, dependencies, ..KnownBuild::default() });
        self.forget_digests();
        let including = built
            .units
            .iter()
            .filter(|it| it.files.iter().any(|file| example_includes(&source, file)));
        self.examples_include = including.map(|it| it.package.clone()).collect();
        // Each package has its own build script among its grounds.
        let scripts = built.units.iter().filter(|it| it.at_build_time).flat_map(|it| &it.files);
        let scripts: BTreeSet<_> = scripts.filter(|it| is_rust(it)).collect();
        let mut inputs = self.outside_grounds(&built.inputs);
        inputs.retain(|it| !it.path().is_some_and(|path| scripts.contains(&path.to_owned())));
        let (inputs, bytes, code) = (self.facts(inputs), self.bytes(), self.code());
        let build = self.memory.build.take().map(|it| KnownBuild { inputs, bytes, code, ..it });
        self.memory.build = build;
    }

    /// What every unit of `package` rests on besides its own files. `of_unit` says how much of the
    /// libraries counts.
    pub(super) fn package_facts(&mut self, package: &str, of_unit: OfUnit) -> Grounds {
        let key = of_unit(package.into());
        if !self.packages.contains_key(&key) {
            let facts = self.facts(self.package_grounds(package, of_unit));
            self.packages.insert(key.clone(), facts);
        }
        self.packages[&key].clone()
    }

    fn package_grounds(&self, package: &str, of_unit: OfUnit) -> Vec<Ground> {
        let (workspace, Some(build)) = (&self.source.workspace, &self.memory.build) else {
            return vec![Ground::Unknown];
        };
        let is_used =
            |name: &String| build.dependencies.get(package).is_none_or(|it| it.contains(name));
        let folders = workspace.members.iter().filter(|it| is_used(&it.name)).map(|it| &it.dir);
        let manifests =
            folders.chain([&workspace.root]).map(|it| Ground::File(it.join("Cargo.toml")));
        let shared = build.units.iter().filter(|it| it.is_shared && is_used(&it.package));
        let inputs = build.inputs.iter().map(|fact| self.ground(fact).clone());
        let own = manifests.chain(shared.map(|it| of_unit(it.name.clone())));
        [Ground::Settings, Ground::GitSources].into_iter().chain(inputs).chain(own).collect()
    }
}

fn known_unit(source: &Source, outlines: &Outlines, built: &Built, unit: &Unit) -> KnownUnit {
    let is_mirrored = |path: &PathBuf| *path != shim::unmirrored(path);
    let is_woven = unit.files.iter().any(is_mirrored);
    let real = |path: &PathBuf| {
        let is_copy = path.extension().is_some_and(|it| it == PRISTINE_EXTENSION);
        source.snapshot.resolve(&shim::unmirrored(&if is_copy {
            path.with_extension("rs")
        } else {
            path.clone()
        }))
    };
    let outlined = unit.files.iter().filter_map(|it| outlines.files.get(&real(it)));
    let includes_source = outlined.into_iter().any(|it| it.includes_source);
    let mut files = BTreeMap::new();
    for path in &unit.files {
        let file = real(path);
        let seen = if includes_source || (is_woven && !is_mirrored(path)) {
            Seen::Bytes
        } else if built.probed.contains(&file) && is_woven && !unit.at_build_time {
            Seen::Items
        } else {
            Seen::Code
        };
        // A build script's output follows from the script and its inputs.
        if !file.starts_with(&source.workspace.target_dir) && files.get(&file) != Some(&Seen::Bytes)
        {
            files.insert(file, seen);
        }
    }
    let is_for_tests =
        unit.is_test || ["--test", "test", "--cfg=test"].iter().any(|it| unit.rustc.has(it));
    KnownUnit {
        name: unit.rustc.stem().unwrap_or_default(),
        package: unit.package.clone(),
        is_shared: !unit.is_test && (unit.at_build_time || unit.executable.is_none()),
        executable: unit.executable.clone(),
        is_for_tests,
        files,
    }
}

/// Whether a doc example in this file may include another file. Compiling doctests is not traced.
fn example_includes(source: &Source, file: &Path) -> bool {
    let is_doc = |line: &&str| !is_rust(file) || line.trim_start().starts_with(['/', '*']);
    let includes = |line: &str| {
        ["include!", "include_str!", "include_bytes!"].iter().any(|it| line.contains(it))
    };
    source.text(&shim::unmirrored(file)).is_some_and(|it| it.lines().filter(is_doc).any(includes))
}
