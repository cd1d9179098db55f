//! The project as it was when the run began. The user may go on editing, and is never written to.

mod copy;
mod layer;
mod survey;

pub use layer::Layer;
pub use survey::stamp;

use crate::sandbox::Mount;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use survey::Survey;

/// A folder that holds this file is the output of some run, and no part of a project.
pub const OUTPUT_MARK: &str = "nsmut.lock";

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
}

#[derive(Debug)]
pub struct Snapshot {
    /// Holds each copy under its absolute path.
    folder: PathBuf,
    roots: Vec<PathBuf>,
    /// Too large to copy.
    shown: Vec<PathBuf>,
    rust_files: Vec<PathBuf>,
    /// Changes with anything that project code can read.
    pub digest: blake3::Hash,
    /// Of the Rust files and manifests alone, and equal on every machine.
    pub code_digest: blake3::Hash,
}

impl Snapshot {
    /// Brings the copy in `folder` up to date. Only files whose bytes changed get a new mtime.
    pub fn take(subject: &Subject, folder: &Path) -> Result<Snapshot> {
        let mut survey = Survey::of(subject);
        subject.instead.iter().for_each(|(path, bytes)| survey.replace(path, bytes.clone()));
        let hashes = copy::synchronise(&survey, folder, subject.lock_file.as_deref())?;
        let (mut all, mut code) = (blake3::Hasher::new(), blake3::Hasher::new());
        for (path, hash) in survey.entries.keys().zip(hashes) {
            all.update(path.as_os_str().as_encoded_bytes()).update(hash.as_bytes());
            if is_rust(path) || path.ends_with("Cargo.toml") {
                code.update(hash.as_bytes());
            }
        }
        for path in survey.shown.iter().filter(|path| !path.ends_with(".git")) {
            all.update(stamp(path).as_bytes());
        }
        let Survey { roots, mut shown, entries } = survey;
        let rust_files = entries.into_keys().filter(|path| is_rust(path)).collect();
        shown.extend(subject.git_dir.clone().filter(|dir| !shown.contains(dir)));
        Ok(Snapshot {
            folder: folder.into(),
            roots,
            shown,
            rust_files,
            digest: all.finalize(),
            code_digest: code.finalize(),
        })
    }

    /// The mounts that show the project itself, where no copy is needed.
    pub fn live(subject: &Subject) -> Vec<Mount> {
        let folders = Survey::of(subject).roots.into_iter().chain(subject.git_dir.clone());
        folders.map(|at| Mount::Throwaway { layers: vec![at.clone()], at }).collect()
    }

    pub fn rust_files(&self) -> &[PathBuf] {
        &self.rust_files
    }

    pub fn copy_of(&self, path: &Path) -> PathBuf {
        under(&self.folder, path)
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.resolve(path);
        let is_shown = self.shown.iter().any(|shown| path.starts_with(shown));
        fs::read(if is_shown { path } else { self.copy_of(&path) })
    }

    /// Where the file at `path` lies, with `..` and the links within the snapshot followed.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let real = self.copy_of(path).canonicalize().ok();
        let inside = real.as_ref().and_then(|real| real.strip_prefix(&self.folder).ok());
        inside.map_or_else(|| normal(path), |inside| Path::new("/").join(inside))
    }

    /// Each copied folder, with the place where it belongs.
    pub fn binds(&self) -> Vec<(PathBuf, PathBuf)> {
        self.roots.iter().map(|root| (self.copy_of(root), root.clone())).collect()
    }

    /// The mounts that show the project at its real path, with the files of `layer` on top.
    pub fn mounts(&self, layer: Option<&Layer>) -> Vec<Mount> {
        let parts =
            self.binds().into_iter().chain(self.shown.iter().map(|at| (at.clone(), at.clone())));
        let mount = |(source, at): (PathBuf, PathBuf)| {
            if source.is_file() {
                return Mount::ReadOnly { at, source };
            }
            let top = layer.map(|layer| layer.path_of(&at)).filter(|top| top.is_dir());
            Mount::Throwaway { layers: top.into_iter().chain([source]).collect(), at }
        };
        parts.map(mount).collect()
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
