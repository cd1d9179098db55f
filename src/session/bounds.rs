//! Keeps the results small. Each mutant gets an equal share, so a large run keeps less of each.

use crate::judge::Judgement;

/// For all mutants together. Evidence and names each stand in more than one file.
const LOG_BYTES: usize = 2 << 20;
const EVIDENCE_BYTES: usize = 1 << 20;
const NAME_BYTES: usize = 3 << 20;
const FEWEST_NAMES: usize = 3;

/// Shortens one judgement of a run of this many mutants.
pub fn apply(Judgement { finding, log, .. }: &mut Judgement, mutants: usize) {
    shorten(log, (LOG_BYTES / mutants).clamp(256, 16 << 10));
    if let Some(evidence) = &mut finding.evidence {
        shorten(evidence, (EVIDENCE_BYTES / mutants).clamp(256, 1000));
    }
    let mut bytes = 0;
    let fitting = finding.covered_by.iter().take_while(|name| {
        bytes += name.len();
        bytes <= NAME_BYTES / mutants
    });
    let count = fitting.count().max(FEWEST_NAMES);
    finding.covered_by.truncate(count);
}

/// Keeps the start and the end.
fn shorten(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        let head = text.floor_char_boundary(bytes / 2);
        text.replace_range(head..text.ceil_char_boundary(text.len() - bytes / 2), "\n[…]\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Engine, Verdict};

    fn bounded(mutants: usize) -> Judgement {
        let mut judgement =
            Judgement::untried(Verdict::Survived, Engine::Switch, Some("é".repeat(5000)));
        judgement.log = format!("start{}end", "é".repeat(50_000));
        judgement.finding.covered_by = vec!["t".repeat(60); 100];
        apply(&mut judgement, mutants);
        judgement
    }

    #[test]
    fn a_small_run_keeps_every_name_and_both_ends_of_a_log() {
        let Judgement { finding, log, .. } = bounded(100);
        assert_eq!(finding.covered_by.len(), 100);
        assert!(log.starts_with("start") && log.ends_with("end") && log.len() < 17 << 10);
    }

    #[test]
    fn five_thousand_wordy_misses_take_under_8_mib() {
        let Judgement { finding, log, .. } = bounded(5000);
        let bytes = log.len() + finding.evidence.unwrap().len() + finding.covered_by.concat().len();
        assert!(bytes * 5000 < 8 << 20, "{bytes}");
    }

    #[test]
    fn each_share_lies_between_its_bounds() {
        let sizes = |mutants| {
            let Judgement { finding, log, .. } = bounded(mutants);
            let mark = "\n[…]\n".len();
            (log.len() - mark, finding.evidence.unwrap().len() - mark, finding.covered_by.len())
        };
        assert_eq!(
            [1, 2048, 100_000].map(sizes),
            [(16382, 1000, 100), (1022, 512, 25), (254, 256, 3)]
        );
        let mut fitting = "abcd".to_owned();
        shorten(&mut fitting, 4);
        assert_eq!(fitting, "abcd");
    }
}
