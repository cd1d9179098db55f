//! A file tree as a list of steps, and the one loop that carries them out.

mod calls;
mod links;
mod overlay;
mod scratch;

pub use calls::{bind, by_descriptor, kernel, seal, tmpfs};
pub use links::{follow, resolve};

use anyhow::{Context, Result, bail};
use overlay::Showing;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub at: PathBuf,
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum What {
    /// A symbolic link, unless the tree has something there already.
    Link(PathBuf),
    /// A read-only file with this text.
    Text(String),
    /// A read-only, empty folder that covers what is there.
    Empty,
    /// One regular file, or layers of folders with the first on top.
    ReadOnly(Vec<PathBuf>),
    /// The same, with writes going to the scratch space.
    Throwaway(Vec<PathBuf>),
    /// An empty folder in the scratch space, with this mode.
    Scratch(u32),
    /// Something of nsmut's own, as it is.
    Bind(PathBuf),
    /// A file system of the kernel's, with its options.
    Kernel(String, String),
}

impl Step {
    pub fn new(at: impl Into<PathBuf>, what: What) -> Step {
        Step { at: at.into(), what }
    }

    /// The host files or folders that it shows.
    pub fn sources(&self) -> &[PathBuf] {
        match &self.what {
            What::ReadOnly(layers) | What::Throwaway(layers) => layers,
            What::Bind(source) => std::slice::from_ref(source),
            _ => &[],
        }
    }

    fn is_file(&self) -> bool {
        matches!(self.what, What::Text(_)) || self.sources().first().is_some_and(|s| s.is_file())
    }
}

/// Builds a tree under `root` from pieces that it makes in `frame` and `scratch`.
pub struct TreeBuilder {
    pub root: PathBuf,
    /// Holds all that must end up read-only.
    frame: PathBuf,
    scratch: PathBuf,
    pieces: usize,
    /// Paths in the tree that must be plain files in the scratch space, with the folders above them.
    joined: Vec<PathBuf>,
    /// An earlier builder's scratch space, whose files the tree starts with.
    pub prepared: Option<PathBuf>,
    /// Each folder of the scratch space, with the path whose writes it takes.
    pub places: BTreeMap<PathBuf, PathBuf>,
}

impl TreeBuilder {
    pub fn new(frame: &Path, scratch: &Path, joined: &BTreeSet<PathBuf>) -> Result<TreeBuilder> {
        let root = frame.join("root");
        fs::create_dir(&root)?;
        let mut builder = TreeBuilder {
            joined: joined.iter().map(|path| root.join(relative(path))).collect(),
            root: root.clone(),
            frame: frame.into(),
            scratch: scratch.into(),
            pieces: 0,
            prepared: None,
            places: BTreeMap::new(),
        };
        bind(&if joined.is_empty() { root.clone() } else { builder.place_for(&root)? }, &root)?;
        Ok(builder)
    }

    pub fn build(&mut self, steps: &[Step]) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            self.apply(step, &steps[index + 1..])
                .with_context(|| format!("cannot mount {}", step.at.display()))?;
        }
        if !self.joined.is_empty() {
            self.lock_around(steps);
        }
        Ok(())
    }

    fn apply(&mut self, step: &Step, later: &[Step]) -> Result<()> {
        if let Some(lost) = step.sources().iter().find(|source| !source.exists()) {
            bail!("{} does not exist", lost.display());
        }
        let is_file = step.is_file();
        let target = match &step.what {
            What::Link(to) => return self.link(&step.at, to),
            What::Throwaway(layers) if is_file => {
                return overlay::copy(&layers[0], &mount_point(&self.root, &step.at, true)?);
            }
            _ => mount_point(&self.root, &step.at, is_file)?,
        };
        match &step.what {
            What::Link(_) => Ok(()),
            What::Text(text) => {
                let file = self.name(false);
                fs::write(&file, text)?;
                bind(&file, &target)
            }
            What::Empty => bind(&self.folder(false)?, &target),
            What::ReadOnly(layers) if is_file => {
                bind(&layers[0], &target).and_then(|()| seal(&target))
            }
            What::ReadOnly(layers) | What::Throwaway(layers) => {
                if let Some(odd) = layers.iter().find(|layer| !layer.is_dir()) {
                    bail!("{} is neither a regular file nor a folder", odd.display());
                }
                let layers = [layers, &[self.mount_points(&step.at, later)?][..]].concat();
                let covered: Vec<_> =
                    later.iter().map(|step| self.root.join(relative(&step.at))).collect();
                let writable = matches!(step.what, What::Throwaway(_));
                self.show(&target, &layers, Showing { writable, covered: &covered })
            }
            What::Scratch(mode) => {
                if let Some(files) = self.prepared_for(&target) {
                    return self.show(&target, &[files], Showing { writable: true, covered: &[] });
                }
                self.make_writable(&target)?;
                Ok(fs::set_permissions(&target, fs::Permissions::from_mode(*mode))?)
            }
            What::Bind(source) => bind(source, &target),
            What::Kernel(kind, options) => kernel(kind, &target, options),
        }
    }

    fn link(&self, at: &Path, to: &Path) -> Result<()> {
        let path = resolve(&self.root, at.parent().unwrap_or(at))?
            .join(at.file_name().unwrap_or_default());
        if path.symlink_metadata().is_err() {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            symlink(to, path)?;
        }
        Ok(())
    }

    /// A bottom layer with a place for each later mount, so that no overlay has to be written.
    fn mount_points(&mut self, at: &Path, later: &[Step]) -> Result<PathBuf> {
        let layer = self.folder(false)?;
        for step in later.iter().filter(|step| step.at != at && !matches!(step.what, What::Link(_)))
        {
            if let Ok(below) = step.at.strip_prefix(at) {
                mount_point(&layer, below, step.is_file())?;
            }
        }
        Ok(layer)
    }

    fn name(&mut self, writable: bool) -> PathBuf {
        self.pieces += 1;
        if writable { &self.scratch } else { &self.frame }.join(format!("{:06}", self.pieces))
    }

    fn folder(&mut self, writable: bool) -> Result<PathBuf> {
        let folder = self.name(writable);
        fs::create_dir(&folder)?;
        Ok(folder)
    }
}

fn relative(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

fn mount_point(root: &Path, at: &Path, is_file: bool) -> Result<PathBuf> {
    let path = resolve(root, at)?;
    if !path.exists() {
        if is_file {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            fs::File::create_new(&path)?;
        } else {
            fs::create_dir_all(&path)?;
        }
    }
    Ok(path)
}
