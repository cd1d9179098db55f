//! A second, optimised build of the woven code, for tests that compute for long.
//!
//! Only its passes count. A run that goes wrong in it is done again in the usual build, so every
//! detection comes from code that was compiled as the project asks.

use crate::baseline::Baseline;
use crate::cargo::shim::Style;
use crate::cargo::{BuildOptions, Builder, Built, Graph, TargetDir};
use crate::harness::{BuiltTests, TestRunner};
use crate::judge::{Attempt, End, Purpose, RunRequest};
use crate::workers::Worker;
use anyhow::Result;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

/// Tests that need less are not worth running twice.
const LONG: Duration = Duration::from_millis(15);
/// Optimised frames are small, so a recursion that would overflow the usual build must not find room.
const STACK_BYTES: usize = 64 << 10;
/// About how much of the members' source one core compiles in a second, woven and optimised.
const BYTES_PER_SECOND: f64 = 25_000.0;

#[derive(Default)]
pub struct Optimised {
    tests: OnceLock<BuiltTests>,
    account: Mutex<Account>,
}

/// Decides when the build pays.
#[derive(Default)]
struct Account {
    /// The seconds of CPU time that it should take. `None` if it is not to be made.
    cost: Option<f64>,
    /// The same for the long runs that have passed.
    spent: f64,
    begun: usize,
    expected: usize,
}

impl Account {
    /// Optimising saves about two thirds. The first few mutants say too little about the rest.
    fn pays(&self) -> bool {
        let left = self.expected.saturating_sub(self.begun) as f64;
        let saved = self.spent / self.begun.max(1) as f64 * left * 2.0 / 3.0;
        self.cost.is_some_and(|cost| self.spent > cost / 5.0 && saved > cost)
    }
}

impl Optimised {
    pub fn of(builder: &Builder, built: &Built) -> Optimised {
        let plain = built.units.iter().filter(|it| it.rustc.value("-C opt-level").is_none());
        let files =
            plain.flat_map(|unit| &unit.files).filter(|it| it.extension() == Some("rs".as_ref()));
        let size = |file| {
            builder.source.snapshot.source_of(&crate::cargo::shim::unmirrored(file)).metadata()
        };
        let bytes: u64 = files.flat_map(|it| size(it)).map(|it| it.len()).sum();
        // Under a budget, the time is better spent on a larger sample.
        let may_pay = bytes > 0 && builder.command.options.budget.is_none();
        let cost = may_pay.then(|| 1.0 + bytes as f64 / BYTES_PER_SECOND);
        Optimised { account: Account { cost, ..Account::default() }.into(), ..Optimised::default() }
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().expect("no worker panics")
    }

    /// This many more switched mutants will be judged.
    pub fn expect(&self, mutants: usize) {
        self.account().expected += mutants;
    }

    /// Makes the build if its time has come. The other workers go on meanwhile.
    pub fn before_mutant(
        &self,
        worker: &mut Worker,
        builder: &Arc<Builder>,
        graph: &Graph,
        runner: &TestRunner,
        usual: &BuiltTests,
    ) -> Result<()> {
        {
            let mut account = self.account();
            account.begun += 1;
            if !account.pays() {
                return Ok(());
            }
            account.cost = None;
        }
        builder.progress.time("optimised build", || {
            let dir = TargetDir::open(builder, Style::Woven, false)?.for_optimising(graph)?;
            let Ok(built) = dir.build(worker, BuildOptions::default())? else { return Ok(()) };
            let mut tests = runner.moved(usual, &dir, &built);
            for program in &mut tests.programs {
                let env = &mut Arc::make_mut(program).launch.env;
                env.insert("RUST_MIN_STACK".into(), STACK_BYTES.to_string());
            }
            self.tests.get_or_init(|| tests);
            Ok(())
        })
    }

    /// `run` runs the request in the build that it is given.
    pub fn run(
        &self,
        baseline: &Baseline,
        request: RunRequest,
        mut run: impl FnMut(&BuiltTests) -> Result<Attempt>,
    ) -> Result<Attempt> {
        let batch = request.batch;
        let may_gain = request.purpose == Purpose::Try
            && baseline.built.programs[batch.group].unit.is_some()
            && baseline.list.usage(&batch.tests).cpu >= LONG;
        if let Some(tests) = self.tests.get().filter(|_| may_gain) {
            let attempt = run(tests)?;
            if attempt.end == End::Passed {
                return Ok(attempt);
            }
        }
        let attempt = run(&baseline.built)?;
        if may_gain && attempt.end == End::Passed {
            self.account().spent += attempt.usage.cpu.as_secs_f64();
        }
        Ok(attempt)
    }
}

#[test]
fn the_build_is_made_only_when_the_mutants_left_repay_it() {
    let pays = |spent, begun, expected| Account { cost: Some(10.0), spent, begun, expected }.pays();
    assert!(pays(3.0, 10, 100));
    assert!(!pays(3.0, 10, 40), "too few are left");
    assert!(!pays(1.0, 1, 100), "too little is known");
}
