//! Which tests a change edits or deletes. A test that is only added weakens nothing.

use super::Read;
use super::test_code::{TestCode, fences};
use crate::cargo::Workspace;
use crate::snapshot::is_rust;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

#[derive(Debug, Default, PartialEq)]
pub struct TestEdits {
    /// Test functions, with their files.
    functions: BTreeSet<(PathBuf, String)>,
    /// Files in which other test code changed, on which any test compiled with them may lean.
    files: BTreeSet<PathBuf>,
    /// Packages in which a doctest changed.
    doctests: BTreeSet<String>,
    /// Packages whose test data or list of targets changed.
    packages: BTreeSet<String>,
}

/// A file that existed at the merge base, with its text then and now.
pub struct Edited<'a> {
    pub path: &'a Path,
    pub old: &'a str,
    pub new: &'a str,
}

impl TestEdits {
    pub fn note(&mut self, workspace: &Workspace, read: Read, &Edited { path, old, new }: &Edited) {
        let (folder, users) = match workspace.owner(path) {
            Some(member) => (&member.dir, vec![member.name.clone()]),
            None if path.starts_with(&workspace.root) => (&workspace.root, workspace.names()),
            None => return,
        };
        let inner = path.strip_prefix(folder).unwrap_or(path).with_extension("");
        let is_test_file = inner.iter().filter_map(|part| part.to_str()).any(is_named_for_tests);
        let is_markdown = path.extension().is_some_and(|it| it == "md");
        if is_markdown || is_rust(path) {
            let kept: HashSet<_> = fences(new, is_markdown).into_iter().collect();
            if fences(old, is_markdown).iter().any(|fence| !kept.contains(fence)) {
                self.doctests.extend(users.clone());
            }
        }
        if is_rust(path) {
            self.note_code(path, old, new, is_test_file || is_test_module(folder, path, read));
            // A package such as `test-support` holds the assertions of others.
            if users.len() == 1 && is_named_for_tests(&users[0]) {
                let others = workspace.with_dependents(users.iter().cloned().collect());
                self.packages.extend(others.into_iter().filter(|name| *name != users[0]));
            }
        } else if is_test_file || (path.ends_with("Cargo.toml") && targets(old) != targets(new)) {
            self.packages.extend(users);
        }
    }

    fn note_code(&mut self, path: &Path, old: &str, new: &str, is_test_file: bool) {
        let kept: HashSet<_> =
            TestCode::of(new, is_test_file).items.into_iter().map(|item| item.tokens).collect();
        for item in TestCode::of(old, is_test_file)
            .items
            .into_iter()
            .filter(|item| !kept.contains(&item.tokens))
        {
            match item.test {
                Some(name) => self.functions.insert((path.into(), name)),
                None => self.files.insert(path.into()),
            };
        }
    }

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
        let Some(package) = package else { return !self.packages.is_empty() };
        let is_it = |(file, function): &(PathBuf, String)| {
            name.split("::").any(|part| part == function) && files.contains(file)
        };
        self.packages.contains(package)
            || if is_doctest {
                self.doctests.contains(package)
            } else {
                self.functions.iter().any(is_it)
                    || files.iter().any(|file| self.files.contains(file))
            }
    }
}

fn is_named_for_tests(name: &str) -> bool {
    let mut words = name.split(['_', '-']);
    words.any(|word| word.starts_with("test") || ["snapshots", "fixtures"].contains(&word))
}

/// Whether a `#[cfg(test)] mod NAME;` in the package at `folder` leads to the file.
fn is_test_module(folder: &Path, path: &Path, read: Read) -> bool {
    path.ancestors().take_while(|module| *module != folder).any(|module| {
        let name = module.file_stem().unwrap_or_default().to_string_lossy();
        let beside = ["lib.rs", "main.rs", "mod.rs"].map(|file| module.with_file_name(file));
        let above = module.parent().map(|parent| parent.with_extension("rs"));
        let mut parents = beside.into_iter().chain(above).filter_map(|file| read(&file).ok());
        parents.any(|bytes| {
            let text = String::from_utf8_lossy(&bytes);
            text.contains(&format!("mod {name};"))
                && TestCode::of(&text, false).modules.iter().any(|it| *it == name)
        })
    })
}

