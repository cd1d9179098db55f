//! One build, ready for its tests to run.

use super::board::{self, Reading, Setting};
use super::build::Built;
use super::doctests::Doctests;
use super::program::Program;
use super::tree::Tree;
use super::{Lab, Slot, services};
use crate::judge::{Attempt, Batch, End, Excess, Ledger, Pace, Roster, Standing};
use crate::model::Engine;
use crate::sandbox::{Env, Limits, View};
use anyhow::Result;
use std::sync::Arc;
use std::time::Duration;

const SUSPICION: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Stage {
    pub view: View,
    /// One for each group of the roster.
    pub programs: Vec<Arc<Program>>,
    /// For the services.
    pub env: Env,
}

/// Who runs, and where.
pub struct Crew<'a> {
    pub lab: &'a Lab<'a>,
    pub slot: &'a mut Slot,
    pub roster: &'a Roster,
    pub ledger: &'a Ledger,
    /// The last run under the mutant ended in a plain failure.
    has_failed: bool,
}

impl<'a> Crew<'a> {
    pub fn new(lab: &'a Lab, slot: &'a mut Slot, roster: &'a Roster, ledger: &'a Ledger) -> Self {
        Crew { lab, slot, roster, ledger, has_failed: false }
    }
}

impl Stage {
    pub fn new(lab: &Lab, tree: &Tree, built: &Built, doctests: &[Doctests]) -> Stage {
        let doctests = doctests.iter().flat_map(|it| it.programs.clone());
        let programs = Program::all(lab, built).into_iter().chain(doctests).map(Arc::new).collect();
        Stage { view: tree.test_view(lab), programs, env: Program::command_env(lab, built) }
    }

    /// The same tests in another build, whose build scripts may have set other variables.
    pub fn moved_to(&self, lab: &Lab, tree: &Tree, built: &Built) -> Stage {
        let fresh = Stage::new(lab, tree, built, &[]);
        let is_same = |a: &Program, b: &Program| a.label == b.label && a.kind == b.kind;
        let renew = |old: &Arc<Program>| {
            fresh.programs.iter().find(|new| is_same(old, new)).unwrap_or(old).clone()
        };
        Stage { programs: self.programs.iter().map(renew).collect(), ..fresh.clone() }
    }

    pub fn unmutated(
        &self,
        crew: &mut Crew,
        batch: &Batch,
        setting: Setting,
        limits: Limits,
    ) -> Result<(Attempt, Reading)> {
        self.run(crew, batch, setting, limits, None)
    }

    /// As the judge asks for it, once the baseline is known.
    pub fn original(&self, crew: &mut Crew, batch: &Batch) -> Result<Attempt> {
        let limits = crew.lab.budget.for_tests(crew.roster.usage(&batch.tests), Pace::Wide);
        Ok(self.unmutated(crew, batch, Setting::Off, limits)?.0)
    }

    pub fn mutated(
        &self,
        crew: &mut Crew,
        batch: &Batch,
        setting: Setting,
        pace: Pace,
    ) -> Result<Attempt> {
        let limits = crew.lab.budget.for_tests(crew.roster.usage(&batch.tests), pace);
        let (mut attempt, reading) = self.run(crew, batch, setting, limits, Some(pace))?;
        if let Setting::On { budget, .. } = setting
            && reading.hits > budget
        {
            let message =
                format!("it ran the mutated code more than {budget} times without ending");
            attempt =
                Attempt { end: End::Over(Excess::Hits), failed: Vec::new(), message, ..attempt };
        }
        // The mutant never ran, so this failure is the test's own.
        if matches!(setting, Setting::On { .. })
            && (reading.hits, attempt.end, pace) == (0, End::Failed, Pace::Wide)
        {
            crew.ledger.note_unmutated(crew.roster, Engine::Switch, batch, &attempt);
        }
        crew.has_failed = attempt.end == End::Failed;
        if crew.lab.watch.echo {
            crate::report::echo(&attempt.log);
        }
        Ok(attempt)
    }

    /// `pace` is `None` without a mutant.
    fn run(
        &self,
        crew: &mut Crew,
        batch: &Batch,
        setting: Setting,
        limits: Limits,
        pace: Option<Pace>,
    ) -> Result<(Attempt, Reading)> {
        let Crew { lab, slot, roster, ledger, has_failed } = crew;
        board::set(slot.sandbox.board(), setting)?;
        if let Some(failure) = services::provide(lab, slot, &self.view, &self.env)? {
            if pace.is_none() {
                return Err(failure.stop().into());
            }
            let (name, message) = (
                format!("service {}", failure.name),
                format!("it {}\n{}", failure.reason, failure.output),
            );
            let attempt = Attempt {
                end: End::Failed,
                name: Some(name),
                message,
                log: failure.output,
                ..Attempt::default()
            };
            return Ok((attempt, board::read(slot.sandbox.board())?));
        }
        let program = &self.programs[batch.group];
        let mut job = program.job(lab, roster, batch);
        job.limits = limits;
        job.suspect_after = pace.map(|_| SUSPICION + 3 * roster.usage(&batch.tests).cpu);
        // The first failure is enough to go on with, unless it may be a flaky test's.
        let is_first_look = pace == Some(Pace::Narrow)
            && batch.tests.len() > 1
            && !roster.groups[batch.group].together;
        if is_first_look
            && batch.tests.iter().all(|&test| ledger.standing(test) == Standing::Steady)
        {
            job.stop_at = Some(" ... FAILED\n".into());
        }
        // Naming blocked attempts takes time, and a repeat would try nothing new.
        job.trace = match pace {
            None => setting == Setting::Record || !ledger.knows_blocked(batch),
            Some(pace) => pace == Pace::Narrow || !*has_failed,
        };
        // An unmutated test has wide limits, but no reason to grow.
        let usual = || lab.budget.for_tests(roster.usage(&batch.tests), Pace::Narrow);
        let needs = pace.map_or_else(usual, |_| limits);
        let mut loan = lab.turns.loan(needs.memory.into_iter().chain(needs.disk).sum());
        let outcome = slot.sandbox.run_telling(&self.view, &job, |asleep| loan.note(asleep))?;
        Ok((program.read(roster, batch, outcome), board::read(slot.sandbox.board())?))
    }
}
