//! Turns runs of tests into verdicts. Pure: it starts no process, reads no clock, and is the same for both engines.

mod baseline;
mod bystanders;
mod conclusion;
mod executor;
mod file_users;
mod history;
mod order;
mod test_list;
#[cfg(test)]
mod tests;
mod trial;
mod trust;

pub use baseline::{SoloRun, alone, settle};
pub use executor::{
    Attempt, Batch, End, Excess, Executor, MutatedRun, Purpose, RunRequest, Runs, Trace,
};
pub use history::{Observation, Reliability, TestHistory};
pub use test_list::{Test, TestId, TestList};
pub use trust::PASSES;

use crate::model::{Engine, Finding, Verdict};
use anyhow::Result;
use std::collections::BTreeSet;
use std::time::Duration;
use trial::{Detection, Trial};
use trust::Trust;

/// What is known of a mutant before any test runs on it.
#[derive(Clone, Debug)]
pub struct Case<'a> {
    pub engine: Engine,
    /// The tests that run its code when each runs alone.
    pub tests: Vec<TestId>,
    /// The groups that run its code when all their tests share a process.
    pub groups: Vec<usize>,
    /// Mutants of one place tend to share a killer.
    pub place: &'a str,
    /// Its last killer.
    pub hint: Option<&'a str>,
    pub search: Search,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Search {
    /// The likeliest killers alone, then the rest.
    Quick,
    /// Whole groups in order, as `cargo test` does.
    Plain,
    /// Each of these tests alone, whatever the others do; then as `Quick`, if none detects it.
    Each(Vec<TestId>),
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub finding: Finding,
    /// What the deciding run printed.
    pub log: String,
    /// The verdict falls if one of these turns out flaky.
    pub credited: Vec<TestId>,
    /// The engine fills this in.
    pub runs: Runs,
}

impl Judgement {
    /// A verdict for which no test ran.
    pub fn untried(verdict: Verdict, engine: Engine, evidence: Option<String>) -> Judgement {
        let finding = Finding { evidence, ..Finding::new(verdict, engine) };
        Judgement { finding, log: String::new(), credited: Vec::new(), runs: Runs::default() }
    }
}

pub fn judge(
    executor: &mut dyn Executor,
    list: &TestList,
    history: &mut TestHistory,
    case: &Case,
) -> Result<Judgement> {
    let covering = order::covering(list, history, case);
    if covering.is_empty() {
        return Ok(Judgement::untried(Verdict::Unreached, case.engine, None));
    }
    let trust = Trust { executor, list, history, engine: case.engine, now: Duration::ZERO };
    let mut trial = Trial::new(trust, &covering);
    for group in BTreeSet::from_iter(covering.iter().map(|&test| list.tests[test].group)) {
        let is_whole = case.search == Search::Plain || list.groups[group].together;
        if is_whole || case.groups.contains(&group) {
            trial.bystanders.need(list, group, &[]);
        }
    }
    let mut detections: Vec<Detection> = Vec::new();
    if let Search::Each(tests) = &case.search {
        for &test in tests {
            detections.extend(trial.by(test)?);
        }
    }
    if detections.is_empty() {
        detections.extend(trial.search(order::plan(list, trial.trust.history, case))?);
    }
    for detection in &detections {
        trial.trust.history.observe(Observation::Kill(detection.test, case.place.into()));
    }
    trial.conclude(detections)
}
