use super::{Coverage, Finding, LeftOut, Lines, Mutant, Score, Status, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The version of `report.json` and of the journal.
pub const FORMAT: u32 = 1;

/// All that a report in any format is made from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub report: Report,
    /// The text of each file that has a mutant, as it was during the run.
    pub sources: BTreeMap<String, String>,
}

/// `report.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub format: u32,
    /// False if the run was interrupted, ended early, or stopped by an error.
    pub complete: bool,
    pub versions: Versions,
    pub summary: Score,
    /// In the order of `nsmut list`.
    pub mutants: Vec<Judged>,
    /// How many mutants the whole run has; 0 if that is not known.
    #[serde(skip_serializing_if = "is_zero")]
    pub planned: usize,
    /// Every test that judged.
    pub tests: Vec<String>,
    /// `killed_by` holds every killer, and not only the first.
    pub kill_matrix: bool,
    /// The way from the git root to the workspace root: empty, or ending in `/`.
    pub git_prefix: String,
    /// The run was confined to a change, by `--since` or `--in-diff`.
    pub of_change: bool,
    /// The run was confined to earlier misses.
    pub only_missed: bool,
    /// Changed lines of code that went unjudged.
    pub unchecked: Vec<Lines>,
    /// The source files of the judged packages that have functions and got no mutant.
    pub left_out: Vec<LeftOut>,
    pub min_score: Option<f64>,
    pub shard: Option<Shard>,
    pub seconds: f64,
    pub timings: Vec<Timing>,
    #[serde(skip_serializing_if = "Coverage::is_empty")]
    pub coverage: Coverage,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Report {
    /// The ids of its missed mutants.
    pub fn misses(&self) -> BTreeSet<String> {
        self.mutants
            .iter()
            .filter(|it| it.finding.verdict.is_missed())
            .map(|it| it.mutant.id.clone())
            .collect()
    }

    /// The exit status of the mutants that were judged.
    pub fn status(&self) -> Status {
        let any = |holds: fn(&Finding) -> bool| self.mutants.iter().any(|it| holds(&it.finding));
        let is_enough = self.min_score.is_some_and(|least| self.summary.score >= Some(least));
        let may_be_idle =
            self.complete && (self.of_change || self.only_missed || self.shard.is_some());
        if any(|it| it.verdict == Verdict::Error) {
            Status::Internal
        } else if any(|it| it.fault.is_some()) || (any(Finding::is_new_miss) && !is_enough) {
            Status::Missed
        } else if self.summary.score.is_none() && !may_be_idle {
            Status::NothingTested
        } else {
            Status::Passed
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutant,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    pub nsmut: String,
    pub rustc: String,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
    /// Equal in the shards of one run: a hash of its source, settings and mutants.
    pub run: String,
}

/// Where the time went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub stage: String,
    /// Summed over the workers that took part.
    pub seconds: f64,
    /// For how long any of them was at it.
    #[serde(default)]
    pub wall: Option<f64>,
}

/// The forms in which a run can be printed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Html,
    Markdown,
    Junit,
    Sarif,
    Github,
    Stryker,
}
