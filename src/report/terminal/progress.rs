//! How far a run has come: a bar on a terminal, a line now and then in a log.

use crate::model::{Judged, Verdict};
use crate::report::words;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::HashMap;
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Progress {
    plan: Option<Plan>,
    verdicts: HashMap<String, Verdict>,
    missed: usize,
    /// When the first verdict that took tests came, and how many such have come since.
    pace: Option<(Instant, usize)>,
}

struct Plan {
    mutants: usize,
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    logged: Instant,
}

impl Progress {
    pub fn plan(&mut self, mutants: usize) {
        let style = ProgressStyle::with_template("     Testing [{bar:24}] {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(mutants as u64).with_style(style);
        let bar = bar.with_finish(ProgressFinish::AndClear);
        let plan = Some(Plan { mutants, bar, logged: Instant::now() });
        *self = Progress { plan, ..Progress::default() };
    }

    /// Gives the verdict that this one replaces.
    pub fn record(&mut self, Judged { mutant, finding }: &Judged) -> Option<Verdict> {
        let earlier = self.verdicts.insert(mutant.id.clone(), finding.verdict);
        self.missed += usize::from(finding.verdict.is_missed());
        self.missed -= usize::from(earlier.is_some_and(Verdict::is_missed));
        // The other verdicts come in bursts, and would promise too early an end.
        let tested = finding.verdict.is_detected() || finding.verdict == Verdict::Survived;
        if tested && !finding.reused {
            self.pace = Some(self.pace.map_or((Instant::now(), 0), |(since, n)| (since, n + 1)));
        }
        earlier
    }

    /// Redraws the bar, or gives a line for the log when one is due.
    pub fn tick(&mut self) -> Option<String> {
        let line = self.line(self.plan.as_ref()?.mutants);
        let Plan { bar, logged, .. } = self.plan.as_mut()?;
        if !bar.is_hidden() {
            bar.update(|state| state.set_pos(self.verdicts.len() as u64));
            bar.set_message(line);
            return None;
        }
        (logged.elapsed() >= LOG_INTERVAL && !self.verdicts.is_empty()).then(|| {
            *logged = Instant::now();
            line
        })
    }

    fn line(&self, mutants: usize) -> String {
        let done = self.verdicts.len();
        let line = format!("{done}/{mutants}, {} missed", self.missed);
        let Some((since, tested @ 3..)) = self.pace else { return line };
        let each = since.elapsed().as_secs_f64() / tested as f64;
        let left = each * mutants.saturating_sub(done) as f64;
        format!("{line}, about {} left", words::duration(left))
    }

    /// Takes the bar off the screen while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.plan {
            Some(plan) => plan.bar.suspend(print),
            None => print(),
        }
    }
}
