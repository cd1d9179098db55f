//! JUnit XML: a suite for each file, a case for each mutant, and a failure for each miss.

use super::{digest, text, words};
use crate::model::{Judged, Report, Verdict};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::collections::BTreeMap;
use std::io::{self, Write};

/// GitLab takes files of up to 30 MB.
const MOST_BYTES: usize = 29_000_000;
/// Later failures do without their diff, so that more of them fit.
const MOST_DIFFS: usize = 2_000;
const SUITE_BYTES: usize = 120;

/// In the order in which cases get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Error,
    Failure,
    Passed,
    Skipped,
}

impl Outcome {
    fn of(Judged { finding, .. }: &Judged) -> Outcome {
        match finding.verdict {
            Verdict::Error => Outcome::Error,
            _ if digest::fails(finding) => Outcome::Failure,
            verdict if verdict.is_detected() => Outcome::Passed,
            _ => Outcome::Skipped,
        }
    }
}

#[derive(Default)]
struct Suite {
    cases: Vec<u8>,
    outcomes: Vec<Outcome>,
}

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let suites = suites(report)?;
    let all = Vec::from_iter(suites.values().flat_map(|suite| suite.outcomes.iter().copied()));
    let mut xml = Writer::new(&mut *out);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = element(&mut xml, "testsuites", "nsmut", &all)?;
    root.with_attribute(("time", &*format!("{:.3}", report.seconds))).write_inner_content(
        |xml| {
            for (file, Suite { cases, outcomes }) in &suites {
                let suite = element(xml, "testsuite", file, outcomes)?;
                suite.write_inner_content(|xml| xml.get_mut().write_all(cases))?;
            }
            Ok(())
        },
    )?;
    writeln!(out)
}

fn element<'a, W: Write>(
    xml: &'a mut Writer<W>,
    tag: &'static str,
    name: &str,
    outcomes: &[Outcome],
) -> io::Result<quick_xml::writer::ElementWriter<'a, W>> {
    let count = |wanted| outcomes.iter().filter(|outcome| **outcome == wanted).count().to_string();
    xml.get_mut().write_all(b"\n")?;
    Ok(xml.create_element(tag).with_attributes([
        ("name", &*attribute(name)),
        ("tests", &outcomes.len().to_string()),
        ("failures", &count(Outcome::Failure)),
        ("errors", &count(Outcome::Error)),
        ("skipped", &count(Outcome::Skipped)),
    ]))
}

fn suites(report: &Report) -> io::Result<BTreeMap<&str, Suite>> {
    let mut ranked = Vec::from_iter(&report.mutants);
    ranked.sort_by_key(|judged| Outcome::of(judged));
    let mut suites = BTreeMap::<_, Suite>::new();
    if !report.complete {
        suites.insert("nsmut", remark(Outcome::Error, "the run is incomplete")?);
    }
    let mut bytes = 0;
    for (index, judged) in ranked.iter().enumerate() {
        let case = case(&report.git_prefix, judged, index < MOST_DIFFS)?;
        let file = &*judged.mutant.file;
        // The name of a new suite is no longer than its first case, which holds it twice.
        bytes += case.len() + if suites.contains_key(file) { 0 } else { SUITE_BYTES + case.len() };
        if bytes > MOST_BYTES {
            let left_out = format!("{} more mutants do not fit in this file", ranked.len() - index);
            suites.insert("nsmut limits", remark(Outcome::Skipped, &left_out)?);
            break;
        }
        let suite = suites.entry(file).or_default();
        suite.cases.extend(case);
        suite.outcomes.push(Outcome::of(judged));
    }
    Ok(suites)
}

/// A suite whose one case says something about the whole run.
fn remark(outcome: Outcome, message: &str) -> io::Result<Suite> {
    let cases = testcase(&[("classname", "nsmut"), ("name", message)], outcome, message, "")?;
    Ok(Suite { cases, outcomes: vec![outcome] })
}

fn case(git_prefix: &str, judged: &Judged, with_diff: bool) -> io::Result<Vec<u8>> {
    let Judged { mutant, finding } = judged;
    // No position, so that a case keeps its name when lines move; the id keeps names apart.
    let name = format!("{} [{}]", text::cut(mutant.description(), 300), mutant.id);
    let (file, line) = (format!("{git_prefix}{}", mutant.file), mutant.line.to_string());
    let attributes =
        [("classname", &*mutant.file), ("name", &name), ("file", &file), ("line", &line)];
    let outcome = Outcome::of(judged);
    let known = if finding.known { " (known miss)" } else { "" };
    let message =
        format!("{}{known}: {}", finding.verdict.name(), words::grounds(judged).join("; "));
    let mut body = String::new();
    if outcome <= Outcome::Failure {
        body += &text::cut(&text::line(&mutant.name), 400);
    }
    if outcome <= Outcome::Failure && with_diff {
        let evidence = text::output(finding.evidence.as_deref().unwrap_or_default());
        let test = finding.suggested_test.as_deref().map(text::output);
        let test = test.map(|test| format!("{}:\n{test}", words::SUGGESTED));
        for part in [&*text::hunks(&mutant.diff), &evidence].into_iter().chain(test.as_deref()) {
            body += &format!("\n{}", text::cut(part, 2_000));
        }
    }
    testcase(&attributes, outcome, &message, &body)
}

fn testcase(
    attributes: &[(&str, &str)],
    outcome: Outcome,
    message: &str,
    body: &str,
) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new(b"\n".to_vec());
    let mut case = xml.create_element("testcase");
    for (name, value) in attributes {
        case = case.with_attribute((*name, &*attribute(value)));
    }
    let tag = match outcome {
        Outcome::Passed => None,
        Outcome::Failure => Some("failure"),
        Outcome::Error => Some("error"),
        Outcome::Skipped => Some("skipped"),
    };
    match tag {
        None => case.write_empty()?,
        Some(tag) => case.write_inner_content(|xml| {
            let child = xml.create_element(tag).with_attribute(("message", &*attribute(message)));
            child.write_text_content(BytesText::new(&text::without_commands(body))).map(drop)
        })?,
    };
    Ok(xml.into_inner())
}

fn attribute(value: &str) -> String {
    text::without_commands(&text::cut(&text::line(value), 1_000))
}
