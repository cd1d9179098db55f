//! Makes the copy equal to the inventory.

use super::inventory::{Entries, EntryKind, Inventory, ProjectEntry};
use super::{remove, under};
use anyhow::{Context, Result};
use blake3::{Hash, Hasher};
use rayon::prelude::*;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::SystemTime;
use walkdir::WalkDir;

/// Returns a hash for each entry. Cargo goes by mtimes, so where anything may have been built from
/// the copy, a file gets a new one exactly when its bytes change.
pub fn synchronise(
    inventory: &Inventory,
    folder: &Path,
    lock_file: Option<&Path>,
) -> Result<Vec<Hash>> {
    let is_new = fs::read_dir(folder).into_iter().flatten().next().is_none();
    // The old copy of another checkout that shares this target folder would pass for built, once
    // that checkout came back.
    sweep(folder, |path, is_folder| match inventory.copied.get(path) {
        Some(entry) => (entry.kind == EntryKind::Folder) == is_folder,
        None => {
            lock_file == Some(path) || inventory.roots.iter().any(|root| root.starts_with(path))
        }
    })?;
    let cannot = |path: &Path| format!("cannot copy {} into {}", path.display(), folder.display());
    for (path, entry) in
        inventory.copied.iter().filter(|(_, entry)| entry.kind == EntryKind::Folder)
    {
        // `cargo clean` must be able to remove it.
        let (copy, mode) = (under(folder, path), Permissions::from_mode(entry.mode | 0o700));
        fs::create_dir_all(&copy)
            .and_then(|()| fs::set_permissions(&copy, mode))
            .with_context(|| cannot(path))?;
    }
    let entries: Vec<_> = inventory.copied.iter().collect();
    let copy = |(path, entry): (&std::path::PathBuf, _)| {
        update(path, entry, &under(folder, path), is_new).with_context(|| cannot(path))
    };
    entries.into_par_iter().map(copy).collect()
}

/// Fills `dated` with the files whose copy has another mtime or mode than the project's own.
pub fn keep_dates(entries: &Entries, folder: &Path, dated: &Path) -> Result<()> {
    let stamp = |path: &Path| {
        path.metadata().and_then(|it| Ok((it.modified()?, it.ctime(), it.ctime_nsec()))).ok()
    };
    let is_wanted = |path: &Path, entry: &ProjectEntry| {
        entry.kind == EntryKind::File
            && stamp(&under(folder, path))
                .is_some_and(|copy| copy.0 != entry.modified || mode_of_copy(entry) != entry.mode)
    };
    let is_current = |path: &Path, entry: &ProjectEntry| {
        let has_mode =
            under(dated, path).metadata().is_ok_and(|it| it.mode() & 0o1777 == entry.mode);
        let (copy, dated) = (stamp(&under(folder, path)), stamp(&under(dated, path)));
        copy.zip(dated).is_some_and(|(copy, dated)| {
            has_mode && dated.0 == entry.modified && (dated.1, dated.2) > (copy.1, copy.2)
        })
    };
    sweep(dated, |path, is_folder| match entries.get(path) {
        Some(entry) if is_folder => entry.kind == EntryKind::Folder,
        Some(entry) => is_wanted(path, entry) && is_current(path, entry),
        None => entries.range(path.to_path_buf()..).next().is_some_and(|it| it.0.starts_with(path)),
    })?;
    entries.par_iter().filter(|(path, entry)| is_wanted(path, entry)).try_for_each(
        |(path, entry)| {
            let file = under(dated, path);
            if !file.exists() {
                fs::create_dir_all(file.with_file_name(""))?;
                fs::copy(under(folder, path), &file)?;
                File::open(&file)?.set_modified(entry.modified)?;
                fs::set_permissions(&file, Permissions::from_mode(entry.mode))?;
            }
            anyhow::Ok(())
        },
    )
}

/// `stays` gets the path that a copy stands for, and whether it is a folder.
fn sweep(folder: &Path, stays: impl Fn(&Path, bool) -> bool) -> Result<()> {
    let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(Ok(found)) = walk.next() {
        let is_folder = found.file_type().is_dir();
        if !stays(&Path::new("/").join(found.path().strip_prefix(folder)?), is_folder) {
            remove(found.path())?;
            if is_folder {
                walk.skip_current_dir();
            }
        }
    }
    Ok(())
}

/// A build script that root runs may write to any file, and a job only by its mode.
fn mode_of_copy(entry: &ProjectEntry) -> u32 {
    entry.mode | if nix::unistd::geteuid().is_root() { 0o600 } else { 0 }
}

fn update(path: &Path, entry: &ProjectEntry, copy: &Path, is_new: bool) -> io::Result<Hash> {
    let entry = &ProjectEntry { mode: mode_of_copy(entry), ..entry.clone() };
    let wanted = hash(path, entry);
    match &entry.kind {
        EntryKind::Folder => return Ok(wanted),
        EntryKind::Link(target) => {
            if !fs::read_link(copy).is_ok_and(|old| old == *target) {
                remove(copy)?;
                symlink(target, copy)?;
            }
            return Ok(wanted);
        }
        EntryKind::File | EntryKind::Bytes(_) => {}
    }
    let old = copy.symlink_metadata().ok().filter(|old| old.is_file());
    if let Some(old) =
        old.filter(|old| hash(copy, &ProjectEntry::new(EntryKind::File, old)) == wanted)
    {
        if old.mode() & 0o1777 != entry.mode {
            fs::set_permissions(copy, Permissions::from_mode(entry.mode))?;
        }
        return Ok(wanted);
    }
    remove(copy)?;
    match &entry.kind {
        EntryKind::Bytes(bytes) => fs::write(copy, bytes)?,
        // Gone since the inventory, or not ours to read.
        _ if File::open(path).is_err() => return Ok(wanted),
        _ => drop(fs::copy(path, copy)?),
    }
    let file = File::open(copy)?;
    file.set_permissions(Permissions::from_mode(entry.mode))?;
    if is_new {
        file.set_modified(entry.modified.min(SystemTime::now()))?;
    }
    // The user may have saved again meanwhile, and the copy is what gets tested.
    Ok(hash(copy, entry))
}

pub fn hash(path: &Path, entry: &ProjectEntry) -> Hash {
    let mut hasher = Hasher::new();
    // The group's and others' bits follow the umask of a checkout, and bind nobody in the sandbox.
    hasher.update(&(entry.mode & 0o700).to_le_bytes());
    match &entry.kind {
        EntryKind::Folder => &mut hasher,
        EntryKind::Link(target) => hasher.update(target.as_os_str().as_encoded_bytes()),
        EntryKind::Bytes(bytes) => hasher.update(bytes),
        EntryKind::File => match File::open(path).and_then(|file| hasher.update_reader(file)) {
            Ok(hasher) => hasher,
            Err(_) => return blake3::hash(b"unread"),
        },
    }
    .finalize()
}
