//! What a change to `Cargo.toml` can do to the tests.

use std::collections::BTreeSet;
use toml::Value;

const TARGETS: [&str; 5] = ["lib", "bin", "test", "example", "bench"];

/// Each value of a manifest, after the keys that lead to it.
type Leaves = BTreeSet<Vec<String>>;

pub struct ManifestChange {
    gone: Leaves,
    added: Leaves,
}

impl ManifestChange {
    pub fn between(old: &str, new: &str) -> ManifestChange {
        let [old, new] = [old, new].map(|text| {
            let mut leaves = Leaves::new();
            flatten(&Value::Table(text.parse().unwrap_or_default()), Vec::new(), &mut leaves);
            leaves
        });
        ManifestChange { gone: &old - &new, added: &new - &old }
    }

    /// Whether a test that `cargo test` ran may no longer be among those that it runs.
    pub fn may_drop_tests(&self) -> bool {
        let selects = |keys: &Vec<String>| match (keys[0].as_str(), keys[1].as_str()) {
            ("package", key) => key.starts_with("auto") || key == "name",
            ("workspace", "exclude" | "default-members") | ("features", "default") => true,
            (table, _) => {
                TARGETS.contains(&table) || holds(keys, &["default-features", "default_features"])
            }
        };
        self.added.iter().any(selects)
            || self.gone.iter().any(|keys| selects(keys) || holds(keys, &["features", "members"]))
    }

    /// Whether the same tests may check less.
    pub fn may_weaken_tests(&self) -> bool {
        let is_check = |keys: &Vec<String>| holds(keys, &["debug-assertions", "overflow-checks"]);
        self.added.iter().chain(&self.gone).any(is_check)
            || self.gone.iter().any(|keys| keys[0] == "features")
    }
}

fn holds(keys: &[String], wanted: &[&str]) -> bool {
    keys.iter().any(|key| wanted.contains(&key.as_str()))
}

fn flatten(value: &Value, keys: Vec<String>, leaves: &mut Leaves) {
    let and = |key: &dyn ToString| [&keys[..], &[key.to_string()]].concat();
    match value {
        Value::Table(table) => {
            table.iter().for_each(|(key, value)| flatten(value, and(key), leaves))
        }
        Value::Array(values) => leaves.extend(values.iter().map(|value| and(value))),
        _ => drop(leaves.insert(and(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_counts_where_it_says_which_tests_there_are() {
        for (old, new, counts) in [
            ("", "lib.doctest = false", true),
            ("", "package.autotests = false", true),
            ("[[test]]\nname = 'a'", "[[test]]\nname = 'a'\nrequired-features = ['b']", true),
            ("workspace.members = ['a', 'b']", "workspace.members = ['a']", true),
            ("dev-dependencies.a.features = ['b']", "", true),
            ("workspace.members = ['a']", "workspace.members = ['a', 'b']", false),
            ("package.version = '1'\ndependencies.a = '1'", "dependencies.a = '2'", false),
            ("", "features.new = ['a']\ndependencies.b.features = ['c']", false),
        ] {
            assert_eq!(ManifestChange::between(old, new).may_drop_tests(), counts, "{new}");
        }
    }

    #[test]
    fn lost_checks_and_features_may_weaken_any_test() {
        let weakens = |old, new| ManifestChange::between(old, new).may_weaken_tests();
        assert!(weakens("", "profile.test.overflow-checks = false"));
        assert!(weakens("features.default = ['a']", "features.default = []"));
        assert!(!weakens("", "profile.release.lto = true\nfeatures.a = ['b']"));
    }
}
