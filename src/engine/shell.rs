//! A command of the user's own, in the sandbox that tests get.

use super::program::Program;
use super::rebuild::Pristine;
use super::{Lab, services};
use crate::cargo::shim::Style;
use crate::plan::Candidate;
use crate::sandbox::{Exit, Job, Mount, Sandbox, Services, Spec};
use anyhow::Result;

/// With the project as it is, and nothing built.
pub fn attach_live(
    spec: &Spec,
    mounts: Vec<Mount>,
    services_at: &std::path::Path,
    job: &Job,
) -> Result<Exit> {
    let (mut sandbox, view) = (Sandbox::start(spec)?, Lab::view(mounts));
    if !spec.services.is_empty()
        && let Services::Failed { name, reason, output } =
            sandbox.restart_services(&view, &job.env, services_at)?
    {
        return Err(services::Failure { name, reason, output }.stop().into());
    }
    sandbox.attach(&view, job)
}

/// With the project built, and with `mutant` applied if there is one.
pub fn attach_built(lab: &Lab, mutant: Option<&Candidate>, job: &Job) -> Result<Exit> {
    let mut slot = lab.start_slot(0)?;
    let graph = lab.resolve(&mut slot)?;
    lab.watch.stage("Building", "the project");
    let pristine = Pristine::build(lab, &mut slot, &graph, Style::Plain)?;
    let tree = pristine.copy(lab, &slot)?;
    if let Some(mutant) = mutant
        && let Err(failed) = pristine.mutate(lab, &mut slot, &tree, mutant)?
    {
        lab.watch.warn(format!(
            "the mutant does not build\n{}",
            failed.finding.evidence.unwrap_or_default()
        ));
    }
    let (view, env) = (tree.test_view(lab), Program::command_env(lab, &pristine.built));
    if let Some(failure) = services::provide(lab, &mut slot, &view, &env)? {
        let stop = failure.stop();
        if mutant.is_none() {
            return Err(stop.into());
        }
        lab.watch.warn(stop.message);
    }
    slot.sandbox.attach(&view, &Job { env, ..job.clone() })
}
