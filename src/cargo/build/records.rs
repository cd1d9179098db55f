//! Finds the compiler's command line and inputs behind an artifact that Cargo reports.

use super::TargetDir;
use crate::cargo::{Launch, Unit, shim};
use anyhow::{Context, Result};
use cargo_metadata::Artifact;
use std::fs;
use std::os::unix::fs::MetadataExt;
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
        let files = artifact.filenames.iter().filter_map(|it| it.parent().zip(it.file_stem()));
        let mut stems = files.flat_map(|(folder, stem)| {
            let stems = [stem, stem.strip_prefix("lib").unwrap_or(stem)];
            stems.map(|stem| shim::name_in(folder.as_ref(), stem))
        });
        // Cargo names some outputs by a copy that has lost its hash.
        let newest = || {
            let prefix = target.name.replace('-', "_");
            let files = fs::read_dir(&records).ok()?.flatten();
            let files = files.filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
            let records = files
                .filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, read(&it.path())?)));
            let root = crate::snapshot::normal(target.src_path.as_ref());
            let records = records
                .filter(|(_, it)| it.has("--crate-type") && it.root().as_ref() == Some(&root));
            // The folder may hold builds with other features. Cargo's copy of a program is a link.
            let inode = |path: &Path| self.on_host(path).metadata().ok().map(|it| it.ino());
            let copy = artifact.executable.as_ref().and_then(|it| inode(it.as_ref()));
            let is_copied = |it: &Launch| {
                let output = it.value("--out-dir").zip(it.stem());
                copy.is_some()
                    && output.is_some_and(|(dir, stem)| inode(&Path::new(dir).join(stem)) == copy)
            };
            records.max_by_key(|(time, it)| (is_copied(it), *time)).map(|(_, it)| it)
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
