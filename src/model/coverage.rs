use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// Which tests reach which mutants. Only advice and the HTML report read it, and
/// no verdict rests on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub tests: Vec<String>,
    /// Each has a bit for each test: the lowest of its first hex digit is test 0. Many mutants
    /// share a set, and names would take a hundred times the room.
    pub sets: Vec<String>,
    /// The set of each mutant that some test reaches, by id.
    pub mutants: BTreeMap<String, usize>,
    /// The source files of each test program, by what its tests' names begin with.
    pub files: BTreeMap<String, Vec<String>>,
}

impl Coverage {
    /// `reached` gives mutants' ids with indices into `tests`.
    pub fn new(
        tests: Vec<String>,
        reached: impl IntoIterator<Item = (String, Vec<usize>)>,
    ) -> Coverage {
        let (mut coverage, mut known) = (Coverage { tests, ..Coverage::default() }, HashMap::new());
        for (id, tests) in reached.into_iter().filter(|(_, tests)| !tests.is_empty()) {
            let set = known.entry(tests).or_insert_with_key(|tests| {
                coverage.sets.push(encode(tests));
                coverage.sets.len() - 1
            });
            coverage.mutants.insert(id, *set);
        }
        coverage
    }

    pub fn is_empty(&self) -> bool {
        self.mutants.is_empty()
    }

    /// Indices into `tests`.
    pub fn tests_in(&self, set: usize) -> impl Iterator<Item = usize> {
        let digits = self.sets.get(set).into_iter().flat_map(|set| set.chars());
        let bits = digits.flat_map(|digit| {
            let bits = digit.to_digit(16).unwrap_or(0);
            [1, 2, 4, 8].map(|bit| bits & bit != 0)
        });
        bits.zip(0..self.tests.len()).filter_map(|(is_set, test)| is_set.then_some(test))
    }

    /// Adds what `older` knows of the mutants that it `keeps` and that this does not hold.
    pub fn or(&self, older: &Coverage, keeps: impl Fn(&str) -> bool) -> Coverage {
        let mut numbers = HashMap::new();
        let (mut tests, mut reached) = (Vec::new(), Vec::new());
        let is_added = |id: &str| !self.mutants.contains_key(id) && keeps(id);
        for (part, is_older) in [(self, false), (older, true)] {
            let mut renumbered = HashMap::new();
            for (id, &set) in part.mutants.iter().filter(|(id, _)| !is_older || is_added(id)) {
                let number = |test: usize| {
                    *numbers.entry(&part.tests[test]).or_insert_with(|| {
                        tests.push(part.tests[test].clone());
                        tests.len() - 1
                    })
                };
                let set = renumbered
                    .entry(set)
                    .or_insert_with(|| Vec::from_iter(part.tests_in(set).map(number)));
                reached.push((id.clone(), set.clone()));
            }
        }
        let files = older.files.clone().into_iter().chain(self.files.clone()).collect();
        Coverage { files, ..Coverage::new(tests, reached) }
    }
}

fn encode(tests: &[usize]) -> String {
    let mut digits = vec![0; tests.iter().max().map_or(0, |last| last / 4 + 1)];
    tests.iter().for_each(|test| digits[test / 4] |= 1 << (test % 4));
    digits.into_iter().filter_map(|digit| char::from_digit(digit, 16)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::{btree_map, btree_set};
    use proptest::test_runner::TestRunner;
    use std::collections::BTreeSet;

    type Named = BTreeMap<String, BTreeSet<String>>;

    fn numbered(named: &Named) -> Coverage {
        let tests = Vec::from_iter(BTreeSet::from_iter(named.values().flatten().cloned()));
        let numbers =
            |names: &BTreeSet<_>| names.iter().flat_map(|it| tests.binary_search(it)).collect();
        Coverage::new(tests.clone(), named.iter().map(|(id, names)| (id.clone(), numbers(names))))
    }

    #[test]
    fn joining_keeps_the_tests_of_each_mutant_and_prefers_the_newer() {
        let named = || btree_map("[a-f]", btree_set("[k-z]", 1..12), 0..5);
        let check = |(newer, older): (Named, Named)| {
            let joined = numbered(&newer).or(&numbered(&older), |id| id != "a");
            let names = |set| joined.tests_in(set).map(|it| joined.tests[it].clone()).collect();
            let found =
                Named::from_iter(joined.mutants.iter().map(|(id, set)| (id.clone(), names(*set))));
            assert_eq!(found, older.into_iter().filter(|(id, _)| id != "a").chain(newer).collect());
            Ok(())
        };
        TestRunner::deterministic().run(&(named(), named()), check).unwrap();
    }
}
