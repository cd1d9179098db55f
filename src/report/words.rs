//! The phrases that all formats share. They may hold users' text, which each format escapes.

use super::text;
use crate::model::{BlockedKind, Finding, Judged, Mutant, Report, Score, Verdict};

/// `1 mutant`, `2 mutants`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..10 => format!("{seconds:.1}s"),
        whole @ ..60 => format!("{whole}s"),
        whole @ ..3600 => format!("{}m {:02}s", whole / 60, whole % 60),
        whole => format!("{}h {:02}m", whole / 3600, whole / 60 % 60),
    }
}

/// Enough of an id for `show` and `replay`: two of 20,000 ids share it in one run of 5,000.
pub fn short_id(mutant: &Mutant) -> &str {
    &mutant.id[..mutant.id.floor_char_boundary(10)]
}

/// `a, b, c and 7 more`, of `total` names.
pub fn names(names: &[String], total: usize) -> String {
    let shown = &names[..names.len().min(3)];
    match total.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Killed => "a test fails with this change",
        Verdict::Timeout => "a test does not end with this change",
        Verdict::OutOfMemory => {
            "a test exceeds a memory, task, disk or output cap with this change"
        }
        Verdict::Survived => "no test fails with this change",
        Verdict::Unreached => "no test runs this code",
        Verdict::Flaky => "only flaky tests fail with this change",
        Verdict::Unviable => "this change does not compile",
        Verdict::NotCompiled => "cfg leaves this code out of the build",
        Verdict::Skipped => "this mutant is suppressed",
        Verdict::Error => "nsmut could not judge this mutant",
    }
}

/// What stands behind a verdict, a fact a line.
pub fn grounds(judged: &Judged) -> Vec<String> {
    let Finding { killed_by, covered_by, covered_by_count, verdict, .. } = &judged.finding;
    let mut facts = Vec::from_iter(judged.finding.fault.clone());
    facts.extend(lost(&judged.finding));
    if !killed_by.is_empty() {
        facts.push(format!("detected by {}", names(killed_by, killed_by.len())));
    } else if !covered_by.is_empty() {
        facts.push(format!("run by {}", names(covered_by, *covered_by_count)));
    }
    if facts.is_empty() || !matches!(verdict, Verdict::Killed | Verdict::Survived) {
        facts.push(meaning(*verdict).to_owned());
    }
    facts.extend(blocked(&judged.finding));
    facts
}

pub fn lost(finding: &Finding) -> Option<String> {
    let killers = &finding.lost_killers;
    let sentence = || format!("before the change, detected by {}", names(killers, killers.len()));
    (!killers.is_empty()).then(sentence)
}

pub fn blocked(finding: &Finding) -> Option<String> {
    let attempts = finding.blocked.iter().map(|blocked| match blocked.kind {
        BlockedKind::Network => format!("address {}", blocked.target),
        BlockedKind::Socket => format!("socket {}", blocked.target),
        BlockedKind::File => format!("file {}", blocked.target),
    });
    let attempts: Vec<_> = attempts.collect();
    (!attempts.is_empty()).then(|| format!("tried to reach {}", names(&attempts, attempts.len())))
}

/// `12 mutants in 3.1s: 10 killed, 2 survived`.
pub fn counts(report: &Report) -> String {
    let mut sentence = count(report.mutants.len(), "mutant");
    let reused = report.mutants.iter().filter(|judged| judged.finding.reused).count();
    if reused > 0 {
        sentence += &format!(" ({reused} reused)");
    }
    sentence += &format!(" in {}", duration(report.seconds));
    let present = Verdict::ALL.into_iter().filter(|verdict| report.summary.count(*verdict) > 0);
    for (index, verdict) in present.enumerate() {
        let (separator, name) = (if index == 0 { ':' } else { ',' }, verdict.name());
        sentence += &format!("{separator} {} {name}", report.summary.count(verdict));
    }
    sentence
}

/// `83.3% (10 of 12 detected)`, and how that stands to `--min-score`.
pub fn score(report: &Report) -> String {
    let Score { score: Some(score), .. } = report.summary else {
        return "none, since no mutant was detected or missed".to_owned();
    };
    let detected = report.summary.detected();
    let scored = detected + report.summary.missed();
    // Rounded down, so that only a run without a miss shows 100.0.
    let tenths = 1000 * detected / scored.max(1);
    let sentence = format!("{}.{}% ({detected} of {scored} detected)", tenths / 10, tenths % 10);
    match report.min_score {
        Some(least) if score < least => format!("{sentence}, below the minimum of {least}%"),
        Some(least) => format!("{sentence}, which meets the minimum of {least}%"),
        None => sentence,
    }
}

/// Why the counts are not those of the whole project.
pub fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    if !report.complete {
        caveats.push("This run is incomplete: it stopped before every mutant was judged.".into());
    }
    if let Some(shard) = &report.shard {
        caveats.push(format!("This is shard {}/{} of a run.", shard.index, shard.count));
    }
    if report.of_change {
        caveats.push("Only what the change touches was tested.".into());
    }
    if report.only_missed {
        caveats.push("Only the misses of the last run were tested.".into());
    }
    caveats
}

/// The mutant and the grounds for its verdict, a line each.
pub fn message(judged: &Judged) -> String {
    let headline = format!("{}: {}", judged.finding.verdict.name(), judged.mutant.description());
    let lines = [headline].into_iter().chain(grounds(judged));
    Vec::from_iter(lines.map(|line| text::cut(&text::line(&line), 400).into_owned())).join("\n")
}
