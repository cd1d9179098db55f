//! Finds out, without building, what each edited file may have done to the tests.

mod edited_items;
mod fences;
mod manifest;
pub(super) mod old_tests;
mod test_code;
mod test_edits;

pub use test_edits::{Observed, Suspects, TestEdits};

use crate::cargo::{NEXTEST_CONFIG, Workspace};
use crate::config::Settings;
use crate::plan::change::{is_cargo_config, name_in};
use crate::plan::modules::Kind;
use crate::plan::{Change, Read};
use crate::project::Project;
use edited_items::Users;
use manifest::ManifestChange;
use nsmut_mutators::syntax;
use quote::ToTokens;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use test_code::TestCode;

/// A file that existed at the merge base, with its text then and now.
pub struct Edited {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

impl TestEdits {
    /// `kinds` and `read` are those of the merge base.
    pub fn find(
        project: &Project,
        change: &Change,
        edited: &[Edited],
        kinds: &BTreeMap<String, Kind>,
        read: Read,
    ) -> TestEdits {
        let (workspace, mut edits) = (&project.workspace, TestEdits::default());
        let mut code = BTreeMap::<_, Vec<_>>::new();
        for file in edited {
            edits.note_markdown(workspace, file, kinds, read);
            match kinds.get(&name_in(&workspace.root, &file.path)) {
                None | Some(Kind::BuildScript) => edits.note_other(project, file),
                Some(_) => code.entry(package(workspace, &file.path)).or_default().push(file),
            }
        }
        for (name, edited) in code {
            let files = kinds.iter().map(|(file, kind)| (workspace.root.join(file), *kind));
            let files = files.filter(|(path, _)| package(workspace, path) == name).collect();
            edits.note_code(workspace, &files, &edited, read);
        }
        // A config file that is new has no earlier text.
        for path in change.base.keys() {
            edits.note_cargo_config(workspace, path, read);
        }
        // Settings that the merge base cannot load gave no verdict there.
        if let Ok(before) = change.settings_before(&project.settings, workspace) {
            edits.note_settings(workspace, &before, &project.settings);
        }
        let files = edits.code.iter().map(|(file, _)| file);
        edits
            .data_owners
            .extend(edits.data.iter().filter_map(|file| package(workspace, file)).map(Into::into));
        edits.owners.extend(files.filter_map(|file| package(workspace, file)).map(Into::into));
        edits.owners.extend(edits.doctests.iter().map(|(name, _)| name.clone()));
        edits
            .owners
            .extend(edits.kits.iter().map(|(_, user)| user.clone()).chain(edits.whole.clone()));
        edits
    }

    /// `files` are all the modules of one package, and `edited` some of them.
    fn note_code(
        &mut self,
        workspace: &Workspace,
        files: &BTreeMap<PathBuf, Kind>,
        edited: &[&Edited],
        read: Read,
    ) {
        let items =
            |path: &PathBuf, text: &str| TestCode::of(text, files[path] == Kind::Test).items;
        let before = |path: &PathBuf| {
            (path.clone(), items(path, &String::from_utf8_lossy(&read(path).unwrap_or_default())))
        };
        let all: BTreeMap<_, _> = files.keys().map(before).collect();
        let users = Users::new(&all);
        for Edited { path, old, new } in edited {
            self.code.extend(users.affected(path, &all[path], &items(path, new)));
            let [old_tokens, new_tokens] = [old, new].map(|text| {
                syntax::parse(text).map(|it| it.file.to_token_stream()).unwrap_or_default()
            });
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            for gone in &fences::of_rust(old_tokens) - &fences::of_rust(new_tokens) {
                // The doctests of an included file are named for that file.
                let mark = if gone.starts_with('[') { "" } else { &name };
                self.doctests
                    .extend(packages(workspace, path).into_iter().map(|it| (it, mark.into())));
            }
            if let Some(kit) = package(workspace, path).filter(|_| files[path] == Kind::Product) {
                self.note_kit(workspace, kit, old, new);
            }
        }
    }