/// What a manifest says about which tests there are.
fn targets(manifest: &str) -> Vec<Option<toml::Value>> {
    let table: toml::Table = manifest.parse().unwrap_or_default();
    let automatic = table.get("package").and_then(|package| package.get("autotests"));
    ["lib", "bin", "test", "features"]
        .map(|key| table.get(key))
        .into_iter()
        .chain([automatic])
        .map(|it| it.cloned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "fn f() {}\n#[cfg(test)]\nmod tests {\nuse a;\nfn check() { a(); }\n#[test]\nfn one() { b(); }\n#[test]\nfn two() { c(); }\n}";

    fn edited(new: &str) -> Vec<&'static str> {
        let (mut edits, file) = (TestEdits::default(), PathBuf::from("/p/src/lib.rs"));
        edits.note_code(&file, OLD, new, false);
        let names = ["tests::one", "tests::two"].into_iter();
        names
            .filter(|name| edits.touch(name, false, Some("p"), std::slice::from_ref(&file)))
            .collect()
    }

    #[test]
    fn editing_ignoring_or_deleting_a_test_counts() {
        assert_eq!(edited(&OLD.replace("b();", "")), ["tests::one"]);
        assert_eq!(edited(&OLD.replace("fn two", "#[ignore] fn two")), ["tests::two"]);
        assert_eq!(edited("fn f() {}"), ["tests::one", "tests::two"]);
        assert_eq!(
            edited(&OLD.replace("cfg(test)", "cfg(all(test, windows))")),
            ["tests::one", "tests::two"]
        );
    }

    #[test]
    fn editing_what_tests_share_counts_for_all() {
        assert_eq!(edited(&OLD.replace("a();", "")), ["tests::one", "tests::two"]);
    }

    #[test]
    fn layout_new_tests_and_other_code_do_not() {
        let new = OLD
            .replace("use a;", "use z;\n#[test] fn three() {}")
            .replace("b();", "b( ); // why\n")
            .replace("f()", "g()");
        assert_eq!(edited(&new), [""; 0]);
    }

    /// What editing `path` from `old` to `new` counts for, in a workspace at `/w` whose member `app`
    /// uses the member `test-kit`.
    fn noted(path: &str, old: &str, new: &str) -> String {
        let workspace = Workspace::imagined("/w", &[("app", &["test-kit"]), ("test-kit", &[])]);
        let read = |path: &Path| match path.to_str() {
            Some("/w/app/src/lib.rs") => {
                Ok(b"mod real; #[cfg(test)] mod a; #[cfg(test)] mod z;".into())
            }
            Some("/w/app/src/main.rs") => Ok(b"#[cfg(test)] mod b;".into()),
            Some("/w/app/src/real/mod.rs") => Ok(b"#[cfg(test)] mod c;".into()),
            Some("/w/app/src/real.rs") => Ok(b"#[cfg(test)] mod d;".into()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        };
        let mut edits = TestEdits::default();
        edits.note(&workspace, &read, &Edited { path: Path::new(path), old, new });
        let files = edits.files.iter().map(|_| "file".to_owned());
        let doctests = edits.doctests.iter().map(|it| format!("{it}/doc"));
        let noted = Vec::from_iter(files.chain(doctests).chain(edits.packages.clone())).join(" ");
        assert_eq!(edits.is_empty(), noted.is_empty());
        noted
    }

    #[test]
    fn code_is_for_tests_by_its_name_or_by_its_module() {
        let noted = |file| noted(&format!("/w/app/{file}.rs"), "fn f() {}", "");
        for file in [
            "tests/x",
            "src/a_testing",
            "src/a",
            "src/a/inner",
            "src/b",
            "src/real/c",
            "src/real/d",
        ] {
            assert_eq!(noted(file), "file", "{file}");
        }
        assert_eq!(["src/real", "src/real/e", "src/latest"].map(noted), [""; 3]);
    }

    #[test]
    fn data_counts_for_its_package_and_a_test_kit_for_its_users() {
        for (path, expected) in [
            ("/w/app/snapshots/a.snap", "app"),
            ("/w/app/fixtures.json", "app"),
            ("/w/tests/a.json", "app test-kit"),
            ("/w/app/a.json", ""),
            ("/elsewhere/tests/a.json", ""),
            ("/w/test-kit/src/lib.rs", "app"),
            ("/w/build.rs", ""),
        ] {
            assert_eq!(noted(path, "", " "), expected, "{path}");
        }
    }

    #[test]
    fn only_a_fence_that_is_gone_counts_for_doctests() {
        let (one, two) = ("```\na\n```\n", "```\na\n```\n```\nb\n```\n");
        assert_eq!(
            [noted("/w/app/a.md", two, one), noted("/w/app/a.md", one, two)],
            ["app/doc", ""]
        );
        let doc = "/// ```\n/// a\n/// ```";
        assert_eq!(
            ["/w/app/src/real.rs", "/w/app/a.txt", "/w/app/a"].map(|it| noted(it, doc, "")),
            ["app/doc", "", ""]
        );
    }

    #[test]
    fn a_manifest_counts_where_it_says_which_tests_there_are() {
        for old in ["[lib]", "[[bin]]", "[[test]]", "[features]", "package.autotests = true"] {
            assert_eq!(
                [noted("/w/app/Cargo.toml", old, ""), noted("/w/app/a.toml", old, "")],
                ["app", ""]
            );
        }
        assert_eq!(noted("/w/app/Cargo.toml", "package.version = '1'", ""), "");
    }

    #[test]
    fn doctests_and_checks_are_touched_by_their_own_kind_of_edit() {
        let touched = |edits: TestEdits| {
            let files = ["a".into(), "b".into()];
            [(true, Some("p")), (false, Some("p")), (false, None)]
                .map(|(doc, package)| edits.touch("t", doc, package, &files))
        };
        assert_eq!(
            touched(TestEdits { doctests: ["p".into()].into(), ..Default::default() }),
            [true, false, false]
        );
        assert_eq!(
            touched(TestEdits { files: ["b".into()].into(), ..Default::default() }),
            [false, true, false]
        );
        assert_eq!(
            touched(TestEdits { packages: ["p".into()].into(), ..Default::default() }),
            [true; 3]
        );
    }
}
