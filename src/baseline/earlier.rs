//! What earlier runs know of the tests, so that not all need run again.

use crate::harness::BuiltTests;
use crate::judge::{Attempt, Batch, TestId, TestList};
use std::collections::HashMap;

pub trait Earlier {
    fn recall(&mut self, _: &BuiltTests, _: &TestList) -> Recalled {
        Recalled::default()
    }

    /// Whether to build with probes even if no mutant can be switched.
    fn wants_probes(&self) -> bool {
        false
    }
}

/// Nothing is known.
impl Earlier for () {}

#[derive(Default)]
pub struct Recalled {
    /// How these would pass. They do not run, so the reach lacks them.
    pub passing: HashMap<Batch, Attempt>,
    /// These have passed often enough to kill.
    pub trusted: Vec<TestId>,
    pub flaky: Vec<TestId>,
}

impl Recalled {
    pub(super) fn attempt(&self, batch: &Batch) -> Option<Attempt> {
        Some(Attempt { passed: batch.tests.clone(), ..self.passing.get(batch)?.clone() })
    }
}
