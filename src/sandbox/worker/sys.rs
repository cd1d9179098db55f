//! The little of `/sys` that jobs see.

use crate::sandbox::cgroup;
use crate::sandbox::mounts::{bind, seal, tmpfs};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};

/// What runtimes ask about processors and memory.
const SHOWN: [&str; 4] = [
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/kernel/mm/hugepages",
    "/sys/kernel/mm/transparent_hugepage",
];

/// Mounts it at `sys`, with the files and folders of `/sys` that `read` names.
pub fn build(sys: &Path, read: &[PathBuf]) -> Result<()> {
    tmpfs(sys, "")?;
    let place = |path: &Path| -> Result<PathBuf> {
        let place = sys.join(path.strip_prefix("/sys")?);
        fs::create_dir_all(if path.is_dir() { &place } else { place.parent().unwrap_or(sys) })?;
        Ok(place)
    };
    // Copies, since a cgroup's folder also holds its processes and the groups of others.
    for file in cgroup::fact_files() {
        if let Ok(text) = fs::read(&file) {
            fs::write(place(&file)?, text)?;
        }
    }
    // An overlay would show each file as empty, and this file system has no sockets to guard.
    for path in SHOWN.iter().map(Path::new).chain(read.iter().map(PathBuf::as_path)) {
        if path.exists() {
            let place = place(path)?;
            if !place.exists() {
                fs::File::create_new(&place)?;
            }
            bind(&path.canonicalize()?, &place)?;
        }
    }
    seal(sys)
}
