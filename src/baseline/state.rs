//! Finds the programs in which one test leaves state for another, from what each did alone.

use crate::judge::{SoloRun, TestList};
use crate::sandbox::Usage;
use std::collections::BTreeSet;
use std::time::Duration;

/// Tests that take less than this in all also run together, which costs little and shows early
/// whether they get in each other's way.
const CHEAP: Duration = Duration::from_secs(1);

/// `groups` holds the runs of each group.
pub fn mark(list: &mut TestList, groups: &[Vec<SoloRun>]) {
    for run in groups.iter().flatten() {
        list.file_users.add(run.test, &run.last.trace.footprint);
    }
    for (group, runs) in groups.iter().enumerate() {
        let mut later = BTreeSet::new();
        for SoloRun { test, last, .. } in runs {
            list.groups[group].has_state |= last.trace.left_state && runs.len() > 1;
            let others = list
                .file_users
                .affected_by(&last.trace.footprint)
                .into_iter()
                .filter(|it| it != test);
            let others = others.map(|it| list.tests[it].group);
            later.extend(others.filter(|&other| other == group || list.runs_before(group, other)));
        }
        let before = [&list.groups[group].after[..], &[group]].concat();
        for other in later {
            let it = &mut list.groups[other];
            (it.has_state, it.shares_files) = (true, true);
            if other != group {
                it.after = BTreeSet::from_iter(it.after.iter().chain(&before).copied())
                    .into_iter()
                    .collect();
            }
        }
    }
}

/// What a group's tests would use together, if they need not run together: each passed at once and
/// left nothing, so in one process they would do just the same.
pub fn usage_without_a_run(list: &TestList, runs: &[SoloRun], cores: usize) -> Option<Usage> {
    let mut sum = Usage::default();
    for usage in runs.iter().map(|it| it.last.usage) {
        (sum.wall, sum.idle) = (sum.wall.max(usage.wall), sum.idle.max(usage.idle));
        (sum.cpu, sum.disk, sum.output) =
            (sum.cpu + usage.cpu, sum.disk + usage.disk, sum.output + usage.output);
        sum.memory = sum.memory.max(usage.memory * cores as u64);
        sum.tasks = sum.tasks.max(usage.tasks * cores as u64);
    }
    sum.wall = sum.wall.max(sum.cpu / cores as u32);
    let is_plain = !list.groups[list.tests[runs[0].test].group].has_state
        && runs.iter().all(|it| it.failures == 0);
    (is_plain && sum.wall > CHEAP).then_some(sum)
}
