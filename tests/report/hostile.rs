//! Whatever source, paths and test output hold, it stays text.

use crate::capture::{child, output, watch};
use crate::sample::{id, render, run_of};
use nsmut::model::*;
use nsmut::report::{self, Format};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use pulldown_cmark::{Event as Markdown, Options, Parser, Tag, TagEnd};

/// Occurs in every piece of users' text, and in none of nsmut's own.
const MARK: &str = "XYZZY";
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r", "\r\n", "\t", " ", "\0", "\x07", "\x1b[2J", "\x1b[31m", "\x1b]0;x\x07", "\u{9b}2J",
    "\u{85}", "\u{2028}", "\u{202e}", "\u{feff}", "\u{ffff}", "é", "🦀", "漢", "e\u{301}", ":", "#",
    "::error::x", "\n::stop-commands::x", "\n  ::add-mask::x", "##[error]", "##vso[task.x]", "%0A",
    "`", "```", "\n```\n", "\n~~~\n", "\n# ", "\n- ", "\n\n", "|", "*a*", "[a](b)", "@all", "\\", ",",
    "<img src=x onerror=alert(1)>", "</script>", "<!--", "<script>", "</details>", "]]>", "&amp;",
    "\"", "'", "{0}", "/", "/* data */",
];

fn text() -> impl Strategy<Value = String> {
    let half =
        || prop::collection::vec(prop::sample::select(PIECES), 0..6).prop_map(|it| it.concat());
    (half(), half()).prop_map(|(before, after)| format!("{before}{MARK}{after}"))
}

fn judged() -> impl Strategy<Value = Judged> {
    let texts = prop::array::uniform10(text());
    let verdict = prop::sample::select(&Verdict::ALL[..]);
    let place = prop::array::uniform4(0..7_usize);
    (texts, verdict, place, 0..6).prop_map(|(texts, verdict, place, oddity)| {
        let [file, name, function, replacement, diff, test, evidence, target, lost, fault] = texts;
        let [line, column, end_line, end_column] = place;
        let id = id(&format!("{file}{name}{diff}"));
        let (function, mutator) = (Some(function), "logical".into());
        #[rustfmt::skip]
        let mutant = Mutant {
            id, name, file, line, column, end_line, end_column, function, mutator, replacement, diff,
        };
        let finding = Finding {
            killed_by: Vec::from_iter(verdict.is_detected().then(|| test.clone())),
            why: (oddity > 2).then(|| Why { kind: WhyKind::NoCheck, text: evidence.clone() }),
            closest_test: (oddity > 3).then(|| TestPlace { name: test.clone(), file: lost.clone(), line: 1 }),
            nearest_reached: (oddity > 4).then(|| Place { file: target.clone(), line: 1 }),
            suggested_test: (oddity > 2).then(|| fault.clone()),
            covered_by: vec![test],
            covered_by_count: 1,
            evidence: Some(evidence),
            blocked: vec![Blocked { kind: BlockedKind::File, target }],
            known: oddity == 0 && verdict.is_missed(),
            lost_killers: Vec::from_iter((oddity == 1 && verdict.is_missed()).then_some(lost)),
            fault: (oddity == 2).then_some(fault),
            ..Finding::new(verdict, Engine::Switch)
        };
        Judged { mutant, finding }
    })
}

