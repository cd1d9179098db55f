//! Runs tests with one switch on.

use crate::baseline::Baseline;
use crate::board::Setting;
use crate::harness::TestRunner;
use crate::judge::{Attempt, Batch, End, Executor, Judgement, Purpose, RunRequest};
use crate::workers::{Resources, Worker};
use anyhow::Result;
use nsmut_mutators::weave::Switch;
use std::sync::Arc;

/// Sixteen times the stack of a test's thread.
const LARGE_STACK_KIB: usize = 32 << 10;
const OVERFLOW: &str = "has overflowed its stack";

pub struct SwitchedMutant<'a> {
    pub runner: &'a TestRunner,
    pub worker: &'a mut Worker,
    pub baseline: &'a Baseline,
    pub switch: Switch,
    /// Its hits for each second of CPU, once a test has passed a limit.
    pub rate: Option<f64>,
}

impl SwitchedMutant<'_> {
    /// Woven frames are larger, so a stack that overflows here may hold in the plain patch. Not so
    /// if a far larger one overflows too.
    pub fn may_owe_to_frames(&mut self, judgement: &Judgement) -> Result<bool> {
        let Some(&test) = judgement.credited.first().filter(|_| judgement.log.contains(OVERFLOW))
        else {
            return Ok(false);
        };
        let Baseline { built, list, .. } = self.baseline;
        let (mut built, batch) = (built.clone(), &Batch::of(list, test));
        let launch = &mut Arc::make_mut(&mut built.programs[batch.group]).launch;
        launch.env.insert("RUST_MIN_STACK".into(), (LARGE_STACK_KIB << 10).to_string());
        let with_room = format!("ulimit -s {} && exec \"$@\"", 4 * LARGE_STACK_KIB);
        launch.command.splice(0..0, ["sh".into(), "-c".into(), with_room, "sh".into()]);
        let request = RunRequest { purpose: Purpose::Confirm, ..RunRequest::unmutated(batch) };
        let setting = self.on(u64::MAX);
        Ok(!self.runner.run(self.worker, &built, list, request, setting)?.0.log.contains(OVERFLOW))
    }

    fn on(&self, most_hits: u64) -> Setting {
        Setting::On { site: self.switch.site, arm: self.switch.arm, most_hits }
    }
}

impl Executor for SwitchedMutant<'_> {
    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        let Baseline { built, list, reach, .. } = self.baseline;
        let setting = match (request.purpose, reach.hits(self.switch.site, request.batch)) {
            (Purpose::Baseline { .. } | Purpose::Trust, _) => Setting::Off,
            (_, None) => self.on(u64::MAX),
            (Purpose::Try, Some(usual)) => self.on(Resources::narrow_hits(usual)),
            (Purpose::Confirm, Some(usual)) => {
                self.on(self.runner.resources.wide_hits(usual, self.rate))
            }
        };
        let (attempt, reading) = self.runner.run(self.worker, built, list, request, setting)?;
        if matches!(attempt.end, End::Over(_)) && request.purpose.is_mutated() {
            self.rate = Some(reading.hits as f64 / attempt.usage.cpu.as_secs_f64().max(1e-4));
        }
        Ok(attempt)
    }
}
