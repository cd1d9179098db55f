//! cargo-mutants.

use super::{JOBS, peer, read_json, text, verified, words};
use crate::project::Project;
use crate::results::{Counts, Measurement};
use crate::sample::Sample;
use crate::{Bench, meter};
use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
struct Outcomes {
    /// The baseline, then the mutants.
    outcomes: Vec<Outcome>,
    caught: usize,
    timeout: usize,
    missed: usize,
    unviable: usize,
}

#[derive(Deserialize)]
struct Outcome {
    /// The build, then the tests if it built.
    phase_results: Vec<Phase>,
}

#[derive(Deserialize)]
struct Phase {
    duration: f64,
}

fn command(options: &[&str]) -> Result<Vec<String>> {
    Ok([peer("mutants", "27.1.0")?, words(options)].concat())
}

pub fn list(bench: &Bench, project: &Project, options: &[&str]) -> Result<Measurement> {
    super::list(bench, project, &command(&[&["--list"], options].concat())?)
}

pub fn run(bench: &Bench, project: &Project, shards: u32, options: &[&str]) -> Result<Measurement> {
    let mutants = list(bench, project, options)?.mutants;
    let out = project.beside("cargo-mutants");
    let (jobs, shard, output) = (format!("-j{JOBS}"), format!("--shard=0/{shards}"), text(&out)?);
    let own = [&jobs, &shard, "--sharding=round-robin", "--output", &output];
    let command = command(&[&own, options].concat())?;
    let (measured, _) = meter::run(project, &command, &[0, 2, 3], bench.limit())?;

    let found: Outcomes = read_json(&out.join("mutants.out/outcomes.json"))?;
    let detected = found.caught + found.timeout;
    let counts = Counts { detected, missed: found.missed, untested: found.unviable };
    let measured = Measurement { mutants, counts, ..measured };
    let measured = verified(measured, mutants.div_ceil(shards as usize))?;
    Ok(sample(&found.outcomes)?.scale_up(measured))
}

/// The second worker starts in a tree with nothing built. Its first build is the longest of the
/// shard, and is paid once: what it takes beyond a middling build is part of the fixed cost.
fn sample(outcomes: &[Outcome]) -> Result<Sample> {
    let whole = |outcome: &Outcome| outcome.phase_results.iter().map(|phase| phase.duration).sum();
    let build = |outcome: &Outcome| outcome.phase_results[0].duration;
    let (baseline, mutants) = outcomes.split_first().context("it ran no baseline")?;
    let mut mutants: Vec<_> = mutants.iter().collect();
    mutants.sort_by(|a, b| build(b).total_cmp(&build(a)));

    let cold = build(mutants[0]) - build(mutants[mutants.len() / 2]);
    let mut costs: Vec<f64> = mutants.into_iter().map(whole).collect();
    costs[0] -= cold;
    Ok(Sample { fixed: whole(baseline) + cold / f64::from(JOBS), costs })
}
