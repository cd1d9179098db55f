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
    /// The services run in this view, and no test has talked to them yet.
    pub unused_services: Option<View>,
    turns: Arc<Turns>,
}

impl Worker {
    fn start(index: usize, spec: &Arc<Spec>, turns: Arc<Turns>) -> Result<Worker> {
        Ok(Worker {
            index,
            sandbox: Sandbox::start(spec)?,
            spec: spec.clone(),
            unused_services: None,
            turns,
        })
    }

    /// Does `work` on all items at once, each after the first in a further sandbox. These count
    /// against no limit, so the work must mostly sleep.
    pub fn side_by_side<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (index, spec, work) = (self.index, &self.spec.clone(), &work);
        std::thread::scope(|scope| {
            let beside = |item| {
                scope.spawn(move || {
                    work(&mut Worker::start(index, spec, Turns::new(1, 0).into())?, item)
                })
            };
            let others: Vec<_> = items[1..].iter().map(beside).collect();
            let first = work(self, &items[0]);
            let others = others.into_iter().map(|it| it.join().expect("no worker panics"));
            [first].into_iter().chain(others).collect()
        })
    }

    /// A sandbox does not see all that changes on the host after its start.
    pub fn restart(&mut self) -> Result<()> {
        *self = Worker::start(self.index, &self.spec, self.turns.clone())?;
        Ok(())
    }

    /// Lets a spare worker compute while this one waits.
    pub fn idly(&self, wait: impl FnOnce()) {
        let mut loan = self.turns.loan(0);
        loan.note(true);
        crate::progress::untimed(wait)
    }

    /// While the test sleeps, a spare worker may compute, if there is `memory` for both.
    pub fn run_test(&mut self, view: &View, job: &Job, memory: u64) -> Result<Outcome> {
        let mut loan = self.turns.loan(memory);
        self.sandbox.run_telling(view, job, |asleep| loan.note(asleep))
    }
}
