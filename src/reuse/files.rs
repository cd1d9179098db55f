//! What project code finds at a path, as a digest. File times are no part of it.

use super::{Surroundings, digest};
use crate::cargo::Source;
use crate::sandbox::HOME;
use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

/// A larger file is known by its size and time, as reading it would take long.
const LARGEST_READ: u64 = 256 << 20;
/// The other bits of a mode follow the umask of a checkout.
const KIND_AND_OWNER: u32 = 0o170700;
const ABSENT: u64 = 0;

pub struct Files {
    source: Arc<Source>,
    around: Surroundings,
    roots: Vec<PathBuf>,
}

impl Files {
    pub fn new(source: Arc<Source>, around: &Surroundings) -> Files {
        Files { roots: source.snapshot.roots().into(), source, around: around.clone() }
    }

    /// Whether what a run finds at `path` can differ from what an earlier run found.
    pub fn can_change(&self, path: &Path) -> bool {
        // The sandbox has scratch folders of its own, and shows in them only what the host has.
        let is_scratch = |scratch: &Path| {
            let top = path.ancestors().find(|it| it.parent() == Some(scratch));
            path == scratch || top.is_some_and(|top| !top.exists())
        };
        let is_outside = || {
            !is_under(path, &self.around.settled)
                && !["/tmp", "/var/tmp"].map(Path::new).into_iter().any(is_scratch)
        };
        !is_under(path, &self.around.left_out) && (is_under(path, &self.roots) || is_outside())
    }

    /// Whether a test could leave something at `path` for another.
    pub fn is_writable(&self, path: &Path) -> bool {
        let scratch = ["/tmp", "/var/tmp", "/dev/shm", "/run", "/nsmut", HOME].map(PathBuf::from);
        [&self.roots[..], &self.around.left_out, &scratch].into_iter().any(|it| is_under(path, it))
    }

    /// The host's file that the sandbox shows at `path`. A link is not followed.
    fn on_host(&self, path: &Path) -> PathBuf {
        let snapshot = &self.source.snapshot;
        match snapshot.copy_of(path) {
            _ if !is_under(path, &self.roots) => path.into(),
            link if link.is_symlink() => link,
            _ => snapshot.source_of(path),
        }
    }

    fn is_copied(&self, path: &Path) -> bool {
        self.on_host(path).starts_with(self.source.snapshot.copy_of(Path::new("/")))
            && is_under(path, &self.roots)
    }

    /// What has changed on the host since the run began may not be what a test has seen.
    pub fn is_steady(&self, path: &Path) -> bool {
        let changed =
            |it: Metadata| UNIX_EPOCH + Duration::new(it.ctime() as u64, it.ctime_nsec() as u32);
        self.is_copied(path)
            || self.on_host(path).symlink_metadata().is_ok_and(|it| changed(it) < self.around.began)
    }

    /// Like the others, `None` if that is not known.
    pub fn metadata(&self, path: &Path) -> Option<u64> {
        let place = self.on_host(path);
        let Ok(found) = place.symlink_metadata() else { return Some(ABSENT) };
        let (size, link) = (found.is_file().then_some(found.len()), fs::read_link(&place).ok());
        (found.is_dir() || self.is_steady(path))
            .then(|| digest(&(found.mode() & KIND_AND_OWNER, size, link)))
    }

    pub fn content(&self, path: &Path) -> Option<u64> {
        let (place, mut hasher) = (self.on_host(path), blake3::Hasher::new());
        // Opening a FIFO would wait for ever.
        let unread = place.metadata().ok().filter(Metadata::is_file).filter(|found| {
            found.len() > LARGEST_READ
                || File::open(&place).and_then(|file| hasher.update_reader(file).map(drop)).is_err()
        });
        let time = unread.and_then(|it| it.modified().ok());
        Some(digest(&(hasher.finalize(), time, self.metadata(path)?)))
    }

    pub fn listing(&self, folder: &Path) -> Option<u64> {
        let paths = |place: &Path| {
            fs::read_dir(place)
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| folder.join(it.file_name()))
        };
        // The copy lacks what is ignored or large, and the user's tree may have changed since.
        let uncopied = paths(folder).filter(|it| !self.is_copied(it));
        let all = BTreeSet::from_iter(paths(&self.on_host(folder)).chain(uncopied));
        if all.is_empty() {
            return Some(ABSENT);
        }
        self.is_steady(folder).then(|| digest(&all))
    }
}

fn is_under(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}
