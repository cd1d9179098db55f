//! Which tests run on a mutant, and in what order.

use super::{Batch, Case, Reliability, Search, TestHistory, TestId, TestList};
use crate::model::Engine;
use std::collections::BTreeMap;
use std::time::Duration;

/// A batch that takes longer than this has its quick tests tried first.
const SLOW: Duration = Duration::from_millis(30);
/// Its quick tests are those that take less than one in this many parts of its time.
const QUICK_SHARE: u32 = 8;
/// Most mutants die of the first test that runs alone; after this many, a batch is cheaper.
const GUESSES: usize = 3;

// A test's chance of a kill, against 1 for a test of which nothing is known.
/// It killed this very mutant in an earlier run, which beats all else.
const LAST_KILLER: f64 = 1e6;
/// For each mutant that it has killed in the same function: they tend to share a killer.
const NEIGHBOUR: f64 = 16.0;
/// Its name holds that of the function, as those of unit tests often do.
const NAMED_ALIKE: f64 = 3.0;

/// A test that has not killed yet must first earn trust; spread over its kills, about this many runs.
const NEW_KILLER_RUNS: u32 = 2;
/// No test is cheaper than this, however little it measured.
const PROCESS_START: Duration = Duration::from_millis(1);

/// Every test that runs the mutated code, sorted.
pub fn covering(list: &TestList, history: &TestHistory, case: &Case) -> Vec<TestId> {
    let mut tests: Vec<_> = list.with_groups(&case.tests, &case.groups).collect();
    tests.retain(|&test| history.reliability(test) != Reliability::Broken);
    tests.sort_unstable();
    tests.dedup();
    tests
}

pub struct Plan {
    /// The likeliest killers, to run alone first.
    pub guesses: Vec<TestId>,
    /// Together these hold every covering test.
    pub batches: Vec<Batch>,
}

pub fn plan(list: &TestList, history: &TestHistory, case: &Case) -> Plan {
    let ranked = ranked(list, history, case);
    let mut groups: BTreeMap<usize, (f64, Vec<TestId>)> = BTreeMap::new();
    // Each batch with its chance of a kill.
    let mut batches: Vec<(f64, Batch)> = Vec::new();
    for &(test, chance, reliability) in &ranked {
        let group = list.tests[test].group;
        if reliability == Reliability::Steady || list.groups[group].together {
            let (sum, tests) = groups.entry(group).or_default();
            *sum += chance;
            tests.push(test);
        } else {
            batches.push((
                if reliability == Reliability::Flaky { 0.0 } else { chance },
                Batch::of(list, test),
            ));
        }
    }
    for (group, (chance, mut tests)) in groups {
        let own = list.wall(&tests);
        let is_split = !list.groups[group].together && own > SLOW && case.search != Search::Plain;
        tests.sort_unstable();
        let is_quick = |&test: &TestId| is_split && list.tests[test].usage.wall < own / QUICK_SHARE;
        let (quick, slow): (Vec<_>, Vec<_>) = tests.iter().partition(|it| is_quick(it));
        let is_worth_it = !quick.is_empty() && list.wall(&quick) < own / 2;
        let parts = if is_worth_it { vec![quick, slow] } else { vec![tests] };
        batches.extend(
            parts.into_iter().map(|tests| (chance, Batch { group, tests, after: Vec::new() })),
        );
    }
    // A rebuilt mutant's doctests must be compiled first, and `cargo test` runs them last.
    let is_late =
        |batch: &Batch| case.engine == Engine::Rebuild && list.groups[batch.group].is_doctest;
    batches.retain(|(_, batch)| !batch.tests.is_empty());
    batches.sort_by_cached_key(|(chance, batch)| {
        // A batch's chance is a sum that counts related tests twice, so it is damped.
        let cost = list.wall(&batch.tests).as_nanos() as f64 / chance.sqrt();
        (
            is_late(batch),
            if case.search == Search::Plain { batch.group as u64 } else { cost as u64 },
        )
    });
    let may_run_alone = ranked.iter().filter(|&&(test, _, reliability)| {
        let is_free =
            reliability <= Reliability::OnlyAlone && !list.groups[list.tests[test].group].together;
        is_free && case.search != Search::Plain && !is_late(&Batch::of(list, test))
    });
    let likely = may_run_alone
        .take(GUESSES)
        .enumerate()
        .filter(|(rank, it)| *rank == 0 || it.1 >= NEIGHBOUR);
    Plan {
        guesses: likely.map(|(_, it)| it.0).collect(),
        batches: batches.into_iter().map(|(_, batch)| batch).collect(),
    }
}

/// The covering tests with their weights, by weight for each second.
fn ranked(list: &TestList, history: &TestHistory, case: &Case) -> Vec<(TestId, f64, Reliability)> {
    let covering = covering(list, history, case);
    let nearby = history.kills_at.get(case.place);
    let function = case.place.rsplit([':', ' ']).next().filter(|name| name.len() > 2);
    let weigh = |test: TestId| {
        let name = &list.tests[test].name;
        let near = nearby.and_then(|kills| kills.get(&test)).copied().unwrap_or(0);
        let anywhere = history.kills.get(&test).copied().unwrap_or(0);
        let mut weight = 1.0 + NEIGHBOUR * f64::from(near) + f64::from(anywhere).ln_1p();
        if function.is_some_and(|function| name.contains(function)) {
            weight += NAMED_ALIKE;
        }
        if case.hint == Some(name) {
            weight += LAST_KILLER;
        }
        let wall = list.tests[test].usage.wall;
        let failing = history.time_to_fail.get(&test).copied().unwrap_or_default();
        let cost =
            wall.max(failing) + if anywhere == 0 { NEW_KILLER_RUNS * wall } else { Duration::ZERO };
        let cost = (cost + PROCESS_START).as_nanos() as f64 / weight;
        (cost as u64, (test, weight, history.reliability(test)))
    };
    let mut ranked: Vec<_> = covering.into_iter().map(weigh).collect();
    ranked.sort_by_key(|(cost, _)| *cost);
    ranked.into_iter().map(|(_, test)| test).collect()
}
