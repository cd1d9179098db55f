//! The `mutation-testing-report-schema` of Stryker's viewer and dashboard.

use super::source::{Position, Sources};
use super::test_index::TestIndex;
use super::{json, text};
use crate::model::{Judged, Run, Verdict};
use serde::Serialize;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results<'a> {
    schema_version: &'static str,
    thresholds: Value,
    framework: Value,
    files: BTreeMap<Cow<'a, str>, File<'a>>,
    test_files: BTreeMap<Cow<'a, str>, TestFile<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'static str,
    source: &'a str,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mutant<'a> {
    id: &'a str,
    mutator_name: &'a str,
    description: Cow<'a, str>,
    replacement: Cow<'a, str>,
    location: std::ops::Range<Position>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<String>,
    killed_by: Vec<&'a str>,
    covered_by: Vec<&'a str>,
}

#[derive(Default, Serialize)]
struct TestFile<'a> {
    tests: Vec<Test<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    id: &'a str,
    name: Cow<'a, str>,
}

pub fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let (report, sources) = (&run.report, Sources::of(run));
    let tests = TestIndex::of(report);
    let ids = Vec::from_iter((0..tests.names.len()).map(|number| number.to_string()));

    let mut test_files = BTreeMap::<_, TestFile>::new();
    for (test, id) in tests.names.iter().zip(&ids) {
        let (target, name) = test.split_once(' ').unwrap_or(("", test));
        let file = test_files.entry(text::line(target)).or_default();
        file.tests.push(Test { id, name: text::line(name) });
    }

    let mut files = BTreeMap::new();
    let ids_of = |names: &[String]| tests.numbers(names).map(|number| &*ids[number]).collect();
    for Judged { mutant, finding } in &report.mutants {
        let source = sources.text(&mutant.file);
        let file = files.entry(text::line(&mutant.file));
        let file = file.or_insert(File { language: "rust", source, mutants: Vec::new() });
        file.mutants.push(Mutant {
            id: &mutant.id,
            mutator_name: &mutant.mutator,
            description: text::line(mutant.description()),
            replacement: text::block(&mutant.replacement),
            location: sources.span(mutant),
            status: status(finding.verdict),
            status_reason: finding
                .fault
                .as_deref()
                .or(finding.evidence.as_deref())
                .or(finding.why.as_ref().map(|why| &*why.text))
                .map(text::output),
            killed_by: ids_of(&finding.killed_by),
            covered_by: ids_of(&finding.covered_by),
        });
    }

    let low = report.min_score.map_or(60, |least| least.clamp(0.0, 100.0) as u8);
    let thresholds = json!({ "high": low.max(80), "low": low });
    let framework = json!({ "name": "nsmut", "version": report.versions.nsmut });
    json::write(&Results { schema_version: "2", thresholds, framework, files, test_files }, out)
}

fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Killed | Verdict::OutOfMemory => "Killed",
        Verdict::Timeout => "Timeout",
        Verdict::Survived | Verdict::Flaky => "Survived",
        Verdict::Unreached => "NoCoverage",
        Verdict::Unviable => "CompileError",
        Verdict::NotCompiled | Verdict::Skipped => "Ignored",
        Verdict::Error => "RuntimeError",
    }
}
