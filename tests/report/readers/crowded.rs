//! A run with two files, long names and many tests.

use crate::sample::{SOURCE, id, mutant, run_of};
use nsmut::model::{Coverage, Judged, Mutant, Run, Verdict};

const PEEK: &str = "<impl Iterator for Tokenizer<'a>>::peek_at_the_next_word";
const PUSH: &str = "<impl Iterator for Tokenizer<'a>>::push_back_the_last_word";

pub fn run() -> Run {
    let name = |n| format!("shop/test/api tokenizer::splits_a_line_of_several_words::case_{n:03}");
    let tests = Vec::from_iter((0..120).map(name));
    let killed = |line, old, killers: &[usize]| {
        let mut judged = mutant(PEEK, line, old, "0", Verdict::Killed);
        judged.finding.killed_by = killers.iter().map(|n| name(*n)).collect();
        judged.finding.covered_by = judged.finding.killed_by.clone();
        judged
    };
    let survived = |function, line, old, new| {
        let mut judged = mutant(function, line, old, new, Verdict::Survived);
        (judged.finding.covered_by, judged.finding.covered_by_count) = (tests[..3].to_vec(), 110);
        judged
    };
    let elsewhere = |mut judged: Judged| {
        let name = judged.mutant.name.replace("lib.rs", "other.rs");
        judged.mutant =
            Mutant { id: id(&name), name, file: "src/other.rs".into(), ..judged.mutant };
        judged
    };
    let mut number = survived(PUSH, 6, "2", "3");
    number.mutant.mutator = "number".into();
    let mutants = vec![
        survived(PEEK, 2, "||", "&&"),
        survived(PEEK, 2, "||", "^"),
        killed(2, "a", &[0]),
        killed(2, "b", &[0, 1]),
        killed(1, "a", &[2, 3]),
        survived(PUSH, 6, "*", "+"),
        number,
        elsewhere(killed(10, "local", &[4])),
    ];
    let mut run = run_of(mutants, SOURCE);
    let reached =
        run.report.mutants.iter().map(|it| (it.mutant.id.clone(), Vec::from_iter(10..120)));
    run.report.coverage = Coverage::new(tests.iter().rev().cloned().collect(), reached);
    (run.report.tests, run.report.kill_matrix) = (tests, true);
    run
}
