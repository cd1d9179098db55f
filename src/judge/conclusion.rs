//! Turns what a trial saw into a verdict.

use super::trial::{Detection, Trial};
use super::{End, Excess, Judgement, TestId};
use crate::model::{Blocked, Finding, Verdict};
use crate::sandbox::Limit;
use anyhow::Result;
use std::collections::BTreeSet;

impl Trial<'_> {
    pub fn conclude(mut self, mut detections: Vec<Detection>) -> Result<Judgement> {
        let (list, engine) = (self.trust.list, self.trust.engine);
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
