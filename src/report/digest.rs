//! What in a run needs a person's attention, most urgent first.

use super::words::{self, count};
use crate::model::{Finding, Judged, Lines, Report, Verdict};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

pub struct Section<'a> {
    pub title: &'static str,
    /// Whether the entries count against the run.
    pub fails: bool,
    pub entries: Vec<Entry<'a>>,
}

pub struct Entry<'a> {
    /// The function of a miss. Entries of one group are neighbours.
    pub group: Option<String>,
    /// The mutant that the entry is about, or the first of several.
    pub first: Option<&'a Judged>,
    several: bool,
    pub text: String,
    pub note: Option<String>,
}

impl<'a> Entry<'a> {
    fn plain(text: String) -> Entry<'a> {
        Entry { group: None, first: None, several: false, text, note: None }
    }

    fn of(judged: &'a Judged, note: Option<String>) -> Entry<'a> {
        Entry { first: Some(judged), note, ..Entry::plain(judged.mutant.name.clone()) }
    }

    /// The mutant, if the entry is about just one.
    pub fn only(&self) -> Option<&'a Judged> {
        self.first.filter(|_| !self.several)
    }
}

/// Whether a mutant counts against the run.
pub fn fails(finding: &Finding) -> bool {
    finding.is_new_miss() || finding.fault.is_some() || finding.verdict == Verdict::Error
}

/// The sections that have entries.
pub fn sections(report: &Report) -> Vec<Section<'_>> {
    let noted = |note: fn(&Finding) -> Option<String>| -> Vec<Entry> {
        let entry = |judged| Some(Entry::of(judged, Some(note(&judged.finding)?)));
        report.mutants.iter().filter_map(entry).collect()
    };
    let known = report.mutants.iter().filter(|judged| judged.finding.known);
    let sections = [
        ("Could not be judged", true, noted(trouble)),
        ("Hand-written mutants that fail the run", true, noted(|finding| finding.fault.clone())),
        ("Detected before the change, missed now", true, noted(words::lost)),
        ("Missed", true, misses(report)),
        ("Known misses", false, known.map(|judged| Entry::of(judged, None)).collect()),
        ("Blocked by the sandbox", false, noted(words::blocked)),
        ("Changed lines that have no mutant", false, report.unchecked.iter().map(lines).collect()),
        ("Tests that kill nothing", false, idle_tests(report)),
    ];
    let filled = sections.into_iter().filter(|(_, _, entries)| !entries.is_empty());
    filled.map(|(title, fails, entries)| Section { title, fails, entries }).collect()
}

fn trouble(finding: &Finding) -> Option<String> {
    let cause = finding.evidence.as_deref().and_then(|evidence| evidence.lines().next());
    let cause = cause.unwrap_or(words::meaning(Verdict::Error));
    (finding.verdict == Verdict::Error).then(|| cause.to_owned())
}

fn lines<'a>(Lines { file, first, last }: &Lines) -> Entry<'a> {
    Entry::plain(if first == last {
        format!("{file}:{first}")
    } else {
        format!("{file}:{first}-{last}")
    })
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

/// The misses that no other section lists, by function, those with the most survivors first: a
/// survivor shows a weak test, which no coverage tool would.
fn misses(report: &Report) -> Vec<Entry<'_>> {
    let mut functions = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for judged @ Judged { mutant, finding } in &report.mutants {
        if finding.is_new_miss() && finding.fault.is_none() && finding.lost_killers.is_empty() {
            let (ran, unreached) = functions.entry((&mutant.file, &mutant.function)).or_default();
            if finding.verdict == Verdict::Unreached { unreached } else { ran }.push(judged);
        }
    }
    let mut functions = Vec::from_iter(functions);
    functions.sort_by_key(|(_, (ran, unreached))| Reverse((ran.len(), unreached.len())));

    let mut entries = Vec::new();
    for ((file, function), (ran, unreached)) in functions {
        let group = function.as_ref().map_or(file.clone(), |name| format!("{name} in {file}"));
        let unreached = match unreached[..] {
            [] => None,
            [only] => Some(Entry::of(only, None)),
            [first @ Judged { mutant, .. }, ..] => {
                let phrase = unreached_code(unreached.len(), function);
                let text = format!("{file}:{}:{}: {phrase}", mutant.line, mutant.column);
                Some(Entry { several: true, text, ..Entry::of(first, None) })
            }
        };
        let all = ran.into_iter().map(|judged| Entry::of(judged, None)).chain(unreached);
        entries.extend(all.map(|entry| Entry { group: Some(group.clone()), ..entry }));
    }
    entries
}

/// One phrase for all the unreached mutants of a function.
pub fn unreached_code(mutants: usize, function: &Option<String>) -> String {
    let place = function.as_ref().map_or("outside functions".into(), |name| format!("in {name}"));
    format!("no test reaches {} {place}", count(mutants, "mutant"))
}
