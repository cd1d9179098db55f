//! What the page's script reads.

use crate::model::{Engine, Finding, Judged, Run, Verdict, Versions};
use crate::report::source::Sources;
use crate::report::test_index::TestIndex;
use crate::report::{causes, digest, gaps, text, words};
use serde::Serialize;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data<'a> {
    versions: &'a Versions,
    counts: String,
    score: String,
    /// The score alone, and what stands behind it.
    percent: String,
    basis: String,
    complete: bool,
    caveats: Vec<String>,
    knows_all_killers: bool,
    timings: Vec<[String; 3]>,
    unchecked: Vec<(Cow<'a, str>, usize, usize, &'static str)>,
    left_out: Vec<(Cow<'a, str>, &'static str)>,
    suggested: &'static str,
    /// Name, class and meaning.
    verdicts: [(Verdict, &'static str, &'static str); Verdict::ALL.len()],
    tests: Vec<Cow<'a, str>>,
    /// The number of the test for each bit of a set, and the sets that mutants refer to.
    bits: Vec<usize>,
    sets: BTreeMap<usize, &'a str>,
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    path: Cow<'a, str>,
    source: String,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    text: Cow<'a, str>,
    /// As its name gives it.
    column: usize,
    /// First line and column, last line and column, for JavaScript's strings.
    span: [usize; 4],
    function: Option<Cow<'a, str>>,
    family: &'a str,
    replacement: String,
    diff: Cow<'a, str>,
    verdict: Verdict,
    engine: Engine,
    killers: Vec<usize>,
    runners: Vec<usize>,
    runner_count: usize,
    /// Where to find all the runners, if `runners` names only some.
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<Cow<'a, str>>,
    /// Why it fails the run, if the verdict does not say it all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alerts: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggested: Option<String>,
    /// Of a miss: equal for those of one cause, and 0 for the weightiest.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    known: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reused: bool,
}

impl<'a> Data<'a> {
    pub fn of(run: &'a Run) -> Data<'a> {
        let (report, sources, tests) = (&run.report, Sources::of(run), TestIndex::of(&run.report));
        let mut files = BTreeMap::<&str, Vec<_>>::new();
        let causes = causes::of(report.mutants.iter().filter(|it| it.finding.verdict.is_missed()));
        let mut ranks = HashMap::new();
        for (rank, cause) in causes.iter().enumerate() {
            ranks.extend(cause.misses.iter().map(|it| (&it.mutant.id, rank)));
        }
        let (coverage, mut sets) = (&report.coverage, BTreeMap::new());
        for judged in &report.mutants {
            let Judged { mutant: crate::model::Mutant { id, .. }, finding } = judged;
            let is_cut =
                finding.verdict.is_missed() && finding.covered_by.len() < finding.covered_by_count;
            let set = coverage.mutants.get(id).copied().filter(|_| is_cut);
            sets.extend(set.and_then(|set| Some((set, &**coverage.sets.get(set)?))));
            let shown =
                Mutant { set, cause: ranks.get(id).copied(), ..mutant(judged, &sources, &tests) };
            files.entry(&judged.mutant.file).or_default().push(shown);
        }
        let file = |(path, mutants)| File {
            path: text::line(path),
            source: sources.text(path).to_owned(),
            mutants,
        };
        let unchecked = digest::unjudged(report)
            .map(|it| (text::line(&it.file), it.first, it.last, it.reason.text()));
        let summary = &report.summary;
        let about = if summary.estimate.is_some() { "≈" } else { "" };
        Data {
            versions: &report.versions,
            counts: words::counts(report),
            score: words::score(report),
            percent: summary
                .score
                .map_or("–".into(), |it| format!("{about}{}", words::percent(it))),
            basis: words::basis(summary),
            complete: report.complete,
            caveats: words::caveats(report)
                .into_iter()
                .chain(gaps::not_compiled(report).map(|it| text::output(&it)))
                .collect(),
            knows_all_killers: digest::knows_all_killers(report),
            timings: words::timings(report),
            unchecked: unchecked.collect(),
            left_out: report
                .left_out
                .iter()
                .map(|it| (text::line(&it.file), it.reason.text()))
                .collect(),
            suggested: words::SUGGESTED,
            verdicts: Verdict::ALL
                .map(|verdict| (verdict, class(verdict), words::meaning(verdict))),
            tests: tests.names.iter().map(|name| text::line(name)).collect(),
            bits: tests.numbers(&coverage.tests).collect(),
            sets,
            files: files.into_iter().map(file).collect(),
        }
    }
}

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Error => "error",
        verdict if verdict.is_detected() => "detected",
        verdict if verdict.is_missed() => "missed",
        _ => "unscored",
    }
}

/// The page holds the source, so the middle of a long body need not stand again for each mutant.
fn diff(mutant: &crate::model::Mutant) -> Cow<'_, str> {
    const KEPT: usize = 10;
    let hunks = text::hunks(&mutant.diff);
    let lines: Vec<_> = hunks.lines().collect();
    match lines.get(KEPT..lines.len().saturating_sub(KEPT)) {
        Some(middle) if middle.len() > 1 && middle.iter().all(|line| line.starts_with('-')) => {
            let gap = format!("… {} more deleted lines", middle.len());
            [&lines[..KEPT], &[&gap], &lines[lines.len() - KEPT..]].concat().join("\n").into()
        }
        _ => hunks,
    }
}

fn mutant<'a>(judged: &'a Judged, sources: &Sources, tests: &TestIndex) -> Mutant<'a> {
    let Judged { mutant, finding } = judged;
    let Finding { verdict, engine, known, reused, .. } = *finding;
    let span = sources.span(mutant);
    let alerts = finding.fault.clone().into_iter().chain(words::lost(finding));
    Mutant {
        id: &mutant.id,
        text: text::line(mutant.description()),
        column: mutant.column,
        span: [span.start.line, span.start.column, span.end.line, span.end.column],
        function: mutant.function.as_deref().map(text::line),
        family: &mutant.mutator,
        replacement: text::line(&text::cut(mutant.replacement.trim(), 32)).into_owned(),
        diff: diff(mutant),
        verdict,
        engine,
        killers: tests.numbers(&finding.killed_by).collect(),
        runners: tests.numbers(&finding.covered_by).collect(),
        runner_count: finding.covered_by_count,
        evidence: finding.evidence.as_deref().map(text::output),
        blocked: finding.blocked.iter().map(|blocked| text::line(&blocked.target)).collect(),
        alerts: alerts.map(|alert| text::output(&alert)).collect(),
        advice: words::advice(finding).iter().map(|it| text::output(it)).collect(),
        suggested: finding.suggested_test.as_deref().map(text::output),
        cause: None,
        set: None,
        known,
        reused,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_deleted_lines_are_left_out_of_a_long_diff() {
        let shown = |line: &str| {
            let diff = format!("--- a/f\n+++ b/f\n@@ -1 +1 @@\n{}+new\n", line.repeat(100));
            super::diff(&crate::model::Mutant { diff, ..Default::default() }).into_owned()
        };
        assert!(shown("-old\n").contains("-old\n… 82 more deleted lines\n-old"));
        assert!(shown("-old\n").ends_with("+new"));
        assert_eq!(shown("+new\n").lines().count(), 102);
    }
}
