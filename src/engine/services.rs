//! Keeps the project's services running beside the tests.

use super::{Lab, Slot};
use crate::model::{Status, Stop};
use crate::sandbox::{Env, Services, View};
use anyhow::Result;

pub struct Failure {
    pub name: String,
    pub reason: String,
    pub output: String,
}

impl Failure {
    pub fn stop(self) -> Stop {
        let message =
            format!("the service `{}` {}\n{}", self.name, self.reason, self.output.trim_end());
        Stop::new(Status::BaselineFails, message)
            .help("check its `command` and `ready` in nsmut.toml")
    }
}

/// Starts the services anew, so that a test finds nothing that an earlier run stored there.
pub fn provide(lab: &Lab, slot: &mut Slot, view: &View, env: &Env) -> Result<Option<Failure>> {
    if lab.spec.services.is_empty() {
        return Ok(None);
    }
    Ok(match slot.sandbox.restart_services(view, env, &lab.workspace.root)? {
        Services::Failed { name, reason, output } => Some(Failure { name, reason, output }),
        Services::Ready { .. } => None,
    })
}
