//! Under `--since`: each mutant that an edited test detected at the merge base must be detected now.

use super::Session;
use super::choice::Weakening;
use super::judges::Focus;
use super::run::Round;
use super::tally::Tally;
use crate::model::{Status, Stop, Verdict, count};
use crate::plan::{Candidate, Change, Observed, Suspects};
use crate::reuse::Reuse;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The tests that detected each mutant, by its id.
pub type Killers = HashMap<String, Vec<String>>;

impl Session {
    /// `observed` is what judging the change has shown of the present tests.
    pub(super) fn find_lost_kills(
        &mut self,
        tally: &mut Tally,
        reuse: &mut Reuse,
        round: Round,
        Weakening { change, untouched }: &Weakening,
        observed: Option<Observed>,
    ) -> Result<()> {
        // An earlier feature set may have found some of them already.
        let known: HashSet<_> = tally.candidates.iter().map(|it| it.mutant.id.clone()).collect();
        let mut untouched = untouched.clone();
        untouched.retain(|it| !known.contains(&it.mutant.id));
        let found = self.observed(round, &change.tests, observed).and_then(|observed| {
            let suspects = Arc::new(Suspects::new(change.tests.clone(), observed));
            let exposed =
                suspects.edits.exposed(&self.project.workspace, &self.project.settings.options)?;
            untouched.retain(|it| exposed.contains(&it.package));
            Ok((self.killers_at_base(round, change, &suspects, &untouched)?, suspects))
        });
        let (killers, suspects) = match found {
            Err(error) if is_broken(&error) => {
                self.progress.warn(format!("edited tests go unchecked, since {error}"));
                return Ok(());
            }
            result => result?,
        };
        untouched.retain(|it| killers.contains_key(&it.mutant.id));
        if untouched.is_empty() {
            return Ok(());
        }
        let mut hints = round.hints.clone();
        hints.extend(
            killers.iter().filter_map(|(id, names)| Some((id.clone(), names.first()?.clone()))),
        );
        tally.add_suspects(&untouched, killers.clone(), change.old_tests.is_some());
        let focus = Focus { packages: suspects.edits.packages(), ..Focus::default() };
        self.judge_in_sets(tally, reuse, Round { hints: &hints, ..round }, &focus, &mut |_| {})?;

        untouched.retain(|it| tally.is_withheld(it));
        let excused = match self.lost_to_code(change, &suspects, &untouched, &killers) {
            // With no way to tell, the edit of the tests is the likelier cause.
            Err(error) if is_broken(&error) => HashSet::new(),
            result => result?,
        };
        if !excused.is_empty() {
            self.progress.warn(format!(
                "{} outside the change went undetected because of the changed code, and not the edited tests",
                count(excused.len(), "mutant")
            ));
        }
        tally.release(&excused);
        Ok(())
    }

    fn killers_at_base(
        &self,
        round: Round,
        change: &Change,
        suspects: &Arc<Suspects>,
        untouched: &[Candidate],
    ) -> Result<Killers> {
        if untouched.is_empty() {
            return Ok(Killers::new());
        }
        let find = || {
            let mut base = self.open_base(change, &change.base)?;
            let mut answers = base.answers("merge-base", suspects)?;
            let mut wanted =
                answers.open(&change.twins(std::mem::take(&mut base.candidates), untouched));
            // What the present tests are known to detect is not lost.
            wanted.retain(|it| {
                round
                    .stored
                    .verdicts
                    .get(&it.mutant.id)
                    .is_none_or(|it| !it.0.verdict.is_detected())
            });
            if !wanted.is_empty() {
                self.progress.stage("Checking", "what the edited tests detected at the merge base");
                base.judge(&wanted, suspects, &mut answers, "at the merge base")?;
            }
            let detected = answers.findings.into_iter().filter(|(_, it)| it.verdict.is_detected());
            anyhow::Ok(detected.map(|(id, it)| (id, it.killed_by)).collect())
        };
        find().map_err(|mut error| {
            if let Some(stop) = error.downcast_mut::<Stop>() {
                stop.message.insert_str(0, "at the merge base ");
            }
            error
        })
    }

    /// Those of `missed` that the tests of the merge base miss too, once the code is as it is now.
    fn lost_to_code(
        &self,
        change: &Change,
        suspects: &Arc<Suspects>,
        missed: &[Candidate],
        killers: &Killers,
    ) -> Result<HashSet<String>> {
        let Some(files) = change.old_tests.as_ref().filter(|_| !missed.is_empty()) else {
            return Ok(HashSet::new());
        };
        let mut base = self.open_base(change, files)?;
        let mut answers = base.answers("old-tests", suspects)?;
        let mut wanted = std::mem::take(&mut base.candidates);
        wanted.retain(|it| missed.iter().any(|miss| miss.mutant.id == it.mutant.id));
        if !answers.open(&wanted).is_empty() {
            self.progress.stage(
                "Checking",
                "whether the earlier tests detect those misses in the changed code",
            );
            base.judge(&wanted, suspects, &mut answers, "with the earlier tests")?;
        }
        let is_excused = |id: &String| {
            let killers = &killers[id];
            // The old doctests are not put back, and a test that now fails says nothing.
            !killers.iter().any(|name| name.contains("/doc "))
                && match answers.findings[id].verdict {
                    Verdict::Unreached => true,
                    Verdict::Survived => killers.iter().all(|name| answers.tests.contains(name)),
                    _ => false,
                }
        };
        Ok(wanted.into_iter().map(|it| it.mutant.id).filter(is_excused).collect())
    }
}

/// A project that does not build or load.
fn is_broken(error: &anyhow::Error) -> bool {
    matches!(Status::of(error), Some(Status::BaselineFails | Status::Usage))
}
