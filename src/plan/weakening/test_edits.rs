//! The tests that a change may have weakened. A test that is only added weakens nothing.

use super::test_code::Role;
use crate::cargo::Workspace;
use crate::config::Options;
use crate::plan::change::name_in;
use crate::plan::{Judges, Read, modules};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What the files and settings tell. Paths are absolute, and all is as at the merge base.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestEdits {
    /// Test code that was edited or deleted, or leans on such code.
    pub(super) code: BTreeSet<(PathBuf, Role)>,
    /// Packages in which a doctest changed, each with a text that the name of that doctest holds.
    pub(super) doctests: BTreeSet<(String, String)>,
    /// Packages of which any test may check less.
    pub(super) whole: BTreeSet<String>,
    /// Edited packages that others use only in their tests, each with those others.
    pub kits: BTreeSet<(String, String)>,
    /// The names of the `[[check]]`s that were edited or deleted.
    pub(super) checks: BTreeSet<String>,
    /// Edited or deleted files that are in no module tree, and so may be read by a test.
    pub data: BTreeSet<PathBuf>,
    /// Something that chooses tests has changed, so a test may no longer run.
    pub(super) may_drop: bool,
    /// The packages in which the data lies, and those in which all else does.
    pub(super) data_owners: BTreeSet<String>,
    pub(super) owners: BTreeSet<String>,
}

/// What a run of the present tests adds to that.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observed {
    tests: BTreeSet<String>,
    /// The tests that read, or looked for, some of [`TestEdits::data`].
    readers: BTreeSet<String>,
}

#[derive(Debug)]
pub struct Suspects {
    pub edits: TestEdits,
    observed: Observed,
}

impl TestEdits {
    /// The packages whose mutants the edited tests can reach.
    pub fn exposed(&self, workspace: &Workspace, options: &Options) -> Result<BTreeSet<String>> {
        let without_kits =
            TestEdits { kits: BTreeSet::new(), owners: BTreeSet::new(), ..self.clone() };
        let has_only_kits = without_kits == TestEdits::default();
        if has_only_kits && self.kits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let (mut starts, required) =
            (self.packages(), Judges::of(workspace, options, BTreeSet::new())?.required);
        if self.needs_observing() || !self.checks.is_empty() {
            starts.extend(required.clone());
        } else if !starts.is_disjoint(&required) {
            // A test may start any program that is built with it.
            let programs = workspace.members.iter().filter(|it| {
                it.targets.iter().any(|it| it.is_bin() || it.is_cdylib() || it.is_example())
            });
            starts.extend(programs.map(|it| it.name.clone()).filter(|it| required.contains(it)));
        }
        let is_exposed = |name: &String| {
            let is_the_edit = has_only_kits && self.kits.iter().any(|(kit, _)| kit == name);
            !is_the_edit && !workspace.with_dependents([name.clone()].into()).is_disjoint(&starts)
        };
        // A hand-written mutant may lie in no package.
        Ok(workspace.names().into_iter().filter(is_exposed).chain([String::new()]).collect())
    }

    pub fn packages(&self) -> BTreeSet<String> {
        &self.owners | &self.data_owners
    }

    pub fn needs_observing(&self) -> bool {
        self.may_drop || !self.data.is_empty()
    }

    /// Whether data may have gone into tests that are compiled from `files`. What a build script
    /// writes into `target_dir` may come from any file.
    pub fn is_compiled_in<'a>(
        &self,
        mut files: impl Iterator<Item = &'a PathBuf>,
        target_dir: &Path,
    ) -> bool {
        !self.data.is_empty()
            && files.any(|file| self.data.contains(file) || file.starts_with(target_dir))
    }
}

impl Observed {
    pub fn of(tests: Vec<String>) -> Observed {
        Observed {
            tests: tests.iter().map(|it| lasting(it).into()).collect(),
            readers: BTreeSet::new(),
        }
    }

    pub fn add_reader(&mut self, test: &str) {
        self.readers.insert(lasting(test).into());
    }
}

/// The name of a doctest without its line, which any edit above it moves.
fn lasting(name: &str) -> &str {
    name.split(" (line ").next().unwrap_or(name)
}

