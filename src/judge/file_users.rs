//! Which tests could notice the files, or the data in a service, that a run leaves behind.

use super::TestId;
use crate::sandbox::Footprint;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The unmutated footprints of all tests, by path.
#[derive(Clone, Debug, Default)]
pub struct FileUsers {
    /// With each test, whether it leaves that path behind itself.
    looked: BTreeMap<PathBuf, Vec<(TestId, bool)>>,
    listed: BTreeMap<PathBuf, Vec<TestId>>,
    use_services: Vec<TestId>,
    /// Those whose footprint has gaps.
    unknown: Vec<TestId>,
}

impl FileUsers {
    pub fn add(&mut self, test: TestId, footprint: &Footprint) {
        for path in &footprint.looked {
            self.looked
                .entry(path.clone())
                .or_default()
                .push((test, footprint.left.contains(path)));
        }
        for folder in &footprint.listed {
            self.listed.entry(folder.clone()).or_default().push(test);
        }
        self.use_services.extend(footprint.used_service.then_some(test));
        self.unknown.extend((!footprint.is_complete).then_some(test));
    }

    pub fn affected_by(&self, run: &Footprint) -> BTreeSet<TestId> {
        let mut tests = BTreeSet::new();
        tests.extend(self.use_services.iter().filter(|_| run.used_service));
        tests.extend(self.unknown.iter().filter(|_| !run.left.is_empty()));
        let mut left = run.left.iter().peekable();
        while let Some(path) = left.next() {
            // Tests often make one folder for all, and each writes to a place of its own in it.
            let is_folder = left.peek().is_some_and(|next| next.starts_with(path));
            let is_seen =
                |looked: &Path| if is_folder { looked == path } else { looked.starts_with(path) };
            let lookers = self.looked.range(path.clone()..).take_while(|(it, _)| is_seen(it));
            let lookers = lookers
                .flat_map(|(_, tests)| tests)
                .filter(|(_, makes_it)| !(is_folder && *makes_it));
            tests.extend(lookers.map(|(test, _)| test));
            tests.extend(
                path.parent().and_then(|folder| self.listed.get(folder)).into_iter().flatten(),
            );
        }
        tests
    }
}

#[test]
fn a_test_is_affected_by_what_it_looks_at_but_not_by_a_folder_that_it_makes_too() {
    let paths = |text: &str| text.split_whitespace().map(PathBuf::from).collect();
    let run = |looked, listed, left| Footprint {
        looked: paths(looked),
        listed: paths(listed),
        left: paths(left),
        is_complete: true,
        ..Footprint::default()
    };
    let mut users = FileUsers::default();
    users.add(0, &run("/t /t/a", "", "/t /t/a"));
    users.add(1, &run("/t", "", ""));
    users.add(2, &run("/d/x", "/out", ""));
    users.add(3, &Footprint { used_service: true, ..run("", "", "") });
    let affected = |left| Vec::from_iter(users.affected_by(&run("", "", left)));
    assert_eq!(
        ["/t /t/b", "/t /t/a", "/d", "/out/new", "/else"].map(affected),
        [&[1][..], &[0, 1], &[2], &[2], &[]]
    );
    assert_eq!(
        users.affected_by(&Footprint { used_service: true, ..Footprint::default() }),
        [3].into()
    );
}
