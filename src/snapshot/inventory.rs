//! Decides what is copied, what is shown without a copy, and what stays hidden.

use super::{OUTPUT_MARK, Subject, is_rust, links};
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::ops::Bound::{Excluded, Unbounded};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

/// No single file above this size is copied.
const LARGE_FILE: u64 = 64 << 20;
/// What is ignored, or lies beside the packages, is taken up to these sizes.
const SMALL_BYTES: u64 = 8 << 20;
const SMALL_ENTRIES: usize = 1000;
/// Each worker holds about this much of ignored files at most.
const IGNORED_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct ProjectEntry {
    pub kind: EntryKind,
    pub mode: u32,
    pub modified: SystemTime,
}

#[derive(Clone, PartialEq)]
pub enum EntryKind {
    Folder,
    File,
    Link(PathBuf),
    Bytes(Vec<u8>),
}

pub type Entries = BTreeMap<PathBuf, ProjectEntry>;

#[derive(Default)]
pub struct Inventory {
    /// None lies within another.
    pub roots: Vec<PathBuf>,
    pub copied: Entries,
    /// Git ignores these, and they may hold secrets. So they are never written to disk.
    pub ignored: Entries,
    ignored_bytes: u64,
    /// What is too large to take, and data behind links.
    pub shown: Vec<PathBuf>,
    /// Those of `shown` that git does not track.
    pub untracked: Vec<PathBuf>,
}

/// What is known of a folder, and so of all in it.
#[derive(Clone, Copy, Default)]
struct FolderFacts {
    is_small: bool,
    is_ignored: bool,
}

impl ProjectEntry {
    pub fn new(kind: EntryKind, found: &Metadata) -> ProjectEntry {
        let modified = found.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        ProjectEntry { kind, mode: found.mode() & 0o1777, modified }
    }

    pub fn made_up(kind: EntryKind) -> ProjectEntry {
        ProjectEntry { kind, mode: 0o755, modified: SystemTime::now() }
    }
}

