//! What unmutated runs say about a test before any mutant is tried.

use super::{Attempt, Batch, End, Reliability, TestHistory, TestId, TestList};
use anyhow::Result;

/// A test that fails this often unmutated is broken, and not flaky.
pub const FAILURES_IN_A_ROW: usize = 5;

/// How a test did in a process of its own.
#[derive(Clone, Debug)]
pub struct SoloRun {
    pub test: TestId,
    pub last: Attempt,
    pub failures: usize,
}

/// Runs a test until it passes, or has failed too often. A hang is not waited out twice.
pub fn alone(test: TestId, mut run: impl FnMut() -> Result<Attempt>) -> Result<SoloRun> {
    let mut failures = 0;
    loop {
        let last = run()?;
        failures += usize::from(last.went_wrong());
        if last.end != End::Failed || failures == FAILURES_IN_A_ROW {
            return Ok(SoloRun { test, last, failures });
        }
    }
}

/// What the runs of a group come to.
pub struct GroupBaseline {
    pub together: bool,
    /// The last run in one process.
    pub shared: Attempt,
    /// The tests that always fail, however they run.
    pub broken: Vec<SoloRun>,
}

/// Decides how the tests of a group may run, from how each did alone. `run` runs them in one
/// process; `shared` is the first such run.
pub fn settle(
    list: &TestList,
    history: &mut TestHistory,
    alone: Vec<SoloRun>,
    mut shared: Attempt,
    mut run: impl FnMut(&Batch) -> Result<Attempt>,
) -> Result<GroupBaseline> {
    let group = list.tests[alone[0].test].group;
    let (tests, after) =
        (alone.iter().map(|it| it.test).collect(), list.groups[group].after.clone());
    let batch = Batch { group, tests, after };
    let (mut broken, passing): (Vec<_>, Vec<_>) =
        alone.into_iter().partition(|it| it.last.went_wrong());
    for it in passing.iter().filter(|it| it.failures > 0) {
        history.lower(it.test, Reliability::Flaky);
    }
    let (mut together, mut failed_shared) = (false, Vec::new());
    for round in 1.. {
        let before = broken.len();
        broken.retain(|it| shared.passed.binary_search(&it.test).is_err());
        together |= broken.len() < before;
        if shared.went_wrong() {
            failed_shared.extend(shared.suspects(&batch));
        }
        if broken.is_empty()
            || shared.end != End::Failed
            || batch.is_solo()
            || round == FAILURES_IN_A_ROW
        {
            break;
        }
        shared = run(&batch)?;
    }
    for test in failed_shared {
        history.lower(test, if together { Reliability::Flaky } else { Reliability::OnlyAlone });
    }
    for it in &broken {
        history.lower(it.test, Reliability::Broken);
    }
    Ok(GroupBaseline { together, shared, broken })
}
