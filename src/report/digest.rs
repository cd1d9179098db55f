//! What in a run needs a person's attention, most urgent first.

use super::causes::{self, Cause};
use super::words::{self, count};
use crate::model::{Finding, Judged, Lines, Reason, Report, Verdict};
use std::collections::HashSet;

pub struct Section<'a> {
    pub title: &'static str,
    /// Whether the entries count against the run.
    pub fails: bool,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Default)]
pub struct Entry<'a> {
    pub text: String,
    pub notes: Vec<String>,
    /// The mutant that the entry is about, or the one that stands for its cause.
    pub first: Option<&'a Judged>,
    /// Further misses of the same cause.
    pub others: Vec<&'a Judged>,
}

impl<'a> Entry<'a> {
    fn plain(text: String) -> Entry<'a> {
        Entry { text, ..Entry::default() }
    }

    fn of(judged: &'a Judged, notes: Vec<String>) -> Entry<'a> {
        Entry { text: judged.mutant.name.clone(), notes, first: Some(judged), others: Vec::new() }
    }

    fn of_cause(Cause { misses }: Cause<'a>) -> Entry<'a> {
        let first @ Judged { mutant, finding } = misses[0];
        let notes = words::lost(finding).into_iter().chain(words::advice(finding)).collect();
        let mut entry = Entry { others: misses[1..].to_vec(), ..Entry::of(first, notes) };
        if entry.is_unreached_code() {
            let phrase = unreached_code(misses.len(), &mutant.function);
            entry.text = format!("{}:{}:{}: {phrase}", mutant.file, mutant.line, mutant.column);
        }
        entry
    }

    /// Several mutants that no test reaches. What each of them changes is beside the point.
    pub fn is_unreached_code(&self) -> bool {
        !self.others.is_empty()
            && self.first.is_some_and(|it| it.finding.verdict == Verdict::Unreached)
    }

    /// The other misses that `text` does not speak of.
    pub fn unnamed(&self) -> &[&'a Judged] {
        if self.is_unreached_code() { &[] } else { &self.others }
    }
}

/// Whether a mutant counts against the run.
pub fn fails(finding: &Finding) -> bool {
    finding.is_new_miss() || finding.fault.is_some() || finding.verdict == Verdict::Error
}

/// More than a gap in the tests: something that worked no longer does.
pub fn is_grave(finding: &Finding) -> bool {
    finding.verdict == Verdict::Error || finding.fault.is_some() || !finding.lost_killers.is_empty()
}

/// The sections that have entries.
pub fn sections(report: &Report) -> Vec<Section<'_>> {
    let noted = |note: fn(&Finding) -> Option<String>| -> Vec<Entry> {
        let entry = |judged| Some(Entry::of(judged, vec![note(&judged.finding)?]));
        report.mutants.iter().filter_map(entry).collect()
    };
    let by_cause = |wanted: fn(&Finding) -> bool| -> Vec<Entry> {
        let misses = report.mutants.iter().filter(|judged| wanted(&judged.finding));
        causes::of(misses).into_iter().map(Entry::of_cause).collect()
    };
    let sections = [
        ("Could not be judged", true, noted(trouble)),
        ("Hand-written mutants that fail the run", true, noted(|finding| finding.fault.clone())),
        (
            "Detected before the change, missed now",
            true,
            by_cause(|it| !it.lost_killers.is_empty()),
        ),
        ("Missed", true, by_cause(|it| it.is_new_miss() && !is_grave(it))),
        ("Known misses", false, by_cause(|it| it.known)),
        ("Blocked by the sandbox", false, noted(words::blocked)),
        ("Changed lines that were not judged", false, unjudged(report).map(lines).collect()),
        ("Tests that kill nothing", false, idle_tests(report)),
    ];
    let filled = sections.into_iter().filter(|(_, _, entries)| !entries.is_empty());
    filled.map(|(title, fails, entries)| Section { title, fails, entries }).collect()
}

/// What a list leaves out: `12 more`, or `12 more, with 30 mutants`.
pub fn rest(entries: &[Entry]) -> String {
    match entries.iter().map(|entry| entry.others.len()).sum::<usize>() {
        0 => format!("{} more", entries.len()),
        others => format!("{} more, with {} mutants,", entries.len(), entries.len() + others),
    }
}

fn trouble(finding: &Finding) -> Option<String> {
    let cause = finding.evidence.as_deref().and_then(|evidence| evidence.lines().next());
    let cause = cause.unwrap_or(words::meaning(Verdict::Error));
    (finding.verdict == Verdict::Error).then(|| cause.to_owned())
}

/// What one shard did not try, another may have.
pub fn unjudged(report: &Report) -> impl Iterator<Item = &Lines> {
    report.unchecked.iter().filter(|it| report.shard.is_none() || it.reason != Reason::NotTried)
}

fn lines<'a>(Lines { file, first, last, reason }: &Lines) -> Entry<'a> {
    let end = if first == last { String::new() } else { format!("-{last}") };
    Entry::plain(format!("{file}:{first}{end}: {}", reason.text()))
}

/// Only a whole run that sought every killer can tell.
pub fn knows_all_killers(report: &Report) -> bool {
    report.kill_matrix && report.complete && report.shard.is_none() && !report.only_missed
}

fn idle_tests(report: &Report) -> Vec<Entry<'_>> {
    if !knows_all_killers(report) {
        return Vec::new();
    }
    let killers: HashSet<_> = report.mutants.iter().flat_map(|it| &it.finding.killed_by).collect();
    report.tests.iter().filter(|test| !killers.contains(test)).cloned().map(Entry::plain).collect()
}

/// One phrase for the mutants of an unreached branch or function.
pub fn unreached_code(mutants: usize, function: &Option<String>) -> String {
    let place = function.as_ref().map_or("outside functions".into(), |name| format!("in {name}"));
    format!("no test reaches {} {place}", count(mutants, "mutant"))
}
