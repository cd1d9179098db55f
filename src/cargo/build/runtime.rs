//! Compiles the crate that woven code calls.

use super::{BuildOptions, CargoTest, TargetDir};
use crate::cargo::{Launch, shim};
use crate::sandbox::Exit;
use crate::workers::Worker;
use anyhow::Result;
use std::fs;

impl TargetDir {
    /// Gives rustc's errors where that cannot be done, as for a target without `core`.
    pub fn compile_runtime(&self, worker: &mut Worker) -> Result<Result<(), String>> {
        let CargoTest { toolchain, target, env, .. } = &self.builder.command;
        let text = format!("{}/* {target} {} */", crate::board::runtime(), toolchain.version()?);
        let (source, library) =
            (self.folder.join("nsmut_runtime.rs"), self.folder.join(shim::RUNTIME));
        let built_from = source.with_extension("built");
        if library.exists() && fs::read_to_string(&built_from).is_ok_and(|old| old == text) {
            return Ok(Ok(()));
        }
        // Whatever was woven links the old one.
        crate::snapshot::remove(&built_from)?;
        self.layer.clear()?;
        fs::write(&source, text)?;
        let cwd = self.workspace().target_dir.clone();
        let mut rustc = Launch { command: vec![toolchain.rustc.clone()], env: env.clone(), cwd };
        rustc.push([
            "nsmut_runtime.rs",
            "--crate-type=rlib",
            "--edition=2021",
            "-O",
            "--target",
            target,
        ]);
        let outcome =
            self.builder.run(worker, &self.build_view(), rustc, BuildOptions::default())?;
        if outcome.exit != Exit::Code(0) {
            return Ok(Err(outcome.stderr));
        }
        Ok(Ok(fs::rename(source, built_from)?))
    }
}
