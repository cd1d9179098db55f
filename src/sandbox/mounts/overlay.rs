//! Shows host folders through overlays, in which a socket, FIFO or device leads nowhere.

use super::{TreeBuilder, bind, by_descriptor, seal};
use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// A larger file is bound read-only, not copied: the first where it is to be read-only, the second
/// where it only lies beside a joined path.
const MOST_COPIED: (u64, u64) = (64 << 10, 8 << 20);
const MOST_PIECES: usize = 50_000;

#[derive(Clone, Copy)]
pub(super) struct Showing<'a> {
    pub writable: bool,
    /// Later steps mount something else at these paths.
    pub covered: &'a [PathBuf],
}

impl TreeBuilder {
    pub(super) fn show(&mut self, target: &Path, layers: &[PathBuf], how: Showing) -> Result<()> {
        let prepared = self.prepared_for(target).filter(|_| how.writable);
        let layers: Vec<_> = prepared
            .iter()
            .chain(layers.iter().filter(|it| Some(*it) != prepared.as_ref()))
            .cloned()
            .collect();
        if !self.is_joined(target) && self.try_overlay(target, &layers, how.writable)? {
            return Ok(());
        }
        if how.writable || self.is_joined(target) {
            self.make_writable(target)?;
        } else {
            bind(&self.folder(false)?, target)?;
        }
        self.piece_together(target, &layers, how)
    }

    /// Whether it lies above a joined path, or in one.
    fn is_joined(&self, path: &Path) -> bool {
        self.joined.iter().any(|joined| joined.starts_with(path) || path.starts_with(joined))
    }

    /// False if the kernel will not take these layers: one has mounts below it, lies within
    /// another, or is on overlays two deep.
    fn try_overlay(&mut self, target: &Path, layers: &[PathBuf], writable: bool) -> Result<bool> {
        let mut layers = layers.to_vec();
        if layers.len() == 1 && !writable {
            // Without an upper layer the kernel wants two lower ones.
            layers.push(self.folder(false)?);
        }
        let lower =
            layers.iter().map(|layer| by_descriptor(layer)).collect::<Result<Vec<_>, _>>()?;
        let names: Vec<&str> = lower.iter().map(|(_, name)| name.as_str()).collect();
        let mut options = format!("userxattr,lowerdir={}", names.join(":"));
        if writable {
            let (upper, work) = (self.place_for(target)?, self.folder(true)?);
            copy_attributes(&layers[0], &upper)?;
            options += &format!(",upperdir={},workdir={}", upper.display(), work.display());
        }
        let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOATIME;
        match mount(Some("overlay"), target, Some("overlay"), flags, Some(options.as_str())) {
            Err(Errno::EINVAL | Errno::ELOOP) => Ok(false),
            result => result.map(|()| true).context("cannot mount an overlay file system"),
        }
    }

    /// Fills `target` entry by entry with what the overlay would have shown.
    fn piece_together(&mut self, target: &Path, layers: &[PathBuf], how: Showing) -> Result<()> {
        ensure!(self.pieces < MOST_PIECES, "its file system cannot be part of an overlay");
        let entries = layers.iter().flat_map(fs::read_dir).flatten().flatten();
        for name in entries.map(|entry| entry.file_name()).collect::<BTreeSet<_>>() {
            let sources = layers.iter().map(|layer| layer.join(&name));
            let found: Vec<_> =
                sources.filter_map(|path| Some((path.symlink_metadata().ok()?, path))).collect();
            let Some((top, source)) = found.first() else { continue };
            let target = target.join(&name);
            if top.is_dir() {
                let folders = found.iter().take_while(|(kind, _)| kind.is_dir());
                let folders: Vec<_> = folders.map(|(_, path)| path.clone()).collect();
                fs::create_dir_all(&target)?;
                let is_done = how.covered.contains(&target)
                    || !self.is_joined(&target)
                        && self.try_overlay(&target, &folders, how.writable)?;
                if !is_done {
                    self.piece_together(&target, &folders, how)?;
                }
            } else if top.is_symlink() {
                symlink(fs::read_link(source)?, target)?;
            } else if top.is_file() && top.len() > self.most_copied(&target, how) {
                self.pieces += 1;
                fs::File::create_new(&target)?;
                bind(source, &target)?;
                seal(&target)?;
            } else if top.is_file() && fs::File::open(source).is_ok() {
                copy(source, &target)?;
            }
        }
        copy_attributes(&layers[0], target)
    }

    fn most_copied(&self, file: &Path, how: Showing) -> u64 {
        match how.writable {
            false => MOST_COPIED.0,
            true if self.joined.is_empty() || self.is_joined(file) => u64::MAX,
            true => MOST_COPIED.1,
        }
    }
}

/// Keeps the time of the last change, which Cargo goes by.
pub(super) fn copy(source: &Path, target: &Path) -> Result<()> {
    fs::copy(source, target).with_context(|| format!("cannot copy {}", source.display()))?;
    copy_attributes(source, target)
}

fn copy_attributes(source: &Path, target: &Path) -> Result<()> {
    let (source, target) = (source.metadata()?, fs::File::open(target)?);
    target.set_permissions(source.permissions())?;
    Ok(target.set_modified(source.modified()?)?)
}
