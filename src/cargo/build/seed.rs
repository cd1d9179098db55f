//! Starts a target folder from another, so that nothing is built twice.

use super::{TargetDir, layout};
use crate::cargo::{Graph, shim};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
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
        let places = self.builder.folder.ancestors().take(3);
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
    for profile in layout::profiles(from) {
        // The user's Cargo holds these locks while it writes.
        let locks = layout::LOCKS.iter().filter_map(|name| File::open(profile.join(name)).ok());
        let locks: Vec<_> = locks.filter(|_| from_user).collect();
        if locks.iter().any(|lock| lock.try_lock_shared().is_err()) {
            continue;
        }
        let mut packages: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for unit in layout::units(&profile).filter(|it| graph.fixed.contains(&it.package)) {
            packages.entry(unit.package.clone()).or_default().push(unit);
        }
        let moved = |path: &Path| to.join(path.strip_prefix(from).unwrap_or(path));
        let newest = packages.into_values().flat_map(|mut units| {
            units.sort_by_cached_key(|it| {
                it.fingerprint.metadata().and_then(|it| it.modified()).ok()
            });
            units.into_iter().rev().take(if from_user { NEWEST_BUILDS } else { usize::MAX })
        });
        let wanted: Vec<_> = newest.filter(|it| !moved(&it.fingerprint).exists()).collect();
        wanted.par_iter().try_for_each(|unit| {
            // The fingerprint comes last: without it, Cargo trusts nothing that a cut copy left.
            let mut paths = unit.outputs.iter().chain([&unit.fingerprint]);
            paths.try_for_each(|path| duplicate(path, &moved(path), !from_user))
        })?;
    }
    Ok(())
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
    if entry.file_type().is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(path)?, copy)
    } else if link && layout::is_only_replaced(path) {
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
    let own = ["incremental/a/s/b.pre-lto.bc", "deps/a.o", "deps/a.d", "build/a/2e/out/made.so"];
    let shared = ["deps/liba.rlib", "deps/a", "build/a/1f/out/liba-1f.rlib", "build/a/1f/out/a-1f"];
    for name in own.into_iter().chain(shared) {
        fs::create_dir_all(from.join(name).with_file_name("")).unwrap();
        fs::write(from.join(name), "pristine").unwrap();
    }
    duplicate(&from, &to, true).unwrap();
    let is_shared = |name| {
        fs::write(to.join(name), "mutant").unwrap();
        fs::read(from.join(name)).unwrap() == b"mutant"
    };
    assert_eq!((own.map(is_shared), shared.map(is_shared)), ([false; 4], [true; 4]));
}
