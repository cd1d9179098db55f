//! Which tests run on a mutant, and in what order.

use super::{Batch, Case, Ledger, Roster, Search, Standing, TestId};
use crate::model::Engine;
use std::collections::BTreeMap;
use std::time::Duration;

/// Tests that do not reach the mutant can still fail through state that they share with those that
/// do. They join if that at most doubles the time, give or take this much.
const BYSTANDERS: Duration = Duration::from_millis(10);
/// Where there is such state for sure, they run last, if the whole group takes no longer than this.
const BYSTANDERS_WITH_STATE: Duration = Duration::from_secs(2);
/// A batch that takes longer than this has its quick tests tried first.
const SLOW: Duration = Duration::from_millis(30);

/// Every test that runs the mutated code, sorted.
pub fn covering(roster: &Roster, ledger: &Ledger, case: &Case) -> Vec<TestId> {
    let mut tests: Vec<_> = roster.with_groups(&case.tests, &case.groups).collect();
    let pages = ledger.pages();
    tests.retain(|&test| pages.standing(test) != Standing::Out);
    tests.sort_unstable();
    tests.dedup();
    tests
}

pub fn batches(roster: &Roster, ledger: &Ledger, case: &Case) -> Vec<Batch> {
    let ranked = ranked(roster, ledger, case);
    let mut groups: BTreeMap<usize, (f64, Vec<TestId>)> = BTreeMap::new();
    // Each batch with its chance of a kill.
    let mut batches: Vec<(f64, Batch)> = Vec::new();
    for &(test, chance, standing) in &ranked {
        let group = roster.tests[test].group;
        if standing == Standing::Steady || roster.groups[group].together {
            let (sum, tests) = groups.entry(group).or_default();
            *sum += chance;
            tests.push(test);
        } else {
            batches.push((
                if standing == Standing::Flaky { 0.0 } else { chance },
                Batch::of(roster, test),
            ));
        }
    }
    for (group, (chance, mut tests)) in groups {
        let (own, whole) = (roster.wall(&tests), &roster.groups[group]);
        if !whole.together && own > SLOW && case.search != Search::Plain {
            let mut quick = tests.clone();
            quick.retain(|&test| roster.tests[test].usage.wall < own / 8);
            quick.sort_unstable();
            if !quick.is_empty() && roster.wall(&quick) < own / 2 {
                batches.push((chance, Batch { group, tests: quick }));
            }
        }
        tests.sort_unstable();
        let is_whole = whole.together || whole.usage.wall <= 2 * own + BYSTANDERS;
        if !is_whole && whole.has_state && whole.usage.wall <= 2 * own + BYSTANDERS_WITH_STATE {
            batches.push((0.0, ledger.sharers(roster, group)));
        }
        batches.push((
            chance,
            if is_whole { ledger.sharers(roster, group) } else { Batch { group, tests } },
        ));
    }
    // A rebuilt mutant's doctests must be compiled first, and `cargo test` runs them last.
    let is_late =
        |batch: &Batch| case.engine == Engine::Rebuild && roster.groups[batch.group].is_doctest;
    batches.retain(|(_, batch)| !batch.tests.is_empty());
    batches.sort_by_cached_key(|(chance, batch)| {
        let cost = roster.wall(&batch.tests).as_nanos() as f64 / chance.sqrt();
        (
            is_late(batch),
            if case.search == Search::Plain { batch.group as u64 } else { cost as u64 },
        )
    });
    let guesses = ranked.iter().filter(|(test, _, standing)| {
        *standing <= Standing::Loner && !roster.groups[roster.tests[*test].group].together
    });
    let guesses = guesses
        .map(|&(test, chance, _)| (chance, Batch::of(roster, test)))
        .filter(|(_, it)| !is_late(it));
    let guesses = guesses.take(if case.search == Search::Plain { 0 } else { 3 }).enumerate();
    let guesses = guesses
        .filter(|(rank, (chance, _))| *rank == 0 || *chance >= NEIGHBOUR)
        .map(|(_, guess)| guess);
    guesses.chain(batches).map(|(_, batch)| batch).collect()
}

/// The weight of having killed a mutant in the same place.
const NEIGHBOUR: f64 = 16.0;

/// The covering tests with their weights, by weight for each second.
fn ranked(roster: &Roster, ledger: &Ledger, case: &Case) -> Vec<(TestId, f64, Standing)> {
    let covering = covering(roster, ledger, case);
    let pages = ledger.pages();
    let nearby = pages.kills_at.get(case.place);
    let function = case.place.rsplit([':', ' ']).next().filter(|name| name.len() > 2);
    let weigh = |test: TestId| {
        let name = &roster.tests[test].name;
        let near = nearby.and_then(|kills| kills.get(&test)).copied().unwrap_or(0);
        let anywhere = pages.kills.get(&test).copied().unwrap_or(0);
        let mut weight = 1.0 + NEIGHBOUR * f64::from(near) + f64::from(anywhere).ln_1p();
        if function.is_some_and(|function| name.contains(function)) {
            weight += 3.0;
        }
        if case.hint == Some(name) {
            weight += 1e6;
        }
        let wall = roster.tests[test].usage.wall;
        let failing = pages.failing.get(&test).copied().unwrap_or_default();
        // A new killer must first earn trust.
        let cost = wall.max(failing) + if anywhere == 0 { 2 * wall } else { Duration::ZERO };
        let cost = (cost + Duration::from_millis(1)).as_nanos() as f64 / weight;
        (cost as u64, (test, weight, pages.standing(test)))
    };
    let mut ranked: Vec<_> = covering.into_iter().map(weigh).collect();
    drop(pages);
    ranked.sort_by_key(|(cost, _)| *cost);
    ranked.into_iter().map(|(_, test)| test).collect()
}
