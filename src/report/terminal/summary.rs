//! The last screen of a run.

use super::{BAD, BOLD, DIM, GOOD, WARN, style_of};
use crate::model::Report;
use crate::report::digest::{self, Entry, Section};
use crate::report::{text, words};
use std::path::Path;

const MOST_FAILING: usize = 30;
const MOST_OTHERS: usize = 10;
/// In a list that is cut, so that one function does not fill it.
const MOST_OF_A_FUNCTION: usize = 3;

pub fn render(report: &Report, html: &Path, timings: bool) -> String {
    let sections = digest::sections(report);
    let mut styled: String = sections.iter().map(section).collect();
    if timings {
        styled += &format!("{BOLD}Timings{BOLD:#}\n");
        for timing in &report.timings {
            styled += &format!("  {:>8.2}s  {}\n", timing.seconds, text::line(&timing.stage));
        }
        styled += "\n";
    }
    let caveat_style = if report.complete { DIM } else { BAD };
    for caveat in words::caveats(report) {
        styled += &format!("{caveat_style}{caveat}{caveat_style:#}\n");
    }
    let style = if sections.iter().any(|section| section.fails) { WARN } else { GOOD };
    let (counts, score, html) =
        (words::counts(report), words::score(report), html.to_string_lossy());
    styled + &format!("{counts}\n{style}Score:{style:#} {score}\nReport: {}\n", text::line(&html))
}

fn section(Section { title, fails, entries }: &Section) -> String {
    let (style, most) = if *fails { (WARN, MOST_FAILING) } else { (BOLD, MOST_OTHERS) };
    let share = if entries.len() > most { MOST_OF_A_FUNCTION } else { most };
    let mut styled = format!("{style}{title}{style:#}\n");
    let mut shown = 0;
    for group in entries.chunk_by(|a, b| a.group.is_some() && a.group == b.group) {
        if shown >= most {
            break;
        }
        let mut indent = "  ";
        if let Some(name) = &group[0].group {
            styled += &format!("  {BOLD}{}{BOLD:#}\n", fitted(name));
            indent = "    ";
        }
        styled.extend(group.iter().take(share).map(|one| entry(one, indent)));
        shown += group.len().min(share);
    }
    if shown < entries.len() {
        styled += &format!("  … and {} more in the report\n", entries.len() - shown);
    }
    styled + "\n"
}

fn entry(entry @ Entry { text, note, .. }: &Entry, indent: &str) -> String {
    let mut styled = format!("{indent}{}", fitted(text));
    if let Some(judged) = entry.only() {
        let (verdict, id) = (judged.finding.verdict, fitted(words::short_id(&judged.mutant)));
        let style = style_of(verdict);
        styled += &format!("  {style}{}{style:#} {DIM}{id}{DIM:#}", verdict.name());
    }
    if let Some(note) = note {
        styled += &format!("\n{indent}  {}", fitted(&text::output(note)));
    }
    styled + "\n"
}

fn fitted(line: &str) -> String {
    text::cut(&text::line(line), 400).into_owned()
}