    /// A package that others use only in their tests holds their helpers and assertions.
    fn note_kit(&mut self, workspace: &Workspace, kit: &str, old: &str, new: &str) {
        let users = workspace.users_in_tests_only(kit);
        let [old, new] = [old, new]
            .map(|text| TestCode::of(if users.is_empty() { "" } else { text }, true).items);
        if old.iter().any(|it| !new.contains(it)) {
            self.kits.extend(users.into_iter().map(|user| (kit.into(), user)));
        }
    }

    fn note_other(&mut self, project: &Project, Edited { path, old, new }: &Edited) {
        let workspace = &project.workspace;
        if path.ends_with("Cargo.toml")
            && (path.parent() == Some(&workspace.root)
                || workspace.members.iter().any(|it| path.parent() == Some(&it.dir)))
        {
            let manifest = ManifestChange::between(old, new);
            if manifest.may_drop_tests() {
                self.may_drop = true;
                self.owners.extend(package(workspace, path).map(Into::into));
            }
            self.whole
                .extend(workspace.names().into_iter().filter(|_| manifest.may_weaken_tests()));
        } else if ![workspace.root.join("Cargo.lock"), project.settings.file(&workspace.root)]
            .contains(path)
        {
            self.data.insert(path.clone());
            // Tests may be made from the files of a folder, or have lain in this one.
            self.may_drop |= !path.exists();
        }
    }

    /// Only rustdoc reads what `#[cfg(doctest)]` includes, so a package is found by naming the file.
    fn note_markdown(
        &mut self,
        workspace: &Workspace,
        file: &Edited,
        modules: &BTreeMap<String, Kind>,
        read: Read,
    ) {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".md")
            && !fences::of_markdown(&file.old).is_subset(&fences::of_markdown(&file.new))
        {
            let modules = modules.keys().map(|module| workspace.root.join(module));
            let naming = modules.filter(|it| {
                String::from_utf8_lossy(&read(it).unwrap_or_default()).contains(&*name)
            });
            // `doc_comment!` names its doctests for the Rust file.
            self.doctests.extend(
                naming.flat_map(|it| packages(workspace, &it)).map(|it| (it, String::new())),
            );
        }
    }

    fn note_cargo_config(&mut self, workspace: &Workspace, path: &Path, read_before: Read) {
        self.may_drop |= path.ends_with(NEXTEST_CONFIG);
        if !is_cargo_config(path) {
            return;
        }
        let [old, new] = [read_before(path), std::fs::read(path)].map(|bytes| {
            let table: toml::Table =
                toml::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
            ["build", "env", "profile", "target"].map(|key| table.get(key).cloned())
        });
        self.whole.extend(workspace.names().into_iter().filter(|_| old != new));
    }

    fn note_settings(&mut self, workspace: &Workspace, before: &Settings, now: &Settings) {
        let which = |Settings { options: it, .. }: &Settings| {
            json!([
                it.test_args,
                it.test_package,
                it.package,
                it.workspace,
                it.no_doctests,
                it.skip_failing_tests
            ])
        };
        // All else that bears on verdicts, but for limits and what only nsmut itself does.
        let how = |settings: &Settings| {
            let mut rest = settings.clone();
            let (Settings { options: it, tables, .. }, same) = (&mut rest, now.options.clone());
            (it.test_args, it.test_package, it.locked) =
                (same.test_args, same.test_package, same.locked);
            (it.no_doctests, it.skip_failing_tests) = (same.no_doctests, same.skip_failing_tests);
            (it.timeout, it.memory, it.kill_matrix) = (None, None, false);
            (tables.check, tables.mutant, tables.sandbox.seed) = Default::default();
            rest.bearing_on_verdicts()
        };
        self.may_drop |= which(before) != which(now);
        let is_all = how(before) != how(now);
        self.whole.extend(workspace.names().into_iter().filter(|_| is_all));
        let is_kept = |check| now.tables.check.iter().any(|it| json!(it) == json!(check));
        let gone = before.tables.check.iter().filter(|check| is_all || !is_kept(*check));
        self.checks.extend(gone.map(|check| check.name.clone()));
    }
}

fn package<'a>(workspace: &'a Workspace, path: &Path) -> Option<&'a str> {
    workspace.owner(path).map(|member| member.name.as_str())
}

/// Those that may compile this file.
fn packages(workspace: &Workspace, path: &Path) -> Vec<String> {
    package(workspace, path).map_or_else(|| workspace.names(), |name| vec![name.into()])
}
