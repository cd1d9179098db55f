//! Settings: the command line, over `nsmut.toml`, over `.cargo/mutants.toml`.

mod cargo_args;
mod feature_sets;
mod file;
mod mutants_toml;
mod nextest_args;
mod options;
mod values;

pub use file::{Check, HandWritten, Tables};
pub use nextest_args::NextestArgs;
pub use options::{EngineChoice, MessageFormat, Options};
pub use values::Part;

use crate::model::Stop;
use anyhow::Result;
use mutants_toml::MutantsToml;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FILE: &str = "nsmut.toml";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    pub options: Options,
    pub tables: Tables,
    pub skip_calls: Vec<String>,
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// The number of the feature set whose features `options` has.
    #[serde(skip)]
    pub feature_set: usize,
    /// The command line alone.
    #[serde(skip)]
    given: Options,
    #[serde(skip)]
    config: Option<PathBuf>,
}

/// Gives the text of a config file by its absolute path; that of none is empty.
type Read<'a> = &'a dyn Fn(&Path) -> Result<String, Stop>;

impl Settings {
    /// `config` stands in for `nsmut.toml`. `members` are the names of the workspace's packages.
    pub fn load(
        given: &Options,
        config: Option<&Path>,
        root: &Path,
        members: Vec<String>,
    ) -> Result<Settings> {
        let read = |path: &Path| {
            if path.exists() || Some(path) == config { read_text(path) } else { Ok(String::new()) }
        };
        Settings::read(given, config, root, members, &read)
    }

    /// What the same command line gives with other config files.
    pub fn with_files(&self, root: &Path, members: Vec<String>, read: Read) -> Result<Settings> {
        let settings = Settings::read(&self.given, self.config.as_deref(), root, members, read)?;
        Ok(settings.in_feature_set(self.feature_set))
    }

    pub fn in_feature_set(mut self, number: usize) -> Settings {
        self.options.choose_feature_set(number);
        Settings { feature_set: number, ..self }
    }

    /// `nsmut.toml`, or the file that stands in for it.
    pub fn file(&self, root: &Path) -> PathBuf {
        self.config.clone().unwrap_or(root.join(FILE))
    }

    fn read(
        given: &Options,
        config: Option<&Path>,
        root: &Path,
        members: Vec<String>,
        read: Read,
    ) -> Result<Settings> {
        let path = config.map_or_else(|| root.join(FILE), Path::to_owned);
        let text = read(&path)?;
        let (from_file, tables) = file::parse(&path, &text)?;
        let mut options = given.over(&from_file.anchored(root))?;

        let path = root.join(".cargo/mutants.toml");
        let text = read(&path)?;
        let inherited: MutantsToml = toml::from_str(&text).map_err(|e| file::explain(&path, &e))?;
        inherited.under(&mut options, members);
        options.sort_cargo_args()?;
        options.choose_feature_set(0);
        let unused = |key| format!("`{key}` in .cargo/mutants.toml has no meaning for nsmut");
        let warnings = inherited.meaningless.keys().map(unused).collect();
        let (given, config) = (given.clone(), config.map(Into::into));
        Ok(Settings {
            options,
            tables,
            skip_calls: inherited.skip_calls(),
            warnings,
            feature_set: 0,
            given,
            config,
        })
    }

    /// All settings that can change a verdict. Which mutants are tried is not among them.
    pub fn bearing_on_verdicts(&self) -> serde_json::Value {
        let (o, t) = (&self.options, &self.tables);
        serde_json::json!([
            [&o.features, &o.feature_set, &o.cargo_arg, &o.test_args, &o.test_package],
            [o.all_features, o.no_default_features, o.locked],
            [o.no_doctests, o.skip_failing_tests, o.kill_matrix],
            (&o.profile, o.engine.unwrap_or(EngineChoice::Auto), o.timeout, o.memory),
            o.uses_nextest().then_some(&o.nextest_args),
            t,
        ])
    }
}

/// Reads a file that the user wrote.
pub fn read_text(path: &Path) -> Result<String, Stop> {
    std::fs::read_to_string(path).map_err(|error| {
        let stop = Stop::usage(format!("cannot read {}: {error}", path.display()));
        match error.kind() {
            std::io::ErrorKind::InvalidData => stop.help("save it as UTF-8"),
            _ => stop,
        }
    })
}

/// The help for a misspelt name.
pub fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &&str| (strsim::jaro_winkler(unknown, name) * 1e6) as u32;
    let nearest = known.into_iter().max_by_key(likeness);
    nearest.map_or("remove it".into(), |name| format!("did you mean `{name}`?"))
}
