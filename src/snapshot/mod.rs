//! The project as it was when the run began. The user may go on editing, and is never written to.

mod copy;
mod inventory;
mod layer;
mod links;
mod mounts;
mod stamp;
mod uncopied;
mod withheld;

pub use layer::Layer;
pub use stamp::stamp;

use crate::sandbox::{Env, Secrets};
use anyhow::Result;
use inventory::{EntryKind, Inventory, ProjectEntry};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use uncopied::Uncopied;

/// A folder that holds this file is the output of some run, and no part of a project.
pub const OUTPUT_MARK: &str = "nsmut.lock";

/// Beside the copy: the files whose mtime or mode it cannot keep.
const DATED: &str = "dated";

/// What a snapshot is taken of. All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// The folders of packages.
    pub packages: BTreeSet<PathBuf>,
    /// The checkout around them.
    pub checkout: Option<PathBuf>,
    /// Git's own folder, which a worktree has elsewhere.
    pub git_dir: Option<PathBuf>,
    /// Cargo's target folder and nsmut's output.
    pub left_out: Vec<PathBuf>,
    /// Cargo may write this file, and what it wrote stays while the project has none.
    pub lock_file: Option<PathBuf>,
    /// Files to take with other bytes, or to leave out.
    pub instead: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// Other files and folders that project code is shown, and variables that it is given. Either
    /// may hold secrets.
    pub private: Vec<PathBuf>,
    pub variables: Env,
    /// Learns the secrets that the inventory finds.
    pub secrets: Secrets,
}

#[derive(Debug)]
pub struct Snapshot {
    /// Holds each copy under its absolute path.
    folder: PathBuf,
    roots: Vec<PathBuf>,
    /// Too large to copy, or behind a link.
    shown: Vec<PathBuf>,
    ignored: BTreeSet<PathBuf>,
    ignored_for_cargo: Vec<PathBuf>,
    uncopied: BTreeMap<PathBuf, Uncopied>,
    /// Copied or ignored.
    files: Vec<PathBuf>,
    rust_files: Vec<PathBuf>,
    /// Changes with anything that project code can read.
    pub digest: blake3::Hash,
    /// Of the Rust files and manifests alone, and equal on every machine.
    pub code_digest: blake3::Hash,
}

impl Snapshot {
    /// Brings the copy in `folder` up to date. Only files whose bytes changed get a new mtime.
    pub fn take(subject: &Subject, folder: &Path) -> Result<Snapshot> {
        let mut inventory = Inventory::of(subject);
        subject.instead.iter().for_each(|(path, bytes)| inventory.replace(path, bytes.clone()));
        let ignored_for_cargo = inventory.ignored_for_cargo();
        for path in &ignored_for_cargo {
            // An empty stand-in, for `binds` to cover.
            let is_folder = inventory.ignored[path].kind == EntryKind::Folder;
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::Bytes(Vec::new()) };
            inventory.copied.entry(path.clone()).or_insert(ProjectEntry::made_up(kind));
        }
        let hashes = copy::synchronise(&inventory, folder, subject.lock_file.as_deref())?;
        copy::keep_dates(&inventory.copied, folder, &folder.with_extension(DATED))?;
        let mut hashes: BTreeMap<_, _> = inventory.copied.keys().zip(hashes).collect();
        hashes.par_extend(
            inventory.ignored.par_iter().map(|(path, it)| (path, copy::hash(path, it))),
        );
        let (mut all, mut code) = (blake3::Hasher::new(), blake3::Hasher::new());
        for (path, hash) in &hashes {
            all.update(path.as_os_str().as_encoded_bytes()).update(hash.as_bytes());
            if is_rust(path) || path.ends_with("Cargo.toml") {
                code.update(hash.as_bytes());
            }
        }
        for path in inventory.shown.iter().filter(|path| !path.ends_with(".git")) {
            all.update(stamp(path).as_bytes());
        }
        let files: Vec<_> = hashes.into_keys().cloned().collect();
        let uncopied = uncopied::save(&inventory, folder, &folder.with_extension("uncopied"))?;
        // What was public in an earlier version may be a secret now.
        if subject.instead.is_empty() || subject.secrets.is_empty() {
            withheld::gather_secrets(&inventory, subject);
        }
        let Inventory { roots, mut shown, ignored, .. } = inventory;
        shown.extend(subject.git_dir.clone().filter(|dir| !shown.contains(dir)));
        Ok(Snapshot {
            folder: folder.into(),
            roots,
            shown,
            ignored: ignored.into_keys().collect(),
            ignored_for_cargo,
            uncopied,
            rust_files: files.iter().filter(|path| is_rust(path)).cloned().collect(),
            files,
            digest: all.finalize(),
            code_digest: code.finalize(),
        })
    }

    pub fn rust_files(&self) -> &[PathBuf] {
        &self.rust_files
    }

    pub fn copy_of(&self, path: &Path) -> PathBuf {
        under(&self.folder, path)
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(self.source_of(path))
    }

    /// The host's file that the sandbox shows at `path`.
    pub fn source_of(&self, path: &Path) -> PathBuf {
        let path = self.resolve(path);
        let is_shown = self.shown.iter().any(|shown| path.starts_with(shown));
        if is_shown || self.ignored.contains(&path) { path } else { self.copy_of(&path) }
    }

    /// Where the file at `path` lies, with `..` and the links within the snapshot followed.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let real = self.copy_of(path).canonicalize().ok();
        let inside = real.as_ref().and_then(|real| real.strip_prefix(&self.folder).ok());
        let uncopied = || {
            let is_shown = |real: &PathBuf| self.shown.iter().any(|shown| real.starts_with(shown));
            let is_there = |real: &PathBuf| self.ignored.contains(real) || is_shown(real);
            let is_linked = || path.ancestors().any(|up| self.ignored.contains(up));
            path.canonicalize().ok().filter(|real| is_there(real) || is_linked())
        };
        inside.map(|inside| Path::new("/").join(inside)).or_else(uncopied).unwrap_or(normal(path))
    }

    /// The folders that are copied.
    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }
}

pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "rs")
}

/// The absolute `path`, moved under `folder`.
fn under(folder: &Path, path: &Path) -> PathBuf {
    folder.join(path.strip_prefix("/").unwrap_or(path))
}

/// The path without `.` and `..`, as Cargo would write it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            Component::ParentDir if normal.has_root() => {}
            Component::CurDir => {}
            part => normal.push(part),
        }
    }
    normal
}

/// Removes a file or a folder, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
