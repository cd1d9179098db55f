//! `--since`: the change from a merge base to the working tree.

use super::compare::{Comparison, Difference, text};
use super::name_in;
use super::touched::Touched;
use crate::model::Stop;
use crate::plan::modules::{self, Kind};
use crate::plan::weakening::Edited;
use crate::plan::{Change, Read, TestEdits, weakening::old_tests};
use crate::project::Project;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// A larger file of data counts as rewritten, since comparing lines can take quadratic time.
const MOST_DATA_BYTES: usize = 256 << 10;

pub fn change(project: &Project, revision: &str, read: Read) -> Result<Change> {
    let no_git = Stop::usage("--since needs a git checkout")
        .help("see what `git status` says here; for a ready diff, use --in-diff");
    let (git, workspace) = (project.git.as_ref().ok_or(no_git)?, &project.workspace);
    let commit = git.merge_base(revision)?;
    let Comparison { differences, warnings } = Comparison::of(project, git, &commit, read)?;
    let mut change = Change { warnings, ..Change::default() };
    let name = |path: &PathBuf| name_in(&workspace.root, path);
    let mut edited = Vec::new();
    for Difference { old, new } in differences {
        let [old_text, new_text] = [&old, &new].map(text);
        let (from, to) = (old.as_ref().map(|it| &it.0), new.as_ref().map(|it| &it.0));
        if let Some(path) = from {
            // Under another name a test may no longer be compiled.
            let new = if from == to { new_text.clone() } else { String::new() };
            edited.push(Edited { path: path.clone(), old: old_text.clone(), new });
        }
        if let Some(file) = to.map(name) {
            let is_compared = file.ends_with(".rs") || new_text.len() <= MOST_DATA_BYTES;
            let touched = Touched::between(if is_compared { &old_text } else { "" }, &new_text);
            change.moved.extend(from.map(|it| (file.clone(), name(it))));
            change.files.insert(file, touched);
        }
        if let Some((path, _)) = new {
            change.base.entry(path).or_insert(None);
        }
        change.base.extend(old.map(|(path, bytes)| (path, Some(bytes))));
    }
    let before = |path: &Path| change.read_before(&workspace.root, path, read);
    let mut kinds = modules::kinds(workspace, &before)?;
    change.tests = TestEdits::find(project, &change, &edited, &kinds, &before);
    if change.tests != TestEdits::default() {
        kinds.extend(modules::kinds(workspace, read)?);
        let is_kit = |path: &Path| {
            workspace
                .owner(path)
                .is_some_and(|it| change.tests.kits.iter().any(|(kit, _)| *kit == it.name))
        };
        let kind = |path: &Path| {
            kinds
                .get(&name_in(&workspace.root, path))
                .map(|it| if is_kit(path) { Kind::Test } else { *it })
        };
        change.old_tests = old_tests::files(&change, read, kind);
    }
    Ok(change)
}
