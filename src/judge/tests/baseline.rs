use super::*;
use Reliability::{Broken, Flaky, OnlyAlone, Steady};

/// The reliabilities of the first group, whether it runs together, and its number of shared runs.
/// `fails` gets a test, whether it shares its process, and how often it has run that way.
fn settled(fails: impl Fn(TestId, bool, usize) -> bool) -> ([Reliability; 4], bool, usize) {
    let (list, mut history) = (list(), TestHistory::default());
    let by_itself = |test| {
        let mut runs = 0..;
        let mut executor =
            Scripted(|test, _, _: &[_]| fails_if(fails(test, false, runs.next().unwrap())), 0);
        alone(test, || executor.play(&Batch::of(&list, test), None)).unwrap()
    };
    let mut runs = 0..;
    let mut executor =
        Scripted(|test, _, _: &[_]| fails_if(fails(test, true, runs.next().unwrap() / 4)), 0);
    let shared = executor.play(&history.sharers(&list, 0), None).unwrap();
    let all = (0..4).map(by_itself).collect();
    let settled =
        settle(&list, &mut history, all, shared, |batch| executor.play(batch, None)).unwrap();
    let reliabilities = [0, 1, 2, 3].map(|test| history.reliability(test));
    let with =
        |reliability| Vec::from_iter((0..4).filter(|&test| reliabilities[test] == reliability));
    assert_eq!(Vec::from_iter(settled.broken.iter().map(|it| it.test)), with(Broken));
    assert_eq!(history.flaky(), with(Flaky));
    (reliabilities, settled.together, executor.1)
}

#[test]
fn tests_that_pass_both_ways_are_steady() {
    assert_eq!(settled(|_, _, _| false), ([Steady; 4], false, 1));
}

#[test]
fn four_failures_in_a_row_are_flaky_and_five_are_broken() {
    let fails = |times| move |test, shared, run| test == 1 && (shared || run < times);
    assert_eq!(settled(fails(4)), ([Steady, Flaky, Steady, Steady], false, 1));
    assert_eq!(settled(fails(5)), ([Steady, Broken, Steady, Steady], false, 5));
}

#[test]
fn a_test_that_fails_only_among_others_gets_its_own_process() {
    let fails = |test, shared, _| test == 2 && shared;
    assert_eq!(settled(fails), ([Steady, Steady, OnlyAlone, Steady], false, 1));
}

#[test]
fn a_test_that_passes_only_among_others_binds_its_group() {
    assert_eq!(settled(|test, shared, _| test == 3 && !shared), ([Steady; 4], true, 1));
    let late = |test, shared: bool, run| test == 3 && (!shared || run == 0);
    assert_eq!(settled(late), ([Steady, Steady, Steady, Flaky], true, 2));
}

#[test]
fn a_hang_is_not_waited_out_twice() {
    let mut executor = Scripted(|_, _, _: &[_]| End::Over(Excess::Limit(Limit::Wall)), 0);
    let result = alone(0, || executor.play(&Batch::of(&list(), 0), None)).unwrap();
    assert_eq!((result.failures, executor.1), (1, 1));
}

#[test]
fn the_suspects_are_those_that_failed_or_else_did_not_end() {
    let suspects = |end, passed: &[TestId], failed: &[TestId]| {
        let attempt =
            Attempt { end, passed: passed.into(), failed: failed.into(), ..Attempt::default() };
        attempt.suspects(&Batch { group: 0, tests: vec![0, 1, 2], after: Vec::new() })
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
    let mut list = list();
    (list.tests[0].usage, list.tests[1].usage) = (usage(2), usage(5));
    list.groups[0].usage = usage(6);
    let crate::sandbox::Usage { wall, idle, cpu, .. } = usage(7);
    assert_eq!(list.usage(&[0, 1]), crate::sandbox::Usage { wall, idle, cpu, ..usage(6) });
    assert_eq!((list.usage(&[1]), list.wall(&[0, 1])), (usage(5), usage(6).wall));
    list.groups[0].usage = usage(1);
    assert_eq!((list.usage(&[0, 1]).memory, list.wall(&[1])), (5, usage(5).wall));
    list.groups[0].together = true;
    assert_eq!(list.usage(&[1]), usage(1));
    assert_eq!(list.tests[4].own_name(), "e");
}
