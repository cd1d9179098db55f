//! Which folder of the scratch space takes the writes to each part of the tree.

use super::{Step, TreeBuilder, What, bind, resolve};
use anyhow::Result;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

impl TreeBuilder {
    /// A new folder of the scratch space, for what is written to `target`.
    pub(super) fn place_for(&mut self, target: &Path) -> Result<PathBuf> {
        let (folder, at) =
            (self.folder(true)?, Path::new("/").join(target.strip_prefix(&self.root)?));
        self.places.insert(folder.strip_prefix(&self.scratch)?.into(), at);
        Ok(folder)
    }

    /// Notes which folder is for which path, so that the scratch space can be [`Self::prepared`].
    pub fn label_places(&self) -> Result<()> {
        let latest: BTreeMap<_, _> = self.places.iter().map(|(folder, at)| (at, folder)).collect();
        latest.into_iter().try_for_each(|(at, to)| Ok(symlink(to, self.scratch.join(label(at)))?))
    }

    pub(super) fn prepared_for(&self, target: &Path) -> Option<PathBuf> {
        let at = Path::new("/").join(target.strip_prefix(&self.root).ok()?);
        self.prepared.as_ref()?.join(label(&at)).canonicalize().ok()
    }

    /// Puts `target` into the scratch space, unless it is there through a joined root.
    pub(super) fn make_writable(&mut self, target: &Path) -> Result<()> {
        if target.metadata()?.dev() == self.scratch.metadata()?.dev() && !self.joined.is_empty() {
            return Ok(());
        }
        bind(&self.place_for(target)?, target)
    }

    /// The root is writable where paths are joined, but the folders that lead to them must not be.
    pub(super) fn lock_around(&self, steps: &[Step]) {
        let is_writable = |step: &&Step| matches!(step.what, What::Scratch(_) | What::Throwaway(_));
        for folder in steps.iter().flat_map(|step| step.at.ancestors().skip(1)) {
            if !steps.iter().filter(is_writable).any(|step| folder.starts_with(&step.at))
                && let Ok(folder) = resolve(&self.root, folder)
            {
                // It fails only on a read-only mount.
                let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o555));
            }
        }
    }
}

fn label(at: &Path) -> String {
    blake3::hash(at.as_os_str().as_encoded_bytes()).to_string()
}
