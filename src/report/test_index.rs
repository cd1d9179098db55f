//! A number for each test, so that a report holds each long name once.

use crate::model::Report;
use std::collections::HashMap;

pub struct TestIndex<'a> {
    /// By number.
    pub names: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> TestIndex<'a> {
    pub fn of(report: &'a Report) -> TestIndex<'a> {
        let findings = report.mutants.iter().map(|judged| &judged.finding);
        let named =
            findings.flat_map(|finding| finding.killed_by.iter().chain(&finding.covered_by));
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        for name in report.tests.iter().chain(named).chain(&report.coverage.tests) {
            numbers.entry(&**name).or_insert_with(|| {
                names.push(&**name);
                names.len() - 1
            });
        }
        TestIndex { names, numbers }
    }

    /// Of tests that the report names.
    pub fn numbers(&self, names: &[String]) -> impl Iterator<Item = usize> {
        names.iter().map(|name| self.numbers[&**name])
    }
}
