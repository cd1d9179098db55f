//! The layer that lies over the host's `/etc`.

use crate::sandbox::{HOME, NAME};
use anyhow::Result;
use nix::sys::stat::{Mode, SFlag, mknod};
use nix::unistd::{getegid, geteuid, gethostname};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use walkdir::WalkDir;

/// Deep enough for `/etc/ssl/private` and `/etc/ssh/ssh_host_rsa_key`.
const DEPTH: usize = 2;

pub fn write_layer(layer: &Path) -> Result<()> {
    fs::create_dir(layer)?;
    let (uid, gid) = (geteuid(), getegid());
    let host = gethostname()?.to_string_lossy().into_owned();
    for (name, text) in [
        ("hosts", format!("127.0.0.1 localhost {host}\n::1 localhost ip6-localhost\n")),
        ("hostname", format!("{host}\n")),
        ("resolv.conf", "nameserver 127.0.0.1\noptions attempts:1\n".into()),
        ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n".into()),
        (
            "passwd",
            format!(
                "root:x:0:0::/root:/bin/sh\n{NAME}:x:{uid}:{gid}:{NAME}:{HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
            ),
        ),
        ("group", format!("root:x:0:\n{NAME}:x:{gid}:\nnogroup:x:65534:\n")),
    ] {
        fs::write(layer.join(name), text)?;
    }
    hide_private_files(layer)
}

/// A job that root started still owns root's files, and could read what others cannot.
fn hide_private_files(layer: &Path) -> Result<()> {
    let mut walk = WalkDir::new("/etc").min_depth(1).max_depth(DEPTH).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if entry.path_is_symlink()
            || entry.metadata().is_ok_and(|file| file.permissions().mode() & 0o005 != 0)
        {
            continue;
        }
        let whiteout = layer.join(entry.path().strip_prefix("/etc")?);
        if !whiteout.exists() {
            fs::create_dir_all(whiteout.parent().unwrap_or(layer))?;
            mknod(&whiteout, SFlag::S_IFCHR, Mode::empty(), 0)?;
        }
        if entry.file_type().is_dir() {
            walk.skip_current_dir();
        }
    }
    Ok(())
}
