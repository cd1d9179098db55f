//! Deals the mutants out to the workers, and owns what is known of each test.
//!
//! A worker judges with a copy of the test history. It hands back a verdict and what it observed,
//! and its copy is brought up to date before its next mutant.

mod estimate;

pub use estimate::estimate;

use crate::engine::{Engines, Route, WorkerState};
use crate::judge::{Judgement, Observation, Reliability, TestHistory, TestId};
use crate::plan::Candidate;
use crate::workers::{Dispatcher, Pool};
use anyhow::Result;
use std::collections::{HashMap, VecDeque};

/// Takes the verdicts as they come. A later one for a mutant replaces the earlier.
pub trait Sink {
    fn judged(&mut self, candidate: &Candidate, judgement: Judgement) -> Result<()>;
    /// The test has failed unmutated, so its kills no longer count.
    fn flaky(&mut self, _test: &str) -> Result<()> {
        Ok(())
    }
}

struct Scheduler<'a> {
    engines: &'a Engines,
    sink: &'a mut dyn Sink,
    /// The workers from this number on are spares.
    jobs: usize,
    switched: VecDeque<usize>,
    rebuilt: VecDeque<usize>,
    history: TestHistory,
    /// All that the workers have observed, each with its worker.
    observed: Vec<(usize, Observation)>,
    /// The state of each worker that is between mutants, and how much of `observed` it holds.
    states: HashMap<usize, WorkerState>,
    told: HashMap<usize, usize>,
    /// The mutants that each test has detected.
    kills: HashMap<TestId, Vec<usize>>,
}

/// The places of the candidates, by id. Ids are hashes, so a run that is cut short has started a
/// fair sample.
pub fn random_order(candidates: &[Candidate]) -> Vec<usize> {
    let mut order: Vec<_> = (0..candidates.len()).collect();
    order.sort_by_key(|&at| &candidates[at].mutant.id);
    order
}

/// Judges the candidates in `which`, in about that order. `hints` holds the last killer of each id.
pub fn judge_all(
    engines: &Engines,
    pool: &mut Pool,
    which: Vec<usize>,
    hints: &HashMap<String, String>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let (switched, rebuilt, observed, states, told, kills) = Default::default();
    let history = engines.baseline.history.clone();
    let mut scheduler = Scheduler {
        engines,
        sink,
        jobs: pool.jobs,
        switched,
        rebuilt,
        history,
        observed,
        states,
        told,
        kills,
    };
    scheduler.history.flaky().into_iter().try_for_each(|test| scheduler.void_kills(test))?;
    which.into_iter().try_for_each(|at| scheduler.enqueue(at))?;
    engines.optimised.expect(scheduler.switched.len());
    pool.dispatch(&mut scheduler, |worker, (at, mut state)| {
        let hint = hints.get(&engines.candidates[at].mutant.id).map(String::as_str);
        Ok((at, engines.judge(worker, &mut state, at, hint)?, state))
    })
}

impl Scheduler<'_> {
    fn enqueue(&mut self, at: usize) -> Result<()> {
        match (self.engines.without_tests(at), &self.engines.routes[at]) {
            (Some(judgement), _) => self.sink.judged(&self.engines.candidates[at], judgement)?,
            (None, Route::Rebuild) => self.rebuilt.push_back(at),
            (None, _) => self.switched.push_back(at),
        }
        Ok(())
    }

    fn void_kills(&mut self, test: TestId) -> Result<()> {
        self.sink.flaky(&self.engines.baseline.list.tests[test].name)?;
        let mutants = self.kills.remove(&test).unwrap_or_default();
        self.kills.values_mut().for_each(|kills| kills.retain(|at| !mutants.contains(at)));
        mutants.into_iter().try_for_each(|at| self.enqueue(at))
    }
}

impl Dispatcher for Scheduler<'_> {
    type Task = (usize, WorkerState);
    type Event = (usize, Judgement, WorkerState);

    fn next(&mut self, worker: usize) -> Option<Self::Task> {
        // Each worker that rebuilds needs a target folder, so the others help only at the end.
        let id = |at: &usize| &self.engines.candidates[*at].mutant.id;
        let is_due = self.rebuilt.front().map(id) < self.switched.front().map(id);
        // The first rebuild also makes the plain build, which should not be left for last.
        let at = if worker == 0 && (is_due || !self.told.contains_key(&0)) {
            self.rebuilt.pop_front().or_else(|| self.switched.pop_front())
        } else {
            let is_spare = worker >= self.jobs;
            self.switched.pop_front().or_else(|| (!is_spare).then(|| self.rebuilt.pop_front())?)
        }?;
        let told = self.told.insert(worker, self.observed.len()).unwrap_or(self.observed.len());
        let mut state = self
            .states
            .remove(&worker)
            .unwrap_or_else(|| WorkerState { history: self.history.clone() });
        let news = self.observed[told..].iter().filter(|(by, _)| *by != worker);
        news.for_each(|(_, observation)| state.history.apply(observation));
        Some((at, state))
    }

    fn handle(&mut self, worker: usize, (at, judgement, mut state): Self::Event) -> Result<()> {
        for observation in state.history.news.drain(..) {
            if let Observation::Unreliable(test, Reliability::Flaky) = observation
                && self.history.reliability(test) < Reliability::Flaky
            {
                self.void_kills(test)?;
            }
            self.history.apply(&observation);
            self.observed.push((worker, observation));
        }
        self.states.insert(worker, state);
        // Another worker may have seen its killer fail meanwhile.
        if judgement
            .credited
            .iter()
            .any(|&test| self.history.reliability(test) == Reliability::Flaky)
        {
            return self.enqueue(at);
        }
        judgement.credited.iter().for_each(|&test| self.kills.entry(test).or_default().push(at));
        self.sink.judged(&self.engines.candidates[at], judgement)
    }
}
