//! Starts a target folder from another, so that nothing is built twice.

use super::TargetDir;
use crate::cargo::{Graph, shim};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A target folder that is never cleaned holds many builds of each package.
const NEWEST_BUILDS: usize = 16;

impl TargetDir {
    /// Takes over the dependencies that nsmut's other folders hold, or else the user's.
    pub fn seed(&self, graph: &Graph) -> Result<()> {
        if graph.fixed.is_empty() {
            return Ok(());
        }
        // The folders of a merge base lie within those of the working tree.
        let places = self.builder.folder.ancestors().take(2);
        let others =
            places.flat_map(|it| shim::Style::ALL.map(|style| it.join(style.folder_name())));
        let is_used = |folder: &Path| folder.join(shim::RECORDS).exists();
        let others: Vec<_> = others.filter(|it| *it != self.folder && is_used(it)).collect();
        for other in &others {
            dependencies(other, &self.folder, graph, false)?;
        }
        if !is_used(&self.folder) && others.is_empty() {
            dependencies(&self.workspace().build_dir, &self.folder, graph, true)?;
        }
        Ok(())
    }
}

/// Gives `to` the dependencies that are built in `from` and that it lacks. Files of the user's are
/// copied, since project code can write to whatever stands in `to`.
fn dependencies(from: &Path, to: &Path, graph: &Graph, from_user: bool) -> Result<()> {
    let profiles = WalkDir::new(from).min_depth(1).max_depth(2).into_iter();
    let profiles = profiles
        .filter_entry(|it| it.file_type().is_dir() && !it.path().join("../.fingerprint").exists());
    for profile in profiles.flatten().filter(|it| it.path().join(".fingerprint").is_dir()) {
        let (from, to) = (profile.path(), to.join(profile.path().strip_prefix(from)?));
        // The user's Cargo holds this lock while it writes.
        let lock = File::open(from.join(".cargo-lock")).ok().filter(|_| from_user);
        if lock.as_ref().is_some_and(|lock| lock.try_lock_shared().is_err()) {
            continue;
        }
        let mut builds: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (name, hash, path) in
            hashed(&from.join(".fingerprint")).filter(|(name, ..)| graph.fixed.contains(name))
        {
            builds.entry(name).or_default().push((path.metadata()?.modified()?, hash, path));
        }
        let mut wanted = BTreeMap::new();
        for mut builds in builds.into_values() {
            builds.sort();
            let newest =
                builds.into_iter().rev().take(if from_user { NEWEST_BUILDS } else { usize::MAX });
            let is_new = |path: &Path| !to.join(path.strip_prefix(from).unwrap_or(path)).exists();
            wanted.extend(
                newest.filter(|(.., path)| is_new(path)).map(|(_, hash, path)| (hash, path)),
            );
        }
        let outputs = hashed(&from.join("deps")).chain(hashed(&from.join("build")));
        let outputs =
            outputs.filter(|(_, hash, _)| wanted.contains_key(hash)).map(|(.., path)| path);
        // Fingerprints come last: without one, Cargo trusts nothing that a cut copy left.
        for paths in [outputs.collect::<Vec<_>>(), wanted.into_values().collect()] {
            paths.par_iter().try_for_each(|path| {
                duplicate(path, &to.join(path.strip_prefix(from)?), !from_user)
            })?;
        }
    }
    Ok(())
}

/// The entries of a folder that are named `NAME-HASH`, with or without an extension.
fn hashed(folder: &Path) -> impl Iterator<Item = (String, String, PathBuf)> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let file_name = entry.file_name().into_string().ok()?;
        let (name, hash) = file_name.split('.').next()?.rsplit_once('-')?;
        Some((name.to_owned(), hash.to_owned(), entry.path()))
    })
}

/// Copies a file or folder with its mtimes. With `link`, what rustc only ever replaces is shared.
pub(super) fn duplicate(from: &Path, to: &Path, link: bool) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let inner = entry.path().strip_prefix(from)?;
        let copy = if inner.as_os_str().is_empty() { to.to_owned() } else { to.join(inner) };
        one(&entry, &copy, link).with_context(|| format!("cannot write {}", copy.display()))?;
    }
    Ok(())
}

fn one(entry: &walkdir::DirEntry, copy: &Path, link: bool) -> io::Result<()> {
    let path = entry.path();
    if entry.file_type().is_dir() {
        return fs::create_dir_all(copy);
    } else if entry.depth() == 0 {
        fs::create_dir_all(copy.with_file_name(""))?;
    }
    crate::snapshot::remove(copy)?;
    // rustc writes over other files in place, those of its incremental cache among them.
    let is_replaced = path.with_file_name("").ends_with("deps")
        && path.extension().is_none_or(|it| it == "rlib" || it == "rmeta" || it == "so");
    if entry.file_type().is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(path)?, copy)
    } else if link && is_replaced {
        fs::hard_link(path, copy)
    } else if entry.file_type().is_file() {
        fs::copy(path, copy)?;
        File::open(copy)?.set_modified(entry.metadata()?.modified()?)
    } else {
        Ok(())
    }
}

#[test]
fn a_write_into_a_copy_never_reaches_the_original_cache() {
    let folder = tempfile::tempdir().unwrap();
    let [from, to] = ["from", "to"].map(|name| folder.path().join(name));
    let names =
        ["incremental/a/s/b.pre-lto.bc", "deps/a.o", "deps/a.d", "deps/liba.rlib", "deps/a"];
    for name in names {
        fs::create_dir_all(from.join(name).with_file_name("")).unwrap();
        fs::write(from.join(name), "pristine").unwrap();
    }
    duplicate(&from, &to, true).unwrap();
    let is_shared = |name| {
        fs::write(to.join(name), "mutant").unwrap();
        fs::read(from.join(name)).unwrap() == b"mutant"
    };
    assert_eq!(names.map(is_shared), [false, false, false, true, true]);
}
