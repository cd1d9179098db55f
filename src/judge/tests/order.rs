use super::*;
use crate::judge::order::{batches, covering};

/// The tests take these milliseconds, and each group their sum.
fn timed(millis: [u64; 6]) -> Roster {
    let mut roster = roster();
    roster.groups.iter_mut().for_each(|group| group.usage.wall = Duration::ZERO);
    for (test, millis) in roster.tests.iter_mut().zip(millis) {
        test.usage.wall = Duration::from_millis(millis);
        roster.groups[test.group].usage.wall += test.usage.wall;
    }
    roster
}

/// The letters of the tests in each batch.
fn order(roster: &Roster, ledger: &Ledger, case: &Case) -> String {
    let letters =
        |batch: Batch| batch.tests.iter().map(|&it| roster.tests[it].own_name()).collect();
    batches(roster, ledger, case).into_iter().map(letters).collect::<Vec<String>>().join(" ")
}

fn quick(roster: &Roster, tests: &[TestId]) -> String {
    order(roster, &Ledger::default(), &case(tests, Search::Quick))
}

const ALL: [TestId; 6] = [0, 1, 2, 3, 4, 5];

#[test]
fn the_quickest_test_is_the_guess_and_the_cheapest_batch_follows() {
    assert_eq!(quick(&timed([4, 3, 2, 5, 3, 3]), &ALL), "c ef abcd");
    assert_eq!(quick(&timed([2, 2, 2, 1, 3, 3]), &ALL), "d abcd ef");
}

#[test]
fn the_reference_runs_whole_groups_in_order() {
    let roster = timed([90, 1, 1, 1, 1, 1]);
    assert_eq!(order(&roster, &Ledger::default(), &case(&ALL, Search::Plain)), "abcd ef");
}

#[test]
fn bystanders_join_unless_they_more_than_double_the_time() {
    assert_eq!(quick(&timed([3, 4, 17, 0, 0, 0]), &[0, 1]), "a abcd");
    assert_eq!(quick(&timed([3, 4, 18, 0, 0, 0]), &[0, 1]), "a ab");
}

#[test]
fn where_there_is_state_slow_bystanders_run_last() {
    for (millis, expected) in [(2007, "a ab ef abcd"), (2008, "a ab ef"), (17, "a ef abcd")] {
        let mut roster = timed([3, 4, millis, 0, 9, 9]);
        roster.groups[0].has_state = true;
        assert_eq!(quick(&roster, &[0, 1, 4, 5]), expected);
    }
}

#[test]
fn the_quick_tests_of_a_slow_batch_go_first() {
    assert_eq!(quick(&timed([2, 1, 4, 25, 0, 0]), &[0, 1, 2, 3]), "b ab abcd");
    assert_eq!(quick(&timed([2, 1, 4, 23, 0, 0]), &[0, 1, 2, 3]), "b abcd");
    assert_eq!(quick(&timed([9, 9, 9, 8, 0, 0]), &[0, 1, 2, 3]), "d abcd");
}

#[test]
fn up_to_three_killers_of_the_same_place_are_guessed() {
    let (roster, ledger) = (timed([1; 6]), Ledger::default());
    let first = |case: &Case| order(&roster, &ledger, case);
    ledger.note_kill("elsewhere", 2);
    assert_eq!(first(&case(&ALL, Search::Quick)), "c ef abcd");
    [5, 5, 3].into_iter().for_each(|test| ledger.note_kill("f", test));
    assert_eq!(first(&case(&ALL, Search::Quick)), "f d ef abcd");
    [0, 1, 1, 1].into_iter().for_each(|test| ledger.note_kill("f", test));
    assert_eq!(first(&case(&ALL, Search::Quick)), "b f a ef abcd");
    assert_eq!(
        first(&Case { hint: Some("p/cli e"), ..case(&ALL, Search::Quick) }),
        "e b f ef abcd"
    );
}

#[test]
fn a_test_named_after_the_function_is_likelier() {
    let mut roster = timed([1, 3, 5, 9, 0, 0]);
    roster.tests[1].name = "p/lib get".into();
    let guess = |place| {
        let order =
            order(&roster, &Ledger::default(), &Case { place, ..case(&[0, 1], Search::Quick) });
        order.split(' ').next().unwrap().to_owned()
    };
    assert_eq!(["Map::get", "impl X for get", "Map::ge"].map(guess), ["get", "get", "a"]);
}

#[test]
fn a_test_that_fails_slowly_is_a_worse_guess() {
    let (roster, ledger) = (timed([1, 2, 0, 0, 0, 0]), Ledger::default());
    let mut attempt = Attempt::default();
    [attempt.usage.cpu, attempt.usage.idle] = [Duration::from_millis(3); 2];
    ledger.note_failure(0, &attempt);
    assert_eq!(order(&roster, &ledger, &case(&[0, 1], Search::Quick)), "b abcd");
}

#[test]
fn loners_run_alone_flaky_tests_last_and_broken_ones_never() {
    let (roster, ledger) = (timed([1, 2, 3, 4, 9, 9]), Ledger::default());
    ledger.lower(0, Standing::Flaky);
    ledger.lower(1, Standing::Loner);
    ledger.lower(5, Standing::Out);
    ledger.lower(5, Standing::Loner);
    assert_eq!(order(&roster, &ledger, &case(&ALL, Search::Quick)), "b b cd e a");
    let shared = Case { groups: vec![1], ..case(&[3, 2, 3], Search::Quick) };
    assert_eq!(covering(&roster, &ledger, &shared), [2, 3, 4]);
}

#[test]
fn a_group_that_runs_together_gives_no_guess_and_keeps_its_flaky_tests() {
    let (mut roster, ledger) = (timed([1, 1, 1, 90, 2, 2]), Ledger::default());
    roster.groups[0].together = true;
    ledger.lower(0, Standing::Flaky);
    assert_eq!(order(&roster, &ledger, &case(&[0, 1, 5], Search::Quick)), "f ef abcd");
}

#[test]
fn a_rebuilt_mutants_doctests_come_last() {
    let mut roster = timed([2, 3, 3, 3, 1, 1]);
    roster.groups[1].is_doctest = true;
    assert_eq!(quick(&roster, &ALL), "e ef abcd");
    let rebuilt = Case { engine: Engine::Rebuild, ..case(&ALL, Search::Quick) };
    assert_eq!(order(&roster, &Ledger::default(), &rebuilt), "a abcd ef");
}
