use super::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What the verdicts say about a run, or about a part of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Every verdict has an entry.
    #[serde(flatten)]
    counts: BTreeMap<Verdict, usize>,
    /// Detected of detected and missed, in percent; `None` if there are neither. With an
    /// `estimate`, it is the estimate of the whole run's score and need not follow from the counts.
    pub score: Option<f64>,
    /// Of an incomplete run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Estimate>,
}

/// The 95% interval of an estimated score, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub low: f64,
    pub high: f64,
}

impl Score {
    pub fn of(verdicts: impl IntoIterator<Item = Verdict>) -> Score {
        let mut counts = BTreeMap::from(Verdict::ALL.map(|verdict| (verdict, 0)));
        for verdict in verdicts {
            *counts.entry(verdict).or_default() += 1;
        }
        let mut score = Score { counts, score: None, estimate: None };
        let (detected, missed) = (score.detected(), score.missed());
        if detected + missed > 0 {
            score.score = Some(100.0 * detected as f64 / (detected + missed) as f64);
        }
        score
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.sum(|other| other == verdict)
    }

    pub fn detected(&self) -> usize {
        self.sum(Verdict::is_detected)
    }

    pub fn missed(&self) -> usize {
        self.sum(Verdict::is_missed)
    }

    fn sum(&self, counts: impl Fn(Verdict) -> bool) -> usize {
        let wanted = self.counts.iter().filter(|(verdict, _)| counts(**verdict));
        wanted.map(|(_, count)| count).sum()
    }
}
