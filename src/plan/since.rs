//! `--since`: the change from a merge base to the working tree.

use super::test_edits::Edited;
use super::{Change, Read, Touched};
use crate::git::Changed;
use crate::model::Stop;
use crate::project::Project;
use crate::snapshot::is_rust;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A larger file of data counts as rewritten, since comparing lines can take quadratic time.
const MOST_DATA_BYTES: usize = 256 << 10;

/// A file that differs. Paths are absolute.
struct Difference {
    old: Option<(PathBuf, Vec<u8>)>,
    new: Option<(PathBuf, Vec<u8>)>,
}

pub fn change(project: &Project, revision: &str, read: Read) -> Result<Change> {
    let no_git = Stop::usage("--since needs a git checkout")
        .help("see what `git status` says here; for a ready diff, use --in-diff");
    let (git, workspace) = (project.git.as_ref().ok_or(no_git)?, &project.workspace);
    let commit = git.merge_base(revision)?;
    let is_aside = |path: &PathBuf| {
        path.starts_with(&project.output)
            || path.starts_with(&workspace.target_dir)
            || path.is_symlink()
    };
    let (mut blobs, mut differences) = (git.blobs()?, Vec::new());
    for Changed { old, new } in git.changed(&commit)? {
        if new.as_ref().is_some_and(is_aside) {
            continue;
        }
        let old = old.map(|(path, blob)| anyhow::Ok((path, blobs.read(&blob)?))).transpose()?;
        let new = new.map(|path| {
            let bytes = (old.is_some() || is_rust(&path)).then(|| read(&path).ok()).flatten();
            (path, bytes.unwrap_or_default())
        });
        if old != new {
            differences.push(Difference { old, new });
        }
    }
    pair_moved(&mut differences);

    let mut change = Change { commit, ..Change::default() };
    let name = |path: &Path| Some(path.strip_prefix(&workspace.root).ok()?.display().to_string());
    for Difference { old, new } in differences {
        let [old_text, new_text] = [&old, &new].map(text);
        let (from, to) = (old.as_ref().map(|it| &it.0), new.as_ref().map(|it| &it.0));
        if let Some(path) = from {
            // Under another name a test may no longer be compiled.
            let new = if from == to { &new_text } else { "" };
            change.tests.note(workspace, read, &Edited { path, old: &old_text, new });
        }
        if let Some(file) = to.and_then(|path| name(path)) {
            let is_compared = file.ends_with(".rs") || new_text.len() <= MOST_DATA_BYTES;
            let touched = Touched::between(if is_compared { &old_text } else { "" }, &new_text);
            change.moved.extend(from.and_then(|path| name(path)).map(|it| (file.clone(), it)));
            change.files.insert(file, touched);
        }
        if let Some((path, _)) = new {
            change.base.entry(path).or_insert(None);
        }
        change.base.extend(old.map(|(path, bytes)| (path, Some(bytes))));
    }
    Ok(change)
}

fn text(side: &Option<(PathBuf, Vec<u8>)>) -> String {
    side.as_ref().map(|(_, bytes)| String::from_utf8_lossy(bytes).into()).unwrap_or_default()
}

/// Git sees no rename to a file that it does not track yet. A new Rust file continues the deleted
/// one that held most of its lines, if that is over half of them.
fn pair_moved(differences: &mut [Difference]) {
    let lines = |side: &Option<(PathBuf, Vec<u8>)>| -> HashSet<String> {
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
