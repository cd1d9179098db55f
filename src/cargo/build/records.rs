//! Finds the compiler's command line and inputs behind an artifact that Cargo reports.

use super::TargetDir;
use crate::cargo::{Launch, Unit, shim};
use anyhow::{Context, Result};
use cargo_metadata::Artifact;
use std::fs;
use std::path::Path;

impl TargetDir {
    /// What the shim recorded when it compiled this artifact, in this run or an earlier one.
    pub(super) fn unit(&self, artifact: &Artifact) -> Result<Option<Unit>> {
        let Some(member) =
            self.workspace().members.iter().find(|it| it.id == artifact.package_id.repr)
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
            fs::read(self.on_host(&Path::new(folder).join(stem + ".d"))).with_context(lost)?;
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
