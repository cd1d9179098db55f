use super::turns::WAITED;
use crate::model::{Event, Timing};
use std::sync::Mutex;
use std::time::Instant;

/// Where a run says what it does and how long that takes.
pub struct Watch {
    tell: Box<dyn Fn(Event) + Send + Sync>,
    timings: Mutex<Vec<Timing>>,
    /// Print what tests say under a mutant.
    pub echo: bool,
}

impl Watch {
    pub fn new(echo: bool, tell: impl Fn(Event) + Send + Sync + 'static) -> Watch {
        Watch { tell: Box::new(tell), timings: Mutex::default(), echo }
    }

    pub fn tell(&self, event: Event) {
        (self.tell)(event);
    }

    pub fn stage(&self, verb: &'static str, detail: impl Into<String>) {
        self.tell(Event::Stage { verb, detail: detail.into() });
    }

    pub fn warn(&self, text: impl Into<String>) {
        self.tell(Event::Warning(text.into()));
    }

    pub fn time<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let (start, waited) = (Instant::now(), WAITED.get());
        let result = work();
        let mut timings = self.timings.lock().expect("no worker panics");
        let seconds = start.elapsed().saturating_sub(WAITED.get() - waited).as_secs_f64();
        match timings.iter_mut().find(|timing| timing.stage == stage) {
            Some(timing) => timing.seconds += seconds,
            None => timings.push(Timing { stage: stage.into(), seconds }),
        }
        result
    }

    pub fn timings(&self) -> Vec<Timing> {
        self.timings.lock().expect("no worker panics").clone()
    }
}
