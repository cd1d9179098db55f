//! The phrases that all formats share. They may hold users' text, which each format escapes.

use super::text;
use crate::model::{
    BlockedKind, Finding, Judged, Mutant, Report, Score, Timing, Verdict, Why, WhyKind,
};

pub const SUGGESTED: &str = "Suggested test (it pins today's behaviour)";

pub use crate::model::count;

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
    } else if !covered_by.is_empty() && judged.finding.closest_test.is_none() {
        facts.push(match *covered_by_count {
            ..=3 => format!("run by {}", names(covered_by, *covered_by_count)),
            many => format!("run by {many} tests"),
        });
    }
    let advice = advice(&judged.finding);
    let says_nothing = facts.is_empty() && advice.is_empty();
    if says_nothing || !matches!(verdict, Verdict::Killed | Verdict::Survived) {
        facts.push(meaning(*verdict).to_owned());
    }
    facts.extend(advice);
    facts.extend(blocked(&judged.finding));
    facts
}

/// What a test for a miss needs and where it belongs, a fact a line.
pub fn advice(finding: &Finding) -> Vec<String> {
    let why = finding.why.as_ref().map(|Why { kind, text }| match kind {
        WhyKind::NoInput => format!("missing input: {text}"),
        WhyKind::NoCheck => format!("missing check: {text}"),
    });
    let reached = finding.nearest_reached.as_ref();
    let reached =
        reached.map(|it| format!("nearest code that a test runs: {}:{}", it.file, it.line));
    let test = finding.closest_test.as_ref();
    let test = test.map(|it| format!("closest test: {} at {}:{}", it.name, it.file, it.line));
    [why, reached, test].into_iter().flatten().collect()
}

/// The label for the place of a mutant. A deletion has none.
pub fn replacement(mutant: &Mutant) -> Option<String> {
    let text = text::line(mutant.replacement.trim());
    (!text.is_empty()).then(|| format!("replaced with `{}`", text::cut(&text, 80)))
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

/// Rounded down, so that only a run without a miss shows 100.0. The hair keeps 29% from being 28.9%.
pub fn percent(score: f64) -> String {
    format!("{:.1}%", (score * 10.0 + 1e-9).floor() / 10.0)
}

/// What stands behind the score: `10 of 12 detected`, or the interval of an estimate.
pub fn basis(summary: &Score) -> String {
    match summary.estimate {
        // Rounded outwards, so that the interval holds at least what it did.
        Some(it) => format!("95% interval {:.0}% to {:.0}%", it.low.floor(), it.high.ceil()),
        None => {
            format!("{} of {} detected", summary.detected(), summary.detected() + summary.missed())
        }
    }
}

/// `83.3% (10 of 12 detected)`, and how that stands to `--min-score`.
pub fn score(report: &Report) -> String {
    let Score { score: Some(score), estimate, .. } = report.summary else {
        return match report.summary.detected() + report.summary.missed() {
            0 => "none, since no mutant was detected or missed".to_owned(),
            _ => "none, since too few mutants were tested for an estimate".to_owned(),
        };
    };
    let about = if estimate.is_some() { "about " } else { "" };
    let sentence = format!("{about}{} ({})", percent(score), basis(&report.summary));
    match report.min_score {
        Some(least) if score < least => format!("{sentence}, below the minimum of {least}%"),
        Some(least) => format!("{sentence}, which meets the minimum of {least}%"),
        None => sentence,
    }
}

/// A table's rows, from its heading on: wall time, worker time and stage. Only a stage whose workers
/// were timed one by one has the second. Stages can overlap.
pub fn timings(report: &Report) -> Vec<[String; 3]> {
    let time = |seconds: Option<f64>| seconds.map_or(String::new(), |it| format!("{it:.2}s"));
    let stage = |Timing { stage, seconds, wall }: &Timing| {
        let differs = |summed: &f64| wall.is_none_or(|wall| (summed - wall).abs() >= 0.01);
        [time(*wall), time(Some(*seconds).filter(differs)), text::line(stage).into()]
    };
    let heading = ["wall", "workers", ""].map(String::from);
    let whole = [time(Some(report.seconds)), String::new(), "the whole run".into()];
    [heading].into_iter().chain(report.timings.iter().map(stage)).chain([whole]).collect()
}

/// Why the counts are not those of the whole project.
pub fn caveats(report: &Report) -> Vec<String> {
    let mut caveats = Vec::new();
    if !report.complete {
        caveats.push(match (report.mutants.len(), report.planned) {
            (judged, planned) if judged < planned => format!(
                "This run is incomplete: it judged {judged} of {}. The next run goes on from there.",
                count(planned, "mutant")
            ),
            _ => "This run is incomplete: it stopped before every mutant was judged.".into(),
        });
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

/// `survived: replace + with - in total`.
pub fn headline(judged: &Judged) -> String {
    format!("{}: {}", judged.finding.verdict.name(), judged.mutant.description())
}

/// The mutant and the grounds for its verdict, a line each.
pub fn message(judged: &Judged) -> String {
    let lines = [headline(judged)].into_iter().chain(grounds(judged));
    Vec::from_iter(lines.map(|line| text::cut(&text::line(&line), 400).into_owned())).join("\n")
}
