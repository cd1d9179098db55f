//! The checkout around the project. nsmut only reads it, and lets git start no other program.

mod blobs;
mod changes;
mod filters;

pub use blobs::Blobs;
pub use changes::Changed;
pub use filters::Filters;

use crate::model::Stop;
use anyhow::Result;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug)]
pub struct Git {
    pub root: PathBuf,
    /// Shared by all worktrees.
    pub dir: PathBuf,
    pub head: Option<String>,
}

impl Git {
    pub fn around(folder: &Path) -> Option<Git> {
        let args = ["rev-parse", "--show-toplevel", "--git-common-dir", "-q", "--verify", "HEAD"];
        let output = git(folder, args).output().ok()?.stdout;
        let mut lines = output.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        let mut path = || folder.join(OsStr::from_bytes(lines.next()?)).canonicalize().ok();
        let (root, dir) = (path()?, path()?);
        Some(Git { root, dir, head: lines.next().map(line) })
    }

    fn ask<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let output = git(&self.root, args).output()?;
        anyhow::ensure!(output.status.success(), "git failed: {}", line(&output.stderr));
        Ok(output.stdout)
    }

    /// The absolute path of a file that git names.
    fn path(&self, name: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(name))
    }

    pub fn merge_base(&self, revision: &str) -> Result<String, Stop> {
        if let Ok(base) = self.ask(["merge-base", "--", revision, "HEAD"]) {
            return Ok(line(&base));
        }
        Err(if self.dir.join("shallow").exists() {
            Stop::usage(format!("this shallow clone lacks the merge base of `{revision}` and HEAD"))
                .help("run `git fetch --unshallow` and fetch that branch, or check out with `fetch-depth: 0`")
        } else {
            Stop::usage(format!("git finds no merge base of `{revision}` and HEAD"))
                .help("check the name; a branch of the remote may need `git fetch` first")
        })
    }
}

fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().to_owned()
}

/// The fields of what git prints under `-z`.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).filter_map(|field| field.strip_suffix(&[0]))
}

fn git<S: AsRef<OsStr>>(folder: &Path, args: impl IntoIterator<Item = S>) -> Command {
    let mut git = Command::new("git");
    // A hook's variables name its repository by relative paths.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.fsmonitor="]);
    git.args(args).current_dir(folder);
    git
}
