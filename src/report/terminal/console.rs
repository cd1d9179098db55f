//! Follows a run, and shows each miss as soon as it is known.

use super::misses::Misses;
use super::progress::Progress;
use super::{GOOD, WARN, labelled, print, summary};
use crate::model::{Event, Judged, Run};
use crate::report::text;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The terminal or log during a run. Stages, warnings and progress go to standard error; misses
/// and the summary to standard output.
#[derive(Default)]
pub struct Console {
    progress: Progress,
    misses: Misses,
    is_aside: bool,
}

impl Console {
    /// One that leaves standard output to a report.
    pub fn aside() -> Console {
        Console { is_aside: true, ..Console::default() }
    }

    pub fn event(&mut self, event: &Event) {
        match event {
            Event::Stage { verb, detail } => {
                self.end_burst();
                self.status(&format!("{GOOD}{verb:>12}{GOOD:#} {}\n", text::line(detail)));
            }
            Event::Progress { .. } => {}
            Event::TestOutput(output) => super::echo(output),
            Event::Planned { mutants } => self.progress.plan(*mutants),
            Event::Judged { judged, source } => self.judged(judged, source),
            Event::Warning(message) => self.status(&labelled(WARN, "warning", message)),
        }
    }

    /// Call about ten times a second.
    pub fn tick(&mut self) {
        let due = self.misses.tick();
        self.result(&due);
        if let Some(line) = self.progress.tick() {
            self.status(&format!("{GOOD}{:>12}{GOOD:#} {line}\n", "Judged"));
        }
    }

    /// Ends the progress bar and prints the summary, which points to `html`.
    pub fn summary(&mut self, run: &Run, html: &Path, timings: bool) {
        self.end_burst();
        (self.progress, self.misses) = Default::default();
        self.result(&summary::render(&run.report, html, timings));
    }

    fn judged(&mut self, judged: &Judged, source: &Arc<str>) {
        let earlier = self.progress.record(judged);
        if judged.finding.is_new_miss() && earlier != Some(judged.finding.verdict) {
            let due = self.misses.add(judged, source);
            self.result(&due);
        }
    }

    fn end_burst(&mut self) {
        let due = self.misses.end_burst();
        self.result(&due);
    }

    // A run goes on when nobody can watch it: its verdicts are in the report.
    fn status(&self, styled: &str) {
        let _ = self.progress.suspend(|| print(io::stderr(), styled));
    }

    fn result(&self, styled: &str) {
        if styled.is_empty() {
            return;
        } else if self.is_aside {
            return self.status(styled);
        }
        let _ = self.progress.suspend(|| print(io::stdout(), styled));
    }
}
