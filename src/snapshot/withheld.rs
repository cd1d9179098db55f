//! What the project's files say about secrets, and about variables that its code does not get.

use super::inventory::{EntryKind, Inventory};
use super::{Snapshot, Subject, is_rust};
use crate::sandbox::Env;
use rayon::prelude::*;
use regex::bytes::Regex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Deeper in a large folder, such as `node_modules`, lie other people's files.
const DEPTH: usize = 2;
const MOST_FILES: usize = 2000;

/// Those of the environment, of the subject, and of the files that git does not track.
pub(super) fn gather_secrets(inventory: &Inventory, subject: &Subject) {
    let files = |entries: &super::inventory::Entries| -> Vec<PathBuf> {
        entries.iter().filter(|it| it.1.kind == EntryKind::File).map(|it| it.0.clone()).collect()
    };
    let mut private = files(&inventory.ignored);
    for shown in inventory.untracked.iter().chain(&subject.private) {
        let walk = WalkDir::new(shown).max_depth(DEPTH).into_iter().flatten();
        private.extend(walk.take(MOST_FILES).map(walkdir::DirEntry::into_path));
    }
    // A CI system keeps its token there.
    private.extend(subject.git_dir.iter().map(|git| git.join("config")));
    private.retain(|file| !inventory.copied.contains_key(file));
    subject.secrets.gather(&subject.variables, &private, &files(&inventory.copied));
}

impl Snapshot {
    /// For a command that takes no snapshot, and prints only source.
    pub fn gather_secrets_in_code(subject: &Subject) {
        let inventory = Inventory::of(subject);
        if inventory.ignored.keys().any(|path| is_rust(path)) {
            gather_secrets(&inventory, subject);
        }
    }

    /// Each variable that the project's code names and `env` lacks, though nsmut has it, with a
    /// file that names it.
    pub fn wanted_variables(
        &self,
        env: &Env,
        is_relevant: impl Fn(&Path) -> bool + Sync,
    ) -> BTreeMap<String, PathBuf> {
        let names: Vec<_> =
            crate::sandbox::withheld(env).iter().map(|it| regex::escape(it)).collect();
        let names = names.join("|");
        let pattern = format!(r#"(?-u)["']({names})["']|(?:\$\{{?|env\.)({names})\b"#);
        let Some(pattern) = Regex::new(&pattern).ok().filter(|_| !names.is_empty()) else {
            return BTreeMap::new();
        };
        let files =
            self.files.par_iter().rev().filter(|path| is_program(path) && is_relevant(path));
        let found = files.flat_map_iter(|path| {
            let text = self.read(path).unwrap_or_default();
            let names = pattern.captures_iter(&text).filter_map(|all| all.get(1).or(all.get(2)));
            let names = names.map(|name| String::from_utf8_lossy(name.as_bytes()).into_owned());
            // A shell sets these by itself.
            let names = names.filter(|name| {
                is_rust(path) || !["PWD", "_", "SHLVL", "HOSTNAME"].contains(&&**name)
            });
            names.filter(|name| name != "_").map(|name| (name, path.clone())).collect::<Vec<_>>()
        });
        found.collect()
    }
}

/// Rust, or a script among the tests.
fn is_program(path: &Path) -> bool {
    let is_script = path
        .extension()
        .is_some_and(|it| ["sh", "py", "js", "mjs"].iter().any(|script| it == *script));
    is_rust(path) || is_script && path.iter().any(|folder| folder == "tests")
}
