//! Asks rustc a quick question about other source, with the command lines of a finished build.

use super::{BuildOptions, TargetDir};
use crate::cargo::{Launch, Unit};
use crate::sandbox::{Exit, Outcome};
use crate::snapshot::{Layer, remove};
use crate::workers::Worker;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// In the target folder: the metadata of libraries as they are without switches.
const PLAIN: &str = "nsmut-plain";

type Files = Vec<(PathBuf, Vec<u8>)>;

impl TargetDir {
    /// Prepares for checks of the `asked` units. A woven library has lost some `const`s, so
    /// pristine code may not compile against it. `units` holds each library before its users.
    pub fn unweave_libraries(
        &self,
        worker: &mut Worker,
        units: &[Unit],
        asked: &[&Unit],
    ) -> Result<()> {
        remove(&self.folder.join(PLAIN))?;
        let mut needed: Vec<&Unit> = Vec::new();
        for unit in units.iter().rev().filter(|it| !it.at_build_time) {
            let file = format!("/lib{}.r", unit.rustc.stem().unwrap_or_default());
            let mut words = asked.iter().chain(&needed).flat_map(|user| &user.rustc.command);
            if words.any(|word| word.contains(&file)) {
                needed.push(unit);
            }
        }
        for unit in needed.into_iter().rev() {
            let rustc = self.rustc(unit, "metadata", &self.workspace().target_dir.join(PLAIN));
            // If this fails, so may a check without a patch, and then no answer is believed.
            self.builder.run(worker, &self.build_view(), rustc, BuildOptions::default())?;
        }
        Ok(())
    }

    /// Checks `unit` with `files` in place of the project's, as `cargo check` would.
    pub fn check(&self, worker: &mut Worker, unit: &Unit, files: Files) -> Result<Outcome> {
        self.compile_with(worker, unit, files, "metadata")
    }

    /// The variables that `unit` asks for with `env!` when it has these `files`, if it expands.
    pub fn variables_read(
        &self,
        worker: &mut Worker,
        unit: &Unit,
        files: Files,
    ) -> Result<Option<Vec<String>>> {
        let outcome = self.compile_with(worker, unit, files, "dep-info=-")?;
        let names = outcome.stdout.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
        Ok((outcome.exit == Exit::Code(0)).then(|| names.map(Into::into).collect()))
    }

    fn compile_with(
        &self,
        worker: &mut Worker,
        unit: &Unit,
        files: Files,
        emit: &str,
    ) -> Result<Outcome> {
        let layer = Layer::new(self.builder.folder.join(format!("question-{}", worker.index)));
        layer.clear()?;
        layer.show(&self.builder.source.snapshot, files)?;
        let (view, rustc) = (
            self.view_over(self.project_with(Some(&layer))),
            self.rustc(unit, emit, Path::new("/tmp")),
        );
        self.builder.run(
            worker,
            &view,
            rustc,
            BuildOptions { stops_long_eval: true, ..BuildOptions::default() },
        )
    }

    fn rustc(&self, unit: &Unit, emit: &str, out_dir: &Path) -> Launch {
        let (mut rustc, plain) = (unit.rustc.clone(), self.workspace().target_dir.join(PLAIN));
        rustc.remove(&["--emit", "--out-dir", "--json", "-C incremental"]);
        for at in 1..rustc.command.len() {
            if rustc.command[at - 1] == "--extern"
                && let Some((name, path)) = rustc.command[at].split_once('=')
                && let Some(file) = Path::new(path).with_extension("rmeta").file_name()
                && self.folder.join(PLAIN).join(file).exists()
            {
                rustc.command[at] = format!("{name}={}", plain.join(file).display());
            }
        }
        rustc.push([format!("--emit={emit}"), format!("--out-dir={}", out_dir.display())]);
        rustc.push([format!("-Ldependency={}", plain.display())]);
        rustc
    }
}
