//! Asks rustc about plain patches, many at once, where the woven build proves nothing.

use super::fabric::Fate;
use crate::cargo::{CompileError, Unit};
use crate::engine::replay::replay;
use crate::engine::tree::Tree;
use crate::engine::{Lab, Slot};
use crate::plan::{Candidate, by_file};
use crate::sandbox::{Exit, Outcome};
use anyhow::Result;
use nsmut_mutators::syntax::Lines;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

/// The command lines of the units that have compiled in some round.
pub type Sound = Mutex<HashSet<Vec<String>>>;

/// Patches in different functions of one unit.
pub struct Round<'a> {
    pub unit: &'a Unit,
    mutants: Vec<usize>,
    /// Their arms did not compile.
    are_suspects: bool,
}

pub fn rounds<'a>(
    lab: &Lab,
    units: &'a [Unit],
    candidates: &[Candidate],
    mutants: &[usize],
    are_suspects: bool,
) -> Vec<Round<'a>> {
    let mut rounds: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
    for (path, mut members) in by_file(lab.workspace, candidates, mutants) {
        // With `cfg(test)` a unit holds the most, but takes the longest.
        let reading = units.iter().enumerate().filter(|(_, unit)| unit.reads(&path));
        let Some((unit, _)) = reading.min_by_key(|(_, unit)| unit.is_test) else { continue };
        members.sort_by_key(|&at| *function_lines(&candidates[at]).start());
        // The last line that each round has taken in this file.
        let mut taken: Vec<usize> = Vec::new();
        for at in members {
            let lines = function_lines(&candidates[at]);
            let round = taken.iter().position(|last| last < lines.start()).unwrap_or(taken.len());
            taken.resize(taken.len().max(round + 1), 0);
            taken[round] = *lines.end();
            rounds.entry((unit, round)).or_default().push(at);
        }
    }
    rounds
        .into_iter()
        .map(|((unit, _), mutants)| Round { unit: &units[unit], mutants, are_suspects })
        .collect()
}

fn function_lines(candidate: &Candidate) -> std::ops::RangeInclusive<usize> {
    let own = candidate.mutant.line..=candidate.mutant.end_line;
    candidate.generated().and_then(|it| it.function_lines.clone()).unwrap_or(own)
}

impl Round<'_> {
    /// The new fate of each mutant whose fate changes.
    pub fn play(
        &self,
        lab: &Lab,
        slot: &mut Slot,
        tree: &Tree,
        candidates: &[Candidate],
        sound: &Sound,
    ) -> Result<Vec<(usize, Fate)>> {
        let (mut fates, mut pending) = (Vec::new(), vec![self.mutants.clone()]);
        // An error is a patch's only if the unit is seen to compile without that patch.
        let is_sound = |slot: &mut Slot| {
            let holds =
                || sound.lock().expect("no worker panics").contains(&self.unit.rustc.command);
            anyhow::Ok(
                holds() || self.check(lab, slot, tree, Vec::new(), sound)?.exit == Exit::Code(0),
            )
        };
        let unanswered = || Ok(self.mutants.iter().map(|&at| (at, Fate::Rebuild)).collect());
        while let Some(mut mutants) = pending.pop() {
            let (files, functions) = patch_all(lab, candidates, &mutants);
            let outcome = self.check(lab, slot, tree, files, sound)?;
            if outcome.exit == Exit::Code(0) {
                fates.extend(
                    mutants.iter().filter(|_| self.are_suspects).map(|&at| (at, Fate::Rebuild)),
                );
                continue;
            }
            if outcome.exit == Exit::Stopped {
                fates.extend(mutants.iter().map(|&at| (at, Fate::Rebuild)));
                continue;
            }
            let errors = CompileError::all_in(&outcome.stderr, &self.unit.rustc.cwd);
            let (before, is_alone) = (mutants.len(), mutants.len() == 1);
            mutants.retain(|at| {
                let (path, bytes) = &functions[at];
                let is_inside = |error: &CompileError| {
                    error
                        .primary
                        .iter()
                        .any(|it| it.file == *path && bytes.contains(&it.bytes.start))
                };
                let error = errors
                    .iter()
                    .find(|error| is_inside(error) || (is_alone && !error.primary.is_empty()));
                fates.extend(error.map(|error| (*at, Fate::Unviable(error.brief.clone()))));
                error.is_none()
            });
            // One error can hide another, so only a clean pass clears a patch.
            match mutants.len() {
                0 => {}
                left if left < before => pending.push(mutants),
                1 => fates.push((mutants[0], Fate::Rebuild)),
                _ if !is_sound(slot)? => return unanswered(),
                left => pending.extend([mutants.split_off(left / 2), mutants]),
            }
        }
        if is_sound(slot)? { Ok(fates) } else { unanswered() }
    }

    fn check(
        &self,
        lab: &Lab,
        slot: &mut Slot,
        tree: &Tree,
        files: Vec<(PathBuf, Vec<u8>)>,
        sound: &Sound,
    ) -> Result<Outcome> {
        let outcome = replay(lab, slot, tree, self.unit, files, "metadata")?;
        if outcome.exit == Exit::Code(0) {
            sound.lock().expect("no worker panics").insert(self.unit.rustc.command.clone());
        }
        Ok(outcome)
    }
}

type Functions = HashMap<usize, (PathBuf, Range<usize>)>;

/// The patched files, and where each mutant's function lies in them.
fn patch_all(
    lab: &Lab,
    candidates: &[Candidate],
    mutants: &[usize],
) -> (Vec<(PathBuf, Vec<u8>)>, Functions) {
    let (mut files, mut functions) = (Vec::new(), Functions::new());
    for (path, members) in by_file(lab.workspace, candidates, mutants) {
        let source = &candidates[members[0]].source;
        let (lines, mut text, mut done) = (Lines::new(source), String::new(), 0);
        for at in members {
            let Some(edit) = candidates[at].generated().map(|it| &it.edit) else { continue };
            let around = function_lines(&candidates[at]);
            let start = lines.range(*around.start()).start.min(edit.range.start).max(done);
            let end = lines.range(*around.end()).end.max(edit.range.end);
            text += &source[done..start];
            let first = text.len();
            text.extend([
                &source[start..edit.range.start],
                &edit.text,
                &source[edit.range.end..end],
            ]);
            functions.insert(at, (path.clone(), first..text.len()));
            done = end;
        }
        files.push((path, (text + &source[done..]).into_bytes()));
    }
    (files, functions)
}
