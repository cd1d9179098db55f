//! The checkout around the project. nsmut only reads it.

use crate::model::Stop;
use anyhow::{Context, Result};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

#[derive(Clone, Debug)]
pub struct Git {
    pub root: PathBuf,
    /// Shared by all worktrees.
    pub dir: PathBuf,
    pub head: Option<String>,
}

/// A file that differs from a commit. Paths are absolute.
pub struct Changed {
    /// With the name of its blob.
    pub old: Option<(PathBuf, String)>,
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
        let output = String::from_utf8(git(folder, args).output().ok()?.stdout).ok()?;
        let mut lines = output.lines();
        Some(Git {
            root: lines.next()?.into(),
            dir: lines.next()?.into(),
            head: lines.next().map(Into::into),
        })
    }

    fn ask<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let output = git(&self.root, args).output()?;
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
        let listing =
            self.ask(["diff-index", "--raw", "-z", "-M", "--ignore-submodules", commit, "--"])?;
        let (mut words, mut changed) = (listing.split(|byte| *byte == 0), Vec::new());
        while let (Some(record), Some(first)) = (words.next(), words.next().map(path)) {
            let record = String::from_utf8_lossy(record);
            let [_, _, blob, _, status] = record.split(' ').collect::<Vec<_>>()[..] else {
                anyhow::bail!("cannot read this line of `git diff-index`: {record}");
            };
            let is_new = blob.bytes().all(|digit| digit == b'0');
            let old = (!is_new).then(|| (first.clone(), blob.to_owned()));
            changed.push(match &status[..1] {
                "D" => Changed { old, new: None },
                "R" => Changed { old, new: words.next().map(path) },
                _ => Changed { old, new: Some(first) },
            });
        }
        let untracked = self.ask(["ls-files", "-z", "--others", "--exclude-standard"])?;
        // A repository within this one is listed as a folder.
        let is_file = |name: &&[u8]| name.last().is_some_and(|last| *last != b'/');
        let untracked = untracked.split(|byte| *byte == 0).filter(is_file);
        changed.extend(untracked.map(|name| Changed { old: None, new: Some(path(name)) }));
        Ok(changed)
    }

    pub fn blobs(&self) -> Result<Blobs> {
        let mut batch = git(&self.root, ["cat-file", "--batch"]);
        let mut process = batch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Blobs { answers: BufReader::new(process.stdout.take().expect("piped")), process })
    }
}

/// One process for all files: in a copied checkout, git takes every file for changed.
pub struct Blobs {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        writeln!(self.process.stdin.as_mut().expect("piped"), "{name}")?;
        let mut head = String::new();
        self.answers.read_line(&mut head)?;
        let size = head.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; 1 + size.with_context(|| format!("git lacks the blob {name}"))?];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

fn git<S: AsRef<OsStr>>(folder: &Path, args: impl IntoIterator<Item = S>) -> Command {
    let mut git = Command::new("git");
    // A hook's variables name its repository by relative paths.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(args).current_dir(folder);
    git
}
