use super::*;
use crate::model::{Blocked, BlockedKind};
use crate::sandbox::Limit;
use proptest::prelude::*;
use std::time::Duration;

/// Says how a test ends, given the mutant's pace (`None` unmutated) and the tests run before it.
struct Scripted<F>(F, usize);

impl<F: FnMut(TestId, Option<Pace>, &[TestId]) -> End> Scripted<F> {
    fn run(&mut self, batch: &Batch, pace: Option<Pace>) -> Result<Attempt> {
        self.1 += 1;
        let mut attempt = Attempt::default();
        for (at, &test) in batch.tests.iter().enumerate() {
            match (self.0)(test, pace, &batch.tests[..at]) {
                End::Passed => attempt.passed.push(test),
                End::Failed => {
                    attempt.failed.push(test);
                    attempt.end = End::Failed;
                }
                end => return Ok(Attempt { end, ..attempt }),
            }
        }
        Ok(attempt)
    }
}

impl<F: FnMut(TestId, Option<Pace>, &[TestId]) -> End> Bench for Scripted<F> {
    fn mutated(&mut self, batch: &Batch, pace: Pace) -> Result<Attempt> {
        self.run(batch, Some(pace))
    }

    fn unmutated(&mut self, batch: &Batch) -> Result<Attempt> {
        self.run(batch, None)
    }
}

fn roster() -> Roster {
    let mut roster = Roster::default();
    roster.add_group("p/lib", &["a", "b", "c", "d"].map(String::from), false);
    roster.add_group("p/cli", &["e", "f"].map(String::from), false);
    roster.tests.iter_mut().for_each(|test| test.usage.wall = Duration::from_millis(1));
    roster.groups.iter_mut().for_each(|group| group.usage.wall = Duration::from_millis(2));
    roster
}

fn case(tests: &[TestId], search: Search) -> Case<'static> {
    Case {
        engine: Engine::Switch,
        tests: tests.to_vec(),
        groups: Vec::new(),
        place: "f",
        hint: None,
        search,
    }
}

fn judged(case: &Case, script: impl FnMut(TestId, Option<Pace>, &[TestId]) -> End) -> Finding {
    judge(&mut Scripted(script, 0), &roster(), &Ledger::default(), case).unwrap().finding
}

fn verdict(
    tests: &[TestId],
    script: impl FnMut(TestId, Option<Pace>, &[TestId]) -> End,
) -> (Verdict, String) {
    let finding = judged(&case(tests, Search::Quick), script);
    (finding.verdict, finding.killed_by.join(","))
}

fn fails_if(condition: bool) -> End {
    if condition { End::Failed } else { End::Passed }
}

