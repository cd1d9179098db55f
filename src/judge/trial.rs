//! The runs of one mutant: a failure counts only if it repeats, and if its test can be trusted.

use super::trust::Trust;
use super::{
    Attempt, Batch, End, Excess, Judgement, Observation, Purpose, Reliability, RunRequest, TestId,
};
use crate::model::{Blocked, Finding, Verdict};
use crate::sandbox::Limit;
use anyhow::Result;
use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

/// A test with random input may need several runs to fail again.
const REPEATS: usize = 8;
const REPEATS_IF_SLOW: usize = 3;
/// Confirming a hang takes long, so this many quick tests get the chance to fail plainly first.
const STAND_INS: usize = 4;
const QUICK: Duration = Duration::from_millis(50);

pub struct Detection {
    pub test: TestId,
    attempt: Attempt,
}

pub struct Trial<'a> {
    pub trust: Trust<'a>,
    covering: &'a [TestId],
    passed: HashSet<TestId>,
    ran_alone: HashSet<TestId>,
    /// A failure that did not count, and its test.
    unsteady: Option<(TestId, Attempt)>,
    /// The batches that tried something which the sandbox stopped.
    blocked: Vec<(Batch, Vec<Blocked>)>,
    last: Attempt,
}

impl<'a> Trial<'a> {
    pub fn new(trust: Trust<'a>, covering: &'a [TestId]) -> Trial<'a> {
        let (passed, ran_alone, blocked, last) = Default::default();
        Trial { trust, covering, passed, ran_alone, unsteady: None, blocked, last }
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

    pub fn batch(&mut self, mut batch: Batch) -> Result<Option<Detection>> {
        let list = self.trust.list;
        if let [test] = batch.tests[..] {
            return self.alone(test);
        }
        let first = self.attempt(&batch, Purpose::Try)?;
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
        if batch.tests.len() > 1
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
        let list = self.trust.list;
        let batch = Batch::of(list, test);
        let first = self.attempt(&batch, Purpose::Try)?;
        if matches!(first.end, End::Over(_)) && !first.foreseen {
            let is_handy = |other: &&TestId| {
                let it = &list.tests[**other];
                let is_open = !self.ran_alone.contains(other) && !self.passed.contains(other);
                is_open && it.usage.wall < QUICK && !list.groups[it.group].together
            };
            let others = self
                .covering
                .iter()
                .filter(is_handy)
                .filter(|it| self.reliability(**it) == Reliability::Steady);
            let others: Vec<_> = others.copied().collect();
            let is_cheap = first.usage.cpu + first.usage.idle < 4 * QUICK;
            for &other in others.iter().step_by(others.len() / STAND_INS + 1).filter(|_| is_cheap) {
                let batch = Batch::of(list, other);
                let attempt = self.attempt(&batch, Purpose::Try)?;
                if attempt.end == End::Failed
                    && let Some(detection) = self.confirm(&batch, attempt, None)?
                {
                    return Ok(Some(detection));
                } else if !self.passed.contains(&other) {
                    self.ran_alone.remove(&other);
                }
            }
        }
        self.confirm(&batch, first, None)
    }

    /// For a test that has just failed among others.
    fn again_alone(&mut self, test: TestId) -> Result<Option<Detection>> {
        let batch = Batch::of(self.trust.list, test);
        if !self.trust.earns(&batch, test, false)? {
            self.unsteady = Some((test, self.last.clone()));
            return Ok(None);
        }
        let attempt = self.attempt(&batch, Purpose::Confirm)?;
        if attempt.end == End::Failed {
            return Ok(Some(Detection { test, attempt }));
        }
        self.confirm(&batch, attempt, None)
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
                self.unsteady = Some((test, first.clone()));
                in_doubt = true;
            }
        }
        Ok(None)
    }

    fn attempt(&mut self, batch: &Batch, purpose: Purpose) -> Result<Attempt> {
        let Trust { list, engine, .. } = self.trust;
        let is_try = purpose == Purpose::Try;
        // The first failure is enough to go on with, unless it may be a flaky test's.
        let stops_early = is_try
            && batch.tests.len() > 1
            && !list.groups[batch.group].together
            && batch.tests.iter().all(|&test| self.reliability(test) == Reliability::Steady);
        // The repeat of a failure would try nothing new.
        let trace = is_try || self.last.end != End::Failed;
        let attempt = self.trust.run(RunRequest { batch, purpose, stops_early, trace })?;
        // The mutant never ran, so this failure is the test's own.
        if !is_try && attempt.missed_mutant && attempt.end == End::Failed {
            self.trust.history.note_unmutated(list, engine, batch, &attempt);
        }
        if let [test] = batch.tests[..] {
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

    pub fn conclude(mut self, mut detections: Vec<Detection>) -> Result<Judgement> {
        let Trust { list, engine, .. } = self.trust;
        let name = |test: &TestId| list.tests[*test].name.clone();
        let mut finding = Finding::new(Verdict::Survived, engine);
        finding.blocked = self.newly_blocked()?;
        finding.covered_by_count = self.covering.len();
        detections
            .sort_by_key(|it| (it.attempt.end != End::Unbuildable, it.attempt.end != End::Failed));
        let Some(Detection { attempt, .. }) = detections.first() else {
            finding.covered_by = self.covering.iter().take(Finding::MOST_NAMES).map(name).collect();
            if let Some((test, attempt)) = self.unsteady {
                finding.verdict = Verdict::Flaky;
                finding.evidence =
                    Some(format!("`{}` does not fail steadily: {}", name(&test), attempt.message));
                self.last = attempt;
            } else if self.last.end == End::Cut {
                finding.evidence = Some(self.last.message);
            }
            return Ok(Judgement {
                finding,
                log: self.last.log,
                credited: Vec::new(),
                runs: Default::default(),
            });
        };
        finding.verdict = match attempt.end {
            End::Unbuildable => Verdict::Unviable,
            End::Over(Excess::Hits | Excess::Limit(Limit::Wall | Limit::Cpu)) => Verdict::Timeout,
            End::Over(_) => Verdict::OutOfMemory,
            _ => Verdict::Killed,
        };
        finding.evidence = Some(attempt.message.clone());
        if finding.verdict == Verdict::Timeout && !finding.blocked.is_empty() {
            finding.evidence =
                Some(format!("{}, perhaps waiting for what the sandbox blocked", attempt.message));
        }
        if finding.verdict.is_detected() {
            let killer = |it: &Detection| it.attempt.name.clone().unwrap_or_else(|| name(&it.test));
            finding.killed_by = detections.iter().map(killer).collect();
            finding.killed_by.dedup();
            finding.covered_by =
                finding.killed_by.iter().take(Finding::MOST_NAMES).cloned().collect();
        }
        Ok(Judgement {
            finding,
            log: attempt.log.clone(),
            credited: detections.iter().map(|it| it.test).collect(),
            runs: Default::default(),
        })
    }

    /// What the mutant tried, less what the same tests try without it.
    fn newly_blocked(&mut self) -> Result<Vec<Blocked>> {
        let mut new = BTreeSet::new();
        for (batch, mut blocked) in std::mem::take(&mut self.blocked) {
            let usual = self.trust.usually_blocked(&batch)?;
            blocked.retain(|it| !usual.iter().any(|usual| it.is_like(usual)));
            new.extend(blocked);
        }
        Ok(new.into_iter().take(Finding::MOST_NAMES).collect())
    }
}
