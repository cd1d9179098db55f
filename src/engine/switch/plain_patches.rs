//! Asks rustc about plain patches, many at once, where the woven build proves nothing.

use super::Weaving;
use crate::cargo::{CompileError, Source, TargetDir, Unit};
use crate::plan::{Candidate, by_file};
use crate::sandbox::{Exit, Outcome};
use crate::workers::Worker;
use anyhow::Result;
use nsmut_mutators::syntax::Lines;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

/// The command lines of the units that have compiled in some round.
pub type CompilingUnits = Mutex<HashSet<Vec<String>>>;

/// Patches in different functions of one unit.
pub struct Round<'a> {
    pub unit: &'a Unit,
    mutants: Vec<usize>,
    /// Their arms did not compile.
    are_suspects: bool,
}

pub fn rounds<'a>(
    project: &Source,
    units: &'a [Unit],
    candidates: &[Candidate],
    mutants: &[usize],
    are_suspects: bool,
) -> Vec<Round<'a>> {
    let mut rounds: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
    for (path, mut members) in by_file(&project.workspace, candidates, mutants) {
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
    /// The mutants that turn out not to stay as they are.
    pub fn check_all(
        &self,
        worker: &mut Worker,
        dir: &TargetDir,
        candidates: &[Candidate],
        compiling: &CompilingUnits,
    ) -> Result<Vec<(usize, Weaving)>> {
        let (mut changes, mut pending) = (Vec::new(), vec![self.mutants.clone()]);
        // An error is a patch's only if the unit is seen to compile without that patch.
        let compiles_unpatched = |worker: &mut Worker| {
            let holds =
                || compiling.lock().expect("no worker panics").contains(&self.unit.rustc.command);
            anyhow::Ok(
                holds() || self.check(worker, dir, Vec::new(), compiling)?.exit == Exit::Code(0),
            )
        };
        let unanswered = || Ok(self.mutants.iter().map(|&at| (at, Weaving::Rebuild)).collect());
        while let Some(mut mutants) = pending.pop() {
            let (files, functions) = patch_all(&dir.builder.source, candidates, &mutants);
            let outcome = self.check(worker, dir, files, compiling)?;
            if outcome.exit == Exit::Code(0) {
                changes.extend(
                    mutants.iter().filter(|_| self.are_suspects).map(|&at| (at, Weaving::Rebuild)),
                );
                continue;
            }
            if outcome.exit == Exit::Stopped {
                changes.extend(mutants.iter().map(|&at| (at, Weaving::Rebuild)));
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
                changes.extend(error.map(|error| (*at, Weaving::Unviable(error.brief.clone()))));
                error.is_none()
            });
            // One error can hide another, so only a clean pass clears a patch.
            match mutants.len() {
                0 => {}
                left if left < before => pending.push(mutants),
                1 => changes.push((mutants[0], Weaving::Rebuild)),
                _ if !compiles_unpatched(worker)? => return unanswered(),
                left => pending.extend([mutants.split_off(left / 2), mutants]),
            }
        }
        if compiles_unpatched(worker)? { Ok(changes) } else { unanswered() }
    }

    fn check(
        &self,
        worker: &mut Worker,
        dir: &TargetDir,
        files: Vec<(PathBuf, Vec<u8>)>,
        compiling: &CompilingUnits,
    ) -> Result<Outcome> {
        let outcome = dir.check(worker, self.unit, files)?;
        if outcome.exit == Exit::Code(0) {
            compiling.lock().expect("no worker panics").insert(self.unit.rustc.command.clone());
        }
        Ok(outcome)
    }
}

type Functions = HashMap<usize, (PathBuf, Range<usize>)>;

/// The patched files, and where each mutant's function lies in them.
fn patch_all(
    project: &Source,
    candidates: &[Candidate],
    mutants: &[usize],
) -> (Vec<(PathBuf, Vec<u8>)>, Functions) {
    let (mut files, mut functions) = (Vec::new(), Functions::new());
    for (path, members) in by_file(&project.workspace, candidates, mutants) {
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
