use super::*;
use crate::model::{Blocked, BlockedKind};
use proptest::prelude::*;

#[test]
fn code_that_no_test_runs_is_unreached() {
    assert_eq!(verdict(&[], |_, _, _| End::Failed).0, Verdict::Unreached);
}

#[test]
fn a_failure_that_does_not_repeat_is_flaky() {
    let mut once = true;
    let script =
        |_, purpose: Option<_>, _: &[_]| fails_if(purpose.is_some() && std::mem::take(&mut once));
    assert_eq!(verdict(&[0], script), (Verdict::Flaky, String::new()));
}

#[test]
fn a_test_that_fails_late_without_the_mutant_kills_nothing() {
    let mut passes = 0;
    let script = |test, purpose: Option<_>, _: &[_]| {
        passes += usize::from(test == 0 && purpose.is_none());
        fails_if(test == 0 && (purpose.is_some() || passes == 20))
    };
    assert_eq!(verdict(&[0], script).0, Verdict::Flaky);
}

#[test]
fn a_test_with_random_input_gets_more_tries() {
    let mut runs = 0;
    let script = |_, purpose: Option<_>, _: &[_]| {
        runs += usize::from(purpose.is_some());
        fails_if(purpose.is_some() && runs % 4 == 1)
    };
    assert_eq!(verdict(&[0], script), (Verdict::Killed, "p/lib a".into()));
}

#[test]
fn slow_is_not_endless() {
    let slow = |_, purpose, _: &[_]| {
        if purpose == Some(Purpose::Try) { End::Over(Excess::Hits) } else { End::Passed }
    };
    assert_eq!(verdict(&[0, 1], slow).0, Verdict::Survived);
}

#[test]
fn each_limit_has_its_verdict() {
    for (limit, expected) in [(Limit::Cpu, Verdict::Timeout), (Limit::Disk, Verdict::OutOfMemory)] {
        let end = End::Over(Excess::Limit(limit));
        let script = |test, purpose: Option<_>, _: &[_]| {
            if test == 2 && purpose.is_some() { end } else { End::Passed }
        };
        assert_eq!(verdict(&[0, 2], script), (expected, "p/lib c".into()));
    }
}

