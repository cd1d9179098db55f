//! The runs of one mutant: a failure counts only if it repeats, and if its test can be trusted.

use super::bystanders::Bystanders;
use super::order::Plan;
use super::trust::Trust;
use super::{Attempt, Batch, End, Excess, Observation, Purpose, Reliability, RunRequest, TestId};
use crate::model::Blocked;
use anyhow::Result;
use std::collections::HashSet;
use std::time::Duration;

/// A test with random input may need several runs to fail again.
const REPEATS: usize = 8;
const REPEATS_IF_SLOW: usize = 3;
/// A hang that cannot be proved takes seconds to confirm, so other quick tests get about this long
/// to fail plainly first.
const STAND_IN_TIME: Duration = Duration::from_millis(500);
const QUICK: Duration = Duration::from_millis(50);

pub struct Detection {
    pub test: TestId,
    pub attempt: Attempt,
}

pub struct Trial<'a> {
    pub trust: Trust<'a>,
    pub bystanders: Bystanders,
    pub covering: &'a [TestId],
    passed: HashSet<TestId>,
    ran_alone: HashSet<TestId>,
    /// A failure that did not count, and its test.
    pub unsteady: Option<(TestId, Attempt)>,
    /// The batches that tried something which the sandbox stopped.
    pub blocked: Vec<(Batch, Vec<Blocked>)>,
    pub last: Attempt,
    /// A repeat that ran beside the first try, and has not been asked for yet.
    repeat: Option<(Batch, Attempt)>,
}

