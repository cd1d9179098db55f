use super::*;
use crate::judge::trust::Trust;

/// Whether a test earns trust alone, and the size of each run that this takes.
fn earning(
    trust: &Trust,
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
    let batch = Batch::of(trust.roster, test);
    (trust.earns(&mut Scripted(script, 0), &batch, test, in_doubt).unwrap(), sizes)
}

fn passes(millis: u64, standing: Standing, in_doubt: bool) -> usize {
    let (mut roster, ledger) = (roster(), Ledger::default());
    roster.tests[0].usage.wall = Duration::from_millis(millis);
    ledger.lower(0, standing);
    let trust = Trust { roster: &roster, ledger: &ledger, engine: Engine::Switch };
    let (earned, runs) = earning(&trust, 0, in_doubt, |_| false);
    assert_eq!(earned, !runs.is_empty());
    runs.len()
}

#[test]
fn a_killer_passes_twenty_times_or_as_often_as_fits_into_a_second() {
    assert_eq!([10, 100, 900].map(|millis| passes(millis, Standing::Steady, false)), [20, 10, 3]);
}

#[test]
fn an_odd_test_needs_five_times_the_passes_and_a_flaky_one_gets_no_chance() {
    assert_eq!([10, 900].map(|millis| passes(millis, Standing::Steady, true)), [100, 15]);
    assert_eq!([10, 900].map(|millis| passes(millis, Standing::Loner, false)), [100, 3]);
    assert_eq!(passes(10, Standing::Flaky, false), 0);
}

#[test]
fn trust_holds_for_one_engine_and_needs_a_recent_pass() {
    let (mut roster, ledger) = (roster(), Ledger::default());
    roster.tests[0].usage.wall = Duration::from_secs(10);
    let runs = |engine| {
        earning(&Trust { roster: &roster, ledger: &ledger, engine }, 0, false, |_| false).1.len()
    };
    assert_eq!([Engine::Switch, Engine::Switch, Engine::Rebuild].map(runs), [3, 0, 3]);
    for (seconds, expected) in [(50, 0), (100, 1)] {
        let long_ago = std::time::Instant::now() - Duration::from_secs(seconds);
        ledger.pages().passes.values_mut().for_each(|passes| passes.last = Some(long_ago));
        assert_eq!(runs(Engine::Switch), expected);
    }
}

#[test]
fn after_the_first_killers_quick_tests_earn_trust_in_one_process() {
    let (mut roster, ledger) = (Roster::default(), Ledger::default());
    roster.add_group("p/lib", &vec![String::new(); 26], false);
    roster.tests.iter_mut().for_each(|test| test.usage.wall = Duration::from_millis(1));
    (roster.tests[24].usage.wall, roster.tests[25].usage.wall) =
        (Duration::from_millis(3), Duration::from_millis(4));
    roster.groups[0].usage.wall = Duration::from_millis(9);
    let trust = Trust { roster: &roster, ledger: &ledger, engine: Engine::Switch };
    let sizes = |test| earning(&trust, test, false, |_| false).1;
    assert_eq!([0, 1, 25, 2].map(sizes), [[1; 20], [1; 20], [1; 20], [25; 20]]);
    assert!(sizes(3).len() <= 1);

    roster.groups[0].usage.wall = Duration::from_micros(900);
    let trust = Trust { roster: &roster, ledger: &ledger, engine: Engine::Rebuild };
    assert_eq!([0, 1].map(|test| earning(&trust, test, false, |_| false).1), [[1; 20], [25; 20]]);
}

#[test]
fn a_failure_among_others_makes_a_loner_and_one_alone_makes_it_flaky() {
    let (roster, ledger) = (roster(), Ledger::default());
    let trust = Trust { roster: &roster, ledger: &ledger, engine: Engine::Switch };
    assert_eq!(earning(&trust, 0, false, |_| false), (true, vec![1; 20]));
    let (earned, sizes) = earning(&trust, 1, false, |before| !before.is_empty());
    assert_eq!((earned, &sizes[..2], ledger.standing(1)), (true, &[4, 1][..], Standing::Loner));
    assert_eq!(earning(&trust, 4, false, |_| true), (false, vec![1]));
    assert_eq!(ledger.flaky(), [4]);
    assert_eq!([4, 5].map(|test| ledger.knows_blocked(&Batch::of(&roster, test))), [true, false]);
}
