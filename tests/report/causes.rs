//! Misses that one test would close are one finding.

use crate::capture::{child, output, watch};
use crate::sample::{SOURCE, mutant, render, run_of, unreached};
use nsmut::model::{Judged, Mutant, Verdict};
use nsmut::report::Format;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

/// The replacements of each finding of the markdown report, in order.
fn findings(misses: Vec<Judged>) -> Vec<String> {
    let page = render(Format::Markdown, &run_of(misses, SOURCE));
    let said = regex::Regex::new(r"with (\S+) in|(\d+) mutants in").unwrap();
    let of_bullet = |bullet: &str| {
        let found = said.captures_iter(bullet).map(|it| it.extract::<1>().1[0]);
        Vec::from_iter(found).join(" ")
    };
    page.split("\n- ").skip(1).map(of_bullet).collect()
}

fn survivor(function: &str, line: usize, new: &str) -> Judged {
    mutant(function, line, " ", new, Verdict::Survived)
}

#[test]
fn survivors_of_one_line_are_one_finding_and_the_weightiest_is_first() {
    let misses = [(2, "A"), (6, "B"), (6, "C"), (10, "D")];
    assert_eq!(
        findings(misses.map(|(line, new)| survivor("f", line, new)).into()),
        ["B C", "A", "D"]
    );
}

#[test]
fn a_surviving_statement_takes_in_the_survivors_within_it_but_not_another_function() {
    let mut whole = survivor("f", 2, "WHOLE");
    whole.mutant.end_line = 6;
    let misses = vec![survivor("f", 6, "A"), whole, survivor("g", 6, "B"), survivor("f", 10, "C")];
    assert_eq!(findings(misses), ["WHOLE A", "C", "B"]);
}

#[test]
fn each_unreached_branch_is_a_finding_and_joins_the_survivors_of_its_condition() {
    let branches = || {
        let places = [(2, "A", 1), (2, "B", 1), (6, "C", 5), (10, "D", 5), (10, "E", 5)];
        Vec::from(places.map(|(line, new, turn)| unreached("f", line, " ", new, turn)))
    };
    assert_eq!(findings(branches()), ["3", "2"]);
    assert_eq!(findings([branches(), vec![survivor("f", 1, "IF")]].concat()), ["IF A B", "3"]);
}

#[test]
fn hand_written_and_flaky_misses_stand_alone() {
    let mut own = survivor("f", 2, "OWN");
    own.mutant.mutator = Mutant::HAND_WRITTEN.into();
    let flaky = mutant("f", 2, " ", "FLAKY", Verdict::Flaky);
    assert_eq!(findings(vec![own, flaky, survivor("f", 2, "A")]), ["OWN", "FLAKY", "A"]);
}

#[test]
fn a_cause_is_shown_once_during_the_run_and_a_short_summary_names_all() {
    let run = run_of(vec![survivor("f", 6, "A"), survivor("f", 6, "B")], SOURCE);
    let (out, _) = output(&mut child(|| watch(&run)));
    assert_eq!(out.matches("survived: ").count(), 1, "{out}");
    assert!(out.contains("    also src/lib.rs:6:1: replace   with B in f  survived"), "{out}");
}

#[test]
fn unreached_code_is_shown_at_its_start_in_whatever_order_its_verdicts_come() {
    let run = run_of([6, 2, 10].map(|line| unreached("f", line, " ", "A", 1)).into(), SOURCE);
    let (out, _) = output(&mut child(|| watch(&run)));
    assert!(
        out.starts_with("unreached: no test reaches 3 mutants in f\n --> src/lib.rs:2:1"),
        "{out}"
    );
}

#[test]
fn every_miss_is_in_exactly_one_finding() {
    let line = || prop::sample::select(&[1, 2, 5, 6, 9, 10][..]);
    let miss =
        (prop::sample::select(&["f", "g"][..]), line(), 0..5_usize, prop::option::of(line()));
    let check = |places: Vec<(&str, usize, usize, Option<usize>)>| {
        let misses = places.iter().enumerate().map(|(n, &(function, line, length, turn))| {
            let mut miss = match turn {
                Some(turn) => unreached(function, line, " ", &format!("M{n}"), turn),
                None => survivor(function, line, &format!("M{n}")),
            };
            miss.mutant.end_line += length;
            miss
        });
        let found = findings(misses.collect()).join(" ");
        let named = found.split(' ').map(|word| word.parse().unwrap_or(1));
        prop_assert_eq!(named.sum::<usize>(), places.len(), "{}", found);
        Ok(())
    };
    TestRunner::deterministic().run(&prop::collection::vec(miss, 1..7), check).unwrap();
}
