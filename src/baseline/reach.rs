//! Which tests run the code of which sites.

use super::values::{Run, Values};
use crate::board::Reading;
use crate::judge::{Batch, TestId, TestList};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Reach {
    /// For each site, the tests that hit it alone and how often; sorted.
    pub tests: HashMap<u32, Vec<(TestId, u64)>>,
    /// For each site, the groups that hit it in one process.
    pub groups: HashMap<u32, Vec<(usize, u64)>>,
    /// Groups whose log overflowed: they may reach anything.
    pub unknown: Vec<usize>,
    /// Groups that have Cargo build a member, or check one. These see no switch.
    pub building: Vec<usize>,
    pub checking: Vec<usize>,
    pub values: Values,
}

impl Reach {
    /// How often `batch` hits a site unmutated, if that is known.
    pub fn hits(&self, site: u32, batch: &Batch) -> Option<u64> {
        let tests = self.tests.get(&site).map_or(&[][..], Vec::as_slice);
        let of_test =
            |test| tests.binary_search_by_key(test, |(test, _)| *test).map_or(0, |at| tests[at].1);
        let alone: u64 = batch.tests.iter().map(of_test).sum();
        let shared =
            self.groups.get(&site).into_iter().flatten().find(|(group, _)| *group == batch.group);
        let shared =
            shared.filter(|_| alone == 0 || batch.tests.len() > 1).map_or(0, |(_, hits)| *hits);
        (!self.unknown.contains(&batch.group)).then_some(alone.max(shared))
    }

    pub fn misses(&self, site: u32) -> bool {
        self.unknown.is_empty()
            && !self.tests.contains_key(&site)
            && !self.groups.contains_key(&site)
    }

    /// The tests that hit a site alone, and the groups that hit it only in one process.
    pub fn of(&self, site: u32, list: &TestList) -> (Vec<TestId>, Vec<usize>) {
        let tests: Vec<_> =
            self.tests.get(&site).into_iter().flatten().map(|(test, _)| *test).collect();
        let known: HashSet<_> = tests.iter().map(|&test| list.tests[test].group).collect();
        let groups = self.groups.get(&site).into_iter().flatten().map(|(group, _)| *group);
        (tests, groups.filter(|group| !known.contains(group)).chain(self.unknown.clone()).collect())
    }

    pub(super) fn note(&mut self, group: usize, test: Option<TestId>, readings: Vec<Reading>) {
        self.values.lacks_tests |= test.is_some() && readings.is_empty();
        for reading in readings {
            self.values.note(test.map_or(Run::Together(group), Run::Alone), reading.values);
            let (table, by) =
                test.map_or((&mut self.groups, group), |test| (&mut self.tests, test));
            for (site, hits) in reading.log {
                match table.entry(site).or_default() {
                    known if known.last().is_some_and(|last| last.0 == by) => {
                        known.last_mut().into_iter().for_each(|last| last.1 += hits)
                    }
                    known => known.push((by, hits)),
                }
            }
            let flags = [
                (reading.overflowed, &mut self.unknown),
                (reading.builds, &mut self.building),
                (reading.checks, &mut self.checking),
            ];
            flags
                .into_iter()
                .filter(|(is, groups)| *is && !groups.contains(&group))
                .for_each(|(_, groups)| groups.push(group));
        }
    }
}
