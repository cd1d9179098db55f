//! Says what project code wanted and did not get, and leaves no secret behind.

use super::Session;
use crate::engine::Engines;
use crate::snapshot::remove;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// In the build folder: all files that are older than this one have been searched.
const SEARCHED: &str = "searched-for-secrets";
const MOST_NAMED: usize = 5;

impl Session {
    /// A test that needs one of these may pass without checking anything.
    pub(super) fn warn_of_withheld(&self, Engines { builder, baseline, .. }: &Engines) {
        let (workspace, packages) = (&builder.source.workspace, &builder.command.packages);
        let judges =
            |path: &Path| workspace.owner(path).is_some_and(|it| packages.contains(&it.name));
        let variables = builder.source.snapshot.wanted_variables(&builder.command.env, judges);
        let variables = variables.iter().map(|(name, file)| {
            format!("{name} ({})", file.strip_prefix(&workspace.root).unwrap_or(file).display())
        });
        let names = variables.collect::<Vec<_>>().join(", ");
        if !names.is_empty() {
            self.progress.warn(format!(
                "the code names variables that the sandbox withholds: {names}\n\
                 if a test needs one, set it with `env` under [sandbox] in nsmut.toml"
            ));
        }
        let traces = baseline.traces.values().flatten();
        let hidden: BTreeSet<_> = traces.flat_map(|trace| &trace.footprint.hidden).collect();
        if let Some(paths) = listed(hidden.iter().map(|it| it.display().to_string()).collect()) {
            self.progress.warn(format!(
                "tests look for files that the sandbox hides: {paths}\n\
                 if a test needs one, show it with `read` under [sandbox] in nsmut.toml"
            ));
        }
    }

    pub(super) fn warn_of_secret_in_build(&self) {
        if let Some(file) = self.file_with_secret() {
            let file = self.spec.secrets.redact(&file.to_string_lossy());
            self.progress.warn(format!("the build will not be kept, since {file} holds a secret"));
        }
    }

    /// A build can copy a secret anywhere, by `include_str!` or a build script.
    fn file_with_secret(&self) -> Option<PathBuf> {
        let secrets = Some(&self.spec.secrets).filter(|secrets| !secrets.is_empty())?;
        let folder = self.output.build_folder().ok()?;
        let changed = |it: fs::Metadata| (it.ctime(), it.ctime_nsec());
        let searched = folder.join(SEARCHED).metadata().map(changed).ok();
        let files = WalkDir::new(&folder).into_iter().flatten();
        let found = files.filter(|it| it.file_type().is_file()).par_bridge().find_any(|file| {
            file.metadata().map(changed).ok() >= searched && secrets.are_in(file.path())
        });
        if found.is_none() {
            // Without it, the next search only takes longer.
            let _ = fs::write(folder.join(SEARCHED), "searched");
        }
        found.map(walkdir::DirEntry::into_path)
    }
}

impl Drop for Session {
    /// Cargo would not notice that part of a build is missing, so the whole of it goes.
    fn drop(&mut self) {
        if self.file_with_secret().is_some()
            && let Ok(folder) = self.output.build_folder()
        {
            let _ = remove(&folder);
        }
    }
}

fn listed(mut names: Vec<String>) -> Option<String> {
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED).len();
        names.push(format!("and {more} more"));
    }
    (!names.is_empty()).then(|| names.join(", "))
}
