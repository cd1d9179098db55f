//! What the compilers, build scripts and linkers of a target folder have looked at.
//!
//! Cargo runs few of them in each build, so the folder keeps the sum over all its builds.

use super::TargetDir;
use crate::cargo::shim;
use crate::sandbox::Footprint;
use crate::snapshot::{is_rust, remove};
use anyhow::Result;
use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

const INPUTS: &str = "nsmut-inputs";

impl TargetDir {
    pub fn inputs(&self) -> Option<Footprint> {
        postcard::from_bytes(&fs::read(self.folder.join(INPUTS)).ok()?).ok()
    }

    /// Before a build. If that does not end, the next one finds no inputs, and so starts over.
    pub(super) fn take_inputs(&self) -> Result<Footprint> {
        let known = self.inputs();
        if known.is_none() && self.folder.join(shim::RECORDS).exists() {
            self.builder.outdate_builds()?;
        }
        remove(&self.folder.join(INPUTS))?;
        Ok(known.unwrap_or(Footprint { is_complete: true, ..Footprint::default() }))
    }

    pub(super) fn store_inputs(&self, mut all: Footprint, new: &Footprint) -> Result<Footprint> {
        let target = &self.workspace().target_dir;
        let sets = [
            (&mut all.looked, &new.looked),
            (&mut all.opened, &new.opened),
            (&mut all.listed, &new.listed),
        ];
        for (all, new) in sets {
            // Each build makes scratch files of other names.
            let is_scratch = |path: &Path| {
                let top = path.ancestors().find(|it| it.parent() == Some(Path::new("/tmp")));
                top.is_some_and(|top| !top.exists())
            };
            all.extend(new.iter().filter(|it| !it.starts_with(target) && !is_scratch(it)).cloned());
        }
        all.is_complete &= new.is_complete;
        fs::write(self.folder.join(INPUTS), postcard::to_stdvec(&all)?)?;
        Ok(all)
    }
}

impl super::Builder {
    /// Makes Cargo compile the project's own packages again, and run their build scripts.
    pub fn outdate_builds(&self) -> Result<()> {
        let (now, source) = (SystemTime::now(), &self.source.snapshot);
        let layers = fs::read_dir(&self.folder)?.flatten().map(|it| it.path());
        let layers = layers.filter(|it| it.to_string_lossy().ends_with("-layer"));
        let woven = layers.flat_map(walkdir::WalkDir::new).flatten().map(|it| it.into_path());
        for file in source.rust_files().iter().map(|it| source.copy_of(it)).chain(woven) {
            if is_rust(&file) && file.symlink_metadata().is_ok_and(|it| it.is_file()) {
                File::open(file)?.set_modified(now)?;
            }
        }
        Ok(())
    }
}
