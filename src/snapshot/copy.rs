//! Makes the copy equal to the survey.

use super::survey::{Entry, Survey};
use super::{remove, under};
use anyhow::{Context, Result};
use blake3::{Hash, Hasher};
use rayon::prelude::*;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use walkdir::WalkDir;

/// Returns a hash for each entry.
pub fn synchronise(survey: &Survey, folder: &Path, lock_file: Option<&Path>) -> Result<Vec<Hash>> {
    sweep(survey, folder, lock_file)?;
    let cannot = |path: &Path| format!("cannot copy {} into {}", path.display(), folder.display());
    for (path, _) in survey.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Folder)) {
        fs::create_dir_all(under(folder, path)).with_context(|| cannot(path))?;
    }
    let entries: Vec<_> = survey.entries.iter().collect();
    let copy = |(path, entry): (&_, _)| {
        update(path, entry, &under(folder, path)).with_context(|| cannot(path))
    };
    entries.into_par_iter().map(|(path, entry)| copy((path.as_path(), entry))).collect()
}

/// Removes all that the survey lacks. Cargo goes by mtimes, so the old copy of another checkout
/// that shares this target folder would pass for built, once that checkout came back.
fn sweep(survey: &Survey, folder: &Path, lock_file: Option<&Path>) -> Result<()> {
    let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(Ok(found)) = walk.next() {
        let path = Path::new("/").join(found.path().strip_prefix(folder)?);
        let is_folder = found.file_type().is_dir();
        let stays = match survey.entries.get(&path) {
            Some(entry) => matches!(entry, Entry::Folder) == is_folder,
            None => {
                lock_file == Some(&path) || survey.roots.iter().any(|root| root.starts_with(&path))
            }
        };
        if !stays {
            remove(found.path())?;
            if is_folder {
                walk.skip_current_dir();
            }
        }
    }
    Ok(())
}

fn update(path: &Path, entry: &Entry, copy: &Path) -> io::Result<Hash> {
    match entry {
        Entry::Folder => Ok(blake3::hash(b"")),
        Entry::Link(target) => {
            if !fs::read_link(copy).is_ok_and(|old| old == *target) {
                remove(copy)?;
                symlink(target, copy)?;
            }
            Ok(blake3::hash(target.as_os_str().as_encoded_bytes()))
        }
        Entry::Bytes(bytes) => {
            if copy.is_symlink() || !fs::read(copy).is_ok_and(|old| old == *bytes) {
                remove(copy)?;
                fs::write(copy, bytes)?;
            }
            Ok(blake3::hash(bytes))
        }
        Entry::File { mode } => {
            let Ok(wanted) = hash(path, *mode) else {
                // Gone since the survey, or not ours to read.
                return remove(copy).map(|()| blake3::hash(b"unread"));
            };
            let old = copy.symlink_metadata().ok().filter(|old| old.is_file());
            if old.is_some_and(|old| hash(copy, old.mode() & 0o777).is_ok_and(|old| old == wanted))
            {
                return Ok(wanted);
            }
            remove(copy)?;
            fs::copy(path, copy)?;
            // The user may have saved again meanwhile, and the copy is what gets tested.
            hash(copy, *mode)
        }
    }
}

fn hash(path: &Path, mode: u32) -> io::Result<Hash> {
    // The group's and others' bits follow the umask of a checkout, and bind nobody in the sandbox.
    Ok(Hasher::new()
        .update(&(mode & 0o700).to_le_bytes())
        .update_reader(File::open(path)?)?
        .finalize())
}
