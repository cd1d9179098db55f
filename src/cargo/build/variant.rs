//! Compiles a woven crate once more, with additions, beside the build that Cargo knows.

use super::{BuildOptions, TargetDir};
use crate::cargo::{Launch, Unit, shim};
use crate::sandbox::{Mount, Outcome, View};
use crate::workers::Worker;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

impl TargetDir {
    /// A file as the compiler has seen it in this build.
    pub fn compiled_text(&self, path: &Path) -> Option<String> {
        self.project_with(Some(&self.layer)).into_iter().rev().find_map(|mount| {
            let Mount::Throwaway { at, layers } = mount else { return None };
            let inner = path.strip_prefix(at).ok()?;
            layers.iter().find_map(|it| fs::read_to_string(it.join(inner)).ok())
        })
    }

    /// Runs a compiler. `instead` pairs woven files with the host's files that take their place.
    pub fn compile(
        &self,
        worker: &mut Worker,
        rustc: Launch,
        instead: &[(PathBuf, PathBuf)],
    ) -> Result<Outcome> {
        let mount = |(path, source): &(PathBuf, PathBuf)| Mount::ReadOnly {
            at: shim::mirrored(path),
            source: source.clone(),
        };
        let mounts = self.build_view().mounts.into_iter().chain(instead.iter().map(mount));
        self.builder.run(worker, &View::new(mounts.collect()), rustc, BuildOptions::default())
    }
}

impl Unit {
    /// Its command line for the woven source, without what says which kind of file to make, and
    /// where. The runtime is for the caller to add.
    pub fn woven_rustc(&self) -> Result<Launch> {
        let mut rustc = self.rustc.clone();
        let (at, root) = rustc.root_index().zip(rustc.root()).context("no crate root")?;
        rustc.command[at] = shim::mirrored(&root).display().to_string();
        rustc.remove(&[
            "--emit",
            "--out-dir",
            "--json",
            "--crate-type",
            "-C incremental",
            "-C extra-filename",
        ]);
        rustc.command.retain(|it| it != "--test");
        rustc.push([format!("--remap-path-prefix={}=", shim::mirrored(&rustc.cwd).display())]);
        Ok(rustc)
    }
}
