//! What unmutated runs say about a test before any mutant is tried.

use super::{Attempt, Batch, End, Ledger, Roster, Standing, TestId};
use anyhow::Result;

/// A test that fails this often unmutated is broken, and not flaky.
pub const FAILURES_IN_A_ROW: usize = 5;

/// How a test did in a process of its own.
#[derive(Clone, Debug)]
pub struct Alone {
    pub test: TestId,
    pub last: Attempt,
    pub failures: usize,
}

/// Runs a test until it passes, or has failed too often. A hang is not waited out twice.
pub fn alone(test: TestId, mut run: impl FnMut() -> Result<Attempt>) -> Result<Alone> {
    let mut failures = 0;
    loop {
        let last = run()?;
        failures += usize::from(last.went_wrong());
        if last.end != End::Failed || failures == FAILURES_IN_A_ROW {
            return Ok(Alone { test, last, failures });
        }
    }
}

/// What the runs of a group come to.
pub struct Settled {
    pub together: bool,
    /// The last run in one process.
    pub shared: Attempt,
    /// The tests that always fail, however they run.
    pub broken: Vec<Alone>,
}

/// Decides how the tests of a group may run, from how each did alone. `run` runs them in one
/// process; `shared` is the first such run.
pub fn settle(
    roster: &Roster,
    ledger: &Ledger,
    alone: Vec<Alone>,
    mut shared: Attempt,
    mut run: impl FnMut(&Batch) -> Result<Attempt>,
) -> Result<Settled> {
    let group = roster.tests[alone[0].test].group;
    let batch = Batch { group, tests: alone.iter().map(|it| it.test).collect() };
    let (mut broken, passing): (Vec<_>, Vec<_>) =
        alone.into_iter().partition(|it| it.last.went_wrong());
    for it in passing.iter().filter(|it| it.failures > 0) {
        ledger.lower(it.test, Standing::Flaky);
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
            || batch.tests.len() == 1
            || round == FAILURES_IN_A_ROW
        {
            break;
        }
        shared = run(&batch)?;
    }
    for test in failed_shared {
        ledger.lower(test, if together { Standing::Flaky } else { Standing::Loner });
    }
    for it in &broken {
        ledger.lower(it.test, Standing::Out);
    }
    Ok(Settled { together, shared, broken })
}
