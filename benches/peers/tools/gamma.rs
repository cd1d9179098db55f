//! cargo-gamma.

use super::{JOBS, peer, read_json, text, verified, words};
use crate::project::Project;
use crate::results::{Counts, Measurement};
use crate::sample::Sample;
use crate::{Bench, meter};
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// Its families that are nearest to `classic`.
pub const LIKE_CLASSIC: [&str; 2] = [
    "--mutators",
    "fn_value,!fn_value.err_default,!fn_value.two,!fn_value.stated,relational,\
     !relational.le_to_lt,!relational.ge_to_gt,arith,!arith.rem_to_mul,bitwise,shift,assign,\
     logical.and_to_or,logical.or_to_and,unary,match_arm,match_guard,!match_guard.negate,\
     struct_field",
];
const TUNED: [&str; 3] = ["--no-relaunch", "--memory=off", "--minimum-test-timeout=1"];

#[derive(Deserialize)]
struct Report {
    files: BTreeMap<String, File>,
}

#[derive(Deserialize)]
struct File {
    mutants: Vec<Mutant>,
}

#[derive(Deserialize)]
struct Mutant {
    /// In milliseconds; absent if no test ran.
    #[serde(default)]
    duration: f64,
}

fn command(options: &[&[&str]]) -> Result<Vec<String>> {
    Ok([peer("gamma", "0.4.0")?, words(&options.concat())].concat())
}

pub fn list(bench: &Bench, project: &Project) -> Result<Measurement> {
    super::list(bench, project, &command(&[&["list", "mutants"], &LIKE_CLASSIC])?)
}

pub fn run(bench: &Bench, project: &Project, shards: u32, options: &[&str]) -> Result<Measurement> {
    // On edition 2015 it finds every mutant unviable.
    project.edit("Cargo.toml", |manifest| {
        let mut manifest: toml::Table = manifest.parse()?;
        let package = manifest["package"].as_table_mut().context("there is no package")?;
        package.entry("edition").or_insert("2018".into());
        Ok(manifest.to_string())
    })?;
    let out = project.beside("cargo-gamma");
    let shard = ["--shard-index=0", &format!("--shard-count={shards}")];
    let output = ["--artifact-dir", &text(&out)?];
    let command = command(&[&["run", &format!("-j{JOBS}")], &TUNED, &shard, &output, options])?;
    let (measured, _) = meter::run(project, &command, &[0], bench.limit())?;

    let report: Report = read_json(&out.join("gamma-report.json"))?;
    let in_shard = report.files.values().flat_map(|file| &file.mutants);
    let costs: Vec<_> = in_shard.map(|mutant| mutant.duration / 1000.0).collect();

    let diagnostics: Value = read_json(&out.join("gamma-diagnostics.json"))?;
    let sum = |table: &Value, keys: &[&str]| -> Result<usize> {
        keys.iter().map(|key| usize::deserialize(&table[key]).context(key.to_string())).sum()
    };
    let outcomes = &diagnostics["outcomes"];
    let counts = Counts {
        detected: sum(outcomes, &["killed", "timeout", "outOfMemory"])?,
        missed: sum(outcomes, &["survived", "uncovered", "flaky"])?,
        untested: sum(outcomes, &["unviable", "notBuilt", "ignored"])?,
    };
    let mutants = sum(&diagnostics["population"], &["mutants", "shardedOut"])?;
    let measured = verified(Measurement { mutants, counts, ..measured }, costs.len())?;
    let testing = sum(&diagnostics["phases"]["sweep"], &["elapsedMs"])? as f64 / 1000.0;
    Ok(Sample { fixed: measured.seconds - testing, costs }.scale_up(measured))
}
