use super::*;
use crate::judge::order::{Plan, covering, plan};

/// The tests take these milliseconds, and each group their sum.
fn timed(millis: [u64; 6]) -> TestList {
    let mut list = list();
    list.groups.iter_mut().for_each(|group| group.usage.wall = Duration::ZERO);
    for (test, millis) in list.tests.iter_mut().zip(millis) {
        test.usage.wall = Duration::from_millis(millis);
        list.groups[test.group].usage.wall += test.usage.wall;
    }
    list
}

/// The letters of the tests in each batch.
fn order(list: &TestList, history: &TestHistory, case: &Case) -> String {
    let letters = |batch: Batch| batch.tests.iter().map(|&it| list.tests[it].own_name()).collect();
    let Plan { guesses, batches } = plan(list, history, case);
    let guesses = guesses.into_iter().map(|test| Batch::of(list, test));
    guesses.chain(batches).map(letters).collect::<Vec<String>>().join(" ")
}

fn quick(list: &TestList, tests: &[TestId]) -> String {
    order(list, &TestHistory::default(), &case(tests, Search::Quick))
}

const ALL: [TestId; 6] = [0, 1, 2, 3, 4, 5];

#[test]
fn the_quickest_test_is_the_guess_and_the_cheapest_batch_follows() {
    assert_eq!(quick(&timed([4, 3, 2, 5, 3, 3]), &ALL), "c ef abcd");
    assert_eq!(quick(&timed([2, 2, 2, 1, 3, 3]), &ALL), "d abcd ef");
}

#[test]
fn the_reference_runs_whole_groups_in_order() {
    let list = timed([90, 1, 1, 1, 1, 1]);
    assert_eq!(order(&list, &TestHistory::default(), &case(&ALL, Search::Plain)), "abcd ef");
}

#[test]
fn the_quick_tests_of_a_slow_batch_go_first() {
    assert_eq!(quick(&timed([2, 1, 4, 25, 0, 0]), &[0, 1, 2, 3]), "b ab cd");
    assert_eq!(quick(&timed([2, 1, 4, 23, 0, 0]), &[0, 1, 2, 3]), "b abcd");
    assert_eq!(quick(&timed([9, 9, 9, 8, 0, 0]), &[0, 1, 2, 3]), "d abcd");
}

#[test]
fn up_to_three_killers_of_the_same_place_are_guessed() {
    let (list, mut history) = (timed([1; 6]), TestHistory::default());
    let quick = case(&ALL, Search::Quick);
    history.observe(Observation::Kill(2, "elsewhere".into()));
    assert_eq!(order(&list, &history, &quick), "c ef abcd");
    [5, 5, 3].into_iter().for_each(|test| history.observe(Observation::Kill(test, "f".into())));
    assert_eq!(order(&list, &history, &quick), "f d ef abcd");
    [0, 1, 1, 1].into_iter().for_each(|test| history.observe(Observation::Kill(test, "f".into())));
    assert_eq!(order(&list, &history, &quick), "b f a ef abcd");
    assert_eq!(order(&list, &history, &Case { hint: Some("p/cli e"), ..quick }), "e b f ef abcd");
}

#[test]
fn a_test_named_after_the_function_is_likelier() {
    let mut list = timed([1, 3, 5, 9, 0, 0]);
    list.tests[1].name = "p/lib get".into();
    let guess = |place| {
        let order =
            order(&list, &TestHistory::default(), &Case { place, ..case(&[0, 1], Search::Quick) });
        order.split(' ').next().unwrap().to_owned()
    };
    assert_eq!(["Map::get", "impl X for get", "Map::ge"].map(guess), ["get", "get", "a"]);
}

#[test]
fn a_test_that_fails_slowly_is_a_worse_guess() {
    let (list, mut history) = (timed([1, 2, 0, 0, 0, 0]), TestHistory::default());
    history.observe(Observation::Failure(0, Duration::from_millis(6)));
    assert_eq!(order(&list, &history, &case(&[0, 1], Search::Quick)), "b ab");
}

#[test]
fn loners_run_alone_flaky_tests_last_and_broken_ones_never() {
    let (list, mut history) = (timed([1, 2, 3, 4, 9, 9]), TestHistory::default());
    history.lower(0, Reliability::Flaky);
    history.lower(1, Reliability::OnlyAlone);
    history.lower(5, Reliability::Broken);
    history.lower(5, Reliability::OnlyAlone);
    assert_eq!(order(&list, &history, &case(&ALL, Search::Quick)), "b b cd e a");
    let shared = Case { groups: vec![1], ..case(&[3, 2, 3], Search::Quick) };
    assert_eq!(covering(&list, &history, &shared), [2, 3, 4]);
}

#[test]
fn a_group_that_runs_together_gives_no_guess_and_keeps_its_flaky_tests() {
    let (mut list, mut history) = (timed([1, 1, 1, 90, 2, 2]), TestHistory::default());
    list.groups[0].together = true;
    history.lower(0, Reliability::Flaky);
    assert_eq!(order(&list, &history, &case(&[0, 1, 5], Search::Quick)), "f f ab");
}

#[test]
fn a_rebuilt_mutants_doctests_come_last() {
    let mut list = timed([2, 3, 3, 3, 1, 1]);
    list.groups[1].is_doctest = true;
    assert_eq!(quick(&list, &ALL), "e ef abcd");
    let rebuilt = Case { engine: Engine::Rebuild, ..case(&ALL, Search::Quick) };
    assert_eq!(order(&list, &TestHistory::default(), &rebuilt), "a abcd ef");
}
