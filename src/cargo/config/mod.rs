//! Cargo's configuration: its files, its variables and `--config`.
//!
//! Cargo has no stable way to print it. The crate `cargo-config2` knows neither `include`, `--config`
//! nor `[patch]`, and runs the compiler that a project names.

mod sources;
mod target;

use crate::snapshot::normal;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

#[derive(Clone, Debug)]
pub struct Config {
    /// Where Cargo starts.
    folder: PathBuf,
    /// The strongest first.
    layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
struct Layer {
    /// `None` for `--config KEY=VALUE`.
    file: Option<PathBuf>,
    /// From `--config`, which beats the environment.
    is_argument: bool,
    /// The folder that its paths start from.
    base: PathBuf,
    table: Table,
}

impl Layer {
    fn get(&self, key: &[&str]) -> Option<&Value> {
        key[1..].iter().try_fold(self.table.get(key[0])?, |value, part| value.get(part))
    }
}

impl Config {
    /// `cargo_args` has each flag and its value in one word.
    pub fn of(folder: &Path, cargo_args: &[String]) -> Config {
        let mut config = Config { folder: folder.into(), layers: Vec::new() };
        for text in cargo_args.iter().rev().filter_map(|it| it.strip_prefix("--config=")) {
            match text.parse() {
                Ok(table) => config.add(None, table, true),
                Err(_) => config.add_file(normal(&folder.join(text)), true),
            }
        }
        let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        for dir in folder.ancestors().map(|up| up.join(".cargo")).chain(home) {
            let mut paths = ["config", "config.toml"].map(|name| dir.join(name)).into_iter();
            if let Some(path) = paths.find(|path| path.is_file()) {
                config.add_file(path, false);
            }
        }
        config
    }

    fn add_file(&mut self, path: PathBuf, is_argument: bool) {
        if path.is_file() && !self.paths().any(|seen| *seen == path) {
            self.add(Some(path.clone()), table(&path), is_argument);
        }
    }

    /// A layer beats the files that it includes, and of these the last is the strongest.
    fn add(&mut self, file: Option<PathBuf>, table: Table, is_argument: bool) {
        let up = |steps| file.iter().find_map(|it| it.ancestors().nth(steps));
        let [folder, base] = [1, 2].map(|steps| up(steps).unwrap_or(&self.folder).to_owned());
        let included = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.layers.push(Layer { file, is_argument, base, table });
        for name in included.iter().rev().filter_map(|it| it.get("path").unwrap_or(it).as_str()) {
            self.add_file(normal(&folder.join(name)), is_argument);
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.layers.iter().filter_map(|layer| layer.file.as_ref())
    }

    /// Each value that the layers give for `key`, with the folder that its paths start from.
    fn values<'a>(&'a self, key: &'a [&str]) -> impl Iterator<Item = (&'a Path, &'a Value)> {
        self.layers.iter().filter_map(|layer| Some((&*layer.base, layer.get(key)?)))
    }

    /// The value that holds for `key`, with the folder that its paths start from.
    fn get(&self, key: &[&str]) -> Option<(&Path, Value)> {
        let among = |is_argument| {
            let mut layers = self.layers.iter().filter(|it| it.is_argument == is_argument);
            layers.find_map(|layer| Some((&*layer.base, layer.get(key)?.clone())))
        };
        among(true).or_else(|| self.variable(&variable_of(key))).or_else(|| among(false))
    }

    fn variable(&self, name: &str) -> Option<(&Path, Value)> {
        Some((&self.folder, std::env::var(name).ok()?.into()))
    }

    /// The program that `build.NAME` names, or the variable such as `RUSTC` that beats it.
    pub fn tool(&self, name: &str) -> Option<String> {
        let variable = self.variable(&name.to_uppercase().replace('-', "_"));
        let (base, value) = variable.or_else(|| self.get(&["build", name]))?;
        value.as_str().filter(|it| !it.is_empty()).map(|it| program(base, it))
    }

    /// The argument that gives `key` this value, if `--config` gives it another.
    pub fn override_of(&self, key: &[&str], value: &str) -> Option<String> {
        let old = self.layers.iter().filter(|it| it.is_argument).find_map(|it| it.get(key))?;
        // Cargo will not merge a string with a list.
        let new = if old.is_array() { Value::from(vec![value]) } else { value.into() };
        Some(format!("--config='{}'={new}", key.join("'.'")))
    }

    pub fn is_offline(&self) -> bool {
        let is_true = |it: Value| it.as_bool() == Some(true) || it.as_str() == Some("true");
        self.get(&["net", "offline"]).is_some_and(|(_, value)| is_true(value))
    }
}

fn variable_of(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"))
}

/// A bare name is for `PATH` to find.
fn program(base: &Path, name: &str) -> String {
    if name.contains('/') { normal(&base.join(name)).display().to_string() } else { name.into() }
}

/// Cargo reads these files too, and reports what is wrong with them.
fn table(path: &Path) -> Table {
    std::fs::read_to_string(path).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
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

    pub fn config(files: &[(&str, &str)], args: &[&str]) -> (tempfile::TempDir, Config) {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join(".cargo")).unwrap();
        for (name, text) in files {
            std::fs::write(root.path().join(".cargo").join(name), text).unwrap();
        }
        let args = Vec::from_iter(args.iter().map(|it| format!("--config={it}")));
        let config = Config::of(root.path(), &args);
        (root, config)
    }

    #[test]
    fn included_files_follow_their_includer_from_the_last_to_the_first() {
        let own =
            "include = ['a.toml', { path = 'b.toml' }, { path = 'no.toml', optional = true }]";
        let files = [("config.toml", own), ("a.toml", "include = ['config.toml']"), ("b.toml", "")];
        let (root, config) = config(&files, &[]);
        let names =
            config.paths().filter_map(|it| it.strip_prefix(root.path().join(".cargo")).ok());
        assert_eq!(names.collect::<Vec<_>>(), ["config.toml", "b.toml", "a.toml"].map(Path::new));
    }

    #[test]
    fn the_last_argument_beats_the_others_and_the_files() {
        let files = [("config.toml", "build.tool = 'file'"), ("x.toml", "build.tool = './x'")];
        let tool = |args| {
            let (root, config) = config(&files, args);
            config.tool("tool").unwrap().replace(root.path().to_str().unwrap(), "")
        };
        assert_eq!(tool(&[]), "file");
        assert_eq!(tool(&[".cargo/x.toml", "build.tool='line'"]), "line");
        assert_eq!(tool(&["build.tool='line'", ".cargo/x.toml"]), "/x");
    }
}
