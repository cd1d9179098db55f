//! Runs every test unmutated, alone and with the others, and notes what it reaches.

use super::{Baseline, Earlier, Reach, Recalled, state};
use crate::board::{Reading, Setting};
use crate::harness::{BuiltTests, FIRST_WAIT, TestRunner};
use crate::judge::{
    self, Attempt, Batch, End, Excess, Purpose, Reliability, RunRequest, TestHistory, TestId,
    TestList, Trace,
};
use crate::model::{Engine, Event, count};
use crate::progress::Progress;
use crate::sandbox::Limit;
use crate::workers::{Pool, Worker};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// For an unmutated test that nothing has been refused to.
const PATIENCE: Duration = Duration::from_secs(1200);

pub fn survey(
    runner: &TestRunner,
    pool: &mut Pool,
    mut built: BuiltTests,
    engine: Engine,
    progress: &Progress,
    earlier: &mut dyn Earlier,
) -> Result<Baseline> {
    let names = pool.map(&built.programs, |worker, it| runner.list(worker, &built.view, it))?;
    let (mut list, mut history, mut reach) =
        (TestList::default(), TestHistory::default(), Reach::default());
    let mut has_tests = names.iter().map(|names| !names.is_empty());
    built.programs.retain(|_| has_tests.next() == Some(true));
    for (program, names) in
        built.programs.iter().zip(names.iter().filter(|names| !names.is_empty()))
    {
        list.add_group(&program.label, names, program.is_doctest);
    }
    let (recalled, traces) = (&earlier.recall(&built, &list), &Mutex::default());
    let open = list.tests.len() - recalled.passing.keys().filter(|it| it.tests.len() == 1).count();
    progress.stage("Running", format!("{} unmutated", count(open, "test")));
    let (done, total) = (AtomicUsize::new(1), list.tests.len() + list.groups.len());
    let step = || progress.emit(Event::Progress { done: done.fetch_add(1, Relaxed), total });

    let tests: Vec<TestId> = (0..list.tests.len()).collect();
    let alone = pool.map(&tests, |worker, &test| {
        let mut recorder = Recorder {
            runner,
            worker,
            built: &built,
            list: &list,
            readings: Vec::new(),
            recalled,
            traces,
        };
        let alone = judge::alone(test, || recorder.run(&Batch::of(&list, test)))?;
        step();
        Ok((alone, recorder.readings))
    })?;
    let mut groups = vec![Vec::new(); list.groups.len()];
    for (alone, readings) in alone {
        let test = &mut list.tests[alone.test];
        test.usage = alone.last.usage;
        reach.note(test.group, Some(alone.test), readings);
        groups[test.group].push(alone);
    }

    state::mark(&mut list, &groups);

    let settled = pool.map(&groups, |worker, alone| {
        let mut recorder = Recorder {
            runner,
            worker,
            built: &built,
            list: &list,
            readings: Vec::new(),
            recalled,
            traces,
        };
        let group = list.tests[alone[0].test].group;
        let (tests, after) =
            (alone.iter().map(|it| it.test).collect(), list.groups[group].after.clone());
        let batch = Batch { group, tests, after };
        let shared = match state::usage_without_a_run(&list, alone, runner.resources.cores) {
            _ if batch.is_solo() => alone[0].last.clone(),
            Some(usage) => Attempt { usage, ..Attempt::default() },
            None => recorder.run(&batch)?,
        };
        let mut history = TestHistory::default();
        let settled =
            judge::settle(&list, &mut history, alone.clone(), shared, |it| recorder.run(it))?;
        step();
        Ok((settled, batch, recorder.readings, history.news))
    })?;
    let mut broken = Vec::new();
    for ((settled, batch, readings, news), alone) in settled.into_iter().zip(groups) {
        news.iter().for_each(|it| history.apply(it));
        let group = &mut list.groups[batch.group];
        (group.together, group.usage) = (settled.together, settled.shared.usage);
        reach.note(batch.group, None, readings);
        broken.extend(settled.broken);
        if settled.together {
            // Alone, its tests did not get far enough to show what they use.
            list.file_users.add(batch.tests[0], &settled.shared.trace.footprint);
        }
        let singles = alone.into_iter().map(|it| (Batch::of(&list, it.test), it.last));
        let has_run = !batch.is_solo() && !settled.shared.passed.is_empty();
        let shared = has_run.then_some((batch, settled.shared));
        for (batch, attempt) in singles.chain(shared).filter(|(_, attempt)| !attempt.went_wrong()) {
            history.note_unmutated(&list, engine, &batch, &attempt);
        }
    }
    recalled.flaky.iter().for_each(|&test| history.lower(test, Reliability::Flaky));
    for batch in recalled.trusted.iter().map(|&test| Batch::of(&list, test)) {
        let pass = Attempt { passed: batch.tests.clone(), ..Attempt::default() };
        (0..judge::PASSES).for_each(|_| history.note_unmutated(&list, engine, &batch, &pass));
    }
    history.news.clear();
    let traces = std::mem::take(&mut *traces.lock().expect("no worker panics"));
    Ok(Baseline { built, list, history, broken, reach, traces })
}

/// Runs tests unmutated, and keeps what the board says of each run.
struct Recorder<'a> {
    runner: &'a TestRunner,
    worker: &'a mut Worker,
    built: &'a BuiltTests,
    list: &'a TestList,
    readings: Vec<Reading>,
    recalled: &'a Recalled,
    traces: &'a Mutex<HashMap<Batch, Vec<Arc<Trace>>>>,
}

impl Recorder<'_> {
    fn run(&mut self, batch: &Batch) -> Result<Attempt> {
        if let Some(known) = self.recalled.attempt(batch) {
            return Ok(known);
        }
        let Recorder { runner, built, list, .. } = *self;
        let mut run = |patience| {
            let request = RunRequest {
                batch,
                purpose: Purpose::Baseline { patience },
                stops_early: false,
                trace: true,
            };
            runner.run(self.worker, built, list, request, Setting::Record)
        };
        let (mut attempt, mut reading) = run(FIRST_WAIT + 2 * list.usage(&batch.tests).wall)?;
        // A client that retries what the sandbox blocks would wait for ever. Tests that end alone
        // and not together are no better.
        let may_be_slow = attempt.blocked.is_empty()
            && (batch.tests.len() == 1 || !batch.after.is_empty())
            && runner.resources.timeout.is_none();
        if attempt.end == End::Over(Excess::Limit(Limit::Wall)) && may_be_slow {
            (attempt, reading) = run(PATIENCE)?;
        }
        self.readings.push(reading);
        let mut traces = self.traces.lock().expect("no worker panics");
        traces.entry(batch.clone()).or_default().push(attempt.trace.clone());
        // What it would take on a machine with nothing else to do.
        attempt.usage.wall = attempt.usage.wall.min(attempt.usage.cpu + attempt.usage.idle);
        if !attempt.went_wrong() {
            attempt.log = String::new();
        }
        Ok(attempt)
    }
}
