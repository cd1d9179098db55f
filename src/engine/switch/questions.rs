//! What remains to ask of rustc and rustdoc once the woven build stands.

use super::{Fate, settle};
use crate::engine::build::Built;
use crate::engine::doctests::Doctests;
use crate::engine::pool::each;
use crate::engine::replay::unweave_libraries;
use crate::engine::tree::Tree;
use crate::engine::{Lab, Slot, compiled};
use crate::plan::Candidate;
use anyhow::Result;

pub struct Questions<'a> {
    pub lab: &'a Lab<'a>,
    pub tree: &'a Tree,
    pub built: &'a Built,
    pub candidates: &'a [Candidate],
}

enum Question<'a> {
    Doctests(Box<Doctests>),
    Cfg,
    Patches(settle::Round<'a>),
}

#[derive(Default)]
struct Answer {
    doctests: Option<Doctests>,
    not_compiled: Vec<usize>,
    fates: Vec<(usize, Fate)>,
}

impl Questions<'_> {
    /// Settles doubtful fates, and returns the doctests and the mutants that are not compiled.
    pub fn ask(
        &self,
        slots: &mut [Slot],
        fates: &mut [Fate],
    ) -> Result<(Vec<Doctests>, Vec<usize>)> {
        let Questions { lab, tree, built, candidates } = *self;
        let with = |fits: &dyn Fn(&Fate) -> bool| {
            (0..fates.len()).filter(|&at| fits(&fates[at])).collect::<Vec<_>>()
        };
        let suspects = with(&|fate| *fate == Fate::Suspect);
        let doubtful = with(&|fate| matches!(fate, Fate::Woven(switch) if switch.check_plain));
        let open = with(&|fate| matches!(fate, Fate::Woven(_) | Fate::Rebuild));
        let mut questions: Vec<_> = Doctests::all(lab, built)
            .into_iter()
            .map(|it| Question::Doctests(Box::new(it)))
            .collect();
        let mut rounds = settle::rounds(lab, &built.units, candidates, &suspects, true);
        rounds.extend(settle::rounds(lab, &built.units, candidates, &doubtful, false));
        let (asked, sound) = (Vec::from_iter(rounds.iter().map(|it| it.unit)), Default::default());
        lab.watch.time("viability", || {
            unweave_libraries(lab, &mut slots[0], tree, &built.units, &asked)
        })?;
        questions.extend(rounds.into_iter().map(Question::Patches));
        questions.push(Question::Cfg);
        let answers = each(lab, slots, &questions, |slot, question| {
            let mut answer = Answer::default();
            match question {
                Question::Doctests(it) => {
                    answer.doctests =
                        Some(lab.watch.time("doctests", || it.extract(lab, slot, tree))?)
                }
                Question::Cfg => {
                    answer.not_compiled = lab.watch.time("cfg", || {
                        compiled::left_out(lab, slot, tree, &built.units, candidates, &open)
                    })?
                }
                Question::Patches(round) => {
                    answer.fates = lab
                        .watch
                        .time("viability", || round.play(lab, slot, tree, candidates, &sound))?
                }
            }
            Ok(answer)
        })?;
        let (mut doctests, mut not_compiled) = (Vec::new(), Vec::new());
        for answer in answers {
            doctests.extend(answer.doctests);
            not_compiled.extend(answer.not_compiled);
            answer.fates.into_iter().for_each(|(at, fate)| fates[at] = fate);
        }
        for fate in fates {
            if let Fate::Woven(switch) = fate {
                switch.check_plain = false;
            }
        }
        Ok((doctests, not_compiled))
    }
}
