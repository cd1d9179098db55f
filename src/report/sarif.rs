//! SARIF 2.1.0: a result for each mutant that fails the run.
//!
//! Known misses are left out: GitHub ignores `suppressions`, and would open an alert for each.

use super::source::Sources;
use super::{digest, json, text, words};
use crate::model::{Finding, Judged, Run, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::io::{self, Write};

/// GitHub rejects a run with more.
const MOST_RESULTS: usize = 25_000;
const FAULT_RULE: &str = "hand_written";
const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Analysis<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Analysis<'a> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    results: Results<'a>,
}

/// Made one at a time, since a `Value` takes many times the memory of its text.
struct Results<'a> {
    run: &'a Run,
    mutants: Vec<&'a Judged>,
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (prefix, sources) = (&self.run.report.git_prefix, Sources::of(self.run));
        serializer.collect_seq(self.mutants.iter().map(|judged| result(judged, prefix, &sources)))
    }
}

pub fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let report = &run.report;
    let mut mutants = Vec::from_iter(report.mutants.iter().filter(|it| digest::fails(&it.finding)));
    let mut notes = words::caveats(report);
    if let known @ 1.. = report.mutants.iter().filter(|it| it.finding.known).count() {
        notes.push(format!("Known misses have no result; this run has {known}."));
    }
    if let left_out @ 1.. = mutants.len().saturating_sub(MOST_RESULTS) {
        notes.push(format!("{left_out} more results do not fit in this file."));
        mutants.truncate(MOST_RESULTS);
    }
    let notes =
        Vec::from_iter(notes.iter().map(|note| json!({ "message": { "text": plain(note) } })));
    let analysis = Analysis {
        tool: json!({
            "driver": { "name": "nsmut", "version": report.versions.nsmut, "rules": rules() },
        }),
        invocations: json!([
            { "executionSuccessful": report.complete, "toolExecutionNotifications": notes },
        ]),
        column_kind: "utf16CodeUnits",
        results: Results { run, mutants },
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    json::write(&Log { schema, version: "2.1.0", runs: [analysis] }, out)
}

fn rules() -> Vec<Value> {
    let of = |verdict: Verdict, help| (verdict.name(), words::meaning(verdict), help);
    let rules = [
        of(Verdict::Survived, "Add an assertion that fails when this change is made."),
        of(Verdict::Unreached, "Add a test that runs this code."),
        of(Verdict::Flaky, "Make the tests of this code give the same result each time."),
        of(Verdict::Error, "See the cause with `nsmut show`."),
        (FAULT_RULE, "a hand-written mutant fails the run", "Update its entry in nsmut.toml."),
    ];
    let rule = |(id, meaning, help)| {
        json!({
            "id": id,
            "shortDescription": { "text": meaning },
            "fullDescription": { "text": format!("Mutation testing: {meaning}.") },
            "help": { "text": help },
        })
    };
    rules.map(rule).into()
}

fn result(judged: &Judged, git_prefix: &str, sources: &Sources) -> Value {
    let Judged { mutant, finding } = judged;
    let (rule, level) = match finding {
        Finding { fault: Some(_), .. } => (FAULT_RULE, "error"),
        Finding { verdict: Verdict::Error, .. } => (Verdict::Error.name(), "error"),
        Finding { verdict, .. } => (verdict.name(), "warning"),
    };
    let artifact = |file: &str| {
        let uri = utf8_percent_encode(&format!("{git_prefix}{file}"), NOT_IN_A_PATH).to_string();
        json!({ "uri": uri, "uriBaseId": "%SRCROOT%" })
    };
    let reached = finding.nearest_reached.iter();
    let reached = reached.map(|it| ("nearest code that a test runs", &it.file, it.line));
    let test = finding.closest_test.iter().map(|it| ("closest test", &it.file, it.line));
    let related = reached.chain(test).enumerate().map(|(id, (what, file, line))| {
        let place = json!({ "artifactLocation": artifact(file), "region": { "startLine": line } });
        json!({ "id": id, "message": { "text": what }, "physicalLocation": place })
    });
    let std::ops::Range { start, end } = sources.span(mutant);
    json!({
        "ruleId": rule,
        "level": level,
        "message": { "text": plain(&text::cut(&words::message(judged), 800)) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": artifact(&mutant.file),
            "region": {
                "startLine": start.line, "startColumn": start.column,
                "endLine": end.line, "endColumn": end.column,
            },
        } }],
        "partialFingerprints": { "nsmutId/v1": mutant.id },
        "relatedLocations": Vec::from_iter(related),
    })
}

/// In a message, brackets would make a link and braces a placeholder.
fn plain(message: &str) -> String {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    escapes.iter().fold(message.to_owned(), |text, (from, to)| text.replace(from, to))
}
