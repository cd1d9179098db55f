//! Follows a run, and shows each miss as soon as it is known.

use super::gauge::Gauge;
use super::meter::{Meter, Reading};
use super::misses::Misses;
use super::{GOOD, WARN, labelled, print, summary};
use crate::model::{Event, Judged, Run, Status};
use crate::report::{Messages, text};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The terminal or log during a run. Stages, warnings and progress go to standard error; misses
/// and the summary to standard output.
#[derive(Default)]
pub struct Console {
    /// When it first heard of this run.
    started: Option<Instant>,
    budget: Option<Duration>,
    meter: Meter,
    gauge: Gauge,
    misses: Misses,
    is_aside: bool,
    messages: Option<Messages>,
}

impl Console {
    /// One that leaves standard output to a report.
    pub fn aside() -> Console {
        Console { is_aside: true, ..Console::default() }
    }

    /// One that gives standard output to `--message-format json`.
    pub fn with_messages(messages: Messages) -> Console {
        Console { messages: Some(messages), ..Console::aside() }
    }

    /// One whose runs end within this time, however much is left.
    pub fn within(self, budget: Option<Duration>) -> Console {
        Console { budget, ..self }
    }

    pub fn event(&mut self, event: &Event) {
        let now = self.now();
        match event {
            Event::Stage { verb, detail } => {
                self.end_burst();
                let detail = text::line(detail);
                self.status(&format!("{GOOD}{verb:>12}{GOOD:#} {detail}\n"));
                self.meter.stage(now, verb, detail.into());
            }
            Event::Progress { done, total } => self.meter.steps(now, *done, *total),
            Event::TestOutput(output) => super::echo(output),
            Event::Planned { mutants } => self.meter.plan(*mutants),
            Event::Judged { judged, source } => self.judged(now, judged, source),
            Event::Warning(message) => self.status(&labelled(WARN, "warning", message)),
        }
    }

    /// Call about ten times a second.
    pub fn tick(&mut self) {
        let due = self.misses.tick();
        self.result(&due);
        let now = self.now();
        let reading = self.meter.read(now, self.budget);
        if let Some(Reading { verb, text, .. }) = reading.and_then(|it| self.gauge.show(it)) {
            self.status(&format!("{GOOD}{verb:>12}{GOOD:#} {text}\n"));
        }
    }

    /// Ends the progress bar and prints the summary, which points to `html`.
    pub fn summary(&mut self, run: &Run, html: &Path, timings: bool) {
        self.end_burst();
        (self.meter, self.gauge, self.misses) = Default::default();
        self.result(&summary::render(&run.report, html, timings));
        self.message(|messages| messages.summary(run));
    }

    /// Call last in each run, however it ended. The console is then ready for another.
    pub fn finish(&mut self, ending: &anyhow::Result<Status>) {
        (self.meter, self.gauge, self.misses) = Default::default();
        self.started = None;
        let error = ending.as_ref().err().map(|error| format!("{error:#}"));
        let success = matches!(ending, Ok(Status::Passed));
        self.message(|messages| messages.finished(success, error.as_deref()));
    }

    fn now(&mut self) -> Duration {
        self.started.get_or_insert_with(Instant::now).elapsed()
    }

    fn judged(&mut self, now: Duration, judged: &Judged, source: &Arc<str>) {
        self.message(|messages| messages.judged(judged, source));
        let earlier = self.meter.record(now, judged);
        if judged.finding.is_new_miss() && earlier != Some(judged.finding.verdict) {
            let due = self.misses.add(judged, source);
            self.result(&due);
        }
    }

    fn end_burst(&mut self) {
        let due = self.misses.end_burst();
        self.result(&due);
    }

    fn message(&mut self, lines: impl FnOnce(&mut Messages) -> String) {
        if let Some(lines) = self.messages.as_mut().map(lines).filter(|it| !it.is_empty()) {
            let _ = self.gauge.suspend(|| print(io::stdout(), &lines));
        }
    }

    // A run goes on when nobody can watch it: its verdicts are in the report.
    fn status(&self, styled: &str) {
        let _ = self.gauge.suspend(|| print(io::stderr(), styled));
    }

    fn result(&self, styled: &str) {
        if styled.is_empty() {
            return;
        } else if self.is_aside {
            return self.status(styled);
        }
        let _ = self.gauge.suspend(|| print(io::stdout(), styled));
    }
}
