//! A target folder of nsmut's own, and how the project appears beside it.

use super::{Builder, seed};
use crate::cargo::shim::{self, Style};
use crate::cargo::{Graph, Workspace, doctests};
use crate::sandbox::{Mount, View};
use crate::snapshot::{Layer, remove};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How tests get the project's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProjectView {
    Overlay,
    /// Slower, but its folders can be renamed.
    Copy,
}

pub struct TargetDir {
    pub builder: Arc<Builder>,
    pub folder: PathBuf,
    /// For compiled doctests.
    pub doctests: PathBuf,
    pub style: Style,
    pub incremental: bool,
    /// The members are optimised, whatever the profile says.
    pub optimised: bool,
    /// Woven files, which only the compiler sees, or else a mutant's patch.
    pub layer: Layer,
}

impl TargetDir {
    pub fn open(builder: &Arc<Builder>, style: Style, incremental: bool) -> Result<TargetDir> {
        TargetDir::named(builder, style.folder_name(), style, incremental)
    }

    /// A copy for one worker to patch and build in.
    pub fn copy_for(&self, worker: usize) -> Result<TargetDir> {
        let open =
            || TargetDir::named(&self.builder, &format!("worker-{worker}"), self.style, true);
        let copy = open()?;
        remove(&copy.folder)?;
        copy.layer.clear()?;
        seed::duplicate(&self.folder, &copy.folder, true)?;
        open()
    }

    /// An empty folder, but for the dependencies, in which to build the same woven files.
    pub fn for_optimising(self, graph: &Graph) -> Result<TargetDir> {
        let name = "worker-optimised";
        remove(&self.builder.folder.join(name))?;
        let new = TargetDir::named(&self.builder, name, self.style, false)?;
        fs::copy(self.folder.join(shim::RUNTIME), new.folder.join(shim::RUNTIME))?;
        new.seed(graph)?;
        Ok(TargetDir { folder: new.folder, optimised: true, ..self })
    }

    fn named(
        builder: &Arc<Builder>,
        name: &str,
        style: Style,
        incremental: bool,
    ) -> Result<TargetDir> {
        let workspace = &builder.source.workspace;
        let folder = builder.folder.join(name);
        let doctests = builder.folder.join(format!("{name}-doctests"));
        let layer = Layer::new(builder.folder.join(format!("{name}-layer")));
        // Records and links hold absolute paths, which Cargo does not check.
        let (stamp, version) = (folder.join("nsmut-stamp"), builder.command.toolchain.version()?);
        let owner = format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), version, &workspace.root, &workspace.target_dir)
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
        Ok(TargetDir {
            builder: builder.clone(),
            layer,
            folder,
            doctests,
            style,
            incremental,
            optimised: false,
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.builder.source.workspace
    }

    /// The host's path of a file in the target folder.
    pub(super) fn on_host(&self, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix(&self.workspace().target_dir).unwrap_or(path))
    }

    /// Woven files are only for the compiler.
    fn patch(&self) -> Option<&Layer> {
        Some(&self.layer).filter(|_| self.style != Style::Woven)
    }

    /// The project under `layer`, as build scripts have left it.
    pub(super) fn project_with(&self, layer: Option<&Layer>) -> Vec<Mount> {
        self.with_generated(self.builder.source.snapshot.mounts(layer), |layers| layers - 1)
    }

    /// The same before the scripts run. Each must find the project's own text, and not what it wrote
    /// over that in an earlier build.
    fn to_build(&self, layer: Option<&Layer>) -> Vec<Mount> {
        self.with_generated(self.builder.source.snapshot.mounts(layer), |layers| layers)
    }

    /// Adds the files that build scripts have written. `depth` says below how many of the layers.
    fn with_generated(&self, mut mounts: Vec<Mount>, depth: fn(usize) -> usize) -> Vec<Mount> {
        for mount in &mut mounts {
            if let Mount::Throwaway { at, layers } = mount
                && self.builder.source.snapshot.roots().contains(at)
                && self.kept(at).is_dir()
            {
                layers.insert(depth(layers.len()), self.kept(at));
            }
        }
        mounts
    }

    pub fn build_view(&self) -> View {
        let mut mounts = self.to_build(self.patch());
        mounts.push(Mount::Writable {
            at: self.workspace().target_dir.clone(),
            folder: self.folder.clone(),
        });
        mounts.push(Mount::Writable { at: doctests::FOLDER.into(), folder: self.doctests.clone() });
        if self.style == Style::Woven {
            mounts.extend(self.to_build(Some(&self.layer)).into_iter().map(|mount| {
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
        View::new(mounts)
    }

    pub fn test_view(&self, view: ProjectView) -> View {
        let snapshot = &self.builder.source.snapshot;
        let is_copied = |at: &PathBuf| view == ProjectView::Copy && snapshot.roots().contains(at);
        // The top layer holds only the modes of folders.
        let project = self.with_generated(snapshot.test_mounts(self.patch()), |_| 1);
        let project = project.into_iter().map(|mount| match mount {
            Mount::Throwaway { at, layers } if is_copied(&at) => Mount::Copy { at, layers },
            other => other,
        });
        self.view_over(project.collect())
    }

    /// The built files, not to be changed, with these mounts of the project.
    pub(super) fn view_over(&self, mut project: Vec<Mount>) -> View {
        project.push(Mount::Throwaway {
            at: self.workspace().target_dir.clone(),
            layers: vec![self.folder.clone()],
        });
        project
            .push(Mount::ReadOnly { at: doctests::FOLDER.into(), source: self.doctests.clone() });
        View::new(project)
    }
}