impl Inventory {
    pub fn of(subject: &Subject) -> Inventory {
        let mut inventory = Inventory::default();
        let mut folders = subject.packages.clone();
        folders.extend(subject.checkout.clone().filter(|checkout| !links::holds_home(checkout)));
        let mut in_packages = HashSet::new();
        for folder in &folders {
            if !inventory.covers(folder) {
                inventory.roots.push(folder.clone());
            }
            if subject.packages.contains(folder) && !in_packages.contains(folder) {
                in_packages.extend(not_ignored(folder, None, subject));
            }
        }
        // Links to code elsewhere add roots on the way.
        let mut done = 0;
        while let Some(root) = inventory.roots.get(done).cloned() {
            inventory.visit(&root, subject, &in_packages, FolderFacts::default());
            done += 1;
        }
        inventory.shown.sort();
        inventory.shown.dedup_by(|inner, outer| inner.starts_with(outer));
        inventory
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Takes the file at `path` with other bytes, or leaves it out.
    pub fn replace(&mut self, path: &Path, bytes: Option<Vec<u8>>) {
        let folders: Vec<_> = path.ancestors().skip(1).filter(|up| self.covers(up)).collect();
        self.ignored
            .retain(|ignored, _| !ignored.starts_with(path) || bytes.is_none() && ignored != path);
        if let Some(bytes) = bytes {
            while let Some(inner) = self.first_within(path) {
                self.copied.remove(&inner);
            }
            for up in folders {
                let old = self.copied.remove(up).filter(|old| old.kind == EntryKind::Folder);
                self.copied
                    .insert(up.into(), old.unwrap_or(ProjectEntry::made_up(EntryKind::Folder)));
            }
            let old = self.copied.remove(path).filter(|old| old.kind == EntryKind::File);
            let (kind, like) =
                (EntryKind::Bytes(bytes), old.unwrap_or(ProjectEntry::made_up(EntryKind::File)));
            self.copied.insert(path.into(), ProjectEntry { kind, ..like });
        } else if self.first_within(path).is_none() && self.copied.remove(path).is_some() {
            // Cargo takes an empty folder that matches `members` for a broken package.
            for folder in folders {
                if self.first_within(folder).is_none() {
                    self.copied.remove(folder);
                    self.ignored.retain(|ignored, _| !ignored.starts_with(folder));
                }
            }
        }
    }

    fn first_within(&self, folder: &Path) -> Option<PathBuf> {
        let (next, _) = self.copied.range::<Path, _>((Excluded(folder), Unbounded)).next()?;
        next.starts_with(folder).then(|| next.clone())
    }

    fn take(&mut self, path: PathBuf, entry: ProjectEntry, is_ignored: bool) {
        if is_ignored { &mut self.ignored } else { &mut self.copied }.insert(path, entry);
    }

    fn visit(
        &mut self,
        folder: &Path,
        subject: &Subject,
        in_packages: &HashSet<PathBuf>,
        within: FolderFacts,
    ) {
        let Ok(own) = folder.metadata() else { return };
        self.take(folder.into(), ProjectEntry::new(EntryKind::Folder, &own), within.is_ignored);
        let is_beside = !within.is_ignored && !in_packages.contains(folder);
        let beside = if is_beside { not_ignored(folder, Some(1), subject) } else { HashSet::new() };
        // What the user cannot read, their tests cannot read either.
        let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, Ok(found)) = (entry.path(), entry.metadata()) else { continue };
            if subject.left_out.contains(&path) || found.is_dir() && path.join(OUTPUT_MARK).exists()
            {
                continue;
            }
            let mut landmarks = subject.packages.iter().chain(&subject.left_out);
            let is_needed = in_packages.contains(&path)
                || landmarks.any(|landmark| landmark.starts_with(&path))
                // Cargo writes to it, and many libraries ignore it.
                || !within.is_ignored && path.ends_with("Cargo.lock");
            let is_ignored = !is_needed && !beside.contains(&path);
            let is_small = || {
                let has_room = !is_ignored || self.ignored_bytes < IGNORED_BYTES;
                within.is_ignored || has_room && (within.is_small || is_small(&path))
            };
            if found.is_symlink() {
                if let Some(entry) = links::follow(self, &path, subject) {
                    self.take(path, entry, is_ignored);
                }
            } else if !found.is_dir() && !found.is_file() {
                continue;
            } else if found.is_dir() && (path.ends_with(".git") || is_cache(&path) && !is_needed) {
                self.shown.push(path);
            } else if found.len() > LARGE_FILE || !(is_needed || is_small()) {
                self.untracked.extend(is_ignored.then(|| path.clone()));
                self.shown.push(path);
            } else if found.is_dir() {
                self.visit(
                    &path,
                    subject,
                    in_packages,
                    FolderFacts { is_small: !is_needed, is_ignored },
                );
            } else {
                self.ignored_bytes += if is_ignored { found.len() } else { 0 };
                self.take(path, ProjectEntry::new(EntryKind::File, &found), is_ignored);
            }
        }
    }

    /// The ignored files and folders, not within another, that Cargo may need to resolve the project.
    pub fn ignored_for_cargo(&self) -> Vec<PathBuf> {
        let is_cargos = |path: &&PathBuf| {
            let is_config = path.with_extension("").ends_with(".cargo/config");
            is_rust(path) || path.ends_with("Cargo.toml") || is_config
        };
        let files = self.ignored.iter().filter(|(_, entry)| entry.kind == EntryKind::File);
        let outermost = files.map(|(path, _)| path).filter(is_cargos).filter_map(|path| {
            path.ancestors().take_while(|up| self.ignored.contains_key(*up)).last()
        });
        let mut outermost: Vec<PathBuf> = outermost.map(PathBuf::from).collect();
        outermost.dedup();
        outermost
    }
}

fn not_ignored(folder: &Path, depth: Option<usize>, subject: &Subject) -> HashSet<PathBuf> {
    let (mut walk, left_out) = (ignore::WalkBuilder::new(folder), subject.left_out.clone());
    walk.hidden(false).ignore(false).require_git(false).max_depth(depth);
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git"
            && !left_out.iter().any(|path| path == entry.path())
            && !is_cache(entry.path())
    });
    walk.build().flatten().map(ignore::DirEntry::into_path).collect()
}

pub fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

fn is_small(path: &Path) -> bool {
    let mut bytes = 0;
    WalkDir::new(path).into_iter().flatten().enumerate().all(|(count, entry)| {
        bytes += entry.metadata().map_or(0, |found| found.len());
        count < SMALL_ENTRIES && bytes <= SMALL_BYTES
    })
}
