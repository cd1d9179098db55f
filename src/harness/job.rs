//! Runs the programs of one batch in the sandbox.

use super::{BuiltTests, Program, ProgramKind, TestRunner};
use crate::board;
use crate::cargo::Launch;
use crate::judge::{Attempt, Batch, Purpose, RunRequest, TestList};
use crate::sandbox::{Footprint, Job, Outcome};
use crate::workers::Worker;
use anyhow::Result;
use std::sync::Arc;
use std::time::Duration;

/// A mutated test that has computed this much longer than usual is searched for an endless loop.
const SUSPICION: Duration = Duration::from_millis(10);
/// Of each stream of a test, this much is kept, and this much more for each test in the batch.
const KEPT: (usize, usize) = (32 << 10, 256);

impl TestRunner {
    /// `None` if the run must be repeated, now that the sandbox allows a rename that it refused.
    pub(super) fn run_batch(
        &self,
        worker: &mut Worker,
        tests: &BuiltTests,
        list: &TestList,
        request: RunRequest,
    ) -> Result<Option<Attempt>> {
        let (batch, mut before) = (request.batch, Vec::new());
        // If one of these fails under the mutant, it does so in a run of its own too.
        for &group in &batch.after {
            let batch = &Batch {
                group,
                tests: list.groups[group].tests.clone().collect(),
                after: Vec::new(),
            };
            let request = RunRequest { batch, stops_early: false, ..request };
            before.push(self.run_program(worker, tests, list, request, !before.is_empty())?);
        }
        let outcome = self.run_program(worker, tests, list, request, !before.is_empty())?;
        if before.iter().chain([&outcome]).any(|it| it.must_repeat) {
            return Ok(None);
        }
        let mut attempt = tests.programs[batch.group].read(list, batch, outcome);
        let (trace, end) =
            (Arc::make_mut(&mut attempt.trace), board::process_end(worker.sandbox.board())?);
        before.into_iter().for_each(|it| merge(&mut trace.footprint, it.footprint));
        trace.left_state = end.has_changed && list.groups[batch.group].tests.len() > 1;
        attempt.affects = list.file_users.affected_by(&trace.footprint).into_iter().collect();
        Ok(Some(Attempt { ran_mutant_itself: end.ran_mutant, ..attempt }))
    }

    fn run_program(
        &self,
        worker: &mut Worker,
        tests: &BuiltTests,
        list: &TestList,
        request: RunRequest,
        continues: bool,
    ) -> Result<Outcome> {
        let RunRequest { batch, purpose, stops_early, trace } = request;
        let (program, usual) = (&tests.programs[batch.group], list.usage(&batch.tests));
        let limits = match purpose {
            Purpose::Baseline { patience } => self.resources.for_baseline(patience),
            Purpose::Try | Purpose::TryLonger => self.resources.narrow(usual),
            Purpose::Trust | Purpose::Confirm => self.resources.wide(usual),
        };
        let is_libtest = matches!(program.kind, ProgramKind::Libtest(_));
        let statics = (is_libtest && purpose != Purpose::Trust)
            .then(|| tests.statics.of(&program.launch.command[0]))
            .flatten();
        board::watch_process(worker.sandbox.board(), statics.as_deref())?;
        let has_services = !worker.spec.services.is_empty();
        let job = Job {
            limits,
            continues,
            // A trace shows whether the services must be started anew.
            trace: trace || has_services,
            pty: self.pty,
            foresee: !has_services,
            suspect_after: purpose.is_mutated().then(|| SUSPICION + 3 * usual.cpu),
            stop_at: stops_early.then(|| " ... FAILED\n".into()),
            ..program.job(
                program.args(list, batch, self.filter.is_some(), self.resources.cores),
                if is_libtest { batch.tests.len() } else { 1 << 10 },
            )
        };
        // An unmutated test has wide limits, but no reason to grow.
        let needs = if purpose.is_mutated() { limits } else { self.resources.narrow(usual) };
        worker.run_test(&tests.view, &job, needs.memory.into_iter().chain(needs.disk).sum())
    }
}

fn merge(all: &mut Footprint, other: Footprint) {
    all.looked.extend(other.looked);
    all.opened.extend(other.opened);
    all.listed.extend(other.listed);
    all.left.extend(other.left);
    all.used_service |= other.used_service;
    all.is_complete &= other.is_complete;
}

impl Program {
    /// With room for the output of this many tests.
    pub(super) fn job(&self, args: Vec<String>, tests: usize) -> Job {
        let Launch { command, env, cwd } = self.launch.clone();
        Job {
            command: [command, args].concat(),
            env,
            cwd,
            keep_bytes: KEPT.0 + KEPT.1 * tests,
            ..Job::default()
        }
    }
}
