//! A mutation tester for Rust. `docs/architecture.md` follows a run through these modules.

#[cfg(not(target_os = "linux"))]
compile_error!("nsmut runs on Linux only: its sandbox is made of Linux namespaces");

mod advice;
mod baseline;
mod board;
mod cargo;
mod cli;
mod config;
pub mod discover;
mod engine;
mod git;
mod harness;
mod judge;
pub mod model;
mod plan;
mod progress;
mod project;
pub mod report;
mod reuse;
pub mod sandbox;
mod schedule;
mod session;
mod snapshot;
mod store;
mod suggest;
mod workers;

use std::process::ExitCode;

/// The whole program; `nsmut` and `cargo nsmut` both call it.
pub fn main() -> ExitCode {
    sandbox::serve_if_worker();
    ExitCode::from(match cargo::shim::serve() {
        Some(result) => result.map_or_else(|error| report::error(&error) as u8, |()| 0),
        None => cli::main(),
    })
}
