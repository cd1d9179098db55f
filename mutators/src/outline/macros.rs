//! What a piece of code can do and see once its macros are expanded.

use super::piece::Words;
use super::{Names, Outline, known};
use std::collections::HashMap;

/// The `macro_rules!` of all files, by name. Those that share a name count as one.
#[derive(Default)]
pub struct Macros(HashMap<String, Words>);

/// The words of a piece with those of all macros that it calls.
pub struct Expanded {
    pub words: Words,
    /// It may define what is found without its name, such as an `impl`.
    pub acts: bool,
    pub sees_spelling: bool,
    pub sees_place: bool,
}

impl Macros {
    pub fn of<'a>(outlines: impl Iterator<Item = &'a Outline>) -> Macros {
        let mut all = Macros::default();
        for (name, words) in outlines.flat_map(|it| &it.macros) {
            all.0.entry(name.clone()).or_default().add(words);
        }
        all
    }

    pub fn expand(&self, own: &Words) -> Expanded {
        let (mut words, mut done) = (own.clone(), Names::new());
        while let Some(name) = words.macros.difference(&done).next().cloned() {
            if let Some(inner) = self.0.get(&name) {
                words.add(inner);
                // A macro can be handed to another as a plain name.
                let named = own.values.iter().filter(|it| self.may_be_macro(it));
                words.macros.extend(named.cloned());
            }
            done.insert(name);
        }
        let calls = |holds: &dyn Fn(&str) -> bool| words.macros.iter().any(|it| holds(it));
        let bears = |holds: fn(&str) -> bool| !words.attributes.iter().all(|it| holds(it));
        let is_foreign = calls(&|it| !known::is_contained_macro(it) && !self.0.contains_key(it));
        Expanded {
            acts: words.defines || is_foreign || bears(known::is_inert_attribute),
            sees_spelling: calls(&|it| !known::is_standard_macro(it) && !self.0.contains_key(it))
                || bears(known::is_plain_attribute),
            sees_place: is_foreign
                || calls(&|it| matches!(it, "line" | "column" | "dbg"))
                || bears(known::is_placeless_attribute),
            words,
        }
    }

    fn may_be_macro(&self, name: &str) -> bool {
        self.0.contains_key(name) || name == "stringify"
    }
}
