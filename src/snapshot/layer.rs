//! Files that stand in for those of the snapshot.

use super::{Snapshot, remove, under};
use anyhow::{Context, Result};
use std::collections::btree_map::{BTreeMap, Entry};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use walkdir::WalkDir;

pub struct Layer {
    folder: PathBuf,
}

impl Layer {
    pub fn new(folder: PathBuf) -> Layer {
        Layer { folder }
    }

    pub(super) fn path_of(&self, path: &Path) -> PathBuf {
        under(&self.folder, path)
    }

    /// For a layer that nothing has been built from.
    pub fn clear(&self) -> Result<()> {
        Ok(remove(&self.folder)?)
    }

    /// Makes the layer differ from the snapshot in exactly these files.
    ///
    /// Cargo goes by mtimes, so a file that is no longer changed stays, with the snapshot's bytes:
    /// taking it away would bring back an older time, and leave the build as it was.
    pub fn show(
        &self,
        snapshot: &Snapshot,
        files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>,
    ) -> Result<()> {
        let files = files.into_iter().map(|(path, bytes)| (snapshot.resolve(&path), bytes));
        let mut wanted: BTreeMap<_, _> = files.collect();
        for old in
            WalkDir::new(&self.folder).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let path = Path::new("/").join(old.path().strip_prefix(&self.folder)?);
            if let Entry::Vacant(entry) = wanted.entry(path) {
                match snapshot.read(entry.key()) {
                    Ok(bytes) => _ = entry.insert(bytes),
                    Err(_) => remove(old.path())?,
                }
            }
        }
        for (path, bytes) in wanted {
            let file = self.path_of(&path);
            if !fs::read(&file).is_ok_and(|old| old == bytes) {
                self.write(&file, &bytes)
                    .with_context(|| format!("cannot write {}", file.display()))?;
                if let Ok(original) = snapshot.source_of(&path).metadata() {
                    fs::set_permissions(&file, original.permissions())?;
                }
            }
        }
        Ok(())
    }

    /// Notes that a build of the layer has ended.
    pub fn mark_built(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        Ok(fs::write(self.folder.with_extension("built"), "built")?)
    }

    /// Writes until the file is newer than the last build, however coarse the file system's clock.
    fn write(&self, file: &Path, bytes: &[u8]) -> std::io::Result<()> {
        fs::create_dir_all(file.with_file_name(""))?;
        let built =
            self.folder.with_extension("built").metadata().and_then(|it| it.modified()).ok();
        for _ in 0..300 {
            remove(file)?;
            fs::write(file, bytes)?;
            if Some(file.metadata()?.modified()?) > built {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}