impl Suspects {
    pub fn new(mut edits: TestEdits, observed: Observed) -> Suspects {
        // From here on, data counts only through its readers.
        edits.data_owners.retain(|owner| {
            edits.may_drop || observed.readers.iter().any(|it| it.starts_with(&format!("{owner}/")))
        });
        edits.data.retain(|_| !observed.readers.is_empty());
        Suspects { edits, observed }
    }

    /// Arguments for `cargo test` that leave out targets with no suspect test, each after its package.
    /// None if that is not known. `workspace` and `read` are those of the merge base.
    pub fn targets(&self, workspace: &Workspace, read: Read) -> Result<BTreeSet<(String, String)>> {
        let TestEdits { code, owners, .. } = self.edits.clone();
        let only_code = TestEdits { code, owners, ..TestEdits::default() };
        if self.edits != only_code {
            return Ok(BTreeSet::new());
        }
        let files = only_code.code.iter().map(|(file, _)| name_in(&workspace.root, file));
        modules::test_targets(workspace, &files.collect(), read)
    }

    /// Those of `names` that are suspect. They are the tests of one program at the merge base, which is
    /// compiled from `files`. A check is in no package.
    pub fn among(
        &self,
        label: &str,
        package: Option<&str>,
        is_doctest: bool,
        files: &[PathBuf],
        names: &[String],
    ) -> Vec<String> {
        let Suspects { edits, observed } = self;
        let holds = |name: &str, part: &String| name.split("::").any(|it| it == part);
        let names_it = |role: &Role, name: &str| match role {
            Role::Test(function) => holds(name, function),
            Role::Call(given) => given.iter().any(|part| holds(name, part)),
            _ => false,
        };
        let roles = edits.code.iter().filter(|(file, _)| !is_doctest && files.contains(file));
        let roles: Vec<_> = roles.map(|(_, role)| role).collect();
        // Code that names no test may serve any.
        let is_shared = roles.iter().any(|role| {
            !matches!(role, Role::Test(_)) && !names.iter().any(|name| names_it(role, name))
        });
        let is_whole = package.is_some_and(|it| {
            edits.whole.contains(it) || edits.kits.iter().any(|(_, user)| user == it)
        });
        let is_suspect = |name: &&String| {
            let whole_name = format!("{label} {}", lasting(name));
            let is_its_doc = |(of, mark): &(String, String)| {
                // One that rustdoc runs stands for all of its package.
                Some(of.as_str()) == package && (name.contains(mark) || !name.contains(" - "))
            };
            is_shared
                || is_whole
                || roles.iter().any(|role| names_it(role, name))
                || (is_doctest && edits.doctests.iter().any(is_its_doc))
                || (package.is_none() && edits.checks.contains(*name))
                || observed.readers.contains(&whole_name)
                || (edits.may_drop && !observed.tests.contains(&whole_name))
        };
        names.iter().filter(is_suspect).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suspect(edits: TestEdits, is_doctest: bool, names: [&str; 2]) -> String {
        let observed = Observed::of(vec!["p/t m::one".into(), "p/t a.rs - f (line 9)".into()]);
        Suspects { edits, observed }
            .among("p/t", Some("p"), is_doctest, &["a.rs".into()], &names.map(String::from))
            .join(" ")
    }

    #[test]
    fn edited_code_counts_for_the_tests_that_it_names_or_else_for_all() {
        let of = |file: &str, role| {
            suspect(
                TestEdits { code: [(file.into(), role)].into(), ..Default::default() },
                false,
                ["m::one", "m::two"],
            )
        };
        assert_eq!(of("a.rs", Role::Test("two".into())), "m::two");
        assert_eq!(of("a.rs", Role::Test("ignored".into())), "");
        assert_eq!(of("a.rs", Role::Call(vec!["one".into(), "x".into()])), "m::one");
        assert_eq!(of("a.rs", Role::Call(vec!["x".into()])), "m::one m::two");
        assert_eq!(of("b.rs", Role::Unnamed), "");
    }

    #[test]
    fn a_test_is_dropped_if_it_is_gone_and_not_if_it_has_moved() {
        let edits = || TestEdits { may_drop: true, ..Default::default() };
        assert_eq!(suspect(edits(), false, ["m::one", "m::two"]), "m::two");
        assert_eq!(
            suspect(edits(), true, ["a.rs - f (line 1)", "a.rs - g (line 9)"]),
            "a.rs - g (line 9)"
        );
    }
}
