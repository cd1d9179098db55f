//! A pull request comment or a job summary. Users' text stands only in code spans and blocks, where
//! GitHub and GitLab see no markup, mention or issue number.

use super::digest::{self, Entry, Section};
use super::{gaps, text, words};
use crate::model::{Judged, Report};
use std::io::{self, Write};

/// GitHub refuses a longer comment.
pub const COMMENT_BYTES: usize = 65_536;
/// Kept free for the heading and the last line of each later section.
const RESERVE: usize = 2_000;
const MOST_DIFFS: usize = 10;
/// Further entries are folded away, so that a comment stays short on the page.
const MOST_UNFOLDED: usize = 10;
const MOST_OF_A_CAUSE: usize = 5;

pub fn write(report: &Report, most_bytes: usize, out: &mut impl Write) -> io::Result<()> {
    let mut page = format!("## Mutation score: {}\n\n", words::score(report));
    for caveat in words::caveats(report) {
        page += &format!("**{caveat}**\n\n");
    }
    page += &format!("{}.\n", words::counts(report));
    page.extend(gaps::all(report).map(|it| format!("\n{}\n", text::without_commands(&span(&it)))));
    let sections = digest::sections(report);
    for (index, one) in sections.iter().enumerate() {
        let room = most_bytes.saturating_sub(page.len() + RESERVE);
        // Any section but the last leaves room for those after it.
        page += &section(one, if index + 1 < sections.len() { room / 2 } else { room });
    }
    out.write_all(page.as_bytes())
}

fn section(Section { title, fails, entries }: &Section, room: usize) -> String {
    let (mut items, mut bytes) = (Vec::new(), 0);
    for (index, entry) in entries.iter().enumerate() {
        let item = text::without_commands(&bullet(entry, *fails && index < MOST_DIFFS));
        bytes += item.len();
        if bytes > room {
            items.push(format!("\n… and {} in `report.html`.\n", digest::rest(&entries[index..])));
            break;
        }
        items.push(item);
    }
    let folded = |title: &str, items: &[String]| {
        format!("\n<details><summary>{title}</summary>\n\n{}\n</details>\n", items.concat())
    };
    match items.split_at_checked(MOST_UNFOLDED) {
        _ if !*fails => folded(&format!("{title} ({})", entries.len()), &items),
        Some((first, rest @ [_, ..])) => {
            let more = format!("{} more", entries.len() - MOST_UNFOLDED);
            format!("\n### {title}\n\n{}{}", first.concat(), folded(&more, rest))
        }
        _ => format!("\n### {title}\n\n{}", items.concat()),
    }
}

fn bullet(entry: &Entry, with_diff: bool) -> String {
    let mut item = format!("- {}", span(&entry.text));
    item.extend(entry.first.map(tag));
    item.extend(entry.notes.iter().map(|note| format!("\\\n  {}", span(&text::output(note)))));
    item += "\n";
    if let Some(Judged { mutant, finding }) = entry.first.filter(|_| with_diff) {
        if !mutant.diff.is_empty() && !entry.is_unreached_code() {
            item += &block("diff", &text::hunks(&mutant.diff));
        }
        if let Some(test) = &finding.suggested_test {
            item += &format!("\n  {}:\n{}", words::SUGGESTED, block("rust", &text::output(test)));
        }
    }
    for other in entry.unnamed().iter().take(MOST_OF_A_CAUSE) {
        item += &format!("  - also {}{}\n", span(&other.mutant.name), tag(other));
    }
    if let more @ 1.. = entry.unnamed().len().saturating_sub(MOST_OF_A_CAUSE) {
        item += &format!("  - and {more} more\n");
    }
    item
}

fn tag(Judged { mutant, finding }: &Judged) -> String {
    format!(" **{}** {}", finding.verdict.name(), span(words::short_id(mutant)))
}

/// A code block within a bullet.
fn block(language: &str, code: &str) -> String {
    let code = text::cut(code, 1_500);
    let fence = fence(&code, 3);
    format!("{fence}{language}\n{code}\n{fence}")
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect()
}

fn span(code: &str) -> String {
    let code = text::line(code);
    let code = text::cut(&code, 400);
    let fence = fence(&code, 1);
    let pad = if code.is_empty() || code.contains('`') { " " } else { "" };
    format!("{fence}{pad}{code}{pad}{fence}")
}

/// More backticks than `code` has in a row.
fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
