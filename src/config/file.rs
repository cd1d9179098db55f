//! `nsmut.toml`.

use super::{Options, values};
use crate::model::Stop;
use crate::sandbox::Service;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use toml::{Table, Value};

const TABLES: [&str; 4] = ["sandbox", "service", "check", "mutant"];

/// What only the file can say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    pub sandbox: Openings,
    pub service: Vec<Service>,
    pub check: Vec<Check>,
    pub mutant: Vec<HandWritten>,
}

/// What the project adds to the sandbox.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Openings {
    pub read: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub pty: bool,
    pub seed: BTreeMap<PathBuf, PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    pub command: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HandWritten {
    pub name: String,
    pub file: Option<String>,
    pub find: Option<String>,
    pub replace: Option<String>,
    pub patch: Option<PathBuf>,
    #[serde(default)]
    pub killed_by: Vec<String>,
}

pub fn parse(path: &Path, text: &str) -> Result<(Options, Tables), Stop> {
    let bad = |error: toml::de::Error| explain(path, &error);
    let table: Table = text.parse().map_err(bad)?;
    let (tables, mut options): (Table, Table) =
        table.into_iter().partition(|(key, _)| TABLES.contains(&key.as_str()));
    forgive_shapes(&mut options);
    let (options, tables) = (options.try_into().map_err(bad)?, tables.try_into().map_err(bad)?);
    validate(&options, &tables).map_err(|why| Stop::usage(format!("{}: {why}", path.display())))?;
    Ok((options, tables))
}

/// One string may stand for a list of one, and a list for families with commas.
fn forgive_shapes(options: &mut Table) {
    let defaults = Table::try_from(Options::default()).unwrap_or_default();
    for (key, value) in options.iter_mut() {
        if value.is_str() && defaults.get(key).is_some_and(Value::is_array) {
            *value = Value::Array(vec![value.clone()]);
        } else if let ("mutators", Ok(names)) =
            (key.as_str(), value.clone().try_into::<Vec<String>>())
        {
            *value = names.join(",").into();
        }
    }
}

fn validate(options: &Options, tables: &Tables) -> Result<(), String> {
    options.timeout.map(|seconds| values::seconds(&seconds.to_string())).transpose()?;
    options.min_score.map(|score| values::percent(&score.to_string())).transpose()?;
    let services = tables.service.iter().map(|it| ("service", &it.name, it.command.is_empty()));
    let checks = tables.check.iter().map(|it| ("check", &it.name, it.command.is_empty()));
    let mutants = tables.mutant.iter().map(|it| ("mutant", &it.name, false));
    let mut seen = BTreeSet::new();
    for (kind, name, lacks_command) in services.chain(checks).chain(mutants) {
        if name.trim().is_empty() {
            return Err(format!("a [[{kind}]] has an empty `name`"));
        }
        if lacks_command {
            return Err(format!("the {kind} `{name}` has an empty `command`"));
        }
        if !seen.insert((kind, name)) {
            return Err(format!("two of [[{kind}]] are named `{name}`; rename one"));
        }
    }
    for it in &tables.mutant {
        let parts = [&it.file, &it.find, &it.replace].map(Option::is_some);
        if parts != [it.patch.is_none(); 3] {
            let name = &it.name;
            return Err(format!(
                "the mutant `{name}` needs `file`, `find` and `replace`, or `patch` alone"
            ));
        }
    }
    let escapes = |path: &&PathBuf| path.has_root() || path.iter().any(|part| part == "..");
    match tables.sandbox.seed.keys().find(escapes) {
        Some(path) => Err(format!("the seed `{}` must be a path under the home", path.display())),
        None => Ok(()),
    }
}

/// serde lists every known key; a person wants the nearest.
pub fn explain(path: &Path, error: &toml::de::Error) -> Stop {
    let Some(rest) = error.message().strip_prefix("unknown field ") else {
        return Stop::usage(format!("{}: {}", path.display(), error.to_string().trim_end()));
    };
    let mut names = rest.split('`').skip(1).step_by(2);
    let unknown = names.next().unwrap_or_default();
    let stop = Stop::usage(format!("{}: unknown key `{unknown}`", path.display()));
    let mut known: Vec<&str> = names.collect();
    if known.contains(&"min-score") {
        known.extend(TABLES);
    }
    stop.help(super::nearest(unknown, known))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        let stop = parse(Path::new("nsmut.toml"), text).unwrap_err();
        format!("{stop} / {}", stop.help.clone().unwrap_or_default())
    }

    #[test]
    fn an_unknown_key_names_the_nearest() {
        assert_eq!(
            refusal("exclud = []"),
            "nsmut.toml: unknown key `exclud` / did you mean `exclude`?"
        );
        assert!(refusal("[[services]]").ends_with("`service`?"));
        assert!(refusal("[sandbox]\nreads = []").ends_with("`read`?"));
    }

    #[test]
    fn shapes_are_forgiven() {
        let text = "\u{feff}file = 'a.rs'\r\nmutators = ['x', 'y']\r\ntimeout = 3\r\n";
        let (options, _) = parse(Path::new("nsmut.toml"), text).unwrap();
        assert_eq!(options.file, ["a.rs"]);
        assert_eq!((options.mutators.as_deref(), options.timeout), (Some("x,y"), Some(3.0)));
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(refusal("timeout = -1").contains("seconds"));
        assert!(refusal("[[mutant]]\nname = ''\npatch = 'b'").contains("empty `name`"));
        assert!(refusal("min-score = 200").contains("percentage"));
        assert!(refusal("[[check]]\nname = 'a'\ncommand = []").contains("empty `command`"));
        assert!(refusal("[[mutant]]\nname = 'a'\nfile = 'b'").contains("or `patch` alone"));
        assert!(refusal(&"[[mutant]]\nname = 'a'\npatch = 'b'\n".repeat(2)).contains("rename one"));
        assert!(refusal("[sandbox]\nseed = { '../x' = 'y' }").contains("under the home"));
    }
}
