//! Code that a score says nothing of, in a sentence each. They hold users' text.

use super::words::{count, names};
use crate::model::{Reason, Report, Verdict};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_BUILDS: usize = 4;

pub fn all(report: &Report) -> impl Iterator<Item = String> {
    left_out(report).into_iter().chain(not_compiled(report))
}

/// The files that a reader might take for tested. Under `--since` the changed lines say it.
fn left_out(report: &Report) -> Option<String> {
    let is_expected =
        |reason| matches!(reason, Reason::TestCode | Reason::Excluded | Reason::BuildScript);
    let files = report.left_out.iter().filter(|it| !report.of_change && !is_expected(it.reason));
    let files = Vec::from_iter(files.map(|it| format!("{} ({})", it.file, it.reason.text())));
    let sentence =
        || format!("No mutant in {}: {}", count(files.len(), "file"), names(&files, files.len()));
    (!files.is_empty()).then(sentence)
}

/// Where other features would help. The evidence of such a verdict is "with the feature `a`".
pub fn not_compiled(report: &Report) -> Option<String> {
    let findings = report.mutants.iter().map(|judged| &judged.finding);
    let mut builds = BTreeMap::<_, usize>::new();
    for finding in findings.filter(|it| it.verdict == Verdict::NotCompiled) {
        finding.evidence.iter().for_each(|build| *builds.entry(build).or_default() += 1);
    }
    let mut builds = Vec::from_iter(builds);
    builds.sort_by_key(|(_, mutants)| Reverse(*mutants));
    let shown =
        Vec::from_iter(builds.iter().take(MOST_BUILDS).map(|(build, n)| format!("{n} {build}")));
    let all = count(report.summary.count(Verdict::NotCompiled), "mutant");
    let sentence =
        || format!("No build compiled {all}. --feature-set can add {}.", shown.join("; "));
    (!builds.is_empty()).then(sentence)
}
