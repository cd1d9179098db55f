//! Adds to a job's outcome what only the host can tell, and takes the secrets out.

use super::{Sandbox, renames, tools};
use crate::model::{Blocked, BlockedKind};
use crate::sandbox::wire::{Done, Missing, Need};
use crate::sandbox::{Exit, Job, Outcome, SHARED, View};
use anyhow::Result;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

impl Sandbox {
    pub(super) fn complete(&mut self, done: Done, view: &View, job: &Job) -> Result<Outcome> {
        let Done { mut outcome, missing, renames, .. } = done;
        for Missing { path, need } in missing.into_iter().filter(|it| was_hidden(it, view)) {
            // Cargo does without its credentials and its bookkeeping.
            let is_cargos = Path::new(&path).starts_with(tools::cargo_home());
            outcome.footprint.hidden.extend((!is_cargos).then(|| path.clone().into()));
            let attempt = Blocked { kind: BlockedKind::File, target: path };
            outcome.blocked.extend((need != Need::Glance).then_some(attempt));
        }
        for attempt in &mut outcome.blocked {
            attempt.target = self.secrets.redact(&attempt.target);
        }
        outcome.blocked.sort();
        outcome.blocked.dedup();
        if job.is_compiler {
            outcome.stdout = self.secrets.redact_compiler(&outcome.stdout, true);
            outcome.stderr = self.secrets.redact_compiler(&outcome.stderr, false);
        } else {
            outcome.stdout = self.secrets.redact(&outcome.stdout);
            outcome.stderr = self.secrets.redact(&outcome.stderr);
        }
        let footprint = &mut outcome.footprint;
        // Footprints are stored, and a job may name a file after a secret.
        for paths in [
            &mut footprint.looked,
            &mut footprint.opened,
            &mut footprint.listed,
            &mut footprint.hidden,
        ] {
            let has_secret =
                |path: &PathBuf| self.secrets.touch(path.as_os_str().as_encoded_bytes());
            footprint.is_complete &= paths.extract_if(.., has_secret).count() == 0;
        }
        footprint.used_service =
            !self.running.is_empty() && (footprint.used_service || footprint.sees([SHARED]));
        for rename in renames.iter().filter(|_| view.is_throwaway()) {
            for path in renames::to_join(rename, view).into_iter().flatten() {
                outcome.must_repeat |= self.joined.insert(path);
            }
        }
        if outcome.exit != Exit::Code(0) {
            outcome.stderr += &self.obituary()?;
        }
        Ok(outcome)
    }
}

/// Would the call have found its file on the host? What a view leaves out of the project is not a wall.
fn was_hidden(missing: &Missing, view: &View) -> bool {
    let path = Path::new(&missing.path);
    let needed = if missing.need == Need::Folder { path.parent().unwrap_or(path) } else { path };
    // A link in the project may lead out of it.
    needed
        .canonicalize()
        .and_then(|real| Ok((real.metadata()?, real)))
        .is_ok_and(|(file, real)| view.mount_of(&real).is_none() || file.file_type().is_fifo())
}
