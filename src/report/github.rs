//! Annotations and the job summary of GitHub Actions.

use super::digest::{self, Entry};
use super::{gaps, markdown, text, words};
use crate::model::{Judged, Mutant, Report};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// GitHub silently drops a step's further annotations of the same level.
const MOST_OF_A_LEVEL: usize = 10;
const MOST_OF_A_CAUSE: usize = 5;
/// GitHub drops a larger summary.
const SUMMARY_BYTES: usize = 1 << 20;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        append_summary(report, path.as_ref()).map_err(|error| {
            io::Error::other(format!("cannot write the job summary to {}: {error}", path.display()))
        })?;
    }
    let sections = digest::sections(report);
    let entries = sections.iter().filter(|section| section.fails).flat_map(|it| &it.entries);
    let mut seen = HashSet::new();
    let placed = entries.filter_map(|entry| Some((entry, entry.first?)));
    let (errors, warnings): (Vec<_>, Vec<_>) = placed
        .filter(|(_, judged)| seen.insert(&judged.mutant.id))
        .partition(|(_, judged)| digest::is_grave(&judged.finding));

    let mut left_out = 0;
    for (level, entries) in [("error", errors), ("warning", warnings)] {
        left_out += entries.len().saturating_sub(MOST_OF_A_LEVEL);
        for (entry, judged) in entries.into_iter().take(MOST_OF_A_LEVEL) {
            let place = place(&report.git_prefix, &judged.mutant);
            let title = format!("nsmut {}", judged.finding.verdict.name());
            writeln!(out, "::{level} {place},title={title}::{}", data(&message(entry, judged)))?;
        }
    }
    let mut lines = words::caveats(report);
    lines.extend(gaps::all(report));
    lines.extend([words::counts(report), format!("Score: {}", words::score(report))]);
    if left_out > 0 {
        lines.push(format!("{left_out} more have no annotation; see the job summary."));
    }
    writeln!(out, "::notice title=nsmut::{}", data(&lines.join("\n")))
}

fn append_summary(report: &Report, path: &Path) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    let room = SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
    markdown::write(report, room, &mut file)
}

fn message(entry: &Entry, judged: &Judged) -> String {
    let fitted = |line: &str| text::cut(&text::line(line), 400).into_owned();
    let mut lines = match entry.is_unreached_code() {
        true => [&entry.text].into_iter().chain(&entry.notes).map(|line| fitted(line)).collect(),
        false => vec![words::message(judged)],
    };
    let others = entry.unnamed().iter().take(MOST_OF_A_CAUSE);
    lines.extend(others.map(|it| fitted(&format!("also {}", words::headline(it)))));
    if let more @ 1.. = entry.unnamed().len().saturating_sub(MOST_OF_A_CAUSE) {
        lines.push(format!("and {more} more"));
    }
    format!("{}\nnsmut show {}", lines.join("\n"), judged.mutant.id)
}

fn place(git_prefix: &str, mutant: &Mutant) -> String {
    let file =
        data(&format!("{git_prefix}{}", mutant.file)).replace(':', "%3A").replace(',', "%2C");
    let Mutant { line, column, end_line, end_column, .. } = *mutant;
    match line {
        0 => format!("file={file}"),
        // GitHub takes columns only within one line.
        _ if end_line != line => format!("file={file},line={line},endLine={end_line}"),
        _ => format!("file={file},line={line},endLine={line},col={column},endColumn={end_column}"),
    }
}

fn data(message: &str) -> String {
    text::without_commands(&text::block(message)).replace('%', "%25").replace('\n', "%0A")
}