#[test]
fn leaving_early_neither_kills_nor_hides_a_killer() {
    let script = |killer| {
        move |test, purpose: Option<_>, _: &[_]| match test {
            0 if purpose.is_some() => End::Cut,
            _ => fails_if(test == killer && purpose.is_some()),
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
    let finding = judged(&case(&all, Search::Each(all.into())), |test, purpose, _| {
        fails_if(test != 1 && purpose.is_some())
    });
    assert_eq!(finding.killed_by, ["p/lib a", "p/lib c", "p/cli f"]);
}

#[test]
fn the_last_killer_runs_first_and_a_trusted_kill_costs_two_runs() {
    let (list, mut history) = (list(), TestHistory::default());
    let case = Case { hint: Some("p/cli f"), ..case(&[0, 1, 2, 3, 4, 5], Search::Quick) };
    let mut executor =
        Scripted(|test, purpose: Option<_>, _: &[_]| fails_if(test == 5 && purpose.is_some()), 0);
    judge(&mut executor, &list, &mut history, &case).unwrap();
    assert_eq!(std::mem::take(&mut executor.1), 22);
    judge(&mut executor, &list, &mut history, &case).unwrap();
    assert!(executor.1 <= 3);
}

#[test]
fn only_what_the_unmutated_test_does_not_try_is_blocked() {
    let dial = |targets: &[&str]| {
        let blocked =
            targets.iter().map(|it| Blocked { kind: BlockedKind::Network, target: it.to_string() });
        Attempt { passed: vec![0], blocked: blocked.collect(), ..Attempt::default() }
    };
    struct Both(Attempt, Attempt);
    impl Executor for Both {
        fn run(&mut self, request: RunRequest) -> Result<Attempt> {
            Ok(if request.purpose.is_mutated() { &self.0 } else { &self.1 }.clone())
        }
    }
    let mutated = dial(&["127.0.0.1:40001", "192.0.2.1:53", "192.0.2.7:80"]);
    let mut executor = Both(mutated, dial(&["127.0.0.1:40002", "192.0.2.1:53"]));
    let found =
        judge(&mut executor, &list(), &mut TestHistory::default(), &case(&[0], Search::Quick))
            .unwrap();
    assert_eq!(found.finding.blocked, dial(&["192.0.2.7:80"]).blocked);
}

#[test]
fn names_match_by_whole_segments() {
    let name = "p/lib select::tests::by_names";
    for wanted in [name, "select::tests::by_names", "tests::by_names", "by_names"] {
        assert!(crate::model::test_name::is_named(name, wanted), "{wanted}");
    }
    for wanted in ["names", "select", "lib", "by_name"] {
        assert!(!crate::model::test_name::is_named(name, wanted), "{wanted}");
    }
    assert!(crate::model::test_name::is_named("p/doc src/lib.rs - Key::new (line 3)", "new"));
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
        let finding = judged(&case(&[0, 1, 2, 3, 4, 5], search), |test, purpose, _| {
            runs[test] += 1;
            fails_if((is_killer(test) && purpose.is_some()) || (is_flaky(test) && runs[test] % period == 1))
        });
        prop_assert_eq!(finding.verdict == Verdict::Killed, (0..6).any(is_killer));
        let killer = list().tests.iter().position(|test| finding.killed_by.contains(&test.name));
        prop_assert!(killer.is_none_or(is_killer));
    }
}

#[test]
fn a_miss_names_the_tests_that_ran_it_and_a_kill_its_killer() {
    let missed = judged(&case(&[1, 4], Search::Quick), |_, _, _| End::Passed);
    assert_eq!(
        (missed.covered_by.join(","), missed.covered_by_count),
        ("p/lib b,p/cli e".into(), 2)
    );
    assert_eq!(missed.evidence, None);
    let script = |test, purpose: Option<_>, _: &[_]| fails_if(test == 4 && purpose.is_some());
    let case = case(&[1, 4], Search::Quick);
    let killed =
        judge(&mut Scripted(script, 0), &list(), &mut TestHistory::default(), &case).unwrap();
    assert_eq!((killed.finding.covered_by.join(","), killed.credited), ("p/cli e".into(), vec![4]));
    assert_eq!((killed.finding.evidence.unwrap(), &*killed.log), ("Failed".into(), "[4]"));
}

#[test]
fn a_miss_says_what_was_odd_about_it() {
    let evidence = |end, times| {
        let mut runs = 0;
        let script = |_, purpose: Option<_>, _: &[_]| {
            runs += usize::from(purpose.is_some());
            if purpose.is_some() && runs <= times { end } else { End::Passed }
        };
        judged(&case(&[4], Search::Quick), script).evidence.unwrap()
    };
    assert_eq!(evidence(End::Failed, 1), "`p/cli e` does not fail steadily: Failed");
    assert_eq!(evidence(End::Cut, 1), "Cut");
}

#[test]
fn a_failure_gets_eight_more_tries_and_a_slow_one_three() {
    let verdict = |millis, again_at: usize| {
        let (mut list, mut runs) = (list(), 0);
        list.tests[4].usage.wall = Duration::from_millis(millis);
        list.groups[1].usage.wall = Duration::from_secs(9);
        let script = |_, purpose: Option<_>, _: &[_]| {
            runs += usize::from(purpose.is_some());
            fails_if(purpose.is_some() && (runs == 1 || runs == 1 + again_at))
        };
        let case = case(&[4], Search::Quick);
        judge(&mut Scripted(script, 0), &list, &mut TestHistory::default(), &case)
            .unwrap()
            .finding
            .verdict
    };
    assert_eq!([verdict(49, 8), verdict(50, 3)], [Verdict::Killed; 2]);
    assert_eq!([verdict(49, 9), verdict(50, 4)], [Verdict::Flaky; 2]);
}

#[test]
fn a_quick_plain_failure_spares_the_wait_for_a_hang() {
    let mut waits = 0;
    let script = |test, purpose, _: &[_]| match (test, purpose) {
        (0, Some(purpose)) => {
            waits += usize::from(purpose == Purpose::Confirm);
            End::Over(Excess::Hits)
        }
        _ => fails_if(test == 2 && purpose.is_some()),
    };
    assert_eq!(verdict(&[0, 1, 2], script), (Verdict::Killed, "p/lib c".into()));
    assert_eq!(waits, 0);
}

#[test]
fn a_hang_that_turns_into_a_failure_must_fail_twice() {
    let mut failures = 0;
    let script = |_, purpose, _: &[_]| match purpose {
        Some(Purpose::Try | Purpose::TryLonger) => End::Over(Excess::Hits),
        Some(Purpose::Confirm) => {
            failures += 1;
            End::Failed
        }
        _ => End::Passed,
    };
    assert_eq!(verdict(&[4], script).0, Verdict::Killed);
    assert_eq!(failures, 2);
}

#[test]
fn tests_that_need_each_other_never_run_alone() {
    let mut list = list();
    list.groups[0].together = true;
    for search in [Search::Quick, Search::Each(vec![1, 3])] {
        let script = |test, purpose: Option<_>, before: &[_]| {
            assert_eq!(before.len(), test);
            fails_if(test >= 2 && purpose.is_some())
        };
        let is_each = search != Search::Quick;
        let found = judge(
            &mut Scripted(script, 0),
            &list,
            &mut TestHistory::default(),
            &case(&[3], search),
        );
        assert_eq!(found.unwrap().finding.killed_by, [if is_each { "p/lib d" } else { "p/lib c" }]);
    }
}

#[test]
fn a_test_that_fails_among_others_must_fail_alone_too() {
    let mut runs = Vec::new();
    let finding = judged(&case(&[0, 1], Search::Plain), |test, purpose, before| {
        runs.extend(purpose.filter(|_| test == 1).map(|purpose| (purpose, before.len())));
        fails_if(test == 1 && purpose.is_some())
    });
    assert_eq!(finding.killed_by, ["p/lib b"]);
    assert_eq!(runs, [(Purpose::Try, 1), (Purpose::Confirm, 0)]);
}

#[test]
fn in_the_matrix_a_plain_failure_gives_the_verdict() {
    let case = case(&[0, 5], Search::Each(vec![0, 5]));
    let finding = judged(&case, |test, purpose, _| match purpose {
        Some(_) if test == 0 => End::Over(Excess::Hits),
        _ => fails_if(purpose.is_some()),
    });
    assert_eq!(
        (finding.verdict, finding.killed_by.join(",")),
        (Verdict::Killed, "p/cli f,p/lib a".into())
    );
}

/// The runs with the mutant: the tests of each, and `!` after a wide one.
fn runs(list: &TestList, case: &Case, end: impl Fn(TestId, Purpose) -> End) -> String {
    let mut runs = String::new();
    let script = |test: TestId, purpose: Option<Purpose>, before: &[_]| {
        let Some(purpose) = purpose else { return End::Passed };
        runs.extend([if before.is_empty() { " " } else { "" }, list.tests[test].own_name()]);
        runs.extend((purpose == Purpose::Confirm).then_some('!'));
        end(test, purpose)
    };
    judge(&mut Scripted(script, 0), list, &mut TestHistory::default(), case).unwrap();
    runs.trim().into()
}

#[test]
fn no_test_runs_more_often_than_it_must() {
    let (list, all) = (list(), case(&[0, 1, 2, 3, 4], Search::Quick));
    assert_eq!(runs(&list, &all, |_, _| End::Passed), "a bcd e");
    let alone = case(&[4], Search::Each(vec![4, 5]));
    assert_eq!(runs(&list, &alone, |_, _| End::Passed), "e f");
    let leaves = |test, _| if test == 1 { End::Cut } else { End::Passed };
    assert_eq!(runs(&list, &case(&[0, 1], Search::Plain), leaves), "ab b c d");
}

#[test]
fn a_hang_gets_only_quick_stand_ins_that_can_run_alone() {
    let hangs = |test, _| if test <= 1 { End::Over(Excess::Hits) } else { End::Passed };
    let (mut list, all) = (list(), case(&[0, 1, 2, 3, 4, 5], Search::Quick));
    assert_eq!(runs(&list, &all, hangs), "a a e c b f d a!");
    (list.tests[2].usage.wall, list.groups[1].together) = (Duration::from_millis(50), true);
    assert_eq!(runs(&list, &all, hangs), "a a b d a!");
}

#[test]
fn a_failure_that_skips_a_repeat_puts_its_test_in_doubt() {
    let (mut mutated, mut unmutated) = (0, 0);
    let script = |_, purpose: Option<_>, _: &[_]| {
        *if purpose.is_some() { &mut mutated } else { &mut unmutated } += 1;
        fails_if(purpose.is_some() && mutated != 2)
    };
    assert_eq!(verdict(&[4], script).0, Verdict::Killed);
    assert_eq!(unmutated, 100);
}

#[test]
fn a_kill_makes_its_test_the_next_guess() {
    let (list, mut history, case) = (list(), TestHistory::default(), case(&[0, 5], Search::Quick));
    let script = |test, purpose: Option<_>, _: &[_]| fails_if(test == 5 && purpose.is_some());
    judge(&mut Scripted(script, 0), &list, &mut history, &case).unwrap();
    assert_eq!(crate::judge::order::plan(&list, &history, &case).guesses, [5]);
}

#[test]
fn a_timeout_says_so_if_something_was_blocked() {
    struct Dialling(End);
    impl Executor for Dialling {
        fn run(&mut self, RunRequest { batch, purpose, .. }: RunRequest) -> Result<Attempt> {
            if !purpose.is_mutated() {
                return Ok(Attempt { passed: batch.tests.clone(), ..Attempt::default() });
            }
            let blocked = vec![Blocked { kind: BlockedKind::Network, target: "box:80".into() }];
            Ok(Attempt { end: self.0, blocked, message: "it ended".into(), ..Attempt::default() })
        }
    }
    let evidence = |end| {
        let found = judge(
            &mut Dialling(end),
            &list(),
            &mut TestHistory::default(),
            &case(&[4], Search::Quick),
        );
        found.unwrap().finding.evidence.unwrap()
    };
    assert_eq!(evidence(End::Failed), "it ended");
    assert_eq!(
        evidence(End::Over(Excess::Hits)),
        "it ended, perhaps waiting for what the sandbox blocked"
    );
}
