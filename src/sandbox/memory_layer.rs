//! A layer of a mount that exists only in each worker's memory.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What the layer holds, each folder before what is in it. No content is part of this list.
#[derive(Default, Serialize, Deserialize)]
pub struct MemoryLayer(pub Vec<LayerEntry>);

#[derive(Serialize, Deserialize)]
pub struct LayerEntry {
    /// Relative to the layer. Unlike a `PathBuf`, this can be saved if it is not UTF-8.
    pub path: OsString,
    pub content: Content,
    pub mode: u32,
    pub modified: SystemTime,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    Folder,
    /// That of this host file.
    Of(OsString),
    Link(OsString),
    /// What `Of` becomes on the way to a worker.
    Bytes(Vec<u8>),
}

impl MemoryLayer {
    /// Writes the list into `folder`, and returns a path that can stand among a mount's layers.
    /// `version` must change with the content of any file.
    pub fn save(&self, folder: &Path, version: &[u8]) -> Result<PathBuf> {
        let bytes = postcard::to_stdvec(self)?;
        let name = blake3::Hasher::new().update(&bytes).update(version).finalize().to_string();
        let file = folder.join(name);
        fs::write(&file, bytes).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(file)
    }

    /// The layer that is saved in the file `list`, with the content of its files. A worker could
    /// not read them: in its namespace even root has no power over the files of other users.
    pub(super) fn load(list: &Path) -> Result<MemoryLayer> {
        let MemoryLayer(mut entries) = postcard::from_bytes(&fs::read(list)?)?;
        entries.retain_mut(|entry| match &entry.content {
            // The user may have deleted it since, and may not be allowed to read it.
            Content::Of(file) => {
                fs::read(file).map(|it| entry.content = Content::Bytes(it)).is_ok()
            }
            _ => true,
        });
        Ok(MemoryLayer(entries))
    }

    pub(super) fn fill(self, folder: &Path) -> Result<()> {
        let MemoryLayer(entries) = self;
        for LayerEntry { path, content, .. } in &entries {
            let path = folder.join(path);
            match content {
                Content::Folder => fs::create_dir_all(&path),
                Content::Bytes(bytes) => fs::write(&path, bytes),
                Content::Of(source) => fs::copy(source, &path).map(drop),
                Content::Link(to) => symlink(to, &path),
            }
            .with_context(|| format!("cannot hold {} in memory", path.display()))?;
        }
        for entry in entries.iter().filter(|entry| !matches!(entry.content, Content::Link(_))) {
            if let Ok(file) = File::open(folder.join(&entry.path)) {
                file.set_permissions(Permissions::from_mode(entry.mode))?;
                file.set_modified(entry.modified)?;
            }
        }
        Ok(())
    }
}
