//! What a call on files looks at, and whether the walls stop it.

use super::Observed;
use super::calls::Access::{self, *};
use super::calls::{PathArgument::*, paths_of};
use super::listener::Call;
use super::observed::MOST_PATHS;
use crate::model::BlockedKind;
use crate::sandbox::mounts::resolve;
use crate::sandbox::wire::{Need, Rename};
use nix::NixPath;
use nix::sys::statfs::{OVERLAYFS_SUPER_MAGIC, statfs};
use nix::unistd::{AccessFlags, access};
use std::fs::File;
use std::io::Read as _;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

/// Runtimes read these to learn about the machine, and do without.
const EVERYDAY: [&str; 3] = ["/proc", "/sys/fs/cgroup", "/run/systemd"];
/// These are the job's own, or differ for each process that looks.
const OWN: [&str; 7] =
    ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/pts", "/dev/shm", "/dev/mqueue", "/nsmut"];
/// The kernel follows no longer chain of interpreters.
const MOST_INTERPRETERS: usize = 5;

pub fn inspect(call: &Call, observed: &mut Observed) {
    let mut paths = Vec::new();
    for &(argument, access) in paths_of(call.number) {
        let (Plain(index) | At(index) | Descriptor(index)) = argument;
        let text = || call.bytes(call.arguments[index], libc::PATH_MAX as usize);
        let (folder, name) = match argument {
            Plain(_) => (libc::AT_FDCWD, text()),
            At(_) => (call.arguments[index - 1] as i32, text()),
            Descriptor(_) => (call.arguments[index] as i32, Some(vec![0])),
        };
        let access = match access {
            Open => by_flags(call.arguments[index + 1]),
            OpenHow => by_flags(call.word(call.arguments[index + 1]).unwrap_or(0)),
            access => access,
        };
        // An empty name asks about a file that is open already.
        let name = name.filter(|name| access != Inspect || name.first() != Some(&0));
        let Some(path) = name.and_then(|name| call.path(folder, &name)) else { continue };
        if observed.is_traced {
            note(call, &path, access, observed);
        }
        paths.push(path);
    }
    if let [from, to] = &paths[..]
        && let Some(rename) = doubtful_rename(from, to)
    {
        observed.rename(rename);
    }
}

fn by_flags(flags: u64) -> Access {
    match flags as i32 {
        flags if flags & libc::O_CREAT != 0 => Replace,
        flags if flags & libc::O_ACCMODE != libc::O_RDONLY => Change,
        _ => Read,
    }
}

fn note(call: &Call, path: &Path, access: Access, observed: &mut Observed) {
    // Compilers ask about the same few folders thousands of times.
    if !matches!(access, Inspect | Read | List) || observed.inspected.len() >= MOST_PATHS {
        observed.inspected.clear();
    }
    if access == Inspect && !observed.inspected.insert(path.into()) {
        return;
    }
    match access {
        List => return observed.list(path),
        Remount => return observed.lose_track(),
        Execute => {
            let next = |script: &PathBuf| interpreter(call, script);
            let chain = std::iter::successors(Some(path.to_path_buf()), next);
            chain.take(1 + MOST_INTERPRETERS).for_each(|program| observed.open(&program));
        }
        Inspect | Make => observed.look(path),
        _ => observed.open(path),
    }
    judge(path, access, observed);
}

/// The program after a script's `#!`, which the kernel opens by itself.
fn interpreter(call: &Call, script: &Path) -> Option<PathBuf> {
    let mut start = [0; 256];
    let length = script.is_file().then(|| File::open(script)?.read(&mut start))?.ok()?;
    let line = start[..length].strip_prefix(b"#!")?.trim_ascii_start();
    call.path(libc::AT_FDCWD, line.split(u8::is_ascii_whitespace).next()?)
}

fn judge(path: &Path, access: Access, observed: &mut Observed) {
    let under = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    let (asks, creates) = (matches!(access, Inspect | Execute), matches!(access, Replace | Make));
    let writes = !asks && access != Read;
    let is_of_a_process = path.to_str().and_then(|it| it.strip_prefix("/proc/"));
    let is_of_a_process = is_of_a_process.is_some_and(|it| it.starts_with(char::is_numeric));
    if under(&OWN) || is_of_a_process || !writes && under(&EVERYDAY) {
        return;
    }
    let stopped = match path.metadata().map(|file| file.file_type()) {
        Ok(_) if asks || access == Make => false,
        // The host's FIFO is a different one behind an overlay.
        Ok(kind) if kind.is_fifo() => {
            if is_on_overlay(path) {
                observed.miss(path, Need::File);
            }
            false
        }
        Ok(kind) if kind.is_char_device() || kind.is_block_device() => !path.starts_with("/dev"),
        Ok(_) => writes && is_read_only(path),
        Err(_) if asks || !writes && path.starts_with("/sys") => {
            return observed.miss(path, Need::Glance);
        }
        // A box without the GPU should report what a box with it would.
        Err(_) if under(&["/dev", "/sys"]) => true,
        Err(_) if !creates => return observed.miss(path, Need::File),
        Err(_) => match path.ancestors().find(|above| above.exists()) {
            Some(above) if is_read_only(above) || is_locked(above) => true,
            above if above == path.parent() => return observed.make(path),
            _ => return observed.miss(path, Need::Folder),
        },
    };
    if stopped {
        observed.attempt(BlockedKind::File, path.to_string_lossy().into(), true);
    }
}

fn is_read_only(path: &Path) -> bool {
    use nix::sys::statvfs::{FsFlags, statvfs};
    statvfs(path).is_ok_and(|space| space.flags().contains(FsFlags::ST_RDONLY))
}

/// Where paths are joined, only their modes keep the folders around them from being written.
fn is_locked(folder: &Path) -> bool {
    access(folder, AccessFlags::W_OK).is_err() && mount_of(folder) == mount_of(Path::new("/"))
}

fn is_on_overlay(path: &Path) -> bool {
    statfs(path).is_ok_and(|space| space.filesystem_type() == OVERLAYFS_SUPER_MAGIC)
}

/// A rename or link that the way the cell is mounted may refuse.
fn doubtful_rename(from: &Path, to: &Path) -> Option<Rename> {
    let real = |path: &Path| {
        let real = resolve(Path::new("/"), path.parent()?).ok()?.join(path.file_name()?);
        real.to_str().is_some().then_some(real)
    };
    let (from, to) = (real(from)?, real(to)?);
    let mounts = [&from, from.parent()?, to.parent()?].map(mount_of);
    let crosses_mounts = mounts[0]? != mounts[1]? || mounts[1]? != mounts[2]?;
    let is_doubtful = crosses_mounts || !from.is_symlink() && from.is_dir() && is_on_overlay(&from);
    is_doubtful.then_some(Rename { from, to, crosses_mounts })
}

fn mount_of(path: &Path) -> Option<u64> {
    const MOUNT_ID: (u32, usize) = (0x1000, 18);
    let mut answer = [0u64; 32];
    // SAFETY: the call reads the path and writes one `statx`, which has 256 bytes.
    let result = path.with_nix_path(|path| unsafe {
        let (from, flags) = (libc::AT_FDCWD, libc::AT_SYMLINK_NOFOLLOW);
        libc::syscall(libc::SYS_statx, from, path.as_ptr(), flags, MOUNT_ID.0, &mut answer)
    });
    (result == Ok(0)).then_some(answer[MOUNT_ID.1])
}
