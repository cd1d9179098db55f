//! Tells that a job will pass a time limit, long before it does. Limits can then be generous to
//! code that is only slow, since most real hangs do not wait for them.

use super::cycle;
use super::sleepers::{self, Sleeper, Threads, WaitingCall};
use crate::sandbox::{Job, Limit, Limits, Usage};
use std::time::Duration;

/// Threads are read one by one, so only equal samples show that all slept at once.
const EQUAL_SAMPLES: u32 = 3;
/// A search for a circle is repeated when the job has computed this many times as long.
const BACK_OFF: u32 = 8;

pub struct Foresight {
    is_on: bool,
    next_search: Option<Duration>,
    /// The threads at the last sample if all slept, and how many samples have been like it.
    asleep: (Vec<Sleeper>, u32),
    /// The waits that a search for a circle broke into.
    interrupted: Vec<WaitingCall>,
}

impl Foresight {
    pub fn new(job: &Job) -> Foresight {
        Foresight {
            is_on: job.foresee,
            next_search: job.suspect_after,
            asleep: (Vec::new(), 0),
            interrupted: Vec::new(),
        }
    }

    /// Takes each sample of the job's threads.
    pub fn look(
        &mut self,
        threads: Threads,
        processes: &[i32],
        usage: &Usage,
        limits: &Limits,
    ) -> Option<Limit> {
        let (before, equal) = std::mem::take(&mut self.asleep);
        let interrupted = self.interrupted.clone();
        let stay_asleep = |threads: &Threads, left: Duration| {
            threads.asleep.iter().all(|it| it.outlasts(usage.wall, left, &interrupted))
                && !processes.iter().any(|&process| sleepers::has_timer(process, left))
                && !sleepers::packets_are_due()
        };
        // A timer or a packet may have come and gone since the threads were read.
        let still_sleep = |threads: &Threads| Threads::of(processes).asleep == threads.asleep;
        if !self.is_on {
            None
        } else if threads.all_sleep() {
            let equal = if threads.asleep == before { equal + 1 } else { 1 };
            let is_stuck = equal % EQUAL_SAMPLES == 0
                && stay_asleep(&threads, limits.idle?.saturating_sub(usage.idle))
                && still_sleep(&threads);
            self.asleep = (threads.asleep, equal);
            is_stuck.then_some(Limit::Wall)
        } else if let ([thread], true) = (&threads.awake[..], usage.cpu >= self.next_search?) {
            self.next_search = Some(usage.cpu * BACK_OFF);
            let left = limits.cpu.or(limits.wall)?.saturating_sub(usage.cpu);
            let is_endless =
                stay_asleep(&threads, left) && cycle::repeats(*thread, &mut self.interrupted);
            (is_endless && still_sleep(&threads)).then_some(Limit::Cpu)
        } else {
            None
        }
    }
}
