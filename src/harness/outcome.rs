//! What the end of a test program means.

use super::libtest::{self, Results};
use super::program::{Program, ProgramKind};
use crate::cargo::Expected;
use crate::judge::{Attempt, Batch, End, Excess, TestList, Trace};
use crate::sandbox::{Exit, Outcome};
use std::collections::HashMap;

impl Program {
    /// What a run of `batch` says about its tests.
    pub(super) fn read(&self, list: &TestList, batch: &Batch, outcome: Outcome) -> Attempt {
        let Outcome { exit, stdout, stderr, usage, blocked, foreseen, footprint, .. } = outcome;
        let trace =
            Trace { footprint, was_blocked: !blocked.is_empty(), ..Trace::default() }.into();
        let mut attempt = Attempt { usage, blocked, foreseen, trace, ..Attempt::default() };
        attempt.was_stopped = exit == Exit::Stopped;
        let must_fail = matches!(self.kind, ProgramKind::Single { expected, .. } if expected != Expected::Success);
        attempt.end = match exit {
            Exit::Over(limit) => End::Over(Excess::Limit(limit)),
            Exit::NotStarted(_) => End::Failed,
            _ if (exit == Exit::Code(0)) != must_fail => End::Passed,
            _ => End::Failed,
        };
        let results = Results::parse(&stdout);
        if let ProgramKind::Libtest(_) = self.kind {
            let ids: HashMap<_, _> =
                batch.tests.iter().map(|&test| (list.tests[test].own_name(), test)).collect();
            let known = |names: &[&str]| {
                let mut tests: Vec<_> =
                    names.iter().filter_map(|name| ids.get(name).copied()).collect();
                tests.sort_unstable();
                tests
            };
            attempt.passed = known(&results.passed);
            if attempt.end == End::Failed {
                attempt.failed = known(&results.failed);
                // With every test reported, the failed ones are known and the rest have passed.
                if results.ran.is_some() && !attempt.failed.is_empty() {
                    attempt.passed = batch
                        .tests
                        .iter()
                        .copied()
                        .filter(|it| !attempt.failed.contains(it))
                        .collect();
                }
            } else if attempt.end == End::Passed && results.ran.is_none() {
                attempt.end = End::Cut;
            }
        } else if self.kind == ProgramKind::Rustdoc && attempt.end == End::Failed {
            attempt.name = results.failed.first().map(|name| format!("{} {name}", self.label));
            if stdout.contains("Couldn't compile the test.") {
                attempt.end = End::Unbuildable;
            }
        }
        if attempt.end == End::Passed {
            attempt.passed = batch.tests.clone();
        }
        let failed = results.failed.first().map(|name| name.to_string());
        attempt.log = stdout + &stderr;
        let words = || libtest::failure_message(&attempt.log, failed.as_deref());
        attempt.message = match (attempt.end, &exit) {
            (End::Passed, _) => String::new(),
            (End::Cut, _) => "the process left with status 0 before its tests had ended".into(),
            (End::Failed, Exit::Code(0)) => "it should have failed, and did not".into(),
            (_, Exit::Code(101)) => words(),
            (End::Over(_), _) => exit.to_string(),
            _ => format!("{exit}\n{}", words()).trim_end().to_owned(),
        };
        attempt
    }
}
