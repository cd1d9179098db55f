use super::*;
use crate::judge::trust::Trust;

struct Tests {
    list: TestList,
    history: TestHistory,
    engine: Engine,
    now: Duration,
}

impl Tests {
    fn of(list: TestList) -> Tests {
        Tests { list, history: TestHistory::default(), engine: Engine::Switch, now: Duration::ZERO }
    }

    /// Whether a test earns trust alone, and the size of each run that this takes.
    fn earning(
        &mut self,
        test: TestId,
        in_doubt: bool,
        fails: fn(&[TestId]) -> bool,
    ) -> (bool, Vec<usize>) {
        let mut sizes: Vec<usize> = Vec::new();
        let script = |running, _, before: &[_]| {
            sizes.extend(before.is_empty().then_some(0));
            *sizes.last_mut().unwrap() += 1;
            fails_if(running == test && fails(before))
        };
        let (list, history, executor) = (&self.list, &mut self.history, &mut Scripted(script, 0));
        let mut trust = Trust { executor, list, history, engine: self.engine, now: self.now };
        (trust.earns(&Batch::of(list, test), test, in_doubt).unwrap(), sizes)
    }

    fn sizes(&mut self, test: TestId) -> Vec<usize> {
        self.earning(test, false, |_| false).1
    }
}

fn passes(millis: u64, reliability: Reliability, in_doubt: bool) -> usize {
    let mut tests = Tests::of(list());
    tests.list.tests[0].usage.wall = Duration::from_millis(millis);
    tests.history.lower(0, reliability);
    let (earned, runs) = tests.earning(0, in_doubt, |_| false);
    assert_eq!(earned, !runs.is_empty());
    runs.len()
}

#[test]
fn a_killer_passes_twenty_times_or_as_often_as_fits_into_a_second() {
    assert_eq!(
        [10, 100, 900].map(|millis| passes(millis, Reliability::Steady, false)),
        [20, 10, 3]
    );
}

#[test]
fn an_odd_test_needs_five_times_the_passes_and_a_flaky_one_gets_no_chance() {
    assert_eq!([10, 900].map(|millis| passes(millis, Reliability::Steady, true)), [100, 15]);
    assert_eq!([10, 900].map(|millis| passes(millis, Reliability::OnlyAlone, false)), [100, 3]);
    assert_eq!(passes(10, Reliability::Flaky, false), 0);
}

#[test]
fn trust_holds_for_one_engine_and_needs_a_recent_pass() {
    let mut tests = Tests::of(list());
    tests.list.tests[0].usage.wall = Duration::from_secs(10);
    let runs = |(engine, seconds)| {
        (tests.engine, tests.now) = (engine, Duration::from_secs(seconds));
        tests.sizes(0).len()
    };
    let (switch, rebuild) = (Engine::Switch, Engine::Rebuild);
    assert_eq!(
        [(switch, 0), (switch, 0), (rebuild, 0), (switch, 50), (switch, 100)].map(runs),
        [3, 0, 3, 0, 1]
    );
}

#[test]
fn after_the_first_killers_quick_tests_earn_trust_in_one_process() {
    let mut list = TestList::default();
    list.add_group("p/lib", &vec![String::new(); 26], false);
    list.tests.iter_mut().for_each(|test| test.usage.wall = Duration::from_millis(1));
    (list.tests[24].usage.wall, list.tests[25].usage.wall) =
        (Duration::from_millis(3), Duration::from_millis(4));
    list.groups[0].usage.wall = Duration::from_millis(9);
    let mut tests = Tests::of(list);
    assert_eq!([0, 1, 25, 2].map(|it| tests.sizes(it)), [[1; 20], [1; 20], [1; 20], [25; 20]]);
    assert!(tests.sizes(3).is_empty());

    (tests.list.groups[0].usage.wall, tests.engine) = (Duration::from_micros(900), Engine::Rebuild);
    assert_eq!([0, 1].map(|it| tests.sizes(it)), [[1; 20], [25; 20]]);
}

#[test]
fn a_test_that_fails_among_others_runs_alone_and_one_that_fails_alone_is_flaky() {
    let mut tests = Tests::of(list());
    assert_eq!(tests.earning(0, false, |_| false), (true, vec![1; 20]));
    let (earned, sizes) = tests.earning(1, false, |before| !before.is_empty());
    assert_eq!(
        (earned, &sizes[..2], tests.history.reliability(1)),
        (true, &[4, 1][..], Reliability::OnlyAlone)
    );
    assert_eq!(tests.earning(4, false, |_| true), (false, vec![1]));
    assert_eq!(tests.history.flaky(), [4]);
    let is_traced = |test| tests.history.blocked.contains_key(&Batch::of(&tests.list, test));
    assert_eq!([4, 5].map(is_traced), [true, false]);
}

#[test]
fn a_copy_that_is_told_the_news_needs_no_more_passes() {
    let (mut tests, mut copy) = (Tests::of(list()), Tests::of(list()));
    assert_eq!(tests.sizes(0).len(), 20);
    tests.history.news.iter().for_each(|it| copy.history.apply(it));
    assert!(copy.sizes(0).is_empty());
}
