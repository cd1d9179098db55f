//! Runs every test unmutated, alone and with the others, and notes what it reaches.

use super::board::{Reading, Setting};
use super::limits::{FIRST_WAIT, PATIENCE};
use super::pool::each;
use super::stage::{Crew, Stage};
use super::{Lab, Slot};
use crate::judge::{self, Alone, Attempt, Batch, End, Excess, Ledger, Roster, TestId};
use crate::model::{BlockedKind, Engine, Status, Stop};
use crate::report::count;
use crate::sandbox::Limit;
use anyhow::Result;
use std::collections::{HashMap, HashSet};

pub struct Baseline {
    pub roster: Roster,
    pub ledger: Ledger,
    /// The tests that always fail.
    pub broken: Vec<Alone>,
    pub reach: Reach,
}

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
    pub fn of(&self, site: u32, roster: &Roster) -> (Vec<TestId>, Vec<usize>) {
        let tests: Vec<_> =
            self.tests.get(&site).into_iter().flatten().map(|(test, _)| *test).collect();
        let known: HashSet<_> = tests.iter().map(|&test| roster.tests[test].group).collect();
        let groups = self.groups.get(&site).into_iter().flatten().map(|(group, _)| *group);
        (tests, groups.filter(|group| !known.contains(group)).chain(self.unknown.clone()).collect())
    }

    fn note(&mut self, group: usize, test: Option<TestId>, readings: Vec<Reading>) {
        for reading in readings {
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

/// Drops the programs of `stage` that have no test.
pub fn survey(
    lab: &Lab,
    slots: &mut [Slot],
    stage: &mut Stage,
    engine: Engine,
) -> Result<Baseline> {
    let names =
        each(lab, slots, &stage.programs, |slot, program| program.list(lab, slot, &stage.view))?;
    let (mut roster, ledger, mut reach) = (Roster::default(), Ledger::default(), Reach::default());
    let mut has_tests = names.iter().map(|names| !names.is_empty());
    stage.programs.retain(|_| has_tests.next() == Some(true));
    for (program, names) in
        stage.programs.iter().zip(names.iter().filter(|names| !names.is_empty()))
    {
        roster.add_group(&program.label, names, program.is_doctest);
    }
    lab.watch.stage("Running", format!("{} unmutated", count(roster.tests.len(), "test")));
    let record = |slot: &mut Slot,
                  roster: &Roster,
                  batch: &Batch,
                  readings: &mut Vec<Reading>|
     -> Result<Attempt> {
        let crew = &mut Crew::new(lab, slot, roster, &ledger);
        let mut run =
            |wall| stage.unmutated(crew, batch, Setting::Record, lab.budget.for_baseline(wall));
        let usual = roster.usage(&batch.tests).wall;
        let (mut attempt, mut reading) = run(FIRST_WAIT + 2 * usual)?;
        // A client that retries what the sandbox blocks would wait for ever. Tests that end alone
        // and not together are no better.
        let may_be_slow =
            attempt.blocked.is_empty() && batch.tests.len() == 1 && lab.budget.timeout.is_none();
        if attempt.end == End::Over(Excess::Limit(Limit::Wall)) && may_be_slow {
            (attempt, reading) = run(PATIENCE)?;
        }
        readings.push(reading);
        // What it would take on a machine with nothing else to do.
        attempt.usage.wall = attempt.usage.wall.min(attempt.usage.cpu + attempt.usage.idle);
        if !attempt.went_wrong() {
            attempt.log = String::new();
        }
        Ok(attempt)
    };

    let tests: Vec<TestId> = (0..roster.tests.len()).collect();
    let alone = each(lab, slots, &tests, |slot, &test| {
        let mut readings = Vec::new();
        let alone =
            judge::alone(test, || record(slot, &roster, &Batch::of(&roster, test), &mut readings))?;
        Ok((alone, readings))
    })?;
    let mut groups = vec![Vec::new(); roster.groups.len()];
    for (alone, readings) in alone {
        let test = &mut roster.tests[alone.test];
        test.usage = alone.last.usage;
        reach.note(test.group, Some(alone.test), readings);
        groups[test.group].push(alone);
    }

    let settled = each(lab, slots, &groups, |slot, alone| {
        let mut readings = Vec::new();
        let batch = Batch {
            group: roster.tests[alone[0].test].group,
            tests: alone.iter().map(|it| it.test).collect(),
        };
        let mut run = |batch: &Batch| record(slot, &roster, batch, &mut readings);
        let shared = if let [only] = &alone[..] { only.last.clone() } else { run(&batch)? };
        Ok((judge::settle(&roster, &ledger, alone.clone(), shared, run)?, batch, readings))
    })?;
    let mut broken = Vec::new();
    for ((settled, batch, readings), alone) in settled.into_iter().zip(groups) {
        let group = &mut roster.groups[batch.group];
        (group.together, group.usage) = (settled.together, settled.shared.usage);
        reach.note(batch.group, None, readings);
        broken.extend(settled.broken);
        let singles = alone.into_iter().map(|it| (Batch::of(&roster, it.test), it.last));
        let shared = (batch.tests.len() > 1).then_some((batch, settled.shared));
        for (batch, attempt) in singles.chain(shared).filter(|(_, attempt)| !attempt.went_wrong()) {
            ledger.note_unmutated(&roster, engine, &batch, &attempt);
        }
    }
    Ok(Baseline { roster, ledger, broken, reach })
}

impl Baseline {
    pub fn name_of(&self, broken: &Alone) -> String {
        broken.last.name.clone().unwrap_or_else(|| self.roster.tests[broken.test].name.clone())
    }

    /// Stops the run if a test always fails, unless the user said to set such tests aside.
    pub fn accept(&self, lab: &Lab) -> Result<(), Stop> {
        if lab.is_history {
            return Ok(());
        }
        for test in self.ledger.flaky() {
            lab.watch.warn(format!(
                "test `{}` sometimes fails unmutated, so it kills nothing",
                self.roster.tests[test].name
            ));
        }
        if lab.project.settings.options.skip_failing_tests {
            let set_aside = |it| {
                format!("test `{}` fails before any mutation, and is set aside", self.name_of(it))
            };
            self.broken.iter().for_each(|it| lab.watch.warn(set_aside(it)));
            return Ok(());
        }
        let Some((first, others)) = self.broken.split_first() else { return Ok(()) };
        let verb = if matches!(first.last.end, End::Over(_)) { "does not end" } else { "fails" };
        let mut lines = vec![
            format!("test `{}` {verb} before any mutation", self.name_of(first)),
            first.last.message.clone(),
        ];
        let mut help = "fix it, or pass --skip-failing-tests";
        for blocked in first.last.blocked.iter().take(5) {
            let (why, remedy) = match blocked.kind {
                BlockedKind::File => (
                    "which the sandbox does not offer",
                    "name it in `read` or `seed` under [sandbox] in nsmut.toml, or pass --skip-failing-tests",
                ),
                BlockedKind::Socket => (
                    "and the sandbox hides the host's sockets",
                    "serve it from a [[service]] in nsmut.toml, or pass --skip-failing-tests",
                ),
                BlockedKind::Network => (
                    "and the sandbox has only its own loopback",
                    "serve it from a [[service]] in nsmut.toml, or pass --skip-failing-tests",
                ),
            };
            lines.push(format!("it tried to reach {}, {why}", blocked.target));
            help = if lines.len() == 3 { remedy } else { help };
        }
        lines.extend(
            others.iter().take(20).map(|it| format!("test `{}` fails too", self.name_of(it))),
        );
        lines.extend((others.len() > 20).then(|| format!("and {} more", others.len() - 20)));
        Err(Stop::new(Status::BaselineFails, lines.join("\n")).help(help))
    }
}