/// The same every time.
pub fn runs(count: usize) -> Vec<Run> {
    let parts = (prop::collection::vec(judged(), 1..8), prop::array::uniform6(text()));
    let strategy = parts.prop_map(|(mutants, [a, b, c, prefix, test, file])| {
        let mut run = run_of(mutants, &[a, b, c].join("\n"));
        let report = &mut run.report;
        (report.git_prefix, report.tests, report.kill_matrix) = (prefix, vec![test], true);
        report.left_out = vec![LeftOut { file: file.clone(), reason: Reason::Skipped }];
        report.unchecked = vec![Lines::new(&file, 1, 2)];
        run
    });
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// No terminal obeys it, and no CI runner but for the lines that start with one of `allowed`.
pub fn assert_inert(output: &str, allowed: &[&str]) {
    for line in output.split('\n') {
        let active = |c: char| (c.is_control() && c != '\t') || "\u{2028}\u{202e}".contains(c);
        assert!(
            !line.contains(active) && !line.contains("##[") && !line.contains("##vso["),
            "{line:?}"
        );
        let ours = allowed.iter().any(|start| line.starts_with(start));
        assert!(ours || !line.trim_start().starts_with("::"), "{line:?}");
    }
}

fn each(format: Format, check: impl Fn(&Run, &str)) {
    for run in runs(100) {
        let rendered = render(format, &run);
        assert_inert(&rendered, &[]);
        check(&run, &rendered);
    }
}

#[test]
fn in_the_terminal() {
    let (out, err) = output(&mut child(|| {
        for run in runs(200) {
            watch(&run);
            let (judged, text) = (&run.report.mutants[0], &run.report.git_prefix);
            report::show(judged, Some(text)).unwrap();
            report::error(&Stop::usage(text).help(text).into());
            report::Console::default().event(&Event::Warning(text.clone()));
        }
    }));
    for stream in [out, err] {
        assert!(stream.contains(MARK));
        assert_inert(&stream, &[]);
    }
}

#[test]
fn in_json_which_loses_nothing() {
    each(Format::Json, |run, json| {
        assert_eq!(serde_json::from_str::<Report>(json).unwrap().mutants, run.report.mutants);
    });
}

#[test]
fn in_markdown() {
    each(Format::Markdown, |_, markdown| {
        let mut in_block = false;
        for event in Parser::new_ext(markdown, Options::all()) {
            match event {
                Markdown::Start(Tag::CodeBlock(_)) => in_block = true,
                Markdown::End(TagEnd::CodeBlock) => in_block = false,
                Markdown::Code(_) => {}
                Markdown::Text(_) if in_block => {}
                outside => {
                    let outside = format!("{outside:?}");
                    let leaks = [MARK, "<img", "script", "@all", "Link", "Emphasis"];
                    assert!(
                        !leaks.iter().any(|it| outside.contains(it)),
                        "{outside} in {markdown}"
                    );
                }
            }
        }
    });
}

#[test]
fn in_junit() {
    each(Format::Junit, |run, xml| {
        let document = roxmltree::Document::parse(xml).unwrap();
        let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
        let findings = run.report.mutants.iter().map(|judged| &judged.finding);
        let judged = findings.filter(|finding| finding.verdict != Verdict::Error);
        let failures = judged.filter(|it| it.is_new_miss() || it.fault.is_some()).count();
        assert_eq!((count("testcase"), count("failure")), (run.report.mutants.len(), failures));
    });
}

#[test]
fn in_sarif() {
    let markup = regex::Regex::new(r"[\[\]{}\x1b]").unwrap();
    let escaped = regex::Regex::new(r"\\.|\{\{|\}\}").unwrap();
    each(Format::Sarif, |_, sarif| {
        let sarif: serde_json::Value = serde_json::from_str(sarif).unwrap();
        for result in sarif["runs"][0]["results"].as_array().unwrap() {
            let message = result["message"]["text"].as_str().unwrap();
            assert!(!markup.is_match(&escaped.replace_all(message, "")), "{message}");
        }
    });
}

#[test]
fn in_stryker() {
    each(Format::Stryker, |_, stryker| assert!(!stryker.contains("\\u001b")));
}

#[test]
fn in_html() {
    each(Format::Html, |_, html| {
        assert_eq!((html.matches("</script").count(), html.matches("<!--").count()), (2, 0));
    });
}

#[test]
fn in_annotations() {
    let (out, _) = output(&mut child(|| {
        runs(100).iter().for_each(|run| print!("{}", render(Format::Github, run)));
    }));
    assert_inert(&out, &["::error file=", "::warning file=", "::notice title=nsmut::"]);
    let place = r"file=[^:,]*(,(line|endLine|col|endColumn)=\d+)*,";
    let annotation =
        regex::Regex::new(&format!("^::[a-z]+ ({place})?title=nsmut[a-z_ ]*::")).unwrap();
    assert!(out.lines().all(|line| annotation.is_match(line)) && out.contains(MARK), "{out}");
}
