//! Chooses the inputs that become tests.

use super::api::ROOT;
use super::place::Place;
use super::search::Input;
use super::subject::Subject;
use super::write::{self, Body, Style};
use crate::cargo::Source;
use std::collections::BTreeSet;

/// The search adds this much to the cost of a test that needs private code, and less for all else.
const PRIVATE: u32 = 2000;

/// A test that is yet to be proved.
pub struct Draft<'a> {
    pub subject: &'a Subject<'a>,
    pub input: Input,
    pub place: Place,
    pub name: String,
    pub style: Style,
    /// The ids of the mutants that it is there for.
    pub kills: Vec<String>,
}

impl<'a> Draft<'a> {
    /// Few tests that read well and together kill all that `inputs` do.
    pub fn choose(source: &Source, subject: &'a Subject, mut inputs: Vec<Input>) -> Vec<Draft<'a>> {
        let (mut killed, mut drafts) = (BTreeSet::<usize>::new(), Vec::new());
        let outside = Place::outside(source, subject);
        loop {
            let new = |misses: &[usize]| {
                misses.iter().copied().filter(|it| !killed.contains(it)).collect::<Vec<_>>()
            };
            // A plain failure before a hang, the public API before private code, then kills for their cost.
            let merit = |it: &Input| {
                let (kills, ends) = (new(&it.kills).len() as u32, new(&it.ends).len() as u32);
                (kills + ends > 0).then(|| {
                    (
                        kills > 0,
                        it.cost < PRIVATE,
                        100_000 * kills.max(1) / (it.cost % PRIVATE + 100),
                    )
                })
            };
            let best = (0..inputs.len()).filter_map(|at| Some((merit(&inputs[at])?, at))).max();
            let Some(input) = best.map(|it| inputs.swap_remove(it.1)) else { break };
            let others: BTreeSet<_> = inputs.iter().flat_map(|it| &it.kills).collect();
            let kills = [
                new(&input.kills),
                new(&input.ends).into_iter().filter(|it| !others.contains(it)).collect(),
            ]
            .concat();
            if let Some(draft) = Draft::new(source, subject, &outside, input, &kills) {
                killed.extend(&kills);
                drafts.push((kills.into_iter().min(), draft));
            }
        }
        drafts.sort_by_key(|it| it.0);
        drafts.into_iter().map(|it| it.1).collect()
    }

    fn new(
        source: &Source,
        subject: &'a Subject,
        outside: &[Place],
        input: Input,
        kills: &[usize],
    ) -> Option<Draft<'a>> {
        let body = Body::test(subject, &input.tree, &input.value, Style::Inline);
        let miss = &subject.misses[*kills.first()?];
        let module = miss.function.map_or(ROOT, |it| subject.api.functions[it].module);
        let code = write::short(&body.statements.concat());
        let words = code
            .split('"')
            .step_by(2)
            .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let is_own = |word: &&str| {
            subject.api.defs.iter().any(|it| it.name == *word)
                || subject.api.functions.iter().any(|it| it.name == *word)
        };
        let words: BTreeSet<_> = words.filter(is_own).collect();
        Some(Draft {
            place: Place::choose(
                source,
                subject,
                outside,
                body.scope,
                module,
                &Vec::from_iter(words),
            )?,
            name: write::name(subject, miss, &input.tree, &input.value),
            style: Style::Inline,
            kills: kills.iter().map(|&it| subject.misses[it].candidate.mutant.id.clone()).collect(),
            subject,
            input,
        })
    }

    pub fn body(&self) -> Body<'a> {
        Body::test(self.subject, &self.input.tree, &self.input.value, self.style)
    }

    /// All that its patch would show, and its value as the program gave it.
    pub fn printed(&self) -> Vec<String> {
        let Place { text, imports_at, tests_at, .. } = &self.place;
        let context =
            |at: usize| text[..at].lines().rev().take(3).chain(text[at..].lines().take(3));
        let context = context(*imports_at).chain(context(*tests_at)).map(String::from);
        context
            .chain(self.body().statements)
            .chain([self.name.clone(), self.input.value.clone()])
            .collect()
    }

    pub fn is_beside(&self, other: &Draft) -> bool {
        (&self.place.file, &self.place.prefix) == (&other.place.file, &other.place.prefix)
    }
}

/// Numbers the tests whose names are taken.
pub fn make_names_unique(drafts: &mut [Draft]) {
    for at in 0..drafts.len() {
        let (earlier, draft) = (&drafts[..at], &drafts[at]);
        let is_free = |name: &String| {
            let is_called = draft.subject.api.defs.iter().any(|it| it.name == *name);
            let is_taken = draft.place.names.contains_key(name)
                || earlier.iter().any(|it| it.name == *name && it.is_beside(draft));
            !is_called && !is_taken && syn::parse_str::<syn::Ident>(name).is_ok()
        };
        let numbered = (2..1000).map(|number| format!("{}_case_{number}", draft.name));
        drafts[at].name = [draft.name.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or(format!("case_{at}"));
    }
}
