//! Runs tests with one switch on.

use super::Optimised;
use crate::baseline::Baseline;
use crate::board::Setting;
use crate::harness::TestRunner;
use crate::judge::{Attempt, Batch, Executor, Judgement, Purpose, RunRequest};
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
    pub optimised: &'a Optimised,
    pub switch: Switch,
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
        let setting = setting(self.baseline, self.switch, request);
        Ok(!self.runner.run(self.worker, &built, list, request, setting)?.0.log.contains(OVERFLOW))
    }
}

impl Executor for SwitchedMutant<'_> {
    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        Ok(self.run_all(&[request])?.remove(0))
    }

    fn has_room(&self) -> bool {
        self.runner.resources.jobs > 1
    }

    fn run_all(&mut self, requests: &[RunRequest]) -> Result<Vec<Attempt>> {
        let SwitchedMutant { runner, baseline, optimised, switch, .. } = *self;
        self.worker.side_by_side(requests, |worker, &request| {
            let setting = setting(baseline, switch, request);
            optimised.run(baseline, request, |tests| {
                Ok(runner.run(worker, tests, &baseline.list, request, setting)?.0)
            })
        })
    }
}

fn setting(baseline: &Baseline, Switch { site, arm, .. }: Switch, request: RunRequest) -> Setting {
    // Many hits only raise a suspicion: slow is not endless.
    let usual = (request.purpose == Purpose::Try)
        .then(|| baseline.reach.hits(site, request.batch))
        .flatten();
    let most_hits = usual.map_or(u64::MAX, Resources::narrow_hits);
    if request.purpose.is_mutated() { Setting::On { site, arm, most_hits } } else { Setting::Off }
}
