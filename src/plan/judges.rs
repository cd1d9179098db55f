//! Whose tests judge.

use crate::cargo::Workspace;
use crate::config::Options;
use anyhow::Result;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judges {
    /// The packages that `cargo test` would test, in the same folder and with the same flags.
    pub required: BTreeSet<String>,
    /// Others that hold a part of the change.
    pub changed: BTreeSet<String>,
    /// Others that depend on a mutated one. They judge only if they leave that build as it is.
    pub further: BTreeSet<String>,
}

impl Judges {
    /// `mutated` holds an empty name for a hand-written mutant in a file of no package.
    pub fn of(
        workspace: &Workspace,
        options: &Options,
        mut mutated: BTreeSet<String>,
    ) -> Result<Judges> {
        let is_named = !options.test_package.is_empty();
        let chosen = if is_named {
            workspace.named(&options.test_package)?
        } else {
            workspace.chosen(options)?
        };
        let required: BTreeSet<_> = chosen.into_iter().map(|it| it.name.clone()).collect();
        if is_named {
            return Ok(Judges { required, ..Judges::default() });
        }
        let users = if mutated.remove("") {
            workspace.names().into_iter().collect()
        } else {
            workspace.with_dependents(mutated.clone())
        };
        Ok(Judges {
            changed: &mutated - &required,
            further: &(&users - &required) - &mutated,
            required,
        })
    }

    pub fn all(&self) -> BTreeSet<String> {
        &(&self.required | &self.changed) | &self.further
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judges(options: &str, mutated: &str) -> [String; 2] {
        let workspace =
            Workspace::imagined("/w", &[("app", &["core"]), ("core", &[]), ("e2e", &[])]);
        let judges =
            Judges::of(&workspace, &toml::from_str(options).unwrap(), [mutated.into()].into());
        let Judges { required, further, .. } = judges.unwrap();
        [required, further].map(|names| Vec::from_iter(names).join(" "))
    }

    #[test]
    fn all_that_cargo_tests_must_judge_and_other_dependents_may() {
        assert_eq!(judges("", "core"), ["app core e2e", ""]);
        assert_eq!(judges("package = ['core']", "core"), ["core", "app"]);
        assert_eq!(judges("package = ['core']", ""), ["core", "app e2e"]);
        assert_eq!(judges("test-package = ['e2e']", "core"), ["e2e", ""]);
    }
}
