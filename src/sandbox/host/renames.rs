//! Lets a job rename and link files as it could on the host.
//!
//! The project, the target folder, `/tmp` and the home are separate mounts, and an overlay cannot
//! rename the folders that it came with. One file system of plain copies has neither fault, but is
//! slow to make. So it holds only the paths that jobs have been seen to need.

use crate::sandbox::wire::Rename;
use crate::sandbox::{HOME, Mount, View};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Stands for any name that a job makes up, so that a random one is not new each time.
const ANY_NAME: &str = "*";

/// The paths that must lie on one file system for this call to work as it does on the host.
pub fn to_join(rename: &Rename, view: &View) -> Option<[PathBuf; 2]> {
    let (from, from_device) = place(&rename.from, view)?;
    let (to, to_device) = place(&rename.to, view)?;
    let would_fail = rename.crosses_mounts || !from.ends_with(ANY_NAME);
    (would_fail && from_device == to_device).then_some([from, to])
}

/// As much of `path` as a job starts with, and the host's file system for it.
fn place(path: &Path, view: &View) -> Option<(PathBuf, u64)> {
    let device = |path: &Path| path.ancestors().find_map(|up| Some(up.metadata().ok()?.dev()));
    let Some(mount) = view.mount_of(path) else {
        let scratch = [
            (HOME, std::env::home_dir()?),
            ("/tmp", std::env::temp_dir()),
            ("/var/tmp", "/var/tmp".into()),
        ];
        let (inside, on_host) = scratch.into_iter().find(|(at, _)| path.starts_with(at))?;
        return Some((Path::new(inside).join(ANY_NAME), device(&on_host)?));
    };
    let (Mount::Throwaway { at, layers } | Mount::Copy { at, layers }) = mount else { return None };
    let is_there = |path: &&Path| {
        let below = path.strip_prefix(at).unwrap_or(path);
        layers.iter().chain([at]).any(|layer| layer.join(below).symlink_metadata().is_ok())
    };
    let known = path.ancestors().find(is_there)?;
    Some((if known == path { path.into() } else { known.join(ANY_NAME) }, device(path)?))
}
