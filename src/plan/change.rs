//! The lines that a change touches, from a diff or from git.

use super::{Candidate, Read, TestEdits, Touched, in_diff, since};
use crate::model::Mutant;
use crate::project::Project;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

#[derive(Default)]
pub struct Change {
    /// By path from the workspace root.
    pub files: BTreeMap<String, Touched>,
    /// The path that each of these had before.
    pub moved: BTreeMap<String, String>,
    /// The merge base.
    pub commit: String,
    /// What turns the tree back into the merge base: bytes, or `None` for no file.
    pub base: BTreeMap<PathBuf, Option<Vec<u8>>>,
    pub tests: TestEdits,
}

impl Change {
    /// `None` if the run is not confined to a change.
    pub fn of(project: &Project, read: Read) -> Result<Option<Change>> {
        let options = &project.settings.options;
        match (&options.since, &options.in_diff) {
            (Some(revision), _) => since::change(project, revision, read).map(Some),
            (_, Some(path)) => Ok(Some(in_diff::change(project, path, read)?)),
            _ => Ok(None),
        }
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
            None if candidate.stale().is_some() || self.files.contains_key("nsmut.toml") => true,
            _ => any_in(&mutant.file, mutant.line..=mutant.end_line),
        }
    }

    /// Of the mutants at the merge base, those that live on as one of `untouched`, under its id.
    /// They are matched by place: an id changes with the name of its file and of its function.
    pub fn twins(&self, mut at_base: Vec<Candidate>, untouched: &[&Candidate]) -> Vec<Candidate> {
        let place = |file: &String, [line, end_line]: [usize; 2], it: &Mutant| {
            let what = if it.mutator == Mutant::HAND_WRITTEN { &it.id } else { &it.mutator };
            let extent = (line, it.column, end_line, it.end_column);
            (file.clone(), extent, what.clone(), it.replacement.replace('\r', ""))
        };
        let mut ids = HashMap::new();
        for Candidate { mutant: it, .. } in untouched {
            let earlier = |line| self.files.get(&it.file).map_or(line, |file| file.earlier(line));
            let lines = [it.line, it.end_line].map(earlier);
            ids.insert(place(self.moved.get(&it.file).unwrap_or(&it.file), lines, it), &it.id);
        }
        at_base.retain(|it| it.skipped.is_none() && it.stale().is_none());
        at_base.retain_mut(|Candidate { mutant: it, .. }| {
            ids.remove(&place(&it.file, [it.line, it.end_line], it))
                .map(|id| it.id.clone_from(id))
                .is_some()
        });
        at_base
    }
}
