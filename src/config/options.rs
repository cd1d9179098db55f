//! The options of a run. Each is a flag of the command line and a key of `nsmut.toml`.

use super::values::{Part, Size, TimeSpan, percent, seconds};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Options {
    /// The project's folder
    #[arg(short, long, conflicts_with = "manifest_path")]
    pub dir: Option<PathBuf>,
    /// The project's Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Where the results go [default: target/nsmut]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Workers [default: one a core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Mutate this package
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
    pub package: Vec<String>,
    /// Mutate every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Only these files
    #[arg(short, long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Not these files
    #[arg(short, long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Only mutants whose names match
    #[arg(short = 'F', long)]
    pub re: Vec<String>,
    /// No mutants whose names match
    #[arg(short = 'E', long, value_name = "RE")]
    pub exclude_re: Vec<String>,
    /// default, classic, all, none, or families with commas
    #[arg(long, value_name = "SET")]
    pub mutators: Option<String>,
    /// Also return Err(VALUE) from functions that return a Result
    #[arg(long, value_name = "VALUE")]
    pub error: Vec<String>,
    /// Only what changed since the merge base with REV
    #[arg(long, value_name = "REV", conflicts_with = "in_diff")]
    pub since: Option<String>,
    /// Only what this diff touches
    #[arg(short = 'D', long, value_name = "FILE")]
    pub in_diff: Option<PathBuf>,
    /// Only the mutants that the last run missed
    #[arg(long)]
    pub only_missed: bool,
    /// Only shard K of N, from 0; `auto` asks Slurm or GitLab
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Part>,

    /// Cargo features to turn on
    #[arg(long, hide = true)]
    pub features: Vec<String>,
    /// Turn on every Cargo feature
    #[arg(long, hide = true)]
    pub all_features: bool,
    /// Turn off the default Cargo features
    #[arg(long, hide = true)]
    pub no_default_features: bool,
    /// One build with just these features; may be repeated
    #[arg(long, value_name = "A,B", conflicts_with_all = ["features", "all_features", "no_default_features"])]
    pub feature_set: Vec<String>,
    /// Build with this Cargo profile
    #[arg(long, value_name = "NAME", hide = true)]
    pub profile: Option<String>,
    /// Fail if Cargo.lock is out of date
    #[arg(long, hide = true)]
    pub locked: bool,
    /// Fetch no dependencies
    #[arg(long, hide = true)]
    pub offline: bool,
    /// One more argument for `cargo test`
    #[arg(short = 'C', long, value_name = "ARG", allow_hyphen_values = true)]
    pub cargo_arg: Vec<String>,
    /// Whose tests judge [default: the package and its dependents]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub test_package: Vec<String>,

    /// `rebuild` compiles each mutant alone: slow, and the reference
    #[arg(long, hide_possible_values = true)]
    pub engine: Option<EngineChoice>,
    /// `nextest` runs the tests that `cargo nextest run` would
    #[arg(long, value_name = "TOOL", hide_possible_values = true)]
    pub test_tool: Option<TestTool>,
    /// Those of `cargo_arg` that only nextest knows.
    #[arg(skip)]
    #[serde(skip)]
    pub nextest_args: super::NextestArgs,
    /// Leave doctests out
    #[arg(long)]
    pub no_doctests: bool,
    /// Set aside tests that fail unmutated
    #[arg(long)]
    pub skip_failing_tests: bool,
    /// Find every killer, not only the first
    #[arg(long)]
    pub kill_matrix: bool,
    /// Use no stored verdicts or hints
    #[arg(long)]
    pub fresh: bool,
    /// A fixed limit for one test, in place of the measured one
    #[arg(short, long, value_name = "SECS", value_parser = seconds)]
    pub timeout: Option<f64>,
    /// Memory for one test, such as 256M or 4G
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<Size>,

    /// End within this time, such as 90s or 10m; the next run goes on
    #[arg(long, value_name = "TIME")]
    pub budget: Option<TimeSpan>,
    /// Stop at the first miss that fails the run
    #[arg(long)]
    pub fail_fast: bool,
    /// Pass at this score even with missed mutants
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_score: Option<f64>,
    /// Do not fail on the misses in this earlier report.json
    #[arg(long, value_name = "REPORT")]
    pub known_misses: Option<PathBuf>,
    /// Show where the time went
    #[arg(long)]
    pub timings: bool,
    /// Print the run in a format of `nsmut report`
    #[arg(long, hide_possible_values = true)]
    pub format: Option<crate::model::Format>,
    /// `json`: print each miss as Cargo prints a warning
    #[arg(long, value_name = "FORM", hide_possible_values = true, conflicts_with = "format")]
    pub message_format: Option<MessageFormat>,

    /// Arguments for the test harness
    #[arg(last = true)]
    pub test_args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    Auto,
    Rebuild,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MessageFormat {
    Human,
    Json,
    /// With colours in the rendered text.
    JsonDiagnosticRenderedAnsi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestTool {
    Cargo,
    Nextest,
}

impl Options {
    pub fn uses_nextest(&self) -> bool {
        self.test_tool == Some(TestTool::Nextest)
    }

    /// Makes every path absolute.
    pub fn anchored(mut self, base: &Path) -> Options {
        let paths = [
            &mut self.dir,
            &mut self.manifest_path,
            &mut self.output,
            &mut self.in_diff,
            &mut self.known_misses,
        ];
        for path in paths.into_iter().flatten() {
            *path = base.join(&path);
        }
        self
    }

    /// These options where they are given, and otherwise the weaker ones.
    pub fn over(&self, weaker: &Options) -> anyhow::Result<Options> {
        let mut weaker = weaker.clone();
        // Options that answer one question give way together.
        if self.since.is_some() || self.in_diff.is_some() {
            (weaker.since, weaker.in_diff) = (None, None);
        }
        if self.workspace || !self.package.is_empty() {
            (weaker.workspace, weaker.package) = (false, Vec::new());
        }
        if self.all_features || self.no_default_features || !self.features.is_empty() {
            weaker.feature_set.clear();
        }
        if self.dir.is_some() || self.manifest_path.is_some() {
            (weaker.dir, weaker.manifest_path) = (None, None);
        }
        if self.format.is_some() || self.message_format.is_some() {
            (weaker.format, weaker.message_format) = (None, None);
        }
        let unset = toml::Table::try_from(Options::default())?;
        let mut given = toml::Table::try_from(self)?;
        given.retain(|key, value| unset.get(key) != Some(value));
        let mut merged = toml::Table::try_from(weaker)?;
        merged.extend(given);
        Ok(merged.try_into()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stronger_options_win_key_by_key() {
        let file: Options =
            toml::from_str("file = ['a']\nexclude = ['b']\nsince = 'main'\nfresh = true").unwrap();
        let line: Options = toml::from_str("file = ['c']\nin-diff = 'x.diff'").unwrap();
        let merged = line.over(&file).unwrap();
        assert_eq!((merged.file, merged.exclude), (vec!["c".into()], vec!["b".into()]));
        assert_eq!((merged.since, merged.fresh), (None, true));
    }
}
