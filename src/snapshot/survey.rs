//! Decides what is copied, what is shown without a copy, and what stays hidden.

use super::{OUTPUT_MARK, Subject, is_rust};
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::ops::Bound::{Excluded, Unbounded};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// No single file above this size is copied.
const LARGE_FILE: u64 = 64 << 20;
/// What is ignored, or lies beside the packages, is copied up to these sizes.
const SMALL_BYTES: u64 = 8 << 20;
const SMALL_ENTRIES: usize = 1000;

pub enum Entry {
    Folder,
    File { mode: u32 },
    Link(PathBuf),
    Bytes(Vec<u8>),
}

#[derive(Default)]
pub struct Survey {
    /// None lies within another.
    pub roots: Vec<PathBuf>,
    pub entries: BTreeMap<PathBuf, Entry>,
    pub shown: Vec<PathBuf>,
}

impl Survey {
    pub fn of(subject: &Subject) -> Survey {
        let mut survey = Survey::default();
        let mut folders = subject.packages.clone();
        folders.extend(subject.checkout.clone().filter(|checkout| !holds_home(checkout)));
        let mut tracked = HashSet::new();
        for folder in &folders {
            if !survey.covers(folder) {
                survey.roots.push(folder.clone());
            }
            if subject.packages.contains(folder) && !tracked.contains(folder) {
                tracked.extend(not_ignored(folder, subject.left_out.clone()));
            }
        }
        // Links to code elsewhere add roots on the way.
        let mut done = 0;
        while let Some(root) = survey.roots.get(done).cloned() {
            survey.visit(&root, &Walk { subject, tracked: &tracked }, false);
            done += 1;
        }
        survey.shown.sort();
        survey
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Takes the file at `path` with other bytes, or leaves it out.
    pub fn replace(&mut self, path: &Path, bytes: Option<Vec<u8>>) {
        let folders: Vec<_> = path.ancestors().skip(1).filter(|up| self.covers(up)).collect();
        if let Some(bytes) = bytes {
            while let Some(inner) = self.first_within(path) {
                self.entries.remove(&inner);
            }
            self.entries.extend(folders.iter().map(|up| (up.to_path_buf(), Entry::Folder)));
            self.entries.insert(path.into(), Entry::Bytes(bytes));
        } else if self.first_within(path).is_none() && self.entries.remove(path).is_some() {
            // Cargo takes an empty folder that matches `members` for a broken package.
            for folder in folders {
                if self.first_within(folder).is_none() {
                    self.entries.remove(folder);
                }
            }
        }
    }

    fn first_within(&self, folder: &Path) -> Option<PathBuf> {
        let (next, _) = self.entries.range::<Path, _>((Excluded(folder), Unbounded)).next()?;
        next.starts_with(folder).then(|| next.clone())
    }

    fn visit(&mut self, folder: &Path, walk: &Walk, known_small: bool) {
        self.entries.insert(folder.to_owned(), Entry::Folder);
        // What the user cannot read, their tests cannot read either.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, Ok(found)) = (entry.path(), entry.metadata()) else { continue };
            if walk.subject.left_out.contains(&path)
                || (found.is_dir() && path.join(OUTPUT_MARK).exists())
            {
                continue;
            }
            let is_needed = known_small || walk.needs(&path);
            if found.is_symlink() {
                self.link(path);
            } else if !found.is_dir() && !found.is_file() {
                continue;
            } else if (found.is_dir()
                && (path.ends_with(".git") || (is_cache(&path) && !is_needed)))
                || found.len() > LARGE_FILE
                || !(is_needed || is_small(&path))
            {
                self.shown.push(path);
            } else if found.is_dir() {
                self.visit(&path, walk, known_small || !is_needed);
            } else {
                self.entries.insert(path, file(&found));
            }
        }
    }

    /// A link out of the project is followed only to Rust code. Any other may lead to real config.
    fn link(&mut self, path: PathBuf) {
        let Ok(written) = fs::read_link(&path) else { return };
        let target = path.canonicalize().unwrap_or_default();
        if !self.covers(&target) && is_code(&target) && !holds_home(&target) {
            if let Some(found) = target.metadata().ok().filter(Metadata::is_file) {
                self.entries.insert(path, file(&found));
                return;
            }
            if !self.roots.iter().any(|root| root.starts_with(&target)) {
                self.roots.push(target.clone());
            }
        }
        // A relative link also holds in the copy, and in the mirror.
        let relative = path.parent().and_then(|folder| pathdiff::diff_paths(&target, folder));
        let relative = relative.filter(|_| written.is_absolute() && self.covers(&target));
        self.entries.insert(path, Entry::Link(relative.unwrap_or(written)));
    }
}

struct Walk<'a> {
    subject: &'a Subject,
    tracked: &'a HashSet<PathBuf>,
}

impl Walk<'_> {
    fn needs(&self, path: &Path) -> bool {
        let mut landmarks = self.subject.packages.iter().chain(&self.subject.left_out);
        self.tracked.contains(path) || landmarks.any(|landmark| landmark.starts_with(path))
    }
}

fn file(found: &Metadata) -> Entry {
    Entry::File { mode: found.mode() & 0o777 }
}

fn not_ignored(folder: &Path, left_out: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).require_git(false);
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git"
            && !left_out.iter().any(|path| path == entry.path())
            && !is_cache(entry.path())
    });
    walk.build().flatten().map(ignore::DirEntry::into_path)
}

fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

fn is_small(path: &Path) -> bool {
    let mut bytes = 0;
    WalkDir::new(path).into_iter().flatten().enumerate().all(|(count, entry)| {
        bytes += entry.metadata().map_or(0, |found| found.len());
        count < SMALL_ENTRIES && bytes <= SMALL_BYTES
    })
}

fn is_code(path: &Path) -> bool {
    let near = WalkDir::new(path).max_depth(1).into_iter().flatten();
    near.into_iter().any(|it| is_rust(it.path()) || it.file_name() == "Cargo.toml")
}

fn holds_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home.starts_with(folder))
}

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
