//! Files that a build script writes into the project.
//!
//! They are gone with the build's view, while Cargo will not run the script again. So nsmut keeps
//! them, and shows them to later builds and to the tests.

use super::{TargetDir, layout};
use crate::cargo::{Launch, shim};
use crate::sandbox::Outcome;
use crate::snapshot::remove;
use anyhow::Result;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// In the target folder: the paths that builds have been seen to write.
const WRITTEN: &str = "nsmut-written.json";

/// Kept files, each with the time at which it was kept.
pub(super) struct Outdated(Vec<(PathBuf, Option<(i64, i64)>)>);

impl TargetDir {
    /// Whether the build writes this file, whatever the project has there.
    pub fn generates(&self, path: &Path) -> bool {
        self.kept(path).exists()
    }

    pub(super) fn kept(&self, path: &Path) -> PathBuf {
        under(&self.folder.join(shim::GENERATED), path)
    }

    /// What the shim is to keep.
    pub(super) fn written(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.folder.join(WRITTEN)).unwrap_or_default();
        serde_json::from_slice(&list).unwrap_or_default()
    }

    /// True if the build wrote where the shim did not look, and so must be done again.
    pub(super) fn wrote_anew(&self, outcome: &Outcome) -> Result<bool> {
        let (known, roots) = (self.written(), self.builder.source.snapshot.roots());
        let is_new = |path: &&PathBuf| {
            roots.iter().any(|root| path.starts_with(root))
                && !path.starts_with(&self.workspace().target_dir)
                && !path.ends_with("Cargo.lock")
                && !path.iter().any(|part| part == ".git")
                && !known.iter().any(|it| path.starts_with(it))
        };
        let new: BTreeSet<_> = outcome.footprint.left.iter().filter(is_new).cloned().collect();
        if new.is_empty() {
            return Ok(false);
        }
        fs::write(self.folder.join(WRITTEN), serde_json::to_vec(&(&known | &new))?)?;
        self.rerun_scripts()
    }

    /// Where the project, or a patch, has another text than was last written over it, the scripts
    /// must run again, as they would in a fresh checkout.
    pub(super) fn outdate_rewritten(&self) -> Result<Outdated> {
        let (folder, mut outdated) = (self.folder.join(shim::GENERATED), Vec::new());
        let layer = PathBuf::from(format!("{}-layer", self.folder.display()));
        for kept in WalkDir::new(&folder).into_iter().flatten().map(|it| it.into_path()) {
            let path = Path::new("/").join(kept.strip_prefix(&folder)?);
            let patched = (self.style != shim::Style::Woven).then(|| under(&layer, &path));
            let own = patched.and_then(|it| fs::read(it).ok());
            let own = own.or_else(|| self.builder.source.snapshot.read(&path).ok());
            if own.is_some() && own != fs::read(&kept).ok() {
                outdated.push((kept.clone(), changed_at(&kept)));
            }
        }
        if !outdated.is_empty() {
            self.rerun_scripts()?;
        }
        Ok(Outdated(outdated))
    }

    /// Cargo compiles and runs a script whose program is missing. False if there is none.
    fn rerun_scripts(&self) -> Result<bool> {
        let records = layout::entries(&self.folder.join(shim::RECORDS));
        let programs = records.filter_map(|record| {
            record.file_name()?.to_str()?.starts_with("build_script_").then_some(())?;
            let rustc: Launch = serde_json::from_slice(&fs::read(record).ok()?).ok()?;
            Some(self.on_host(&Path::new(rustc.value("--out-dir")?).join(rustc.stem()?)))
        });
        let programs: Vec<_> = programs.collect();
        programs.iter().try_for_each(|program| remove(program))?;
        Ok(!programs.is_empty())
    }
}

impl Outdated {
    /// After a whole build: drops those that no script wrote this time.
    pub(super) fn forget(self) -> Result<()> {
        let mut left = self.0.into_iter().filter(|(kept, time)| changed_at(kept) == *time);
        Ok(left.try_for_each(|(kept, _)| remove(&kept))?)
    }
}

fn changed_at(path: &Path) -> Option<(i64, i64)> {
    path.metadata().ok().map(|it| (it.ctime(), it.ctime_nsec()))
}

fn under(folder: &Path, path: &Path) -> PathBuf {
    folder.join(path.strip_prefix("/").unwrap_or(path))
}
