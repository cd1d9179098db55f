//! Which `const fn`s lose their `const` for the switches' sake, and which the compiler needs.

use crate::cargo::{CompileError, Source};
use crate::model::Mutant;
use nsmut_mutators::weave::{ConstFn, const_fns, remove_const};
use rayon::prelude::*;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
enum ConstState {
    Untouched,
    /// It holds a switch, or may call a function that does.
    Relaxed,
    /// It runs at compile time, or may.
    Needed,
}

pub struct Constness {
    files: BTreeMap<PathBuf, Vec<(ConstFn, ConstState)>>,
}

impl Constness {
    /// `woven` holds the files and lines of the switches.
    pub fn new<'a>(
        project: &Source,
        woven: impl Iterator<Item = (&'a PathBuf, usize)>,
    ) -> Constness {
        static CONST_FN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\bconst\s+(fn|unsafe|extern)\b").expect("a valid pattern")
        });
        let of = |path: &PathBuf| {
            let text = project.text(path).filter(|text| CONST_FN.is_match(text))?;
            Some((
                path.clone(),
                const_fns(&text).into_iter().map(|it| (it, ConstState::Untouched)).collect(),
            ))
        };
        let woven = Vec::from_iter(woven);
        let mut paths = BTreeSet::from_iter(project.member_files());
        paths.extend(woven.iter().map(|(path, _)| *path));
        let mut all = Constness { files: paths.into_par_iter().filter_map(of).collect() };
        let mut names = BTreeSet::new();
        for (path, line) in woven {
            let around = all
                .files
                .get_mut(path)
                .into_iter()
                .flatten()
                .filter(|(it, _)| it.lines.contains(&line));
            for (function, state) in around {
                *state = ConstState::Relaxed;
                names.insert(function.name.clone());
            }
        }
        while !names.is_empty() {
            let callers = all.files.values_mut().flatten().filter(|(it, state)| {
                *state == ConstState::Untouched && !it.calls.is_disjoint(&names)
            });
            let relax = |(function, state): &mut (ConstFn, ConstState)| {
                *state = ConstState::Relaxed;
                function.name.clone()
            };
            names = callers.map(relax).collect();
        }
        all
    }

    fn state_of(&self, path: &Path, mutant: &Mutant) -> Option<ConstState> {
        let around = self.files.get(path)?.iter().filter(|(it, _)| it.lines.contains(&mutant.line));
        around.map(|(_, state)| *state).max_by_key(|state| *state == ConstState::Needed)
    }

    pub fn holds(&self, path: &Path, mutant: &Mutant) -> bool {
        self.state_of(path, mutant).is_some()
    }

    pub fn forbids(&self, path: &Path, mutant: &Mutant) -> bool {
        self.state_of(path, mutant) == Some(ConstState::Needed)
    }

    /// Blanks the `const` of each relaxed function in the woven text of a file.
    pub fn relax(&self, path: &Path, text: &mut String) {
        let functions = self.files.get(path).into_iter().flatten();
        remove_const(
            text,
            functions.filter(|(_, state)| *state == ConstState::Relaxed).map(|it| &it.0),
        );
    }

    /// Gives back its `const` to the function that `error` misses it on. False if there is none.
    pub fn restore(&mut self, error: &CompileError) -> bool {
        let Some(path) =
            error.message.split('`').nth(1).filter(|_| error.code.as_deref() == Some("E0015"))
        else {
            return false;
        };
        let without_generics = if path.ends_with('>') {
            path.rsplit_once("::<").map_or(path, |(path, _)| path)
        } else {
            path
        };
        let name = without_generics.rsplit("::").next().unwrap_or_default();
        let is_cited = |path: &Path, it: &ConstFn| {
            error.related.iter().any(|place| place.file == path && it.lines.contains(&place.line))
        };
        let any_cited = self
            .files
            .iter()
            .any(|(path, all)| all.iter().any(|(it, _)| it.name == name && is_cited(path, it)));
        // An earlier error of the same build may have restored it.
        let is_it =
            |path: &Path, it: &ConstFn| it.name == name && (!any_cited || is_cited(path, it));
        let was_ours = self.files.iter().any(|(path, all)| {
            all.iter().any(|(it, state)| *state != ConstState::Untouched && is_it(path, it))
        });
        let mut calls = self.need(is_it);
        // What it calls is needed too. Where the name says which, that saves a build.
        while !calls.is_empty() {
            calls.retain(|name| {
                self.files.values().flatten().filter(|(it, _)| it.name == *name).count() == 1
            });
            calls = self.need(|_, it| calls.contains(&it.name));
        }
        was_ours
    }

    /// Returns what the newly needed functions call.
    fn need(&mut self, is_it: impl Fn(&Path, &ConstFn) -> bool) -> BTreeSet<String> {
        let mut calls = BTreeSet::new();
        for (path, all) in &mut self.files {
            for (function, state) in all
                .iter_mut()
                .filter(|(it, state)| *state == ConstState::Relaxed && is_it(path, it))
            {
                *state = ConstState::Needed;
                calls.extend(function.calls.clone());
            }
        }
        calls
    }

    pub fn needed(&self) -> usize {
        self.files.values().flatten().filter(|(_, state)| *state == ConstState::Needed).count()
    }
}
