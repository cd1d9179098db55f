//! Starts the project's services.

use crate::model::{Status, Stop};
use crate::sandbox::{Env, Sandbox, Services, View};
use anyhow::Result;
use std::path::Path;

pub struct ServiceFailure {
    pub name: String,
    pub reason: String,
    pub output: String,
}

impl ServiceFailure {
    pub fn stop(self) -> Stop {
        let message =
            format!("the service `{}` {}\n{}", self.name, self.reason, self.output.trim_end());
        Stop::new(Status::BaselineFails, message)
            .help("check its `command` and `ready` in nsmut.toml")
    }
}

/// Starts them anew, so that a test finds nothing that an earlier run stored there.
pub fn restart(
    sandbox: &mut Sandbox,
    view: &View,
    env: &Env,
    cwd: &Path,
) -> Result<Option<ServiceFailure>> {
    Ok(match sandbox.restart_services(view, env, cwd)? {
        Services::Failed { name, reason, output } => Some(ServiceFailure { name, reason, output }),
        Services::Ready { .. } => None,
    })
}
