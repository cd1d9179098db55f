//! `nsmut show`.

use super::{BOLD, DIM, print, style_of};
use crate::model::{Engine, Judged};
use crate::report::{text, words};
use anstyle::{AnsiColor, Style};
use std::io;

/// `nsmut show`: the diff, verdict and evidence of one mutant, and its log, on standard output.
pub fn show(Judged { mutant, finding }: &Judged, log: Option<&str>) -> io::Result<()> {
    let (style, verdict) = (style_of(finding.verdict), finding.verdict.name());
    let mut styled = format!("{BOLD}{}{BOLD:#}\n", text::line(&mutant.name));
    styled += &format!("{style}{verdict}{style:#}: {}\n", words::meaning(finding.verdict));
    let engine = match finding.engine {
        Engine::Switch => "switch",
        Engine::Rebuild => "rebuild",
    };
    let facts = [
        Some(format!("id {}, family {}, {engine} engine", mutant.id, mutant.mutator)),
        finding.reused.then(|| "the verdict is from an earlier run".to_owned()),
        finding.known.then(|| "a known miss, which does not fail the run".to_owned()),
        finding.fault.clone(),
        words::lost(finding),
    ];
    let facts = facts.into_iter().flatten().chain(words::advice(finding));
    styled.extend(facts.map(|fact| format!("{}\n", text::line(&fact))));

    styled += "\n";
    styled.extend(text::block(&mutant.diff).lines().map(diff_line));

    let mut covered_by = finding.covered_by.clone();
    if let more @ 1.. = finding.covered_by_count.saturating_sub(covered_by.len()) {
        covered_by.push(format!("… and {more} more"));
    }
    let targets = finding.blocked.iter().map(|blocked| blocked.target.as_str());
    let parts = [
        (words::SUGGESTED, finding.suggested_test.clone().unwrap_or_default()),
        ("Detected by", finding.killed_by.join("\n")),
        ("Evidence", finding.evidence.clone().unwrap_or_default()),
        ("Blocked by the sandbox", Vec::from_iter(targets).join("\n")),
        ("Run by", covered_by.join("\n")),
        ("Log", log.unwrap_or_default().to_owned()),
    ];
    for (title, body) in parts.iter().filter(|(_, body)| !body.trim().is_empty()) {
        styled += &format!("\n{BOLD}{title}{BOLD:#}\n");
        styled.extend(text::output(body).lines().map(|line| format!("  {line}\n")));
    }
    print(io::stdout(), &styled)
}

fn diff_line(line: &str) -> String {
    let style = match line.bytes().next() {
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'@') => DIM,
        _ => Style::new(),
    };
    format!("{style}{line}{style:#}\n")
}
