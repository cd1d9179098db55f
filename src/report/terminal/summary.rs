//! The last screen of a run.

use super::{BAD, BOLD, DIM, GOOD, WARN, style_of};
use crate::model::{Judged, Report};
use crate::report::digest::{self, Entry, Section};
use crate::report::{gaps, text, words};
use std::path::Path;

/// For the entries of all sections. With the titles and the score, that is about one screen.
const MOST_LINES: usize = 28;
/// The entries that a failing section gets for each one of another section.
const FAILING_SHARE: usize = 4;

pub fn render(report: &Report, html: &Path, timings: bool) -> String {
    let sections = digest::sections(report);
    let mut styled = lists(&sections);
    if timings {
        styled += &format!("{BOLD}Timings{BOLD:#}\n");
        for [wall, workers, stage] in words::timings(report) {
            styled += format!("  {wall:>9} {workers:>9}  {stage}").trim_end();
            styled += "\n";
        }
        styled += "\n";
    }
    styled.extend(gaps::all(report).map(|it| fitted(&it) + "\n"));
    let caveat_style = if report.complete { DIM } else { BAD };
    for caveat in words::caveats(report) {
        styled += &format!("{caveat_style}{}{caveat_style:#}\n", text::line(&caveat));
    }
    let style = if sections.iter().any(|section| section.fails) { WARN } else { GOOD };
    let (counts, score, html) =
        (words::counts(report), words::score(report), html.to_string_lossy());
    styled + &format!("{counts}\n{style}Score:{style:#} {score}\nReport: {}\n", text::line(&html))
}

fn lists(sections: &[Section]) -> String {
    let entries = sections.iter().flat_map(|section| &section.entries);
    let names_all = entries.map(|it| height(it) + it.unnamed().len()).sum::<usize>() <= MOST_LINES;
    let mut styled = String::new();
    for (Section { title, fails, entries }, shown) in sections.iter().zip(shares(sections)) {
        let style = if *fails { WARN } else { BOLD };
        styled += &format!("{style}{title}{style:#}\n");
        styled.extend(entries[..shown].iter().map(|one| entry(one, names_all)));
        if shown < entries.len() {
            styled += &format!("  … and {} in the report\n", digest::rest(&entries[shown..]));
        }
        styled += "\n";
    }
    styled
}

/// How many entries of each section fit. They take turns, and each shows at least one.
fn shares(sections: &[Section]) -> Vec<usize> {
    let mut turns = Vec::new();
    for (number, Section { fails, entries, .. }) in sections.iter().enumerate() {
        let wait = if *fails { 1 } else { FAILING_SHARE };
        turns.extend(entries.iter().enumerate().map(|(at, it)| (at * wait, number, height(it))));
    }
    turns.sort_unstable();
    let (mut shares, mut lines) = (vec![0; sections.len()], 0);
    for (turn, number, height) in turns {
        lines += height;
        shares[number] += usize::from(turn == 0 || lines <= MOST_LINES);
    }
    shares
}

fn height(entry: &Entry) -> usize {
    1 + entry.notes.len()
}

fn entry(entry: &Entry, names_all: bool) -> String {
    let mut styled = format!("  {}", fitted(&entry.text));
    styled.extend(entry.first.map(tag));
    if !names_all && !entry.unnamed().is_empty() {
        styled += &format!(" and {} more", entry.unnamed().len());
    }
    styled += "\n";
    styled.extend(entry.notes.iter().map(|note| format!("    {}\n", fitted(&text::output(note)))));
    for other in entry.unnamed().iter().filter(|_| names_all) {
        styled += &format!("    also {}{}\n", fitted(&other.mutant.name), tag(other));
    }
    styled
}

fn tag(Judged { mutant, finding }: &Judged) -> String {
    let (style, id) = (style_of(finding.verdict), fitted(words::short_id(mutant)));
    format!("  {style}{}{style:#} {DIM}{id}{DIM:#}", finding.verdict.name())
}

fn fitted(line: &str) -> String {
    text::cut(&text::line(line), 400).into_owned()
}
