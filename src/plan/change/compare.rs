//! The files that differ between a commit and the working tree, in submodules too.

use super::smudge;
use crate::git::{Blobs, Changed, Filters, Git};
use crate::plan::Read;
use crate::project::Project;
use crate::snapshot::is_rust;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// A file with its bytes, or `None` where there is no file. The path is absolute.
type Side = Option<(PathBuf, Vec<u8>)>;

pub struct Difference {
    pub old: Side,
    pub new: Side,
}

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    pub warnings: Vec<String>,
}

impl Comparison {
    pub fn of(project: &Project, git: &Git, commit: &str, read: Read) -> Result<Comparison> {
        let mut comparison = Comparison::default();
        let mut pending = vec![(git.clone(), Some(commit.to_owned()))];
        while let Some((git, mut commit)) = pending.pop() {
            if let Some(absent) = commit.take_if(|commit| !git.has(commit)) {
                comparison.warnings.push(format!(
                    "the submodule {} lacks its earlier commit {absent}, so all of it counts as new",
                    git.root.display()
                ));
            }
            comparison.add(project, &git, commit.as_deref(), read)?;
            pending.extend(git.submodules(commit.as_deref())?);
        }
        pair_moved(&mut comparison.differences);
        Ok(comparison)
    }

    fn add(
        &mut self,
        project: &Project,
        git: &Git,
        commit: Option<&str>,
        read: Read,
    ) -> Result<()> {
        let is_aside = |path: &PathBuf| {
            path.starts_with(&project.output)
                || path.starts_with(&project.workspace.target_dir)
                || path.is_symlink()
        };
        let (filters, mut blobs, mut found) = (Filters::of(git)?, Blobs::of(git)?, Vec::new());
        for Changed { old, new } in git.changed(commit, &filters)? {
            if new.as_ref().is_some_and(is_aside) {
                continue;
            }
            let old = old.map(|(path, blob)| anyhow::Ok((path, blobs.read(&blob)?))).transpose()?;
            let new = new.map(|path| {
                let bytes = (old.is_some() || is_rust(&path)).then(|| read(&path).ok()).flatten();
                (path, bytes.unwrap_or_default())
            });
            found.extend(Some(Difference { old, new }).filter(Difference::is_real));
        }

        let filtered =
            filters.among(git, found.iter().filter_map(|it| Some(&it.old.as_ref()?.0)))?;
        if let Some(commit) = commit.filter(|_| !filtered.is_empty()) {
            let mut smudged = smudge::files(project, git, &filters, commit, &filtered)?;
            found.retain_mut(|it| {
                let Some((path, bytes)) = it.old.as_mut().filter(|it| filtered.contains(&it.0))
                else {
                    return true;
                };
                let Some(checked_out) = smudged.remove(path) else {
                    self.warnings.push(format!(
                        "the git filter of {} fails in the sandbox, so its earlier content is \
                         unknown: code in it counts as new, and data goes unchecked",
                        path.display()
                    ));
                    return is_rust(path);
                };
                *bytes = checked_out;
                it.is_real()
            });
        }
        self.differences.extend(found);
        Ok(())
    }
}

impl Difference {
    /// Git may store with LF what it checks out with CRLF.
    fn is_real(&self) -> bool {
        let (Some((from, old)), Some((to, new))) = (&self.old, &self.new) else { return true };
        let is_same_text =
            || str::from_utf8(new).is_ok_and(|it| it.replace("\r\n", "\n").as_bytes() == old);
        from != to || !(old == new || is_same_text())
    }
}

pub fn text(side: &Side) -> String {
    side.as_ref().map(|(_, bytes)| String::from_utf8_lossy(bytes).into()).unwrap_or_default()
}

/// Git sees no rename to a file that it does not track yet. A new Rust file continues the deleted
/// one that held most of its lines, if that is over half of them.
fn pair_moved(differences: &mut [Difference]) {
    let lines = |side: &Side| -> HashSet<String> {
        let text =
            if side.as_ref().is_some_and(|it| is_rust(&it.0)) { text(side) } else { "".into() };
        text.lines().map(str::trim).filter(|line| line.len() > 2).map(Into::into).collect()
    };
    let mut holders = HashMap::new();
    for (at, deleted) in differences.iter().enumerate().filter(|(_, it)| it.new.is_none()) {
        holders.extend(lines(&deleted.old).into_iter().map(|line| (line, at)));
    }
    for at in 0..differences.len() {
        if differences[at].old.is_some() {
            continue;
        }
        let (lines, mut votes) = (lines(&differences[at].new), HashMap::<usize, usize>::new());
        for holder in lines.iter().filter_map(|line| holders.get(line)) {
            *votes.entry(*holder).or_default() += 1;
        }
        if let Some((from, _)) = votes.into_iter().find(|(_, count)| 2 * count > lines.len()) {
            differences[at].old = differences[from].old.clone();
        }
    }
}
