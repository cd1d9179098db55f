//! What remains to ask of rustc and rustdoc once the woven build stands.

use super::Weaving;
use super::plain_patches::{self, Round};
use crate::cargo::{Built, Doctests, TargetDir};
use crate::discover::is_in_macro_rules;
use crate::engine::cfg;
use crate::harness::compile_doctests;
use crate::plan::Candidate;
use crate::workers::Pool;
use anyhow::Result;

enum Question<'a> {
    Doctests(Box<Doctests>),
    Cfg,
    Patches(Round<'a>),
}

enum Answer {
    Doctests(Box<Doctests>),
    NotCompiled(Vec<usize>),
    Patches(Vec<(usize, Weaving)>),
}

/// Settles the doubtful `outcomes`, and returns the doctests and the mutants that are not compiled.
pub fn ask(
    pool: &mut Pool,
    dir: &TargetDir,
    built: &Built,
    candidates: &[Candidate],
    outcomes: &mut [Weaving],
) -> Result<(Vec<Doctests>, Vec<usize>)> {
    let (source, progress, units) = (&dir.builder.source, &dir.builder.progress, &built.units);
    for (outcome, candidate) in outcomes.iter_mut().zip(candidates) {
        // A patch of a `macro_rules!` may break any function of any crate, so it is built alone.
        if *outcome == Weaving::Suspect && is_in_macro_rules(&candidate.mutant) {
            *outcome = Weaving::Rebuild;
        }
    }
    let with = |fits: fn(&Weaving) -> bool| {
        Vec::from_iter((0..outcomes.len()).filter(|&at| fits(&outcomes[at])))
    };
    let suspects = with(|it| *it == Weaving::Suspect);
    let doubtful = with(|it| matches!(it, Weaving::Woven(switch) if switch.check_plain));
    let open = with(|it| matches!(it, Weaving::Woven(_) | Weaving::Rebuild));
    let mut rounds = plain_patches::rounds(source, units, candidates, &suspects, true);
    rounds.extend(plain_patches::rounds(source, units, candidates, &doubtful, false));
    let (asked, compiling) = (Vec::from_iter(rounds.iter().map(|it| it.unit)), Default::default());
    progress.time("viability", || dir.unweave_libraries(pool.first()?, units, &asked))?;

    let doctests = Doctests::all(dir, built).into_iter().map(|it| Question::Doctests(it.into()));
    let questions = Vec::from_iter(
        doctests.chain(rounds.into_iter().map(Question::Patches)).chain([Question::Cfg]),
    );
    let answers = pool.map(&questions, |worker, question| {
        Ok(match question {
            Question::Doctests(it) => Answer::Doctests(compile_doctests(it, worker, dir)?.into()),
            Question::Cfg => Answer::NotCompiled(
                progress.time("cfg", || cfg::left_out(worker, dir, units, candidates, &open))?,
            ),
            Question::Patches(round) => Answer::Patches(
                progress
                    .time("viability", || round.check_all(worker, dir, candidates, &compiling))?,
            ),
        })
    })?;
    let (mut doctests, mut not_compiled) = (Vec::new(), Vec::new());
    for answer in answers {
        match answer {
            Answer::Doctests(it) => doctests.push(*it),
            Answer::NotCompiled(mutants) => not_compiled = mutants,
            Answer::Patches(changes) => changes.into_iter().for_each(|(at, it)| outcomes[at] = it),
        }
    }
    for outcome in outcomes {
        if let Weaving::Woven(switch) = outcome {
            switch.check_plain = false;
        }
    }
    Ok((doctests, not_compiled))
}
