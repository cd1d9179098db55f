//! Shows host folders through overlays, in which a socket, FIFO or device leads nowhere.

use super::{Builder, bind, by_descriptor, seal};
use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

/// A larger read-only file is bound, not copied.
const MOST_COPIED: u64 = 64 << 10;
const MOST_PIECES: usize = 50_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pieces {
    ReadOnly,
    Writable,
    /// Writable, and without overlays.
    Copies,
}

impl Builder {
    pub(super) fn overlay(
        &mut self,
        target: &Path,
        layers: &[PathBuf],
        writable: bool,
    ) -> Result<()> {
        if !self.try_overlay(target, layers, writable)? {
            bind(&self.folder(writable)?, target)?;
            self.piece_together(
                target,
                layers,
                if writable { Pieces::Writable } else { Pieces::ReadOnly },
            )?;
        }
        Ok(())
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
            let (upper, work) = (self.folder(true)?, self.folder(true)?);
            let mode = layers[0].metadata()?.permissions().mode() | 0o700;
            fs::set_permissions(&upper, fs::Permissions::from_mode(mode))?;
            options += &format!(",upperdir={},workdir={}", upper.display(), work.display());
        }
        let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOATIME;
        match mount(Some("overlay"), target, Some("overlay"), flags, Some(options.as_str())) {
            Err(Errno::EINVAL | Errno::ELOOP) => Ok(false),
            result => result.map(|()| true).context("cannot mount an overlay file system"),
        }
    }

    /// Fills `target` entry by entry with what the overlay would have shown.
    pub(super) fn piece_together(
        &mut self,
        target: &Path,
        layers: &[PathBuf],
        pieces: Pieces,
    ) -> Result<()> {
        let writable = pieces != Pieces::ReadOnly;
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
                fs::create_dir(&target)?;
                if pieces == Pieces::Copies || !self.try_overlay(&target, &folders, writable)? {
                    self.piece_together(&target, &folders, pieces)?;
                }
            } else if top.is_symlink() {
                symlink(fs::read_link(source)?, target)?;
            } else if top.is_file() && !writable && top.len() > MOST_COPIED {
                self.pieces += 1;
                fs::File::create_new(&target)?;
                bind(source, &target)?;
                seal(&target)?;
            } else if top.is_file() && fs::File::open(source).is_ok() {
                copy(source, &target)?;
            }
        }
        Ok(())
    }
}

/// Keeps the time of the last change, which Cargo goes by.
pub(super) fn copy(source: &Path, target: &Path) -> Result<()> {
    fs::copy(source, target).with_context(|| format!("cannot copy {}", source.display()))?;
    Ok(fs::File::open(target)?.set_modified(source.metadata()?.modified()?)?)
}
