//! How to run each tool, and how to read what it did.

pub mod cargo;
pub mod gamma;
pub mod mutants;
pub mod nsmut;

use crate::project::{self, Project};
use crate::results::Measurement;
use crate::{Bench, meter};
use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::process::Command;

/// Every tool gets this many workers.
pub const JOBS: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Nsmut,
    EarlierNsmut,
    CargoMutants,
    CargoGamma,
    CargoTest,
}

impl std::fmt::Display for Tool {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Tool::Nsmut => "nsmut",
            Tool::EarlierNsmut => "earlier nsmut",
            Tool::CargoMutants => "cargo-mutants",
            Tool::CargoGamma => "cargo-gamma",
            Tool::CargoTest => "cargo test",
        })
    }
}

/// The start of a peer's command line. Installs the peer unless this version is on `PATH`.
fn peer(subcommand: &str, version: &str) -> Result<Vec<String>> {
    let name = format!("cargo-{subcommand}");
    let root = crate::home();
    let installed = text(&root.join("bin").join(&name))?;
    let fits = |program: &String| {
        let printed = project::output(Command::new(program).args([subcommand, "--version"]));
        printed.is_ok_and(|printed| printed.split_whitespace().any(|word| word == version))
    };
    let program = if fits(&name) { &name } else { &installed };
    if !fits(program) {
        let install = ["install", "--locked", &name, "--version", version, "--root"];
        project::output(Command::new("cargo").args(install).arg(root))?;
    }
    // Neither peer caps a mutant's memory here, and one runaway could take the machine's.
    Ok(words(&["prlimit", "--data=4294967296", program, subcommand]))
}

/// Runs a command that prints one mutant on each line.
fn list(bench: &Bench, project: &Project, command: &[String]) -> Result<Measurement> {
    let (measured, names) = meter::run(project, command, &[0], bench.limit())?;
    ensure!(!names.is_empty(), "it lists no mutant");
    Ok(Measurement { mutants: names.lines().count(), ..measured })
}

/// A tool may exit 0 though it has tested nothing, as cargo-gamma does on edition 2015.
fn verified(measured: Measurement, meant_to_run: usize) -> Result<Measurement> {
    let judged = measured.counts.total();
    ensure!(judged == meant_to_run, "it judged {judged} of {meant_to_run} mutants");
    ensure!(measured.counts.untested < judged, "it tested none of its {judged} mutants");
    Ok(measured)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).with_context(|| format!("it left no {}", path.display()))?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().context("a path is not UTF-8")?.into())
}
