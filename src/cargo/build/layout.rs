//! Where Cargo puts what it builds. Older versions have `deps/NAME-HASH.*`, `build/NAME-HASH` and
//! `.fingerprint/NAME-HASH`; newer ones have all of a unit in `build/NAME/HASH`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// In the folder of a profile.
pub const LOCKS: [&str; 2] = [".cargo-lock", ".cargo-build-lock"];

/// One compilation, or one run of a build script.
pub struct UnitFiles {
    pub package: String,
    pub hash: String,
    pub fingerprint: PathBuf,
    pub outputs: Vec<PathBuf>,
}

/// The folders `PROFILE` and `TRIPLE/PROFILE` of a target folder.
pub fn profiles(target_dir: &Path) -> Vec<PathBuf> {
    let is_profile =
        |path: &PathBuf| path.join(".fingerprint").is_dir() || newer(path).next().is_some();
    let (profiles, others): (Vec<_>, Vec<_>) = entries(target_dir).partition(is_profile);
    others.iter().flat_map(|it| entries(it)).filter(is_profile).chain(profiles).collect()
}

pub fn units(profile: &Path) -> impl Iterator<Item = UnitFiles> {
    let mut by_hash: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for path in entries(&profile.join("deps")).chain(entries(&profile.join("build"))) {
        if let Some((_, hash)) = name_and_hash(&path) {
            by_hash.entry(hash.into()).or_default().push(path);
        }
    }
    let older = entries(&profile.join(".fingerprint")).filter_map(move |fingerprint| {
        let (package, hash) = name_and_hash(&fingerprint)?;
        let outputs = by_hash.remove(hash).unwrap_or_default();
        Some(UnitFiles { package: package.into(), hash: hash.into(), fingerprint, outputs })
    });
    older.chain(newer(profile))
}

fn newer(profile: &Path) -> impl Iterator<Item = UnitFiles> + use<> {
    entries(&profile.join("build")).flat_map(|it| entries(&it)).filter_map(|folder| {
        let fingerprint = Some(folder.join("fingerprint")).filter(|it| it.is_dir())?;
        let package = folder.parent()?.file_name()?.to_str()?.into();
        let outputs = entries(&folder).filter(|it| *it != fingerprint).collect();
        Some(UnitFiles {
            package,
            hash: folder.file_name()?.to_str()?.into(),
            fingerprint,
            outputs,
        })
    })
}

/// A library or program that rustc removes before it writes it anew. It writes over other files in
/// place, those of its incremental cache among them, and so may a build script.
pub fn is_only_replaced(path: &Path) -> bool {
    let folder = path.with_file_name("");
    let has_hash_of_folder = || {
        let hash = name_and_hash(path).map(|(_, hash)| hash);
        hash.is_some_and(|hash| folder.ends_with(Path::new(hash).join("out")))
    };
    path.extension().is_none_or(|it| it == "rlib" || it == "rmeta" || it == "so")
        && (folder.ends_with("deps") || has_hash_of_folder())
}

/// Of `NAME-HASH`, with or without an extension.
pub fn name_and_hash(path: &Path) -> Option<(&str, &str)> {
    path.file_name()?.to_str()?.split('.').next()?.rsplit_once('-')
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
