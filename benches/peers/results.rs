//! The stored measurements: a JSON line for each, of which the newest counts.

use crate::tools::Tool;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measurement {
    /// The wall time of the command that ran.
    pub seconds: f64,
    /// The resident memory of all its processes together, sampled.
    pub peak_bytes: u64,
    /// Of the whole run, even if only a shard ran.
    pub mutants: usize,
    /// Of the mutants that ran.
    pub counts: Counts,
    pub estimate: Option<Estimate>,
    /// nsmut's stages and their seconds.
    pub timings: Vec<(String, f64)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub detected: usize,
    pub missed: usize,
    /// Unviable, left out by `cfg`, or skipped.
    pub untested: usize,
}

/// What the whole run would take, going by a shard.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Estimate {
    pub sampled: usize,
    pub seconds: f64,
    pub standard_error: f64,
}

impl Measurement {
    /// The wall time of the whole run, measured or estimated.
    pub fn wall(&self) -> f64 {
        self.estimate.map_or(self.seconds, |estimate| estimate.seconds)
    }

    pub fn for_each_mutant(&self) -> f64 {
        self.wall() / self.mutants as f64
    }
}

impl Counts {
    pub fn total(self) -> usize {
        self.detected + self.missed + self.untested
    }
}

#[derive(Serialize, Deserialize)]
struct Line {
    subject: String,
    case: String,
    tool: Tool,
    result: Result<Measurement, String>,
}

pub struct Results {
    file: File,
    newest: BTreeMap<(String, String, Tool), Result<Measurement, String>>,
}

impl Results {
    pub fn open(path: &Path) -> Result<Results> {
        fs::create_dir_all(path.parent().context("the results have no folder")?)?;
        let file = File::options().create(true).append(true).open(path)?;
        let mut results = Results { file, newest: BTreeMap::new() };
        for line in fs::read_to_string(path)?.lines() {
            results.keep(serde_json::from_str(line).context(path.display().to_string())?);
        }
        Ok(results)
    }

    pub fn add(
        &mut self,
        tool: Tool,
        subject: &str,
        case: &str,
        result: Result<Measurement, String>,
    ) -> Result<()> {
        let line = Line { subject: subject.into(), case: case.into(), tool, result };
        self.file.write_all(format!("{}\n", serde_json::to_string(&line)?).as_bytes())?;
        self.keep(line);
        Ok(())
    }

    fn keep(&mut self, line: Line) {
        self.newest.insert((line.subject, line.case, line.tool), line.result);
    }

    pub fn get(&self, tool: Tool, subject: &str, case: &str) -> Option<&Measurement> {
        self.newest.get(&(subject.into(), case.into(), tool))?.as_ref().ok()
    }

    /// A Markdown list of the cells that failed, so that none goes missing in silence.
    pub fn failures(&self) -> String {
        let failed = self.newest.iter().filter_map(|((subject, case, tool), result)| {
            let reason = result.as_ref().err()?.lines().next()?;
            Some(format!("- {subject}, {case}, {tool}: {reason}\n"))
        });
        let list: String = failed.collect();
        if list.is_empty() { list } else { format!("\n### Failed\n\n{list}") }
    }
}
