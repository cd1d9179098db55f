//! Keeps the project's services running beside the tests.

use super::{Lab, Slot, board};
use crate::model::{Status, Stop};
use crate::sandbox::{Env, Services, View};
use anyhow::Result;
use std::sync::atomic::Ordering::Relaxed;

pub struct Running {
    view: View,
    /// They hold the mutant that was on when they started.
    runs_project_code: bool,
    /// A test has run since they started.
    pub used: bool,
}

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

/// Makes sure that the services are ready for one more test; with `fresh`, that they are new.
pub fn provide(
    lab: &Lab,
    slot: &mut Slot,
    view: &View,
    env: &Env,
    fresh: bool,
) -> Result<Option<Failure>> {
    let will_do = |it: &Running| !fresh && !it.runs_project_code && it.view == *view;
    if lab.spec.services.is_empty() {
        return Ok(None);
    } else if let Some(running) = slot.services.as_mut().filter(|it| will_do(it)) {
        running.used = true;
        return Ok(None);
    }
    slot.services = None;
    match slot.sandbox.restart_services(view, env, &lab.workspace.root)? {
        Services::Failed { name, reason, output } => Ok(Some(Failure { name, reason, output })),
        Services::Ready { executables } => {
            let runs_project_code =
                executables.iter().any(|it| it.starts_with(&lab.workspace.target_dir));
            // A script may have run project code that has ended by now.
            if !board::read(slot.sandbox.board())?.log.is_empty() {
                lab.fresh_services.store(true, Relaxed);
            }
            slot.services = Some(Running { view: view.clone(), runs_project_code, used: false });
            Ok(None)
        }
    }
}
