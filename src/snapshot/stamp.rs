//! Tells that files have changed, without reading them.

use super::inventory::is_cache;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use walkdir::WalkDir;

/// Changes when a file at or under `path` changes its name, mode, size or mtime.
pub fn stamp(path: &Path) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in
        walk.filter_entry(|entry| !(entry.file_type().is_dir() && is_cache(entry.path()))).flatten()
    {
        hasher.update(entry.path().as_os_str().as_encoded_bytes());
        if let Some(it) = entry.path().metadata().ok().filter(Metadata::is_file) {
            hasher.update(
                format!("{:?}", (it.mode(), it.len(), it.mtime(), it.mtime_nsec())).as_bytes(),
            );
        }
    }
    hasher.finalize()
}
