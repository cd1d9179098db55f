//! The source files that have functions and got no mutant, so that a good score hides none.

use crate::cargo::Workspace;
use crate::model::{LeftOut, Reason};
use cargo_metadata::Target;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// Cargo looks for other targets than libraries and programs in these folders of a package.
const OTHER_TARGETS: [&str; 3] = ["benches", "examples", "tests"];

/// `seen` is that of the [`Discovery`](super::Discovery), and `mutated` names the files that kept a
/// mutant. `rust_files` and the argument of `read` are absolute.
pub fn left_out(
    workspace: &Workspace,
    seen: &BTreeMap<String, Reason>,
    mutated: &HashSet<&str>,
    rust_files: &[PathBuf],
    read: &dyn Fn(&Path) -> std::io::Result<Vec<u8>>,
) -> Vec<LeftOut> {
    let name = |path: &Path| Some(path.strip_prefix(&workspace.root).ok()?.to_str()?.to_owned());
    let is_seen = |path: &Path| name(path).is_some_and(|name| seen.contains_key(&name));
    let mut reasons = seen.clone();
    for file in rust_files.iter().filter(|file| !is_seen(file)) {
        let Some(package) = workspace.owner(file) else { continue };
        let is_judged = package.targets.iter().any(|it| is_seen(it.src_path.as_ref()));
        let reason = is_judged.then(|| stray(&package.dir, &package.targets, file, read)).flatten();
        reasons.extend(name(file).zip(reason));
    }
    let has_functions = |file: &str| {
        let bytes = read(&crate::snapshot::normal(&workspace.root.join(file))).unwrap_or_default();
        nsmut_mutators::has_functions(&String::from_utf8_lossy(&bytes))
    };
    reasons.retain(|file, _| !mutated.contains(file.as_str()) && has_functions(file));
    reasons.into_iter().map(|(file, reason)| LeftOut { file, reason }).collect()
}

/// Why a file of the package in `home` is in no module tree. `None` if it is no source of the product.
fn stray(
    home: &Path,
    targets: &[Target],
    file: &Path,
    read: &dyn Fn(&Path) -> std::io::Result<Vec<u8>>,
) -> Option<Reason> {
    if let Some(target) = targets.iter().find(|target| target.src_path == file) {
        return target.is_custom_build().then_some(Reason::BuildScript);
    }
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != home);
    let is_foreign = |folder: &Path| {
        OTHER_TARGETS.iter().any(|name| folder == home.join(name))
            || read(&folder.join("Cargo.toml")).is_ok()
    };
    (!folders.any(is_foreign)).then_some(Reason::NoModule)
}
