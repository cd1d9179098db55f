//! The stages of a run, in the order in which data flows through them.

#[cfg(not(target_os = "linux"))]
compile_error!("nsmut runs on Linux only: its sandbox is made of Linux namespaces");

pub mod discover;
pub mod model;
pub mod report;
pub mod sandbox;

/// The whole program; `nsmut` and `cargo nsmut` both call it.
pub fn main() -> std::process::ExitCode {
    sandbox::serve_if_worker();
    std::process::ExitCode::SUCCESS
}
