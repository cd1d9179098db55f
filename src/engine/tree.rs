//! A target folder of nsmut's own, and how the project appears beside it.

use super::{Lab, doctests};
use crate::cargo::shim::{self, Style};
use crate::sandbox::{Mount, View};
use crate::snapshot::{Layer, remove};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

pub struct Tree {
    pub folder: PathBuf,
    /// For compiled doctests.
    pub doctests: PathBuf,
    pub style: Style,
    pub incremental: bool,
    /// Woven files, which only the compiler sees, or else a mutant's patch.
    pub layer: Layer,
}

impl Tree {
    pub fn open(lab: &Lab, name: &str, style: Style, incremental: bool) -> Result<Tree> {
        let folder = lab.folder.join(name);
        let doctests = lab.folder.join(format!("{name}-doctests"));
        let layer = Layer::new(lab.folder.join(format!("{name}-layer")));
        // Records and links hold absolute paths, which Cargo does not check.
        let (stamp, version) = (folder.join("nsmut-stamp"), lab.project.toolchain.version()?);
        let owner = format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), version, &lab.workspace.root, &lab.workspace.target_dir)
        );
        if !fs::read_to_string(&stamp).is_ok_and(|old| old == owner) {
            [&folder, &doctests].into_iter().try_for_each(|folder| remove(folder))?;
            layer.clear()?;
        }
        for folder in [&folder.join("tmp"), &doctests] {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        fs::write(stamp, owner)?;
        Ok(Tree { layer, folder, doctests, style, incremental })
    }

    /// The host's path of a file in the target folder.
    pub fn on_host(&self, lab: &Lab, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix(&lab.workspace.target_dir).unwrap_or(path))
    }

    fn project(&self, lab: &Lab) -> Vec<Mount> {
        self.project_with(lab, Some(&self.layer).filter(|_| self.style != Style::Woven))
    }

    /// The project under `layer`, and over the files that build scripts have added to it.
    pub fn project_with(&self, lab: &Lab, layer: Option<&Layer>) -> Vec<Mount> {
        let (mut mounts, generated) =
            (lab.snapshot.mounts(layer), self.folder.join(shim::GENERATED));
        for (_, root) in lab.snapshot.binds() {
            let added = Some(generated.join(root.strip_prefix("/").unwrap_or(&root)))
                .filter(|it| it.is_dir());
            if let Some(Mount::Throwaway { layers, .. }) =
                mounts.iter_mut().find(|it| *it.at() == root)
            {
                layers.extend(added);
            }
        }
        mounts
    }

    pub fn build_view(&self, lab: &Lab) -> View {
        let mut mounts = self.project(lab);
        mounts.push(Mount::Writable {
            at: lab.workspace.target_dir.clone(),
            folder: self.folder.clone(),
        });
        mounts.push(Mount::Writable { at: doctests::FOLDER.into(), folder: self.doctests.clone() });
        if self.style == Style::Woven {
            mounts.extend(self.project_with(lab, Some(&self.layer)).into_iter().map(|mount| {
                let at = shim::mirrored(mount.at());
                match mount {
                    Mount::Throwaway { layers, .. } | Mount::Copy { layers, .. } => {
                        Mount::Throwaway { at, layers }
                    }
                    Mount::ReadOnly { source, .. } | Mount::Writable { folder: source, .. } => {
                        Mount::ReadOnly { at, source }
                    }
                }
            }));
        }
        Lab::view(mounts)
    }

    pub fn test_view(&self, lab: &Lab) -> View {
        let is_copied = |at: &Path| {
            lab.copies.load(Relaxed) && lab.snapshot.binds().iter().any(|it| it.1 == at)
        };
        let project = self.project(lab).into_iter().map(|mount| match mount {
            Mount::Throwaway { at, layers } if is_copied(&at) => Mount::Copy { at, layers },
            other => other,
        });
        self.view_over(lab, project.collect())
    }

    /// The built files, not to be changed, with these mounts of the project.
    pub fn view_over(&self, lab: &Lab, mut project: Vec<Mount>) -> View {
        project.push(Mount::Throwaway {
            at: lab.workspace.target_dir.clone(),
            layers: vec![self.folder.clone()],
        });
        project
            .push(Mount::ReadOnly { at: doctests::FOLDER.into(), source: self.doctests.clone() });
        Lab::view(project)
    }
}
