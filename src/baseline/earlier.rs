//! What earlier runs know of the tests, so that not all need run again.

use crate::harness::BuiltTests;
use crate::judge::{Attempt, Batch, TestId, TestList, Trace};
use crate::sandbox::Usage;
use std::collections::{HashMap, HashSet};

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
    /// These would pass, and use this much. They do not run, so the reach lacks them.
    pub passing: HashMap<Batch, Usage>,
    /// Those of them that would leave their process as they found it.
    pub without_state: HashSet<Batch>,
    /// These have passed often enough to kill.
    pub trusted: Vec<TestId>,
    pub flaky: Vec<TestId>,
}

impl Recalled {
    pub(super) fn attempt(&self, batch: &Batch) -> Option<Attempt> {
        let usage = *self.passing.get(batch)?;
        let trace =
            Trace { left_state: !self.without_state.contains(batch), ..Trace::default() }.into();
        Some(Attempt { usage, trace, passed: batch.tests.clone(), ..Attempt::default() })
    }
}