#[test]
fn code_that_no_test_runs_is_unreached() {
    assert_eq!(verdict(&[], |_, _, _| End::Failed).0, Verdict::Unreached);
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky() {
    let mut once = true;
    let script =
        |_, pace: Option<_>, _: &[_]| fails_if(pace.is_some() && std::mem::take(&mut once));
    assert_eq!(verdict(&[0], script), (Verdict::Flaky, String::new()));
}

#[test]
fn a_test_that_fails_late_without_the_mutant_kills_nothing() {
    let mut passes = 0;
    let script = |test, pace: Option<_>, _: &[_]| {
        passes += usize::from(test == 0 && pace.is_none());
        fails_if(test == 0 && (pace.is_some() || passes == 20))
    };
    assert_eq!(verdict(&[0], script).0, Verdict::Flaky);
}

#[test]
fn a_test_with_random_input_gets_more_tries() {
    let mut runs = 0;
    let script = |_, pace: Option<_>, _: &[_]| {
        runs += usize::from(pace.is_some());
        fails_if(pace.is_some() && runs % 4 == 1)
    };
    assert_eq!(verdict(&[0], script), (Verdict::Killed, "p/lib a".into()));
}

#[test]
fn slow_is_not_endless() {
    let slow = |_, pace, _: &[_]| {
        if pace == Some(Pace::Narrow) { End::Over(Excess::Hits) } else { End::Passed }
    };
    assert_eq!(verdict(&[0, 1], slow).0, Verdict::Survived);
}

#[test]
fn each_limit_has_its_verdict() {
    for (limit, expected) in [(Limit::Cpu, Verdict::Timeout), (Limit::Disk, Verdict::OutOfMemory)] {
        let end = End::Over(Excess::Limit(limit));
        let script = |test, pace: Option<_>, _: &[_]| {
            if test == 2 && pace.is_some() { end } else { End::Passed }
        };
        assert_eq!(verdict(&[0, 2], script), (expected, "p/lib c".into()));
    }
}

#[test]
fn a_bystander_kills_through_shared_state() {
    let script = |test, pace: Option<_>, before: &[_]| {
        fails_if(test == 3 && pace.is_some() && before.contains(&0))
    };
    assert_eq!(verdict(&[0], script), (Verdict::Killed, "p/lib d".into()));
}

#[test]
fn leaving_early_neither_kills_nor_hides_a_killer() {
    let script = |killer| {
        move |test, pace: Option<_>, _: &[_]| match test {
            0 if pace.is_some() => End::Cut,
            _ => fails_if(test == killer && pace.is_some()),
        }
    };
    assert_eq!(verdict(&[0, 1], script(9)).0, Verdict::Survived);
    assert_eq!(verdict(&[0, 1], script(1)), (Verdict::Killed, "p/lib b".into()));
}

#[test]
fn a_doctest_that_does_not_compile_is_no_kill() {
    assert_eq!(verdict(&[4], |_, _, _| End::Unbuildable), (Verdict::Unviable, String::new()));
}

#[test]
fn the_matrix_holds_every_killer() {
    let all = [0, 1, 2, 5];
    let finding = judged(&case(&all, Search::Each(all.into())), |test, pace, _| {
        fails_if(test != 1 && pace.is_some())
    });
    assert_eq!(finding.killed_by, ["p/lib a", "p/lib c", "p/cli f"]);
}

#[test]
fn the_last_killer_runs_first_and_a_trusted_kill_costs_two_runs() {
    let (roster, ledger) = (roster(), Ledger::default());
    let case = Case { hint: Some("p/cli f"), ..case(&[0, 1, 2, 3, 4, 5], Search::Quick) };
    let mut bench =
        Scripted(|test, pace: Option<_>, _: &[_]| fails_if(test == 5 && pace.is_some()), 0);
    judge(&mut bench, &roster, &ledger, &case).unwrap();
    assert_eq!(std::mem::take(&mut bench.1), 22);
    judge(&mut bench, &roster, &ledger, &case).unwrap();
    assert!(bench.1 <= 3);
}

#[test]
fn only_what_the_unmutated_test_does_not_try_is_blocked() {
    let dial = |targets: &[&str]| {
        let blocked =
            targets.iter().map(|it| Blocked { kind: BlockedKind::Network, target: it.to_string() });
        Attempt { passed: vec![0], blocked: blocked.collect(), ..Attempt::default() }
    };
    struct Both(Attempt, Attempt);
    impl Bench for Both {
        fn mutated(&mut self, _: &Batch, _: Pace) -> Result<Attempt> {
            Ok(self.0.clone())
        }
        fn unmutated(&mut self, _: &Batch) -> Result<Attempt> {
            Ok(self.1.clone())
        }
    }
    let mutated = dial(&["127.0.0.1:40001", "192.0.2.1:53", "192.0.2.7:80"]);
    let mut bench = Both(mutated, dial(&["127.0.0.1:40002", "192.0.2.1:53"]));
    let found =
        judge(&mut bench, &roster(), &Ledger::default(), &case(&[0], Search::Quick)).unwrap();
    assert_eq!(found.finding.blocked, dial(&["192.0.2.7:80"]).blocked);
}

#[test]
fn names_match_by_whole_segments() {
    let name = "p/lib select::tests::by_names";
    for wanted in [name, "select::tests::by_names", "tests::by_names", "by_names"] {
        assert!(Test::is_named(name, wanted), "{wanted}");
    }
    for wanted in ["names", "select", "lib", "by_name"] {
        assert!(!Test::is_named(name, wanted), "{wanted}");
    }
    assert!(Test::is_named("p/doc src/lib.rs - Key::new (line 3)", "new"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Flaky tests fail on every `period`th of their runs, with or without the mutant.
    #[test]
    fn a_mutant_dies_exactly_when_a_steady_test_fails(
        kinds in proptest::array::uniform6(0..5u8),
        period in 2..9usize,
        plain: bool,
    ) {
        let (is_killer, is_flaky) = (|test: TestId| kinds[test] == 0, |test: TestId| kinds[test] == 1);
        let mut runs = [0; 6];
        let search = if plain { Search::Plain } else { Search::Quick };
        let finding = judged(&case(&[0, 1, 2, 3, 4, 5], search), |test, pace, _| {
            runs[test] += 1;
            fails_if((is_killer(test) && pace.is_some()) || (is_flaky(test) && runs[test] % period == 1))
        });
        prop_assert_eq!(finding.verdict == Verdict::Killed, (0..6).any(is_killer));
        let killer = roster().tests.iter().position(|test| finding.killed_by.contains(&test.name));
        prop_assert!(killer.is_none_or(is_killer));
    }
}
