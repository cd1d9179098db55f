//! The tests that a change may have weakened. A test that is only added weakens nothing.

use super::test_code::Role;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Paths are absolute, and all is as at the merge base.
#[derive(Debug, Default, PartialEq)]
pub struct TestEdits {
    /// Test code that was edited or deleted, or leans on such code.
    pub(super) code: BTreeSet<(PathBuf, Role)>,
    /// Packages in which a doctest changed, each with a text that the name of that doctest holds.
    pub(super) doctests: BTreeSet<(String, String)>,
    /// Packages of which any test may check less.
    pub(super) packages: BTreeSet<String>,
    /// The names of the `[[check]]`s that were edited or deleted.
    pub(super) checks: BTreeSet<String>,
    /// Edited or deleted files that are in no module tree, and so may be read by a test.
    pub(super) data: BTreeSet<PathBuf>,
    /// Something that chooses tests has changed, so a test may no longer run.
    pub(super) may_drop: bool,
}

impl TestEdits {
    pub fn is_empty(&self) -> bool {
        *self == TestEdits::default()
    }

    /// Whether the test of this name, in a program compiled from `files`, is among the edited.
    pub fn touch(
        &self,
        name: &str,
        is_doctest: bool,
        package: Option<&str>,
        files: &[PathBuf],
    ) -> bool {
        let is_it = |(file, role): &(PathBuf, Role)| {
            files.contains(file)
                && !matches!(role, Role::Test(it) if !name.split("::").any(|part| part == it))
        };
        let is_its_doc =
            |(of, mark): &(String, String)| Some(of.as_str()) == package && name.contains(mark);
        self.may_drop
            || !self.data.is_empty()
            || package.map_or(self.checks.contains(name), |it| self.packages.contains(it))
            || if is_doctest {
                self.doctests.iter().any(is_its_doc)
            } else {
                self.code.iter().any(is_it)
            }
    }
}
