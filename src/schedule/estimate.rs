//! Estimates the score of a whole run from a run that was cut short.
//!
//! Mutants start in the order of their ids, which are hashes. So those that have started are a
//! random sample, while those that have *finished* are not: slow mutants finish late.

use crate::model::{Estimate, Verdict};

/// 95% of a normal distribution lies within this many standard deviations.
const Z: f64 = 1.96;

#[derive(Clone, Copy, Default)]
struct Counts {
    detected: f64,
    missed: f64,
    open: f64,
    /// With those that are outside the score.
    all: f64,
}

impl Counts {
    fn with(mut self, verdict: &Option<Verdict>) -> Counts {
        match verdict {
            None => self.open += 1.0,
            Some(verdict) if verdict.is_detected() => self.detected += 1.0,
            Some(verdict) if verdict.is_missed() => self.missed += 1.0,
            Some(_) => {}
        }
        Counts { all: self.all + 1.0, ..self }
    }

    fn scored(&self) -> f64 {
        self.detected + self.missed + self.open
    }
}

/// The score and its interval, or `None` if nothing was detected or missed. `verdicts` holds all
/// mutants in the order of their ids. With `knows_unreached`, no open mutant is unreached.
pub fn estimate(verdicts: &[Option<Verdict>], knows_unreached: bool) -> Option<(f64, Estimate)> {
    use Verdict::{NotCompiled, Skipped, Unreached, Unviable};
    let is_exact = |it: &&Option<Verdict>| {
        knows_unreached && matches!(it, Some(Unreached | Unviable | NotCompiled | Skipped))
    };
    let (exact, sampled): (Vec<_>, Vec<_>) = verdicts.iter().partition(is_exact);
    let count = |verdicts: &[&Option<Verdict>]| {
        verdicts.iter().copied().fold(Counts::default(), Counts::with)
    };
    let (exact, whole) = (count(&exact), count(&sampled));
    if exact.missed + whole.detected + whole.missed == 0.0 {
        return None;
    }

    // A longer sample is surer, until it holds too many mutants without a verdict.
    let left = |sample: &Counts| (1.0 - sample.all / whole.all).sqrt();
    let doubt = |it: &Counts| it.open / it.scored() + Z * left(it) / it.scored().sqrt();
    let prefixes = sampled.iter().scan(Counts::default(), |so_far, it| {
        *so_far = so_far.with(it);
        Some(*so_far)
    });
    let samples = prefixes.filter(|it| it.detected + it.missed > 0.0);
    let (share, low, high, scored) = match samples.min_by(|a, b| doubt(a).total_cmp(&doubt(b))) {
        None => (0.5, 0.0, 1.0, whole.scored()),
        Some(it) => {
            let bound =
                |detected: f64, z: f64| wilson(detected / it.scored(), it.scored(), z * left(&it));
            let (low, high) = (bound(it.detected, -Z), bound(it.detected + it.open, Z));
            (it.detected / (it.detected + it.missed), low, high, whole.all * it.scored() / it.all)
        }
    };
    // Verdicts outside the sample are no fair evidence, but they limit what can still happen.
    let all = exact.missed + whole.scored();
    let (least, most) = (whole.detected / all, (whole.detected + whole.open) / all);
    let percent =
        |share: f64| 100.0 * (share * scored / (exact.missed + scored)).clamp(least, most);
    Some((percent(share), Estimate { low: percent(low), high: percent(high) }))
}

/// One end of Wilson's interval, which also holds for shares near 0 and 1.
fn wilson(share: f64, size: f64, z: f64) -> f64 {
    let spread = (share * (1.0 - share) / size + z * z / (4.0 * size * size)).sqrt();
    (share + z * z / (2.0 * size) + z * spread) / (1.0 + z * z / size)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Score;
    use Verdict::*;

    /// The true score, and the estimate once `started` mutants have started. The last survivors
    /// among them have not finished.
    fn cut_run(seed: u64, started: usize, knows_unreached: bool) -> (f64, (f64, Estimate)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let kinds =
            [Killed, Killed, Killed, Killed, Timeout, Survived, Survived, Unreached, Unviable];
        let truth: Vec<_> = (0..3000).map(|_| kinds[random.usize(..kinds.len())]).collect();
        let seen = |(at, &verdict): (usize, &Verdict)| {
            let is_free = knows_unreached && matches!(verdict, Unreached | Unviable);
            (is_free || at + if verdict == Survived { 10 } else { 0 } < started).then_some(verdict)
        };
        let seen: Vec<_> = truth.iter().enumerate().map(seen).collect();
        (Score::of(truth).score.unwrap(), estimate(&seen, knows_unreached).unwrap())
    }

    #[test]
    fn the_estimate_is_unbiased_and_its_interval_holds_the_truth_19_times_in_20() {
        for knows_unreached in [false, true] {
            let runs: Vec<_> = (0..200).map(|seed| cut_run(seed, 400, knows_unreached)).collect();
            let held = runs.iter().filter(|(truth, (_, it))| (it.low..=it.high).contains(truth));
            assert!(held.count() >= 186);
            let bias = runs.iter().map(|(truth, (score, _))| score - truth).sum::<f64>() / 200.0;
            assert!(bias.abs() < 0.6, "{bias}");
            assert!(runs.iter().all(|(_, (_, it))| it.high - it.low < 12.0));
        }
    }

    #[test]
    fn a_whole_run_leaves_no_doubt() {
        let (truth, (score, Estimate { low, high })) = cut_run(0, 4000, true);
        assert!([score, low, high].iter().all(|it| (it - truth).abs() < 1e-9));
    }

    #[test]
    fn without_a_sample_the_interval_spans_all_that_can_happen() {
        let found = estimate(&[None, Some(Unreached), None, None], true).unwrap().1;
        assert_eq!(found, Estimate { low: 0.0, high: 75.0 });
        assert_eq!(estimate(&[None, Some(Unviable)], true), None);
    }
}
