//! Where the config takes dependencies from.

use super::{Config, Layer, table, words};
use crate::model::Stop;
use crate::snapshot::normal;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

impl Config {
    /// Packages that `[patch]`, `[replace]` or `paths` take from disk.
    pub fn patches(&self, root: &Path) -> Vec<PathBuf> {
        let manifest = table(&root.join("Cargo.toml"));
        let registries =
            self.values(&["patch"]).chain(manifest.get("patch").map(|patch| (root, patch)));
        let sections =
            registries.flat_map(|(base, patch)| entries(patch).map(move |section| (base, section)));
        let sections = sections.chain(manifest.get("replace").map(|replace| (root, replace)));
        let overrides = self
            .values(&["paths"])
            .flat_map(|(base, list)| words(list).into_iter().map(|path| normal(&base.join(path))));
        let patches = sections.flat_map(|(base, section)| paths_under(base, section, "path"));
        patches.chain(overrides).collect()
    }

    /// Folders of vendored dependencies.
    pub fn vendored(&self) -> Vec<PathBuf> {
        let sources =
            |key| self.values(&["source"]).flat_map(move |(base, all)| paths_under(base, all, key));
        sources("directory").chain(sources("local-registry")).filter(|dir| dir.is_dir()).collect()
    }

    /// `cargo fetch` runs outside the sandbox, and would run a credential provider.
    pub fn refuse_own_programs(&self, checkout: &Path) -> Result<(), Stop> {
        // Arguments may come from the project's nsmut.toml.
        let is_own = |layer: &&Layer| {
            let is_inside = layer.file.as_ref().is_some_and(|it| it.starts_with(checkout));
            layer.is_argument || (is_inside && Some(checkout) != std::env::home_dir().as_deref())
        };
        for Layer { file, table, .. } in self.layers.iter().filter(is_own) {
            let registries = || {
                table.get("registries").into_iter().flat_map(entries).chain(table.get("registry"))
            };
            let lists =
                registries().filter_map(|it| it.get("global-credential-providers")?.as_array());
            let aliases = table.get("credential-alias").into_iter().flat_map(entries);
            let providers =
                registries().filter_map(|it| it.get("credential-provider")).chain(lists.flatten());
            let is_built_in = |line: Vec<String>| line.len() == 1 && line[0].starts_with("cargo:");
            if !providers.chain(aliases).map(words).all(is_built_in) {
                let place = file.as_deref().unwrap_or(Path::new("--config")).display();
                let message =
                    format!("dependencies are missing, and {place} names a program to log in with");
                return Err(Stop::usage(message)
                    .help("nsmut will not run it outside the sandbox; run `cargo fetch` first"));
            }
        }
        Ok(())
    }
}

fn entries(table: &Value) -> impl Iterator<Item = &Value> {
    table.as_table().into_iter().flat_map(Table::values)
}

fn paths_under<'a>(
    base: &'a Path,
    table: &'a Value,
    key: &'a str,
) -> impl Iterator<Item = PathBuf> {
    entries(table).filter_map(move |entry| Some(normal(&base.join(entry.get(key)?.as_str()?))))
}

#[test]
fn a_program_to_log_in_with_is_refused_wherever_the_project_names_it() {
    for (text, is_refused) in [
        ("registry.credential-provider = 'cargo:token'", false),
        ("registry.credential-provider = 'cargo:token-from-stdout ./login'", true),
        ("registry.global-credential-providers = ['cargo:token', './login']", true),
        ("registries.own.credential-provider = ['./login']", true),
        ("credential-alias.own = ['./login']", true),
    ] {
        let included = [("config.toml", "include = ['more.toml']"), ("more.toml", text)];
        for (files, args) in
            [(&[("config.toml", text)][..], &[][..]), (&included, &[]), (&[], &[text])]
        {
            let (root, config) = super::tests::config(files, args);
            assert_eq!(config.refuse_own_programs(root.path()).is_err(), is_refused, "{text}");
        }
    }
}
