//! Shows the progress: a bar on a terminal, a line now and then in a log.

use super::meter::Reading;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(15);
const WITH_BAR: &str = "{prefix:>12} [{bar:24}] {wide_msg}";
const WITHOUT_BAR: &str = "{prefix:>12} {wide_msg}";

pub struct Gauge {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    logged: Instant,
}

impl Default for Gauge {
    fn default() -> Gauge {
        let bar =
            ProgressBar::no_length().with_style(style("")).with_finish(ProgressFinish::AndClear);
        Gauge { bar, logged: Instant::now() }
    }
}

impl Gauge {
    /// Redraws the bar, or gives the reading back when a line for the log is due.
    pub fn show(&mut self, reading: Reading) -> Option<Reading> {
        if self.bar.is_hidden() {
            let is_due = self.logged.elapsed() >= LOG_INTERVAL;
            self.logged = if is_due { Instant::now() } else { self.logged };
            return is_due.then_some(reading);
        }
        let (done, total) = reading.share.unwrap_or_default();
        self.bar.set_style(style(if total > 0 { WITH_BAR } else { WITHOUT_BAR }));
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        self.bar.set_prefix(reading.verb);
        self.bar.set_message(reading.text);
        None
    }

    /// Takes the bar off the screen while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}
