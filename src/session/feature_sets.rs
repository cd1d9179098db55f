//! `--feature-set`: each set judges what the earlier ones left open.
//!
//! Each has a journal of its own, so a stored verdict is only ever that of one set. They are
//! combined anew in each run.

use super::Session;
use super::judges::Focus;
use super::run::Round;
use super::tally::Tally;
use crate::engine::Engines;
use crate::project::Project;
use crate::reuse::Reuse;
use crate::store::{self, Stored};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The journal of the set with this number, in an output folder.
pub fn journal_of_set(output: &Path, set: usize) -> PathBuf {
    match set {
        0 => output.join(store::JOURNAL),
        _ => output.join(format!("build/journal-{set}.jsonl")),
    }
}

impl Session {
    /// Gives each open mutant a verdict. `reuse` and `inspect` are for the first set.
    pub(super) fn judge_in_sets(
        &mut self,
        tally: &mut Tally,
        reuse: &mut Reuse,
        round: Round,
        focus: &Focus,
        inspect: &mut dyn FnMut(&Engines),
    ) -> Result<()> {
        if tally.sets.count < 2 {
            return self.judge_open(tally, reuse, round, focus, inspect);
        }
        // Under a budget, one sample goes through all sets before the next begins. A test that
        // turns out flaky opens its kills again, which may take another pass too.
        while tally.begin_sample() {
            for (set, features) in
                self.project.settings.options.feature_set.clone().iter().enumerate()
            {
                tally.sets.current = set;
                if tally.open().next().is_none() {
                    continue;
                }
                self.progress
                    .stage("Features", if features.is_empty() { "none" } else { features });
                self.in_set(set, |session| match set {
                    0 => session.judge_open(tally, reuse, round, focus, inspect),
                    _ => session.judge_with_own_store(tally, round, focus),
                })?;
            }
        }
        Ok(())
    }

    fn judge_with_own_store(
        &mut self,
        tally: &mut Tally,
        round: Round,
        focus: &Focus,
    ) -> Result<()> {
        let mut stored = Stored::read(&self.journal())?;
        stored.hints.retain(|_, _| !self.project.settings.options.fresh);
        let first = tally.journal.take();
        let result = self.open_store(tally, &mut stored, round.source, round.mode, false).and_then(
            |mut reuse| {
                self.judge_open(
                    tally,
                    &mut reuse,
                    Round { hints: &stored.hints, ..round },
                    focus,
                    &mut |_| {},
                )
            },
        );
        tally.journal = first;
        result
    }

    /// Does `work` with the features of the set with this number.
    pub(super) fn in_set<T>(&mut self, set: usize, work: impl FnOnce(&mut Session) -> T) -> T {
        let settings = self.project.settings.clone().in_feature_set(set);
        let project = Project { settings, ..(*self.project).clone() };
        let before = std::mem::replace(&mut self.project, project.into());
        let result = work(self);
        self.project = before;
        result
    }

    pub(super) fn journal(&self) -> PathBuf {
        journal_of_set(&self.project.output, self.project.settings.feature_set)
    }
}
