//! Starts the project's services.

use crate::board::{self, Reading};
use crate::model::{Status, Stop};
use crate::sandbox::{Env, Sandbox, Services, View};
use crate::workers::Worker;
use anyhow::Result;
use std::path::{Path, PathBuf};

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

/// Starts them anew, and gives the programs that they run.
pub fn restart(
    sandbox: &mut Sandbox,
    view: &View,
    env: &Env,
    cwd: &Path,
) -> Result<Result<Vec<PathBuf>, ServiceFailure>> {
    Ok(match sandbox.restart_services(view, env, cwd)? {
        Services::Failed { name, reason, output } => Err(ServiceFailure { name, reason, output }),
        Services::Ready { executables } => Ok(executables),
    })
}

/// Makes sure that the next test meets them as they started, with nothing that a run stored there.
pub(super) fn provide(
    worker: &mut Worker,
    view: &View,
    env: &Env,
    cwd: &Path,
) -> Result<Option<ServiceFailure>> {
    if worker.spec.services.is_empty() || worker.unused_services.as_ref() == Some(view) {
        return Ok(None);
    }
    worker.unused_services = None;
    let programs = match restart(&mut worker.sandbox, view, env, cwd)? {
        Ok(programs) => programs,
        Err(failure) => return Ok(Some(failure)),
    };
    // Services that run the project's code hold the mutant that was on at their start.
    let Reading { hits, log, entered, .. } = board::read(worker.sandbox.board())?;
    let is_foreign = programs.iter().all(|it| view.mount_of(it).is_none());
    worker.unused_services =
        (is_foreign && hits == 0 && log.is_empty() && entered.is_empty()).then(|| view.clone());
    Ok(None)
}
