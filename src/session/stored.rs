//! Opens what earlier runs have stored.

use super::tally::Tally;
use super::{RunMode, Session};
use crate::cargo::Source;
use crate::reuse::{Reuse, Surroundings};
use crate::sandbox;
use crate::store::{Journal, Stored, key};
use anyhow::Result;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

impl Session {
    /// Starts the journal anew, less the verdicts that can be of no more use.
    pub(super) fn open_store(
        &mut self,
        tally: &mut Tally,
        stored: &mut Stored,
        source: &Arc<Source>,
        mode: RunMode,
        runs_all_tests: bool,
    ) -> Result<Reuse> {
        let (project, options) = (&self.project, &self.project.settings.options);
        let cargo_home = Path::new(&project.environment(&self.spec)["CARGO_HOME"]).to_owned();
        let tools =
            [self.spec.sysroot.clone(), cargo_home.join("registry"), cargo_home.join("git")];
        let around = Surroundings {
            settings: key::of_settings(project, &self.spec)?,
            commit: project.git.as_ref().and_then(|git| git.head.clone()),
            settled: tools.into_iter().chain(["/nsmut", sandbox::HOME].map(Into::into)).collect(),
            left_out: project.subject().left_out,
            began: self.pool.created,
            kill_matrix: options.kill_matrix,
            is_fresh: options.fresh || mode == RunMode::Replay,
            runs_all_tests,
        };
        let mut reuse =
            Reuse::new(stored.memory.clone(), stored.verdicts.clone(), source.clone(), around);
        if mode == RunMode::Watch && reuse.has_host_changed() {
            self.restart_workers();
            return self.open_store(tally, stored, source, RunMode::Stored, runs_all_tests);
        }
        if mode != RunMode::Replay {
            let chosen: HashSet<_> = tally.candidates.iter().map(|it| &it.mutant.id).collect();
            let bases = &mut stored.memory.bases;
            bases.retain(|id, basis| chosen.contains(id) || !reuse.is_outdated(basis));
            stored.verdicts.retain(|id, _| bases.contains_key(id));
            tally.journal = Some(Journal::start(&self.journal(), stored)?);
        }
        Ok(reuse)
    }
}
