//! The lines that a change touches, from a diff or from git.

mod code_lines;
mod compare;
mod in_diff;
mod since;
mod smudge;
mod touched;
mod unchecked;

pub use unchecked::ChangedCode;

use crate::cargo::Workspace;
use crate::config::Settings;
use crate::model::Mutant;
use crate::plan::{Candidate, Read, TestEdits};
use crate::project::Project;
use crate::snapshot::normal;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use touched::Touched;

/// Files by their absolute paths: bytes, or `None` for no file.
pub type Files = BTreeMap<PathBuf, Option<Vec<u8>>>;

#[derive(Default)]
pub struct Change {
    /// By path from the workspace root.
    pub files: BTreeMap<String, Touched>,
    /// The path that each of these had before.
    pub moved: BTreeMap<String, String>,
    /// What turns the tree back into the merge base.
    pub base: Files,
    /// What turns only its tests back, if its code has changed too.
    pub old_tests: Option<Files>,
    pub tests: TestEdits,
    /// A config file or a patch of a hand-written mutant is among the files.
    pub(super) changes_mutants: bool,
    pub warnings: Vec<String>,
}

pub fn is_cargo_config(path: &Path) -> bool {
    path.parent().is_some_and(|it| it.ends_with(".cargo")) && !path.ends_with("mutants.toml")
}

/// The path from the workspace root, as mutants have it.
pub fn name_in(root: &Path, path: &Path) -> String {
    pathdiff::diff_paths(path, root).unwrap_or(path.into()).display().to_string()
}

impl Change {
    /// `None` if the run is not confined to a change.
    pub fn of(project: &Project, read: Read) -> Result<Option<Change>> {
        let options = &project.settings.options;
        let mut change = match (&options.since, &options.in_diff) {
            (Some(revision), _) => since::change(project, revision, read)?,
            (_, Some(path)) => in_diff::change(project, path, read)?,
            _ => return Ok(None),
        };
        let (root, settings) = (&project.workspace.root, &project.settings);
        let patches = settings.tables.mutant.iter().filter_map(|it| it.patch.clone());
        let mut files = patches.chain([settings.file(root)]);
        change.changes_mutants =
            files.any(|it| change.files.contains_key(&name_in(root, &normal(&root.join(it)))));
        Ok(Some(change))
    }

    /// Reads a file as it was at the merge base, given how to read it now.
    pub fn read_before(&self, root: &Path, path: &Path, read: Read) -> io::Result<Vec<u8>> {
        match self.base.get(&normal(&root.join(path))) {
            Some(bytes) => bytes.clone().ok_or(io::ErrorKind::NotFound.into()),
            None => read(path),
        }
    }

    /// The settings with the config files of the merge base. `workspace` is that of the merge base.
    pub fn settings_before(&self, now: &Settings, workspace: &Workspace) -> Result<Settings> {
        let read = |path: &Path| {
            let bytes = self.read_before(&workspace.root, path, &|path| std::fs::read(path));
            Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into())
        };
        let mut settings = now.with_files(&workspace.root, workspace.names(), &read)?;
        let (options, present) = (&mut settings.options, &now.options);
        (options.since, options.engine) = (present.since.clone(), present.engine);
        (options.fresh, options.kill_matrix) = (present.fresh, false);
        // Only Cargo's present config is checked for programs that a fetch would run.
        options.offline = present.offline
            || options.cargo_arg != present.cargo_arg
            || self.base.keys().any(|it| is_cargo_config(it));
        // What the change has closed in the sandbox stays closed.
        let (then, now) = (&mut settings.tables.sandbox, &now.tables.sandbox);
        then.read.clone_from(&now.read);
        then.seed.retain(|_, source| now.seed.values().any(|it| it == source));
        Ok(settings)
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
            None if candidate.stale().is_some() || self.changes_mutants => true,
            _ => any_in(&mutant.file, mutant.line..=mutant.end_line),
        }
    }

    /// Of the mutants at the merge base, those that live on as one of `untouched`, under its id.
    /// They are matched by place: an id changes with the name of its file and of its function.
    pub fn twins(&self, mut at_base: Vec<Candidate>, untouched: &[Candidate]) -> Vec<Candidate> {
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
