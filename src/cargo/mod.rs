//! All talk with Cargo, rustc and rustdoc.

mod build;
mod config;
mod diagnostic;
mod doctests;
mod graph;
mod outlines;
pub mod shim;
mod toolchain;
mod unit;
mod workspace;

pub use build::{
    BuildFailure, BuildOptions, Builder, Built, CargoTest, NEXTEST_CONFIG, ProjectView, Source,
    TargetDir, sweep,
};
pub use config::Config;
pub use diagnostic::CompileError;
pub use doctests::{CompiledDoctest, Doctests, Expected};
pub use graph::Graph;
pub use outlines::{Outlines, numbers_for};
pub use toolchain::Toolchain;
pub use unit::{Launch, Unit};
pub use workspace::Workspace;

use crate::config::Options;

/// The arguments that choose features.
pub fn feature_args(options: &Options) -> Vec<String> {
    let flags = [
        (options.all_features, "--all-features"),
        (options.no_default_features, "--no-default-features"),
        (options.locked, "--locked"),
    ];
    let flags = flags.into_iter().filter(|(on, _)| *on).map(|(_, flag)| flag.to_owned());
    options.features.iter().map(|list| format!("--features={list}")).chain(flags).collect()
}

/// Those arguments of `cargo test` that say how to build, and not which tests to run.
pub fn for_any_build(args: &[String]) -> Vec<&String> {
    let flags = ["--target=", "--config=", "-Z", "--ignore-rust-version"];
    args.iter().filter(|arg| flags.iter().any(|flag| arg.starts_with(flag))).collect()
}
