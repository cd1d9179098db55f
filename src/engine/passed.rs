//! Keeps the runs under a mutant, and leaves out the tests that have passed on it before.

use crate::judge::{Attempt, Batch, End, Executor, MutatedRun, Purpose, RunRequest, TestList};
use anyhow::Result;

pub struct Remembering<'a> {
    executor: &'a mut dyn Executor,
    list: &'a TestList,
    /// These would pass again.
    passed: &'a [Batch],
    pub runs: Vec<MutatedRun>,
}

impl<'a> Remembering<'a> {
    pub fn new(executor: &'a mut dyn Executor, list: &'a TestList, passed: &'a [Batch]) -> Self {
        Remembering { executor, list, passed, runs: Vec::new() }
    }

    /// The tests of `batch` that must run.
    fn rest(&self, batch: &Batch) -> Batch {
        let (group, mut rest) = (&self.list.groups[batch.group], batch.clone());
        let is_whole =
            (group.has_state || group.together || !batch.after.is_empty()) && !batch.is_solo();
        for passed in self.passed.iter().filter(|it| !is_whole || *it == batch) {
            rest.tests.retain(|test| passed.tests.binary_search(test).is_err());
        }
        rest
    }

    fn record(&mut self, request: RunRequest) -> Result<Attempt> {
        // A failure that repeats does nothing new.
        let is_repeat =
            self.runs.iter().any(|it| it.batch == *request.batch && it.end == End::Failed);
        let mut attempt =
            self.executor.run(RunRequest { trace: request.trace || !is_repeat, ..request })?;
        if is_repeat && !request.trace && attempt.end != End::Failed {
            attempt = self.executor.run(RunRequest { trace: true, ..request })?;
        } else if is_repeat && !request.trace {
            return Ok(attempt);
        }
        self.keep(request, &attempt);
        Ok(attempt)
    }

    fn keep(&mut self, request: RunRequest, attempt: &Attempt) {
        // The next test may find what this one left, whatever it found before.
        if !attempt.trace.footprint.left.is_empty() || attempt.trace.left_state {
            self.passed = &[];
        }
        let (batch, trace) = (request.batch.clone(), attempt.trace.clone());
        self.runs.push(MutatedRun { batch, end: attempt.end, trace });
    }
}

impl Executor for Remembering<'_> {
    fn has_room(&self) -> bool {
        self.passed.is_empty() && self.executor.has_room()
    }

    fn run_all(&mut self, requests: &[RunRequest]) -> Result<Vec<Attempt>> {
        let traced: Vec<_> = requests.iter().map(|it| RunRequest { trace: true, ..*it }).collect();
        let attempts = self.executor.run_all(&traced)?;
        let mutated = traced.iter().zip(&attempts).filter(|(it, _)| it.purpose.is_mutated());
        mutated.for_each(|(request, attempt)| self.keep(*request, attempt));
        Ok(attempts)
    }

    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        if !request.purpose.is_mutated() {
            return self.executor.run(request);
        }
        let rest = self.rest(request.batch);
        if request.purpose == Purpose::Confirm || rest == *request.batch {
            return self.record(request);
        }
        let mut attempt = Attempt::default();
        if !rest.tests.is_empty() {
            attempt = self.record(RunRequest { batch: &rest, ..request })?;
            if self.passed.is_empty() && !attempt.went_wrong() {
                return self.record(request);
            }
        }
        attempt.passed.extend(request.batch.tests.iter().filter(|it| !rest.tests.contains(it)));
        attempt.passed.sort_unstable();
        Ok(attempt)
    }
}
