//! Where a run says what it does, and how long that takes.

use crate::model::{Event, Timing};
use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

thread_local! {
    static UNTIMED: Cell<Duration> = Cell::default();
}

#[derive(Clone)]
pub struct Progress {
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    clocks: Arc<Mutex<Vec<Clock>>>,
}

/// The time of one stage, in which several threads may be at once.
struct Clock {
    stage: String,
    summed: Duration,
    wall: Duration,
    threads: usize,
    /// When the first of those threads came.
    since: Instant,
}

impl Clock {
    fn new(stage: &str, now: Instant) -> Clock {
        let (summed, wall) = Default::default();
        Clock { stage: stage.into(), summed, wall, threads: 0, since: now }
    }

    fn enter(&mut self, now: Instant) {
        self.since = if self.threads == 0 { now } else { self.since };
        self.threads += 1;
    }

    fn leave(&mut self, now: Instant, worked: Duration) {
        (self.threads, self.summed) = (self.threads.saturating_sub(1), self.summed + worked);
        if self.threads == 0 {
            self.wall += now - self.since;
        }
    }
}

impl Progress {
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Progress {
        Progress { listener: Arc::new(listener), clocks: Arc::default() }
    }

    pub fn emit(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn stage(&self, verb: &'static str, detail: impl Into<String>) {
        self.emit(Event::Stage { verb, detail: detail.into() });
    }

    pub fn warn(&self, text: impl Into<String>) {
        self.emit(Event::Warning(text.into()));
    }

    pub fn time<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let (start, untimed) = (Instant::now(), UNTIMED.get());
        self.clock(stage, Clock::enter);
        let result = work();
        let worked = start.elapsed().saturating_sub(UNTIMED.get() - untimed);
        self.clock(stage, |clock, now| clock.leave(now, worked));
        result
    }

    fn clock(&self, stage: &str, change: impl FnOnce(&mut Clock, Instant)) {
        let (mut clocks, now) = (self.clocks.lock().expect("no worker panics"), Instant::now());
        match clocks.iter_mut().find(|clock| clock.stage == stage) {
            Some(clock) => change(clock, now),
            None => change(clocks.push_mut(Clock::new(stage, now)), now),
        }
    }

    /// The timings since the last call.
    pub fn take_timings(&self) -> Vec<Timing> {
        let timing = |Clock { stage, summed, wall, .. }| Timing {
            stage,
            seconds: summed.as_secs_f64(),
            wall: Some(wall.as_secs_f64()),
        };
        self.clocks.lock().expect("no worker panics").drain(..).map(timing).collect()
    }
}

/// Keeps a wait out of the stage that this thread is timing.
pub fn untimed(wait: impl FnOnce()) {
    let start = Instant::now();
    wait();
    UNTIMED.set(UNTIMED.get() + start.elapsed());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_workers_share_counts_once_on_the_wall_and_a_gap_not_at_all() {
        let (start, seconds) = (Instant::now(), Duration::from_secs);
        let mut clock = Clock::new("tests", start);
        clock.enter(start);
        clock.enter(start + seconds(1));
        clock.leave(start + seconds(3), seconds(3));
        clock.leave(start + seconds(4), seconds(3));
        clock.enter(start + seconds(10));
        clock.leave(start + seconds(11), seconds(1));
        assert_eq!((clock.wall, clock.summed), (seconds(5), seconds(7)));
    }
}
