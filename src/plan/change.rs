//! The lines that a change touches, from a diff or from git.

use super::patch::{self, Side};
use super::{Candidate, Read, TestEdits};
use crate::git::Changed;
use crate::model::{Status, Stop};
use crate::project::Project;
use crate::snapshot::is_rust;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Change {
    /// By path from the workspace root.
    pub files: BTreeMap<String, Touched>,
    /// What turns the tree back into the merge base: bytes, or `None` for no file.
    pub base: BTreeMap<PathBuf, Option<Vec<u8>>>,
    pub tests: TestEdits,
}

#[derive(Default)]
pub struct Touched {
    pub lines: BTreeSet<usize>,
    /// Lines were deleted just before these.
    gaps: BTreeSet<usize>,
}

impl Change {
    /// `None` if the run is not confined to a change.
    pub fn of(project: &Project, read: Read) -> Result<Option<Change>> {
        let options = &project.settings.options;
        match (&options.since, &options.in_diff) {
            (Some(revision), _) => Change::since(project, revision, read).map(Some),
            (_, Some(path)) => Ok(Some(Change::in_diff(project, path, read)?)),
            _ => Ok(None),
        }
    }

    fn since(project: &Project, revision: &str, read: Read) -> Result<Change> {
        let no_git =
            || Stop::usage("--since needs a git checkout").help("for a ready diff, use --in-diff");
        let git = project.git.as_ref().ok_or_else(no_git)?;
        let (commit, workspace, mut change) =
            (git.merge_base(revision)?, &project.workspace, Change::default());
        let is_ours = |path: &PathBuf| {
            path.starts_with(&project.output) || path.starts_with(&workspace.target_dir)
        };
        for Changed { old, new } in
            git.changed(&commit)?.into_iter().filter(|it| !it.new.as_ref().is_some_and(is_ours))
        {
            if old.iter().chain(&new).any(|path| path.is_symlink()) {
                continue;
            }
            let before = old.as_ref().map(|path| git.file_at(&commit, path)).transpose()?;
            let after = new
                .as_ref()
                .filter(|path| old.is_some() || is_rust(path))
                .and_then(|path| read(path).ok());
            if old == new && before == after {
                continue;
            }
            let [old_text, new_text] = [&before, &after]
                .map(|bytes| String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()));
            if let Some(path) = &old {
                change.tests.note(workspace, path, &old_text, &new_text);
            }
            if let Some(file) =
                new.as_ref().and_then(|path| path.strip_prefix(&workspace.root).ok())
            {
                change
                    .files
                    .insert(file.display().to_string(), Touched::between(&old_text, &new_text));
            }
            if let Some(path) = new {
                change.base.entry(path).or_insert(None);
            }
            change.base.extend(old.map(|path| (path, before)));
        }
        Ok(change)
    }

    fn in_diff(project: &Project, path: &Path, read: Read) -> Result<Change, Stop> {
        let unreadable = |why: String| {
            Stop::new(
                Status::DiffUnreadable,
                format!("cannot read the diff {}: {why}", path.display()),
            )
        };
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        let (root, mut change) = (&project.workspace.root, Change::default());
        for file in
            patch::parse(&bytes).map_err(unreadable)?.into_iter().filter(|it| !it.hunks.is_empty())
        {
            let spellings = file.spellings();
            let places =
                spellings.iter().flat_map(|it| [root.join(it), project.checkout().join(it)]);
            let places: Vec<_> =
                places.filter_map(|place| Some((read(&place).ok()?, place))).collect();
            let results = places
                .iter()
                .map(|(bytes, place)| (Touched::by(&file, &String::from_utf8_lossy(bytes)), place));
            let mismatch = |what: String| {
                let message = format!("the diff does not match the tree: {}{what}", spellings[0]);
                Stop::new(Status::DiffMismatch, message)
                    .help("its new side must be the files as they are now")
            };
            match results.min_by_key(|(touched, _)| touched.is_err()) {
                Some((Ok(touched), place)) => {
                    change.files.extend(
                        place
                            .strip_prefix(root)
                            .ok()
                            .map(|file| (file.display().to_string(), touched)),
                    );
                }
                _ if !spellings.first().is_some_and(|it| is_rust(Path::new(it))) => {}
                Some((Err(line), _)) => return Err(mismatch(format!(" differs at line {line}"))),
                None => return Err(mismatch(" does not exist".into())),
            }
        }
        Ok(change)
    }

    pub fn touches(&self, candidate: &Candidate) -> bool {
        let mutant = &candidate.mutant;
        let any_in = |file: &str, lines: RangeInclusive<usize>| {
            self.files.get(file).is_some_and(|it| it.any_in(lines))
        };
        match candidate.generated() {
            Some(it) if it.whole_body => any_in(
                &mutant.file,
                it.function_lines.clone().unwrap_or(mutant.line..=mutant.end_line),
            ),
            _ => candidate.stale().is_some() || any_in(&mutant.file, mutant.line..=mutant.end_line),
        }
    }
}

impl Touched {
    fn between(old: &str, new: &str) -> Touched {
        let [old, new] = [old, new].map(|text| text.lines().map(patch::bare).collect::<Vec<_>>());
        let mut touched = Touched::default();
        for step in similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new) {
            match step.tag() {
                similar::DiffTag::Equal => {}
                similar::DiffTag::Delete => drop(touched.gaps.insert(step.new_range().start + 1)),
                _ => touched.lines.extend(step.new_range().map(|index| index + 1)),
            }
        }
        touched
    }

    /// Fails with the first line at which `text` is not the new side of the patch.
    fn by(file: &patch::FilePatch, text: &str) -> Result<Touched, usize> {
        let (lines, mut touched) = (text.lines().collect::<Vec<_>>(), Touched::default());
        for hunk in &file.hunks {
            let mut number = hunk.new_start;
            for (side, line) in &hunk.lines {
                if *side == Side::Old {
                    touched.gaps.insert(number);
                    continue;
                } else if lines.get(number.wrapping_sub(1)).is_none_or(|it| patch::bare(it) != line)
                {
                    return Err(number);
                }
                touched.lines.extend((*side == Side::New).then_some(number));
                number += 1;
            }
        }
        Ok(touched)
    }

    fn any_in(&self, lines: RangeInclusive<usize>) -> bool {
        let is_inside = |gap: &usize| gap > lines.start();
        self.lines.range(lines.clone()).next().is_some()
            || self.gaps.range(lines.clone()).any(is_inside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deletion_touches_only_what_stands_around_it() {
        let touched = Touched::between("a\nb\nc\nd\n", "a\r\nc\r\nd\r\ne\r\n");
        assert_eq!(
            [1..=1, 1..=2, 2..=3, 4..=4].map(|lines| touched.any_in(lines)),
            [false, true, false, true]
        );
    }
}
