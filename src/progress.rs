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
    timings: Arc<Mutex<Vec<Timing>>>,
}

impl Progress {
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Progress {
        Progress { listener: Arc::new(listener), timings: Arc::default() }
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
        let result = work();
        let mut timings = self.timings.lock().expect("no worker panics");
        let seconds = start.elapsed().saturating_sub(UNTIMED.get() - untimed).as_secs_f64();
        match timings.iter_mut().find(|timing| timing.stage == stage) {
            Some(timing) => timing.seconds += seconds,
            None => timings.push(Timing { stage: stage.into(), seconds }),
        }
        result
    }

    /// The timings since the last call.
    pub fn take_timings(&self) -> Vec<Timing> {
        std::mem::take(&mut self.timings.lock().expect("no worker panics"))
    }
}

/// Keeps a wait out of the stage that this thread is timing.
pub fn untimed(wait: impl FnOnce()) {
    let start = Instant::now();
    wait();
    UNTIMED.set(UNTIMED.get() + start.elapsed());
}
