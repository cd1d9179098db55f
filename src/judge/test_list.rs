//! The tests that judge.

use super::file_users::FileUsers;
use crate::sandbox::Usage;
use std::ops::Range;
use std::time::Duration;

pub type TestId = usize;

/// Far longer than it takes to start another sandbox.
const LONG_SLEEP: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, Default)]
pub struct TestList {
    pub tests: Vec<Test>,
    /// In the order in which `cargo test` runs them.
    pub groups: Vec<Group>,
    pub file_users: FileUsers,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// Its package and target, a space, and its own name.
    pub name: String,
    pub group: usize,
    /// Unmutated and alone.
    pub usage: Usage,
}

/// The tests of one program.
#[derive(Clone, Debug)]
pub struct Group {
    pub tests: Range<TestId>,
    /// Some pass only after others, so none runs alone.
    pub together: bool,
    pub is_doctest: bool,
    /// One of its tests, unmutated, leaves something that another could notice.
    pub has_state: bool,
    /// That is so for files or the data in a service, and not only for memory.
    pub shares_files: bool,
    /// The earlier groups that leave it such things.
    pub after: Vec<usize>,
    /// Unmutated, in one process.
    pub usage: Usage,
}

impl Test {
    pub fn own_name(&self) -> &str {
        crate::model::test_name::own(&self.name)
    }
}

impl TestList {
    pub fn add_group(&mut self, label: &str, own_names: &[String], is_doctest: bool) {
        let (first, group, usage) = (self.tests.len(), self.groups.len(), Usage::default());
        self.tests.extend(own_names.iter().map(|own| Test {
            name: format!("{label} {own}"),
            group,
            usage,
        }));
        self.groups.push(Group {
            tests: first..self.tests.len(),
            together: false,
            has_state: false,
            shares_files: false,
            after: Vec::new(),
            is_doctest,
            usage,
        });
    }

    /// Doctests run side by side, in no order.
    pub fn runs_before(&self, group: usize, other: usize) -> bool {
        group < other && !(self.groups[group].is_doctest && self.groups[other].is_doctest)
    }

    /// Whether these tests of one group take long, and spend nearly all of that asleep.
    pub fn mostly_sleep(&self, tests: &[TestId]) -> bool {
        let usage = self.usage(tests);
        usage.idle >= LONG_SLEEP && usage.idle >= 10 * usage.cpu
    }

    /// These tests, and then all those of these groups.
    pub fn with_groups(&self, tests: &[TestId], groups: &[usize]) -> impl Iterator<Item = TestId> {
        let shared = groups.iter().flat_map(|&group| self.groups[group].tests.clone());
        tests.iter().copied().chain(shared)
    }

    /// What these tests of one group need unmutated, at the most.
    pub fn usage(&self, tests: &[TestId]) -> Usage {
        let group = &self.groups[self.tests[tests[0]].group];
        let mut sum =
            if group.together || tests.len() > 1 { group.usage } else { Usage::default() };
        if !group.together {
            (sum.wall, sum.idle, sum.cpu) = Default::default();
            for usage in tests.iter().map(|&test| self.tests[test].usage) {
                sum.wall += usage.wall;
                sum.idle += usage.idle;
                sum.cpu += usage.cpu;
                sum.memory = sum.memory.max(usage.memory);
                sum.disk = sum.disk.max(usage.disk);
                sum.output = sum.output.max(usage.output);
                sum.tasks = sum.tasks.max(usage.tasks);
            }
        }
        sum
    }

    /// About how long one process takes for these tests of one group.
    pub fn wall(&self, tests: &[TestId]) -> Duration {
        let (sum, whole) =
            (self.usage(tests).wall, self.groups[self.tests[tests[0]].group].usage.wall);
        if tests.len() > 1 { sum.min(whole) } else { sum }
    }
}
