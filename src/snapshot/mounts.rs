//! How the sandbox is shown the project.

use super::inventory::Inventory;
use super::uncopied::Uncopied;
use super::{DATED, Layer, Snapshot, Subject, under, withheld};
use crate::sandbox::Mount;
use std::path::{Path, PathBuf};

impl Snapshot {
    /// The mounts that show the project itself, where no copy is needed.
    pub fn live(subject: &Subject) -> Vec<Mount> {
        let inventory = Inventory::of(subject);
        withheld::gather_secrets(&inventory, subject);
        let linked = inventory.shown.iter().filter(|path| !inventory.covers(path));
        let parts = inventory.roots.iter().chain(linked).chain(&subject.git_dir);
        parts.map(|at| mount(at, vec![at.clone()])).collect()
    }

    /// What Cargo needs to resolve the project, each with the place where it belongs.
    pub fn binds(&self) -> Vec<(PathBuf, PathBuf)> {
        let copies = self.roots.iter().map(|root| (self.copy_of(root), root.clone()));
        copies.chain(self.ignored_for_cargo.iter().map(|it| (it.clone(), it.clone()))).collect()
    }

    /// The project with `folder` writable, since Cargo may have to write the lock file there.
    pub fn mounts_to_resolve(&self, folder: &Path) -> Vec<Mount> {
        let (inner, mut mounts): (Vec<_>, _) = self
            .mounts(None)
            .into_iter()
            .partition(|it| it.at().starts_with(folder) && it.at() != folder);
        mounts.push(Mount::Writable { at: folder.into(), folder: self.copy_of(folder) });
        let ignored = self.ignored_for_cargo.iter().filter(|path| path.starts_with(folder));
        mounts.extend(ignored.map(|at| Mount::ReadOnly { at: at.clone(), source: at.clone() }));
        mounts.extend(inner);
        mounts
    }

    /// The mounts that show a build the project at its real path, with the files of `layer` on top.
    pub fn mounts(&self, layer: Option<&Layer>) -> Vec<Mount> {
        self.stack(layer, |_, uncopied| {
            (None, uncopied.ignored_for_builds.iter().cloned().collect())
        })
    }

    /// The same for a test, which sees the modes and times that the project itself has.
    pub fn test_mounts(&self, layer: Option<&Layer>) -> Vec<Mount> {
        self.stack(layer, |root, uncopied| {
            let dated =
                Some(under(&self.folder.with_extension(DATED), root)).filter(|it| it.is_dir());
            (
                Some(uncopied.folders.clone()),
                uncopied.ignored.iter().cloned().chain(dated).collect(),
            )
        })
    }

    /// `around` gives what lies above `layer` in a root, and what between that and the copy.
    fn stack(
        &self,
        layer: Option<&Layer>,
        around: impl Fn(&Path, &Uncopied) -> (Option<PathBuf>, Vec<PathBuf>),
    ) -> Vec<Mount> {
        let changed = |at: &Path| layer.map(|layer| layer.path_of(at)).filter(|top| top.is_dir());
        let copies = self.roots.iter().map(|root| {
            let (above, below) = around(root, &self.uncopied[root]);
            let layers = above.into_iter().chain(changed(root)).chain(below);
            mount(root, layers.chain([self.copy_of(root)]).collect())
        });
        let shown = |at: &PathBuf| mount(at, changed(at).into_iter().chain([at.clone()]).collect());
        copies.chain(self.shown.iter().map(shown)).collect()
    }
}

fn mount(at: &Path, layers: Vec<PathBuf>) -> Mount {
    match &layers[..] {
        [file] if file.is_file() => Mount::ReadOnly { at: at.into(), source: file.clone() },
        _ => Mount::Throwaway { at: at.into(), layers },
    }
}
