//! The judge against scripted tests.

mod baseline;
mod bystanders;
mod order;
mod sleepers;
mod trust;
mod verdicts;

use super::*;
use crate::sandbox::Limit;
use std::time::Duration;

/// Says how a test ends, given the mutant's purpose (`None` unmutated) and the tests run before it.
struct Scripted<F>(F, usize);

impl<F: FnMut(TestId, Option<Purpose>, &[TestId]) -> End> Scripted<F> {
    fn play(&mut self, batch: &Batch, purpose: Option<Purpose>) -> Result<Attempt> {
        self.1 += 1;
        let mut attempt = Attempt::default();
        for (at, &test) in batch.tests.iter().enumerate() {
            match (self.0)(test, purpose, &batch.tests[..at]) {
                End::Passed => attempt.passed.push(test),
                End::Failed => {
                    attempt.failed.push(test);
                    attempt.end = End::Failed;
                }
                end => {
                    attempt.end = end;
                    break;
                }
            }
        }
        Ok(Attempt {
            message: format!("{:?}", attempt.end),
            log: format!("{:?}", batch.tests),
            ..attempt
        })
    }
}

impl<F: FnMut(TestId, Option<Purpose>, &[TestId]) -> End> Executor for Scripted<F> {
    fn run(&mut self, RunRequest { batch, purpose, .. }: RunRequest) -> Result<Attempt> {
        self.play(batch, purpose.is_mutated().then_some(purpose))
    }
}

fn list() -> TestList {
    let mut list = TestList::default();
    list.add_group("p/lib", &["a", "b", "c", "d"].map(String::from), false);
    list.add_group("p/cli", &["e", "f"].map(String::from), false);
    list.tests.iter_mut().for_each(|test| test.usage.wall = Duration::from_millis(1));
    list.groups.iter_mut().for_each(|group| group.usage.wall = Duration::from_millis(2));
    list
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

fn judged(case: &Case, script: impl FnMut(TestId, Option<Purpose>, &[TestId]) -> End) -> Finding {
    judge(&mut Scripted(script, 0), &list(), &mut TestHistory::default(), case).unwrap().finding
}

fn verdict(
    tests: &[TestId],
    script: impl FnMut(TestId, Option<Purpose>, &[TestId]) -> End,
) -> (Verdict, String) {
    let finding = judged(&case(tests, Search::Quick), script);
    (finding.verdict, finding.killed_by.join(","))
}

fn fails_if(condition: bool) -> End {
    if condition { End::Failed } else { End::Passed }
}
