//! Which files may differ from a commit.

use super::{Filters, Git, fields, line};
use anyhow::Result;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

const SUBMODULE_MODE: &[u8] = b"160000";

/// Paths are absolute.
pub struct Changed {
    /// With the name of its blob.
    pub old: Option<(PathBuf, String)>,
    pub new: Option<PathBuf>,
}

impl Git {
    pub fn has(&self, commit: &str) -> bool {
        self.ask(["cat-file", "-e", commit]).is_ok()
    }

    /// What the working tree may have changed since `commit`, untracked files included and
    /// submodules left out. Without a commit, every file is new.
    pub fn changed(&self, commit: Option<&str>, filters: &Filters) -> Result<Vec<Changed>> {
        let mut changed = commit.map_or(Ok(Vec::new()), |commit| self.tracked(commit, filters))?;
        let list = ["ls-files", "-z", "--others", "--exclude-standard"];
        let listing = self.ask(list.into_iter().chain(commit.is_none().then_some("--cached")))?;
        // A repository within this one is listed as a folder.
        let files = fields(&listing).map(|name| self.path(name)).filter(|path| path.is_file());
        changed.extend(files.map(|path| Changed { old: None, new: Some(path) }));
        Ok(changed)
    }

    fn tracked(&self, commit: &str, filters: &Filters) -> Result<Vec<Changed>> {
        // Git reads files to find renames, and where their times leave it in doubt.
        let diff = ["diff-index", "--raw", "-z", "-M", "--ignore-submodules", commit, "--"];
        let listing = self.ask(filters.turned_off().into_iter().chain(diff.map(String::from)))?;
        let (mut fields, mut changed) = (fields(&listing), Vec::new());
        while let (Some(record), Some(first)) = (fields.next(), fields.next()) {
            let (record, first) = (line(record), self.path(first));
            let [mode, _, blob, _, status] = record.split(' ').collect::<Vec<_>>()[..] else {
                anyhow::bail!("cannot read this line of `git diff-index`: {record}");
            };
            let was_file = mode.starts_with(":100");
            let old = was_file.then(|| (first.clone(), blob.to_owned()));
            changed.push(match &status[..1] {
                "D" => Changed { old, new: None },
                "R" => Changed { old, new: fields.next().map(|name| self.path(name)) },
                _ => Changed { old, new: Some(first) },
            });
        }
        Ok(changed)
    }

    /// Those that are checked out, each with the commit that `commit` records for it.
    pub fn submodules(&self, commit: Option<&str>) -> Result<Vec<(Git, Option<String>)>> {
        let index = self.ask(["ls-files", "-z", "--stage"])?;
        let submodule = |entry: &[u8]| {
            let folder = self.path(entry.splitn(2, |byte| *byte == b'\t').nth(1)?);
            let inner = Git::around(&folder).filter(|inner| inner.root == folder)?;
            let recorded = commit.and_then(|commit| {
                let mut name = OsString::from(format!("{commit}:"));
                name.push(folder.strip_prefix(&self.root).ok()?);
                self.ask([OsStr::new("rev-parse"), "--verify".as_ref(), &name]).ok()
            });
            Some((inner, recorded.as_deref().map(line)))
        };
        Ok(fields(&index)
            .filter(|it| it.starts_with(SUBMODULE_MODE))
            .filter_map(submodule)
            .collect())
    }
}
