//! Groups the misses that one test is likely to close. This only arranges a report: every mutant
//! keeps its own verdict.

use crate::model::{Judged, Mutant, Verdict};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Misses of one function: those of one expression or statement, or of one unreached branch.
pub struct Cause<'a> {
    /// The one that stands for all comes first; the others are in source order.
    pub misses: Vec<&'a Judged>,
}

/// The weightiest first.
pub fn of<'a>(misses: impl IntoIterator<Item = &'a Judged>) -> Vec<Cause<'a>> {
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for judged @ Judged { mutant, .. } in misses {
        functions.entry((&mutant.file, &mutant.function)).or_default().push(judged);
    }
    let mut causes = Vec::from_iter(functions.into_values().flat_map(of_function));
    causes.sort_by_key(|cause| Reverse(cause.misses.iter().map(|it| weight(it)).sum::<usize>()));
    causes
}

/// A survivor shows a weak test, which no coverage tool would.
fn weight(judged: &Judged) -> usize {
    if judged.finding.verdict == Verdict::Unreached { 1 } else { 3 }
}

fn of_function(mut misses: Vec<&Judged>) -> Vec<Cause<'_>> {
    // Survivors go first, so that a branch finds the condition that guards it. Of those that start
    // on one line the longest goes first, since it holds the others.
    misses.sort_by_key(|Judged { mutant, finding }| {
        (
            finding.verdict == Verdict::Unreached,
            mutant.line,
            Reverse(mutant.end_line),
            mutant.column,
        )
    });
    let mut causes = Vec::<Cause>::new();
    for miss in misses {
        let shares = |cause: &&mut Cause| cause.misses.iter().any(|it| are_alike(it, miss));
        match causes.iter_mut().rev().find(shares) {
            Some(cause) => cause.misses.push(miss),
            None => causes.push(Cause { misses: vec![miss] }),
        }
    }
    for Cause { misses } in &mut causes {
        let explained = misses.iter().position(|it| it.finding.why.is_some()).unwrap_or(0);
        misses.swap(0, explained);
        misses[1..].sort_by_key(|it| (it.mutant.line, it.mutant.column));
    }
    causes
}

/// Whether two misses have one cause.
pub fn are_alike(a: &Judged, b: &Judged) -> bool {
    let (one, other) = (&a.mutant, &b.mutant);
    // Whoever wrote a mutant wants to hear of it by name.
    let is_own = one.mutator == Mutant::HAND_WRITTEN || other.mutator == Mutant::HAND_WRITTEN;
    if is_own || one.function != other.function || one.file != other.file {
        return false;
    }
    let share_a_line = one.line <= other.end_line && other.line <= one.end_line;
    match (a.finding.verdict, b.finding.verdict) {
        (Verdict::Unreached, Verdict::Unreached) => {
            let has_function = one.function.is_some();
            a.finding.nearest_reached == b.finding.nearest_reached && (has_function || share_a_line)
        }
        (Verdict::Survived, Verdict::Unreached) => guards(a, b),
        (Verdict::Unreached, Verdict::Survived) => guards(b, a),
        (first, second) => first == second && share_a_line,
    }
}

/// Whether a survivor lies in the condition of a branch that no test takes.
fn guards(Judged { mutant, .. }: &Judged, unreached: &Judged) -> bool {
    let turn = unreached.finding.nearest_reached.as_ref().filter(|it| it.file == mutant.file);
    turn.is_some_and(|turn| turn.line == mutant.line && turn.line == mutant.end_line)
}
