//! Commands that Cargo ran, as the shims recorded them.

use crate::sandbox::Env;
use crate::snapshot::normal;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub command: Vec<String>,
    pub env: Env,
    pub cwd: PathBuf,
}

impl Launch {
    /// The value of `--name VALUE` or `--name=VALUE`; for a `name` such as `-C incremental`, of
    /// `-C incremental=VALUE`.
    pub fn value(&self, name: &str) -> Option<&str> {
        (0..self.command.len()).find_map(|at| Some(self.option_at(at, name)?.1))
    }

    /// Takes out these options with their values.
    pub fn remove(&mut self, names: &[&str]) {
        let mut at = 0;
        while at < self.command.len() {
            match names.iter().find_map(|name| Some(self.option_at(at, name)?.0)) {
                Some(words) => drop(self.command.drain(at..at + words)),
                None => at += 1,
            }
        }
    }

    /// How many words the option at `at` has, and its value.
    fn option_at(&self, at: usize, name: &str) -> Option<(usize, &str)> {
        let (word, next) = (&self.command[at], self.command.get(at + 1));
        match name.split_once(' ') {
            Some((flag, key)) if word == flag => {
                Some((2, next?.strip_prefix(key)?.strip_prefix('=')?))
            }
            None if word == name => Some((2, next?)),
            None => Some((1, word.strip_prefix(name)?.strip_prefix('=')?)),
            Some(_) => None,
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.command.iter().any(|word| word == flag)
    }

    pub fn push<S: Into<String>>(&mut self, words: impl IntoIterator<Item = S>) {
        self.command.extend(words.into_iter().map(Into::into));
    }

    /// Where the crate root stands in a command line of rustc or rustdoc.
    pub fn root_index(&self) -> Option<usize> {
        let name = self.command.iter().position(|word| word == "--crate-name")?;
        (name + 2..self.command.len()).find(|&at| !self.command[at].starts_with('-'))
    }

    /// The name that rustc gives the outputs of this command line.
    pub fn stem(&self) -> Option<String> {
        Some(format!(
            "{}{}",
            self.value("--crate-name")?,
            self.value("-C extra-filename").unwrap_or("")
        ))
    }

    pub fn root(&self) -> Option<PathBuf> {
        Some(normal(&self.cwd.join(&self.command[self.root_index()?])))
    }
}

/// One compilation of a workspace member.
#[derive(Clone, Debug)]
pub struct Unit {
    pub package: String,
    /// `PACKAGE/TARGET`, as test names begin.
    pub label: String,
    pub rustc: Launch,
    /// A build script or a proc macro.
    pub at_build_time: bool,
    pub is_test: bool,
    pub executable: Option<PathBuf>,
    /// Every file that rustc read, by the path that it used.
    pub files: Vec<PathBuf>,
}

impl Unit {
    /// The files that a dep-info file lists: each has a rule of its own, with nothing after the colon.
    pub fn files_in(dep_info: &str, cwd: &Path) -> Vec<PathBuf> {
        let files = dep_info
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.strip_suffix(':'));
        files.map(|file| normal(&cwd.join(file.replace("\\ ", " ")))).collect()
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.files.iter().any(|read| super::shim::unmirrored(read) == file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_found_and_removed_in_each_spelling() {
        let line = "rustc --crate-name a --edition=2021 src/lib.rs -C debuginfo=2 -C extra-filename=-1f --out-dir d";
        let mut launch = Launch { cwd: "/p".into(), ..Launch::default() };
        launch.push(line.split(' '));
        assert_eq!(
            (launch.stem().unwrap(), launch.root().unwrap()),
            ("a-1f".into(), "/p/src/lib.rs".into())
        );
        launch.remove(&["--edition", "-C debuginfo", "--out-dir", "--crate"]);
        assert_eq!(
            launch.command.join(" "),
            "rustc --crate-name a src/lib.rs -C extra-filename=-1f"
        );
    }

    #[test]
    fn dep_info_paths_may_hold_spaces() {
        let text = "out.d: a\\ b.rs x/../c.rs\n\na\\ b.rs:\nx/../c.rs:\n\n# env-dep:X=y:\n";
        assert_eq!(
            Unit::files_in(text, Path::new("/p")),
            [Path::new("/p/a b.rs"), Path::new("/p/c.rs")]
        );
    }
}
