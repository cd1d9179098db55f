//! What nsmut must know of Cargo's config files.

use super::Toolchain;
use crate::model::Stop;
use crate::snapshot::normal;
use cargo_platform::{Cfg, Platform};
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The config files that apply in a folder, the strongest first.
pub struct Config {
    files: Vec<(PathBuf, Table)>,
}

impl Config {
    pub fn of(folder: &Path) -> Config {
        let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        let mut config = Config { files: Vec::new() };
        for dir in folder.ancestors().map(|up| up.join(".cargo")).chain(home) {
            let mut paths = ["config", "config.toml"].map(|name| dir.join(name)).into_iter();
            paths.find(|path| path.is_file()).into_iter().for_each(|path| config.add(path));
        }
        config
    }

    /// A file beats those that it includes, and of these the last is the strongest.
    fn add(&mut self, path: PathBuf) {
        if !path.is_file() || self.paths().any(|seen| *seen == path) {
            return;
        }
        let (table, folder) = (table(&path), path.with_file_name(""));
        let included = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.files.push((path, table));
        for name in included.iter().rev().filter_map(|it| it.get("path").unwrap_or(it).as_str()) {
            self.add(normal(&folder.join(name)));
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|(path, _)| path)
    }

    /// Each value under `key`, with the folder that its paths start from.
    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'a Path, &'a Value)> {
        self.files
            .iter()
            .filter_map(move |(path, table)| Some((path.parent()?.parent()?, table.get(key)?)))
    }

    /// Packages that `[patch]`, `[replace]` or `paths` take from disk.
    pub fn patches(&self, root: &Path) -> Vec<PathBuf> {
        let manifest = table(&root.join("Cargo.toml"));
        let registries =
            self.values("patch").chain(manifest.get("patch").map(|patch| (root, patch)));
        let sections =
            registries.flat_map(|(base, patch)| entries(patch).map(move |section| (base, section)));
        let sections = sections.chain(manifest.get("replace").map(|replace| (root, replace)));
        let overrides = self.values("paths").flat_map(|(base, list)| {
            list.as_array()
                .into_iter()
                .flatten()
                .filter_map(move |path| Some(base.join(path.as_str()?)))
        });
        let patches = sections.flat_map(|(base, section)| paths_under(base, section, "path"));
        patches.chain(overrides.map(|path| normal(&path))).collect()
    }

    /// Folders of vendored dependencies.
    pub fn vendored(&self) -> Vec<PathBuf> {
        let sources =
            |key| self.values("source").flat_map(move |(base, all)| paths_under(base, all, key));
        sources("directory").chain(sources("local-registry")).filter(|dir| dir.is_dir()).collect()
    }

    pub fn is_offline(&self) -> bool {
        let configured = || self.values("net").find_map(|(_, net)| net.get("offline")?.as_bool());
        std::env::var("CARGO_NET_OFFLINE").ok().map(|it| it == "true").or_else(configured)
            == Some(true)
    }

    /// The triple that tests are built for.
    pub fn target(&self, toolchain: &Toolchain, cargo_args: &[String]) -> String {
        let flag = cargo_args.iter().enumerate().find_map(|(at, arg)| match arg.as_str() {
            "--target" => cargo_args.get(at + 1).cloned(),
            _ => Some(arg.strip_prefix("--target=")?.to_owned()),
        });
        let configured =
            || self.values("build").find_map(|(_, build)| words(build.get("target")?).pop());
        let target = flag.or_else(|| std::env::var("CARGO_BUILD_TARGET").ok()).or_else(configured);
        target.filter(|target| target != "host-tuple").unwrap_or(toolchain.host.clone())
    }

    /// The program, with its arguments, through which the project runs its tests.
    pub fn runner(&self, toolchain: &Toolchain, target: &str) -> Vec<String> {
        if let Ok(line) = std::env::var(Config::runner_variable(target)) {
            return words(&line.into());
        }
        let cfgs: Vec<Cfg> = toolchain.cfgs.lines().filter_map(|line| line.parse().ok()).collect();
        let sections =
            self.values("target").filter_map(|(base, all)| Some((base, all.as_table()?)));
        let runners = sections.flat_map(|(base, all)| {
            all.iter().filter_map(move |(key, section)| Some((key, base, section.get("runner")?)))
        });
        let fits = |key: &str| key.parse::<Platform>().is_ok_and(|it| it.matches(target, &cfgs));
        let best = runners.filter(|(key, ..)| fits(key)).min_by_key(|(key, ..)| *key != target);
        let Some((_, base, runner)) = best else { return Vec::new() };
        let mut line = words(runner);
        if let Some(program) = line.first_mut().filter(|program| program.contains('/')) {
            *program = base.join(&program).display().to_string();
        }
        line
    }

    /// `cargo fetch` runs outside the sandbox, and would run a credential provider.
    pub fn refuse_own_programs(&self, checkout: &Path) -> Result<(), Stop> {
        let is_own = |path: &Path| {
            path.starts_with(checkout) && Some(checkout) != std::env::home_dir().as_deref()
        };
        for (path, table) in self.files.iter().filter(|(path, _)| is_own(path)) {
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
                let message = format!(
                    "dependencies are missing, and {} names a program to log in with",
                    path.display()
                );
                return Err(Stop::usage(message)
                    .help("nsmut will not run it outside the sandbox; run `cargo fetch` first"));
            }
        }
        Ok(())
    }

    pub fn runner_variable(target: &str) -> String {
        format!("CARGO_TARGET_{}_RUNNER", target.to_uppercase().replace(['-', '.'], "_"))
    }
}

/// Cargo has read these files already, and has reported what is wrong with them.
fn table(path: &Path) -> Table {
    std::fs::read_to_string(path).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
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

fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(line) => line.split_whitespace().map(str::to_owned).collect(),
        list => list.clone().try_into().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(files: &[(&str, &str)]) -> (tempfile::TempDir, Config) {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join(".cargo")).unwrap();
        for (name, text) in files {
            std::fs::write(root.path().join(".cargo").join(name), text).unwrap();
        }
        let config = Config::of(root.path());
        (root, config)
    }

    #[test]
    fn included_files_follow_their_includer_from_the_last_to_the_first() {
        let own =
            "include = ['a.toml', { path = 'b.toml' }, { path = 'no.toml', optional = true }]";
        let (root, config) = config(&[
            ("config.toml", own),
            ("a.toml", "include = ['config.toml']"),
            ("b.toml", ""),
        ]);
        let names =
            config.paths().filter_map(|it| it.strip_prefix(root.path().join(".cargo")).ok());
        assert_eq!(names.collect::<Vec<_>>(), ["config.toml", "b.toml", "a.toml"].map(Path::new));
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
            for files in [&[("config.toml", text)][..], &included] {
                let (root, config) = config(files);
                assert_eq!(config.refuse_own_programs(root.path()).is_err(), is_refused, "{text}");
            }
        }
    }
}
