//! Makes one verdict of those that the feature sets give.

use crate::model::{Finding, Verdict, WhyKind};
use std::collections::HashMap;

/// Where no set detects a mutant, the first of these that any set gives is its verdict. A gap in the
/// tests of one build is not excused by another build that lacks the code.
const PRECEDENCE: [Verdict; 6] = [
    Verdict::Error,
    Verdict::Flaky,
    Verdict::Survived,
    Verdict::Unreached,
    Verdict::Unviable,
    Verdict::NotCompiled,
];

#[derive(Default)]
pub struct SetVerdicts {
    /// 0 without `--feature-set`.
    pub count: usize,
    /// The set that is judging.
    pub current: usize,
    /// The last id of the sample that is going through the sets, and of the one before it.
    pub sample_end: Option<String>,
    pub finished_end: Option<String>,
    /// By id, what each set has found short of a detection.
    found: HashMap<String, Vec<Option<Finding>>>,
}

impl SetVerdicts {
    pub fn new(count: usize) -> SetVerdicts {
        SetVerdicts { count, ..SetVerdicts::default() }
    }

    /// Whether the current set has nothing to do with a mutant that has no verdict yet.
    pub fn passes_over(&self, id: &String) -> bool {
        self.sample_end.as_ref().is_some_and(|end| id > end)
            || self.found.get(id).is_some_and(|found| found[self.current].is_some())
    }

    /// Takes what the current set found, and gives the mutant's verdict if that is now known.
    pub fn settle(&mut self, id: &str, finding: Finding) -> Option<Finding> {
        if self.count < 2 || !PRECEDENCE.contains(&finding.verdict) {
            return Some(finding);
        }
        let found = self.found.entry(id.into()).or_insert_with(|| vec![None; self.count]);
        found[self.current] = Some(finding);
        Some(combined(found.iter().map(Option::as_ref).collect::<Option<_>>()?))
    }

    /// Until the last set has begun only detections are known, and these are no fair sample.
    pub fn is_fair(&self, id: &String) -> bool {
        self.current + 1 >= self.count || Some(id) <= self.finished_end.as_ref()
    }
}

fn combined(all: Vec<&Finding>) -> Finding {
    let rank = |it: &&&Finding| PRECEDENCE.iter().position(|verdict| *verdict == it.verdict);
    let mut one = (*all.iter().min_by_key(rank).expect("there are sets")).clone();
    one.reused = all.iter().all(|it| it.reused);
    // That no input tells the two apart holds only for the tests of one set.
    if all.iter().filter(|it| it.verdict == Verdict::Survived).count() > 1 {
        let mut whys = all.iter().filter_map(|it| it.why.as_ref());
        one.why = whys.find(|why| why.kind == WhyKind::NoCheck).cloned();
    }
    one
}

#[test]
fn a_detection_settles_at_once_and_all_else_waits_for_the_last_set() {
    use Verdict::*;
    let settled = |verdicts: &[Verdict]| {
        let mut sets = SetVerdicts::new(3);
        Vec::from_iter(verdicts.iter().enumerate().map(|(set, &verdict)| {
            sets.current = set;
            Some(sets.settle("id", Finding::new(verdict, crate::model::Engine::Switch))?.verdict)
        }))
    };
    assert_eq!(settled(&[Unviable, Timeout]), [None, Some(Timeout)]);
    assert_eq!(settled(&[Unreached, Survived, NotCompiled]), [None, None, Some(Survived)]);
    assert_eq!(settled(&[NotCompiled, Unviable, NotCompiled]), [None, None, Some(Unviable)]);
}
