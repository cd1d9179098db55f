//! How long the rest of a stage will take.

use std::time::Duration;

/// Fewer steps than this, or less time, say little about the rest.
const FEWEST_STEPS: usize = 5;
const SHORTEST: Duration = Duration::from_secs(2);
/// The end that was last given stands until the pace points this much of the rest away from it.
const TOLERANCE: f64 = 0.15;

/// Times count from the start of the stage.
#[derive(Default)]
pub struct Pace {
    /// When the first step ended. What it took is left out, since it may hold the set-up.
    first: Option<Duration>,
    steps: usize,
    end: Option<Duration>,
}

impl Pace {
    pub fn steps(&mut self, now: Duration, count: usize) {
        match self.first {
            Some(_) => self.steps += count,
            None => self.first = (count > 0).then_some(now),
        }
    }

    pub fn left(&mut self, now: Duration, steps_left: usize) -> Option<Duration> {
        let spent = now - self.first?;
        if self.steps < FEWEST_STEPS || spent < SHORTEST || steps_left == 0 {
            return None;
        }
        let left = spent.mul_f64(steps_left as f64 / self.steps as f64);
        let stands = |end: &Duration| end.abs_diff(now + left) <= left.mul_f64(TOLERANCE);
        Some(*self.end.insert(self.end.filter(stands).unwrap_or(now + left)) - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The end that is given after each step, in seconds.
    fn ends(costs: &[u64]) -> Vec<Option<f64>> {
        let (mut pace, mut now) = (Pace::default(), Duration::ZERO);
        let end = |(done, cost): (usize, &u64)| {
            now += Duration::from_millis(*cost);
            pace.steps(now, 1);
            pace.left(now, costs.len() - done - 1).map(|left| (now + left).as_secs_f64())
        };
        costs.iter().enumerate().map(end).collect()
    }

    #[test]
    fn it_settles_although_one_step_in_ten_takes_thirty_times_as_long() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let costs =
                Vec::from_iter((0..2000).map(|_| if random.u8(..10) == 0 { 3000 } else { 100 }));
            let (ends, real) = (ends(&costs), costs.iter().sum::<u64>() as f64 / 1000.0);
            let middle = Vec::from_iter(ends[500..1500].iter().map(|end| end.unwrap()));
            assert!(middle.iter().all(|end| (end / real - 1.0).abs() < 0.35), "seed {seed}");
            assert!(middle.chunk_by(|a, b| a == b).count() <= 5, "seed {seed}");
        }
    }

    #[test]
    fn a_slow_first_step_does_not_count_and_a_few_steps_give_no_estimate() {
        let ends = ends(&[&[60_000][..], &[1000; 40]].concat());
        assert_eq!((ends[4], ends[5]), (None, Some(100.0)));
    }
}
