//! The workers: each is a sandbox, and a thread while there is work.

mod pool;
mod resources;
mod turns;

pub use pool::{Dispatcher, Pool};
pub use resources::Resources;

use crate::sandbox::{Job, Outcome, Sandbox, Spec, View};
use anyhow::Result;
use std::sync::Arc;
use turns::Turns;

pub struct Worker {
    pub index: usize,
    pub sandbox: Sandbox,
    pub spec: Arc<Spec>,
    turns: Arc<Turns>,
}

impl Worker {
    /// A sandbox does not see all that changes on the host after its start.
    pub fn restart(&mut self) -> Result<()> {
        self.sandbox = Sandbox::start(&self.spec)?;
        Ok(())
    }

    /// While the test sleeps, a spare worker may compute, if there is `memory` for both.
    pub fn run_test(&mut self, view: &View, job: &Job, memory: u64) -> Result<Outcome> {
        let mut loan = self.turns.loan(memory);
        self.sandbox.run_telling(view, job, |asleep| loan.note(asleep))
    }
}
