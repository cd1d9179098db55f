//! `--in-diff`: the change that a ready diff describes.

use super::name_in;
use super::touched::Touched;
use crate::model::{Status, Stop};
use crate::plan::{Change, Read, patch};
use crate::project::Project;
use crate::snapshot::is_rust;
use std::path::Path;

pub fn change(project: &Project, path: &Path, read: Read) -> Result<Change, Stop> {
    let unreadable = |why: String| {
        let message = format!("cannot read the diff {}: {why}", path.display());
        Stop::new(Status::DiffUnreadable, message)
            .help("`git diff --output=FILE REV` writes one; for a merge, REV is its first parent")
    };
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    let (root, mut change) = (&project.workspace.root, Change::default());
    for file in patch::parse(&bytes).map_err(unreadable)? {
        let spellings = file.spellings();
        let differs = file.is_binary || !file.hunks.is_empty();
        let Some(name) = spellings.first().filter(|_| differs) else { continue };
        let mut places =
            spellings.iter().flat_map(|it| [root.join(it), project.checkout().join(it)]);
        let tries = places.clone().filter_map(|place| {
            Some((Touched::by(&file, &String::from_utf8_lossy(&read(&place).ok()?)), place))
        });
        let mismatch = |what: &str| {
            Stop::new(
                Status::DiffMismatch,
                format!("the diff does not match the tree: {name} {what}"),
            )
            .help("its new side must be the files as they are now")
        };
        match tries.min_by_key(|(touched, _)| touched.is_err()) {
            Some((Ok(touched), place)) => {
                // A series of patches may name a file more than once.
                change.files.entry(name_in(root, &place)).or_default().add(touched);
            }
            None if places.any(|place| place.is_dir()) => change.warnings.push(format!(
                "the diff does not show what changed in the submodule {name}; \
                 `git diff --submodule=diff` does"
            )),
            _ if !is_rust(Path::new(name)) => {}
            Some((Err(line), _)) => return Err(mismatch(&format!("differs at line {line}"))),
            None => return Err(mismatch("does not exist")),
        }
    }
    Ok(change)
}
