use super::{JOBS, read_json, verified, words};
use crate::project::Project;
use crate::results::{Counts, Measurement};
use crate::{Bench, meter};
use anyhow::Result;
use nsmut::model::Report;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_nsmut");
pub const CLASSIC: [&str; 2] = ["--mutators", "classic"];

pub fn run(bench: &Bench, project: &Project, options: &[&str]) -> Result<(Measurement, Report)> {
    run_with(PROGRAM, bench, project, options)
}

pub fn run_with(
    program: &str,
    bench: &Bench,
    project: &Project,
    options: &[&str],
) -> Result<(Measurement, Report)> {
    let jobs = format!("-j{JOBS}");
    let command = [&[program, "run", &jobs], options].concat();
    let (measured, _) = meter::run(project, &command, &[0, 2], bench.limit())?;

    let report: Report = read_json(&project.root().join("target/nsmut/report.json"))?;
    let (mutants, score) = (report.mutants.len(), &report.summary);
    let (detected, missed) = (score.detected(), score.missed());
    let counts = Counts { detected, missed, untested: mutants - detected - missed };
    let timings = report.timings.iter().map(|part| (part.stage.clone(), part.seconds)).collect();
    Ok((verified(Measurement { mutants, counts, timings, ..measured }, mutants)?, report))
}

pub fn list(bench: &Bench, project: &Project) -> Result<Measurement> {
    super::list(bench, project, &words(&[[PROGRAM, "list"], CLASSIC].concat()))
}
