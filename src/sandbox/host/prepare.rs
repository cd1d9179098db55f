//! Runs a service's `prepare`, and again only where it could make other files.

use super::{Sandbox, next_reply};
use crate::sandbox::wire::{JobRole, Reply, ServiceFiles};
use crate::sandbox::{Env, Exit, Footprint, Job, Limits, Mount, Outcome, View};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const PREPARED_WITHIN: Duration = Duration::from_secs(600);

/// What the files that the worker keeps for a service were made from.
pub struct Prepared {
    view: View,
    env: Env,
    footprint: Footprint,
    inputs: Vec<Option<(u64, SystemTime)>>,
}

impl Sandbox {
    /// Returns the outcome if it failed. `job` is the service's, but for the command.
    pub(super) fn prepare(
        &mut self,
        number: usize,
        view: &View,
        job: &Job,
    ) -> Result<Option<Outcome>> {
        let (service, prepared) = &mut self.services[number];
        let mut env = job.env.clone();
        env.retain(|name, _| !name.starts_with("NSMUT_"));
        prepared.take_if(|it| {
            it.env != env || it.view != *view && it.inputs != inputs(&it.footprint, view)
        });
        if let Some(prepared) = prepared {
            prepared.view.clone_from(view);
        }
        if service.prepare.is_empty() || prepared.is_some() {
            return Ok(None);
        }
        let limits = Limits { wall: Some(PREPARED_WITHIN), ..job.limits };
        let job = Job { command: service.prepare.clone(), limits, trace: true, ..job.clone() };
        let socket =
            self.service_cell(view, ServiceFiles::Make(number), (JobRole::Captured, &job))?;
        let Reply::Done(done) = next_reply(&socket)?.0 else {
            bail!("the sandbox answered out of turn")
        };
        if done.outcome.exit != Exit::Code(0) {
            return Ok(Some(done.outcome));
        }
        let footprint = done.outcome.footprint;
        // What it told an earlier service is gone when that starts anew.
        let told_another = footprint.used_service && !self.running.is_empty();
        if footprint.is_complete && !done.ran_woven_code && !told_another {
            let inputs = inputs(&footprint, view);
            self.services[number].1 = Some(Prepared { view: view.clone(), env, footprint, inputs });
        }
        Ok(None)
    }
}

/// The size and time, in this view, of each file that it looked at and each folder that it listed.
fn inputs(footprint: &Footprint, view: &View) -> Vec<Option<(u64, SystemTime)>> {
    let stamp = |path: &PathBuf| {
        let mount = view.mount_of(path)?;
        let below = path.strip_prefix(mount.at()).ok()?;
        let layers = match mount {
            Mount::Throwaway { layers, .. } | Mount::Copy { layers, .. } => &layers[..],
            Mount::Writable { folder: one, .. } | Mount::ReadOnly { source: one, .. } => {
                std::slice::from_ref(one)
            }
        };
        let within = |layer: &Path| layer.iter().chain(below).collect::<PathBuf>();
        let found = layers.iter().find_map(|layer| within(layer).metadata().ok())?;
        let counts = found.is_file() || footprint.listed.contains(path);
        counts.then_some((found.len(), found.modified().ok()?))
    };
    let in_view = footprint.opened.iter().filter_map(|path| view.mount_of(path));
    // Which files a memory layer holds is known only to the worker.
    let lists: BTreeSet<_> = in_view.flat_map(Mount::layers).filter(|it| it.is_file()).collect();
    let lists = lists.into_iter().map(|list| Some((0, list.metadata().ok()?.modified().ok()?)));
    footprint.looked.iter().map(stamp).chain(lists).collect()
}
