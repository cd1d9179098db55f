//! `.cargo/mutants.toml`, the config of cargo-mutants.

use super::Options;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MutantsToml {
    additional_cargo_args: Vec<String>,
    additional_cargo_test_args: Vec<String>,
    all_features: bool,
    error_values: Vec<String>,
    examine_globs: Vec<String>,
    examine_re: Vec<String>,
    exclude_globs: Vec<String>,
    exclude_re: Vec<String>,
    features: Vec<String>,
    no_default_features: bool,
    profile: Option<String>,
    skip_calls: Vec<String>,
    skip_calls_defaults: Option<bool>,
    test_package: Vec<String>,
    test_tool: Option<super::options::TestTool>,
    test_workspace: bool,
    #[serde(flatten)]
    pub meaningless: toml::Table,
}

impl MutantsToml {
    /// Exclusions and arguments add to the stronger options; choices yield to them.
    pub fn under(&self, options: &mut Options, members: Vec<String>) {
        // These are arguments of `cargo test`, so those for the harness follow a `--`.
        let mut test_args = self.additional_cargo_test_args.splitn(2, |arg| arg == "--");
        options.cargo_arg.extend_from_slice(&self.additional_cargo_args);
        options.cargo_arg.extend_from_slice(test_args.next().unwrap_or_default());
        options.test_args.extend_from_slice(test_args.next().unwrap_or_default());
        options.error.extend_from_slice(&self.error_values);
        options.exclude.extend_from_slice(&self.exclude_globs);
        options.exclude_re.extend_from_slice(&self.exclude_re);
        options.features.extend_from_slice(&self.features);
        options.all_features |= self.all_features;
        options.no_default_features |= self.no_default_features;
        options.profile = options.profile.take().or(self.profile.clone());
        options.test_tool = options.test_tool.or(self.test_tool);
        let judges = if self.test_workspace { &members } else { &self.test_package };
        for (stronger, weaker) in [
            (&mut options.file, &self.examine_globs),
            (&mut options.re, &self.examine_re),
            (&mut options.test_package, judges),
        ] {
            if stronger.is_empty() {
                stronger.clone_from(weaker);
            }
        }
    }

    pub fn skip_calls(&self) -> Vec<String> {
        let usual = self.skip_calls_defaults.unwrap_or(true).then(|| "with_capacity".to_owned());
        self.skip_calls.iter().cloned().chain(usual).collect()
    }
}