impl<'a> Trial<'a> {
    pub fn new(trust: Trust<'a>, covering: &'a [TestId]) -> Trial<'a> {
        let (bystanders, passed, ran_alone, unsteady, blocked, last, repeat) = Default::default();
        Trial { trust, bystanders, covering, passed, ran_alone, unsteady, blocked, last, repeat }
    }

    fn reliability(&self, test: TestId) -> Reliability {
        self.trust.history.reliability(test)
    }

    /// Whether this very test detects the mutant.
    pub fn by(&mut self, test: TestId) -> Result<Option<Detection>> {
        let list = self.trust.list;
        let group = list.tests[test].group;
        let batch = if list.groups[group].together {
            self.trust.history.sharers(list, group)
        } else {
            Batch::of(list, test)
        };
        let first = self.attempt(&batch, Purpose::Try)?;
        self.confirm(&batch, first, Some(test))
    }

    /// Looks for one test that detects the mutant.
    pub fn search(&mut self, Plan { guesses, batches }: Plan) -> Result<Option<Detection>> {
        for test in guesses {
            if let Some(detection) = self.alone(test)? {
                return Ok(Some(detection));
            }
        }
        let (list, mut batches) = (self.trust.list, batches.into_iter());
        loop {
            let history = &*self.trust.history;
            let mut open = batches.by_ref().filter_map(|mut batch| {
                batch.tests.retain(|test| !self.passed.contains(test));
                (!batch.tests.is_empty()).then_some(batch)
            });
            let next = open.find_map(|it| self.bystanders.widen(list, history, it));
            let Some(batch) = next.or_else(|| self.bystanders.next(list, history)) else {
                return Ok(None);
            };
            if let Some(detection) = self.batch(batch)? {
                return Ok(Some(detection));
            }
        }
    }

    fn batch(&mut self, mut batch: Batch) -> Result<Option<Detection>> {
        let list = self.trust.list;
        if batch.is_solo() {
            return self.alone(batch.tests[0]);
        }
        let mut first = self.attempt(&batch, Purpose::Try)?;
        if first.was_stopped && first.failed.is_empty() {
            first = self.attempt(&batch, Purpose::TryLonger)?;
        }
        if list.groups[batch.group].together {
            return self.confirm(&batch, first, None);
        }
        for test in first.suspects(&batch) {
            let detection = if first.failed.contains(&test) {
                self.again_alone(test)?
            } else {
                self.alone(test)?
            };
            if detection.is_some() {
                return Ok(detection);
            }
        }
        // None fails alone, so the cause is state that they share, or chance.
        let everyone = batch.tests.clone();
        batch.tests.retain(|&test| self.reliability(test) == Reliability::Steady);
        if !batch.tests.is_empty()
            && !batch.is_solo()
            && let Some(detection) = self.confirm(&batch, first, None)?
        {
            return Ok(Some(detection));
        }
        for test in everyone {
            if !self.passed.contains(&test)
                && let Some(detection) = self.alone(test)?
            {
                return Ok(Some(detection));
            }
        }
        Ok(None)
    }

    fn alone(&mut self, test: TestId) -> Result<Option<Detection>> {
        if self.ran_alone.contains(&test) {
            return Ok(None);
        }
        let batch = Batch::of(self.trust.list, test);
        let mut first = self.attempt(&batch, Purpose::Try)?;
        if first.end == End::Over(Excess::Hits) && self.repeat.is_none() {
            first = self.attempt(&batch, Purpose::TryLonger)?;
        }
        let is_unproved =
            matches!(first.end, End::Over(_)) && !first.foreseen && self.repeat.is_none();
        if is_unproved && let Some(detection) = self.stand_in()? {
            return Ok(Some(detection));
        }
        self.confirm(&batch, first, None)
    }

    /// Looks for a quick test that fails plainly, while another seems to hang.
    fn stand_in(&mut self) -> Result<Option<Detection>> {
        let (list, mut spent) = (self.trust.list, Duration::ZERO);
        // Neighbours in the list tend to hang alike.
        let mut others = self.covering.to_vec();
        others.sort_by_key(|test| test.reverse_bits());
        for test in others {
            let it = &list.tests[test];
            let is_open = !self.ran_alone.contains(&test) && !self.passed.contains(&test);
            let is_handy = it.usage.wall < QUICK && !list.groups[it.group].together;
            if !is_open || !is_handy || self.reliability(test) != Reliability::Steady {
                continue;
            }
            let batch = Batch::of(list, test);
            let attempt = self.attempt(&batch, Purpose::Try)?;
            spent += attempt.usage.cpu + attempt.usage.idle;
            if attempt.end == End::Failed
                && let Some(detection) = self.confirm(&batch, attempt, None)?
            {
                return Ok(Some(detection));
            } else if !self.passed.contains(&test) {
                self.ran_alone.remove(&test);
            }
            if spent > STAND_IN_TIME {
                break;
            }
        }
        Ok(None)
    }

    /// For a test that has just failed among others.
    fn again_alone(&mut self, test: TestId) -> Result<Option<Detection>> {
        let batch = Batch::of(self.trust.list, test);
        let attempt = self.attempt(&batch, Purpose::Confirm)?;
        if attempt.end != End::Failed {
            return self.confirm(&batch, attempt, None);
        } else if self.trust.earns(&batch, test, false)? {
            return Ok(Some(Detection { test, attempt }));
        }
        self.unsteady = Some((test, attempt));
        Ok(None)
    }

    /// Repeats a batch that went wrong, until it goes wrong in the same way or has had its chances.
    fn confirm(
        &mut self,
        batch: &Batch,
        mut first: Attempt,
        only: Option<TestId>,
    ) -> Result<Option<Detection>> {
        let list = self.trust.list;
        let repeats = if list.wall(&batch.tests) < QUICK { REPEATS } else { REPEATS_IF_SLOW };
        let mut in_doubt = false;
        for _ in 0..repeats {
            if !first.went_wrong() {
                return Ok(None);
            }
            let mut suspects = first.suspects(batch);
            suspects.retain(|test| only.is_none_or(|only| only == *test));
            let Some(&test) = suspects.iter().min_by_key(|&&test| self.reliability(test)) else {
                return Ok(None);
            };
            if first.end == End::Unbuildable {
                return Ok(Some(Detection { test, attempt: first }));
            }
            if !self.trust.earns(batch, test, in_doubt)? {
                self.unsteady = Some((test, first.clone()));
                if suspects.iter().all(|&test| self.reliability(test) > Reliability::Steady) {
                    return Ok(None);
                }
                continue;
            }
            let again = self.attempt(batch, Purpose::Confirm)?;
            let is_alike = std::mem::discriminant(&again.end) == std::mem::discriminant(&first.end);
            if is_alike && again.suspects(batch).contains(&test) {
                return Ok(Some(Detection { test, attempt: again }));
            } else if again.went_wrong() || first.end != End::Failed {
                // It failed otherwise, or was only slow.
                first = again;
            } else {
                // A run that was stopped at the words of a failure may have had none.
                if !first.was_stopped {
                    self.unsteady = Some((test, first.clone()));
                }
                in_doubt = true;
            }
        }
        Ok(None)
    }

    /// A test that sleeps gets all the runs at once that a kill would take one after another.
    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        let RunRequest { batch, purpose, .. } = request;
        match self.repeat.take() {
            Some((repeated, attempt)) if purpose == Purpose::Confirm && repeated == *batch => {
                return Ok(attempt);
            }
            _ if !(self.trust.list.mostly_sleep(&batch.tests)
                && self.trust.executor.has_room()) =>
            {
                return self.trust.run(request);
            }
            _ => {}
        }
        let repeat = RunRequest { purpose: Purpose::Confirm, ..request };
        let mut attempts = match purpose {
            Purpose::Try if batch.is_solo() => self.trust.run_beside_passes(&[request, repeat])?,
            Purpose::Confirm => self.trust.run_beside_passes(&[request])?,
            _ => vec![self.trust.run(request)?],
        }
        .into_iter();
        let first = attempts.next().expect("one for each request");
        self.repeat = attempts.next().map(|attempt| (batch.clone(), attempt));
        Ok(first)
    }

    fn attempt(&mut self, batch: &Batch, purpose: Purpose) -> Result<Attempt> {
        let Trust { list, engine, .. } = self.trust;
        let is_try = purpose != Purpose::Confirm;
        // The first failure is enough to go on with, unless it may be a flaky test's.
        let stops_early = purpose == Purpose::Try
            && batch.tests.len() > 1
            && !list.groups[batch.group].together
            && batch.tests.iter().all(|&test| self.reliability(test) == Reliability::Steady);
        // The repeat of a failure would try nothing new.
        let trace = is_try || self.last.end != End::Failed;
        let attempt = self.run(RunRequest { batch, purpose, stops_early, trace })?;
        self.bystanders.note(list, batch, &attempt);
        // The mutant never ran, so this failure is the test's own.
        if !is_try && attempt.missed_mutant && attempt.end == End::Failed {
            self.trust.history.note_unmutated(list, engine, batch, &attempt);
        }
        if let ([test], []) = (&batch.tests[..], &batch.after[..]) {
            let test = *test;
            self.ran_alone.insert(test);
            if attempt.end == End::Failed {
                let took = attempt.usage.cpu + attempt.usage.idle;
                self.trust.history.observe(Observation::Failure(test, took));
            }
        }
        self.passed.extend(&attempt.passed);
        if !attempt.blocked.is_empty()
            && self.blocked.iter().all(|(_, known)| *known != attempt.blocked)
        {
            self.blocked.push((batch.clone(), attempt.blocked.clone()));
        }
        if self.last.end != End::Cut || attempt.went_wrong() {
            self.last = attempt.clone();
        }
        Ok(attempt)
    }
}
