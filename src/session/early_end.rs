//! `--budget` and `--fail-fast`: ends a run early, as the user asked.

use crate::sandbox::Cancel;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// Of a budget, one part in this many is kept for writing the reports, up to `MOST_RESERVED`.
const RESERVED_SHARE: u32 = 10;
const MOST_RESERVED: Duration = Duration::from_millis(1500);
/// Enough mutants for an interval of four points either way, and few enough to build quickly.
const SMALLEST_SAMPLE: usize = 600;

#[derive(Clone)]
pub struct EarlyEnd {
    cancel: Cancel,
    has_come: Arc<AtomicBool>,
    started: Instant,
    budget: Option<Duration>,
    /// The timer stops when the last of these is dropped.
    _timer: mpsc::Sender<()>,
}

impl EarlyEnd {
    pub fn new(cancel: Cancel, started: Instant, budget: Option<Duration>) -> EarlyEnd {
        let ((_timer, dropped), has_come) = (mpsc::channel(), Arc::<AtomicBool>::default());
        if let Some(budget) = budget {
            let (cancel, has_come) = (cancel.clone(), has_come.clone());
            let work = budget - (budget / RESERVED_SHARE).min(MOST_RESERVED);
            std::thread::spawn(move || {
                let wait = dropped.recv_timeout(work.saturating_sub(started.elapsed()));
                if wait == Err(mpsc::RecvTimeoutError::Timeout) {
                    end(&cancel, &has_come);
                }
            });
        }
        EarlyEnd { cancel, has_come, started, budget, _timer }
    }

    pub fn end_now(&self) {
        end(&self.cancel, &self.has_come);
    }

    /// False if the run was not cancelled, or by someone else.
    pub fn has_come(&self) -> bool {
        self.has_come.load(Relaxed)
    }

    /// How many of the `open` mutants to build next, when this run has `judged` so many. Building
    /// more than can be judged would only use up the budget.
    pub fn next_sample(&self, open: usize, judged: usize) -> usize {
        let Some(budget) = self.budget else { return open };
        let spent = self.started.elapsed();
        let fitting = judged as f64 * budget.saturating_sub(spent).div_duration_f64(spent);
        // A larger build takes less time for each mutant, and one more build costs much.
        let sample = SMALLEST_SAMPLE.max(3 * fitting as usize);
        if open < 2 * sample { open } else { sample }
    }
}

fn end(cancel: &Cancel, has_come: &AtomicBool) {
    has_come.store(!cancel.is_cancelled() || has_come.load(Relaxed), Relaxed);
    cancel.cancel();
}

#[test]
fn under_a_budget_only_about_as_many_mutants_are_built_as_can_be_judged() {
    let (started, minute) = (Instant::now() - Duration::from_secs(60), Duration::from_secs(60));
    let sample = |budget, open, judged| {
        EarlyEnd::new(Cancel::default(), started, budget).next_sample(open, judged)
    };
    assert_eq!(sample(None, 50_000, 0), 50_000);
    assert_eq!([1000, 50_000].map(|open| sample(Some(11 * minute), open, 0)), [1000, 600]);
    assert!((17_000..=18_000).contains(&sample(Some(11 * minute), 50_000, 600)));
}
