//! Follows a run, and shows each miss as soon as it is known.

use super::progress::Progress;
use super::{GOOD, WARN, diagnostic, labelled, print, summary};
use crate::model::{Event, Judged, Run, Verdict};
use crate::report::text;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// Counted apart, so that unreached code, which is known first, leaves room for the survivors.
const MOST_UNREACHED: usize = 15;
const MOST_OTHERS: usize = 50;

/// The terminal or log during a run. Stages, warnings and progress go to standard error; misses
/// and the summary to standard output.
#[derive(Default)]
pub struct Console {
    progress: Progress,
    /// Held back until the burst of `unreached` verdicts ends.
    unreached: Vec<Unreached>,
    burst_goes_on: bool,
    unreached_entries: usize,
    other_entries: usize,
    told_of_cut: bool,
    is_aside: bool,
}

/// The unreached mutants of one function.
struct Unreached {
    first: Judged,
    source: Arc<str>,
    mutants: usize,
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
            Event::Planned { mutants } => self.progress.plan(*mutants),
            Event::Judged { judged, source } => self.judged(judged, source),
            Event::Warning(message) => self.status(&labelled(WARN, "warning", message)),
        }
    }

    /// Call about ten times a second.
    pub fn tick(&mut self) {
        if !std::mem::take(&mut self.burst_goes_on) {
            self.end_burst();
        }
        if let Some(line) = self.progress.tick() {
            self.status(&format!("{GOOD}{:>12}{GOOD:#} {line}\n", "Judged"));
        }
    }

    /// Ends the progress bar and prints the summary, which points to `html`.
    pub fn summary(&mut self, run: &Run, html: &Path, timings: bool) {
        self.end_burst();
        self.progress = Progress::default();
        self.result(&summary::render(&run.report, html, timings));
    }

    fn judged(&mut self, judged: &Judged, source: &Arc<str>) {
        let Judged { mutant, finding } = judged;
        let earlier = self.progress.record(judged);
        if !finding.is_new_miss() || earlier == Some(finding.verdict) {
            return;
        }
        if finding.verdict != Verdict::Unreached || !finding.lost_killers.is_empty() {
            self.end_burst();
            self.other_entries += 1;
            return match self.other_entries {
                ..=MOST_OTHERS => self.result(&diagnostic::miss(judged, source)),
                _ => self.tell_of_cut(),
            };
        }
        self.burst_goes_on = true;
        let same_function = |held: &&mut Unreached| {
            held.first.mutant.function == mutant.function && held.first.mutant.file == mutant.file
        };
        if let Some(held) = self.unreached.iter_mut().find(same_function) {
            held.mutants += 1;
            return;
        }
        self.unreached_entries += 1;
        if self.unreached_entries <= MOST_UNREACHED {
            let (first, source) = (judged.clone(), source.clone());
            self.unreached.push(Unreached { first, source, mutants: 1 });
        }
    }

    fn end_burst(&mut self) {
        for Unreached { first, source, mutants } in std::mem::take(&mut self.unreached) {
            self.result(&match mutants {
                1 => diagnostic::miss(&first, &source),
                _ => diagnostic::unreached(&first, &source, mutants),
            });
        }
        if self.unreached_entries > MOST_UNREACHED {
            self.tell_of_cut();
        }
    }

    fn tell_of_cut(&mut self) {
        if !std::mem::replace(&mut self.told_of_cut, true) {
            self.result("Not every miss is shown here; report.html will hold them all.\n\n");
        }
    }

    // A run goes on when nobody can watch it: its verdicts are in the report.
    fn status(&self, styled: &str) {
        let _ = self.progress.suspend(|| print(io::stderr(), styled));
    }

    fn result(&self, styled: &str) {
        if self.is_aside {
            return self.status(styled);
        }
        let _ = self.progress.suspend(|| print(io::stdout(), styled));
    }
}
