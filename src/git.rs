//! The checkout around the project. nsmut only reads it.

use crate::model::Stop;
use anyhow::Result;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

#[derive(Clone, Debug)]
pub struct Git {
    pub root: PathBuf,
    /// Shared by all worktrees.
    pub dir: PathBuf,
    pub head: Option<String>,
}

/// A file that differs from a commit. Paths are absolute.
pub struct Changed {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

impl Git {
    pub fn around(folder: &Path) -> Option<Git> {
        let args = [
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-common-dir",
            "-q",
            "--verify",
            "HEAD",
        ];
        let output = String::from_utf8(git(folder, args).ok()?.stdout).ok()?;
        let mut lines = output.lines();
        Some(Git {
            root: lines.next()?.into(),
            dir: lines.next()?.into(),
            head: lines.next().map(Into::into),
        })
    }

    fn ask<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let output = git(&self.root, args)?;
        anyhow::ensure!(
            output.status.success(),
            "git failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.stdout)
    }

    pub fn merge_base(&self, revision: &str) -> Result<String, Stop> {
        if let Ok(base) = self.ask(["merge-base", "--end-of-options", revision, "HEAD"]) {
            return Ok(String::from_utf8_lossy(&base).trim().to_owned());
        }
        Err(if self.dir.join("shallow").exists() {
            Stop::usage(format!("this shallow clone lacks the merge base of `{revision}` and HEAD"))
                .help("run `git fetch --unshallow` and fetch that branch, or check out with `fetch-depth: 0`")
        } else {
            Stop::usage(format!("git finds no merge base of `{revision}` and HEAD"))
                .help("check the name; a branch of the remote may need `git fetch` first")
        })
    }

    /// What the working tree may have changed since `commit`, untracked files included.
    pub fn changed(&self, commit: &str) -> Result<Vec<Changed>> {
        let path = |bytes: &[u8]| self.root.join(OsStr::from_bytes(bytes));
        let listing = self.ask([
            "diff-index",
            "--name-status",
            "-z",
            "-M",
            "--ignore-submodules",
            commit,
            "--",
        ])?;
        let (mut words, mut changed) = (listing.split(|byte| *byte == 0), Vec::new());
        while let (Some(status), Some(first)) = (words.next(), words.next().map(path)) {
            changed.push(match status.first() {
                Some(b'A') => Changed { old: None, new: Some(first) },
                Some(b'D') => Changed { old: Some(first), new: None },
                Some(b'R') => Changed { old: Some(first), new: words.next().map(path) },
                _ => Changed { old: Some(first.clone()), new: Some(first) },
            });
        }
        let untracked = self.ask(["ls-files", "-z", "--others", "--exclude-standard"])?;
        let untracked = untracked.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        changed.extend(untracked.map(|name| Changed { old: None, new: Some(path(name)) }));
        Ok(changed)
    }

    pub fn file_at(&self, commit: &str, path: &Path) -> Result<Vec<u8>> {
        let mut name = std::ffi::OsString::from(format!("{commit}:"));
        name.push(path.strip_prefix(&self.root)?);
        self.ask([OsStr::new("cat-file"), OsStr::new("blob"), &name])
    }
}

fn git<S: AsRef<OsStr>>(
    folder: &Path,
    args: impl IntoIterator<Item = S>,
) -> std::io::Result<Output> {
    let mut git = Command::new("git");
    // A hook's variables name its repository by relative paths.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(args)
        .current_dir(folder)
        .output()
}
