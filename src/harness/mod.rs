//! Runs tests and reads their outcome: libtest, doctests and checks, with services beside them.

mod job;
mod libtest;
mod outcome;
mod program;
mod runner;
pub mod services;
mod statics;

pub use program::{Program, ProgramKind, command_env};
pub use runner::{BuiltTests, FIRST_WAIT, TestFilter, TestRunner};

use crate::cargo::{Doctests, TargetDir};
use crate::workers::Worker;
use anyhow::Result;

/// Compiles the doctests that the user's arguments choose.
pub fn compile_doctests(
    doctests: &Doctests,
    worker: &mut Worker,
    dir: &TargetDir,
) -> Result<Doctests> {
    let args = libtest::HarnessArgs::parse(&doctests.test_args());
    dir.builder
        .progress
        .time("doctests", || doctests.extract(worker, dir, |name| args.chooses(name)))
}
