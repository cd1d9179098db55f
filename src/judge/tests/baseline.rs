use super::*;
use Standing::{Flaky, Loner, Out, Steady};

/// The standings of the first group, whether it runs together, and its number of shared runs.
/// `fails` gets a test, whether it shares its process, and how often it has run that way.
fn settled(fails: impl Fn(TestId, bool, usize) -> bool) -> ([Standing; 4], bool, usize) {
    let (roster, ledger) = (roster(), Ledger::default());
    let by_itself = |test| {
        let mut runs = 0..;
        let mut bench =
            Scripted(|test, _, _: &[_]| fails_if(fails(test, false, runs.next().unwrap())), 0);
        alone(test, || bench.unmutated(&Batch::of(&roster, test))).unwrap()
    };
    let mut runs = 0..;
    let mut bench =
        Scripted(|test, _, _: &[_]| fails_if(fails(test, true, runs.next().unwrap() / 4)), 0);
    let shared = bench.unmutated(&ledger.sharers(&roster, 0)).unwrap();
    let all = (0..4).map(by_itself).collect();
    let settled = settle(&roster, &ledger, all, shared, |batch| bench.unmutated(batch)).unwrap();
    let standings = [0, 1, 2, 3].map(|test| ledger.standing(test));
    let with = |standing| Vec::from_iter((0..4).filter(|&test| standings[test] == standing));
    assert_eq!(Vec::from_iter(settled.broken.iter().map(|it| it.test)), with(Out));
    assert_eq!(ledger.flaky(), with(Flaky));
    (standings, settled.together, bench.1)
}

#[test]
fn tests_that_pass_both_ways_are_steady() {
    assert_eq!(settled(|_, _, _| false), ([Steady; 4], false, 1));
}

#[test]
fn four_failures_in_a_row_are_flaky_and_five_are_broken() {
    let fails = |times| move |test, shared, run| test == 1 && (shared || run < times);
    assert_eq!(settled(fails(4)), ([Steady, Flaky, Steady, Steady], false, 1));
    assert_eq!(settled(fails(5)), ([Steady, Out, Steady, Steady], false, 5));
}

#[test]
fn a_test_that_fails_only_among_others_gets_its_own_process() {
    let fails = |test, shared, _| test == 2 && shared;
    assert_eq!(settled(fails), ([Steady, Steady, Loner, Steady], false, 1));
}

#[test]
fn a_test_that_passes_only_among_others_binds_its_group() {
    assert_eq!(settled(|test, shared, _| test == 3 && !shared), ([Steady; 4], true, 1));
    let late = |test, shared: bool, run| test == 3 && (!shared || run == 0);
    assert_eq!(settled(late), ([Steady, Steady, Steady, Flaky], true, 2));
}

#[test]
fn a_hang_is_not_waited_out_twice() {
    let mut bench = Scripted(|_, _, _: &[_]| End::Over(Excess::Limit(Limit::Wall)), 0);
    let result = alone(0, || bench.unmutated(&Batch::of(&roster(), 0))).unwrap();
    assert_eq!((result.failures, bench.1), (1, 1));
}

#[test]
fn the_suspects_are_those_that_failed_or_else_did_not_end() {
    let suspects = |end, passed: &[TestId], failed: &[TestId]| {
        let attempt =
            Attempt { end, passed: passed.into(), failed: failed.into(), ..Attempt::default() };
        attempt.suspects(&Batch { group: 0, tests: vec![0, 1, 2] })
    };
    assert_eq!(suspects(End::Failed, &[0], &[1]), [1]);
    assert_eq!(suspects(End::Failed, &[0], &[]), [1, 2]);
    assert_eq!(suspects(End::Failed, &[0, 1, 2], &[]), [0, 1, 2]);
    assert_eq!(suspects(End::Passed, &[], &[]), [0; 0]);
}

#[test]
fn times_add_up_and_peaks_do_not() {
    let usage = |n: u64| {
        let [wall, idle, cpu] = [n, 2 * n, 3 * n].map(Duration::from_millis);
        crate::sandbox::Usage { wall, idle, cpu, memory: n, disk: n, output: n, tasks: n }
    };
    let mut roster = roster();
    (roster.tests[0].usage, roster.tests[1].usage) = (usage(2), usage(5));
    roster.groups[0].usage = usage(6);
    let crate::sandbox::Usage { wall, idle, cpu, .. } = usage(7);
    assert_eq!(roster.usage(&[0, 1]), crate::sandbox::Usage { wall, idle, cpu, ..usage(6) });
    assert_eq!((roster.usage(&[1]), roster.wall(&[0, 1])), (usage(5), usage(6).wall));
    roster.groups[0].usage = usage(1);
    assert_eq!((roster.usage(&[0, 1]).memory, roster.wall(&[1])), (5, usage(5).wall));
    roster.groups[0].together = true;
    assert_eq!(roster.usage(&[1]), usage(1));
    assert_eq!(roster.tests[4].own_name(), "e");
}
