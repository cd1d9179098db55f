//! How far a run has come, in words. The caller keeps the clock.

use super::pace::Pace;
use crate::model::{Judged, Verdict};
use crate::report::words;
use std::collections::HashMap;
use std::time::Duration;

#[derive(Default)]
pub struct Meter {
    stage: Option<Stage>,
    planned: usize,
    verdicts: HashMap<String, Verdict>,
    missed: usize,
}

struct Stage {
    verb: &'static str,
    detail: String,
    began: Duration,
    /// Done and total, where the stage counts steps of its own.
    steps: Option<(usize, usize)>,
    step_pace: Pace,
    /// Verdicts have come in this stage.
    judges: bool,
    verdict_pace: Pace,
}

#[derive(Debug, PartialEq)]
pub struct Reading {
    pub verb: &'static str,
    /// Done and total, if the stage has a measure.
    pub share: Option<(usize, usize)>,
    pub text: String,
}

impl Meter {
    pub fn stage(&mut self, now: Duration, verb: &'static str, detail: String) {
        let (steps, step_pace, judges, verdict_pace) = Default::default();
        self.stage =
            Some(Stage { verb, detail, began: now, steps, step_pace, judges, verdict_pace });
    }

    /// Counts anew, up to this many verdicts.
    pub fn plan(&mut self, mutants: usize) {
        *self = Meter { stage: self.stage.take(), planned: mutants, ..Meter::default() };
    }

    pub fn steps(&mut self, now: Duration, done: usize, total: usize) {
        let Some(stage) = &mut self.stage else { return };
        // Workers may report out of turn.
        let before = stage.steps.map_or(0, |(done, _)| done);
        stage.step_pace.steps(now, done.saturating_sub(before));
        stage.steps = Some((done.max(before), total));
    }

    /// Gives the verdict that this one replaces.
    pub fn record(
        &mut self,
        now: Duration,
        Judged { mutant, finding }: &Judged,
    ) -> Option<Verdict> {
        let earlier = self.verdicts.insert(mutant.id.clone(), finding.verdict);
        self.missed += usize::from(finding.verdict.is_missed());
        self.missed -= usize::from(earlier.is_some_and(Verdict::is_missed));
        if let Some(stage) = self.stage.as_mut().filter(|_| !finding.reused) {
            // The other verdicts come in bursts, and would promise too early an end.
            let was_tested = finding.verdict.is_detected() || finding.verdict == Verdict::Survived;
            stage.verdict_pace.steps(now, usize::from(was_tested && earlier.is_none()));
            stage.judges |= was_tested;
        }
        earlier
    }

    pub fn read(&mut self, now: Duration, budget: Option<Duration>) -> Option<Reading> {
        let Stage { verb, detail, began, steps, step_pace, judges, verdict_pace } =
            self.stage.as_mut()?;
        let judged = self.verdicts.len();
        let (share, text, pace) = match *steps {
            _ if *judges && judged <= self.planned => {
                let text = format!("{judged}/{} mutants, {} missed", self.planned, self.missed);
                (Some((judged, self.planned)), text, verdict_pace)
            }
            // Steps need not be what `detail` counts: a baseline has more runs than tests.
            Some((done, total)) => {
                (*steps, format!("{detail}: {}%", 100 * done / total.max(1)), step_pace)
            }
            None => (None, detail.clone(), step_pace),
        };
        let time = match share.and_then(|(done, total)| pace.left(now, total.saturating_sub(done)))
        {
            Some(left) if let Some(end) = budget.filter(|end| *end < now + left) => {
                format!("the budget ends in {}", roughly(end.saturating_sub(now)))
            }
            Some(left) => format!("about {} left", roughly(left)),
            None => format!("{} so far", words::duration((now - *began).as_secs_f64())),
        };
        Some(Reading { verb, share, text: format!("{text}, {time}") })
    }
}

/// No more digits than an estimate deserves.
fn roughly(left: Duration) -> String {
    match left.as_secs() + 1 {
        seconds @ ..=10 => format!("{seconds}s"),
        seconds @ ..=90 => format!("{}s", seconds.next_multiple_of(5)),
        seconds @ ..=5400 => format!("{}m", (seconds + 30) / 60),
        seconds => format!("{:.1}h", seconds as f64 / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Engine, Finding, Mutant};

    fn at(seconds: usize) -> Duration {
        Duration::from_secs(seconds as u64)
    }

    fn judge(meter: &mut Meter, second: usize, id: usize, verdict: Verdict) {
        let mutant = Mutant { id: id.to_string(), ..Mutant::default() };
        meter
            .record(at(second), &Judged { mutant, finding: Finding::new(verdict, Engine::Switch) });
    }

    #[test]
    fn each_stage_tells_of_itself() {
        let mut meter = Meter::default();
        let said = |meter: &mut Meter, second| meter.read(at(second), None).unwrap().text;
        meter.plan(300);
        meter.stage(at(1), "Building", "300 mutants at once".into());
        assert_eq!(said(&mut meter, 71), "300 mutants at once, 1m 10s so far");

        meter.stage(at(100), "Running", "50 tests unmutated".into());
        (1..=10).for_each(|done| meter.steps(at(100 + done), done, 50));
        assert_eq!(said(&mut meter, 110), "50 tests unmutated: 20%, about 45s left");

        meter.stage(at(200), "Testing", "300 mutants".into());
        (0..100).for_each(|id| judge(&mut meter, 200, id, Verdict::Unreached));
        (0..20).for_each(|n| judge(&mut meter, 201 + n, 100 + n, Verdict::Killed));
        assert_eq!(said(&mut meter, 220), "120/300 mutants, 100 missed, about 3m left");
        assert!(meter.read(at(220), Some(at(240))).unwrap().text.ends_with("budget ends in 25s"));

        meter.stage(at(400), "Testing", "8 mutants at the merge base".into());
        meter.steps(at(401), 1, 8);
        assert_eq!(said(&mut meter, 412), "8 mutants at the merge base: 12%, 12s so far");
    }
}
