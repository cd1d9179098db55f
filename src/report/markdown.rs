//! A pull request comment or a job summary. Users' text stands only in code spans and blocks, where
//! GitHub and GitLab see no markup, mention or issue number.

use super::digest::{self, Entry, Section};
use super::{text, words};
use crate::model::Report;
use std::io::{self, Write};

/// GitHub refuses a longer comment.
pub const COMMENT_BYTES: usize = 65_536;
/// Kept free for the heading and the last line of each later section.
const RESERVE: usize = 2_000;
const MOST_DIFFS: usize = 20;

pub fn write(report: &Report, most_bytes: usize, out: &mut impl Write) -> io::Result<()> {
    let mut page = format!("## Mutation score: {}\n\n", words::score(report));
    for caveat in words::caveats(report) {
        page += &format!("**{caveat}**\n\n");
    }
    page += &format!("{}.\n", words::counts(report));
    let sections = digest::sections(report);
    for (index, one) in sections.iter().enumerate() {
        let room = most_bytes.saturating_sub(page.len() + RESERVE);
        // Any section but the last leaves room for those after it.
        page += &section(one, if index + 1 < sections.len() { room / 2 } else { room });
    }
    out.write_all(page.as_bytes())
}

fn section(Section { title, fails, entries }: &Section, room: usize) -> String {
    let mut list = String::new();
    for (index, entry) in entries.iter().enumerate() {
        let mut item = String::new();
        if let Some(group) = &entry.group
            && (index == 0 || entries[index - 1].group != entry.group)
        {
            item += &format!("\n#### {}\n\n", span(group));
        }
        item += &bullet(entry, *fails && index < MOST_DIFFS);
        let item = text::without_commands(&item);
        if list.len() + item.len() > room {
            list += &format!("\n… and {} more in `report.html`.\n", entries.len() - index);
            break;
        }
        list += &item;
    }
    let list = list.trim_start_matches('\n');
    if *fails {
        format!("\n### {title}\n\n{list}")
    } else {
        format!("\n<details><summary>{title} ({})</summary>\n\n{list}\n</details>\n", entries.len())
    }
}

fn bullet(entry: &Entry, with_diff: bool) -> String {
    let mut item = format!("- {}", span(&entry.text));
    if let Some(judged) = entry.only() {
        let id = span(words::short_id(&judged.mutant));
        item += &format!(" **{}** {id}", judged.finding.verdict.name());
    }
    if let Some(note) = &entry.note {
        item += &format!("\\\n  {}", span(&text::output(note)));
    }
    item += "\n";
    if let Some(judged) = entry.only().filter(|judged| with_diff && !judged.mutant.diff.is_empty())
    {
        let diff = text::hunks(&judged.mutant.diff);
        let diff = text::cut(&diff, 1_500);
        let fence = fence(&diff, 3);
        item.extend(
            format!("{fence}diff\n{diff}\n{fence}").lines().map(|line| format!("  {line}\n")),
        );
    }
    item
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
