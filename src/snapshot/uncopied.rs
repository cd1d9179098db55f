//! What the sandbox shows of the project and the copy on disk lacks: ignored files, and the exact
//! modes and times of folders.

use super::inventory::{EntryKind, Inventory, ProjectEntry};
use super::{remove, under};
use crate::sandbox::{Content, LayerEntry, MemoryLayer};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The saved memory layers of one root.
#[derive(Clone, Debug)]
pub struct Uncopied {
    pub folders: PathBuf,
    pub ignored: Option<PathBuf>,
    /// With times that only move forward.
    pub ignored_for_builds: Option<PathBuf>,
}

/// Keeps its files in `notes`. `copy` is the folder of the copy.
pub fn save(
    inventory: &Inventory,
    copy: &Path,
    notes: &Path,
) -> Result<BTreeMap<PathBuf, Uncopied>> {
    fs::create_dir_all(notes)?;
    let (mut saved, mut in_use) = (BTreeMap::new(), BTreeSet::new());
    for root in &inventory.roots {
        let is_here = |(path, _): &(&PathBuf, &ProjectEntry)| path.starts_with(root);
        let (mut ignored, mut for_builds) = (BTreeMap::new(), BTreeMap::new());
        let mut version = blake3::Hasher::new();
        for (path, entry) in inventory.ignored.iter().filter(is_here) {
            // Made when the file is first seen as it is, which is later than any build of it.
            let mark = notes.join(identity(path).to_string());
            version.update(mark.as_os_str().as_encoded_bytes());
            let modified =
                File::options().append(true).create(true).open(&mark)?.metadata()?.modified()?;
            in_use.insert(mark);
            ignored.insert(path.clone(), entry.clone());
            for_builds.insert(path.clone(), ProjectEntry { modified, ..entry.clone() });
            for up in path.ancestors().skip(1).take_while(|up| up.starts_with(root)) {
                if !ignored.contains_key(up) {
                    let entry = ProjectEntry::new(EntryKind::Folder, &under(copy, up).metadata()?);
                    ignored.insert(up.into(), entry.clone());
                    for_builds.insert(up.into(), entry);
                }
            }
        }
        let mut save = |entries: Vec<(&PathBuf, &ProjectEntry)>| {
            let layer = entries.into_iter().filter_map(|(path, entry)| in_layer(root, path, entry));
            let file = MemoryLayer(layer.collect()).save(notes, version.finalize().as_bytes())?;
            in_use.insert(file.clone());
            anyhow::Ok(file)
        };
        let folders = inventory.copied.iter().chain(&inventory.ignored).filter(is_here);
        let folders = save(folders.filter(|(_, entry)| entry.kind == EntryKind::Folder).collect())?;
        let [ignored, for_builds] = [&ignored, &for_builds].map(|entries| {
            (!entries.is_empty()).then(|| save(entries.iter().collect())).transpose()
        });
        let uncopied = Uncopied { folders, ignored: ignored?, ignored_for_builds: for_builds? };
        saved.insert(root.clone(), uncopied);
    }
    for file in fs::read_dir(notes)?.flatten().filter(|file| !in_use.contains(&file.path())) {
        remove(&file.path())?;
    }
    Ok(saved)
}

/// Changes whenever the file does. A hash of its content would let anyone guess a short password.
fn identity(path: &Path) -> blake3::Hash {
    let file = path.metadata().ok().map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()));
    blake3::hash(format!("{path:?} {file:?}").as_bytes())
}

fn in_layer(root: &Path, path: &Path, entry: &ProjectEntry) -> Option<LayerEntry> {
    let content = match &entry.kind {
        EntryKind::Folder => Content::Folder,
        EntryKind::Link(to) => Content::Link(to.into()),
        EntryKind::File | EntryKind::Bytes(_) => Content::Of(path.into()),
    };
    // Root may write in any folder, and a job only by its mode.
    let is_roots = entry.kind == EntryKind::Folder && nix::unistd::geteuid().is_root();
    let mode = entry.mode | if is_roots { 0o700 } else { 0 };
    let path = path.strip_prefix(root).ok()?.into();
    Some(LayerEntry { path, content, mode, modified: entry.modified })
}
