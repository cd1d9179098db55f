//! Reads the value of `--mutators`.

use crate::Place;
use crate::family::{FAMILIES, Family, Set};
use std::fmt;
use std::str::FromStr;

/// Which mutants are wanted: sets and families, joined by commas.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The widest set that was named.
    set: Option<Set>,
    /// `classic` was named. The wider sets do not hold all of it.
    classic: bool,
    families: Vec<&'static str>,
}

/// A name that is neither a set nor a family.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    pub name: String,
    pub nearest: &'static str,
}

const SETS: [(&str, Option<Set>); 4] = [
    ("none", None),
    ("classic", Some(Set::Classic)),
    ("default", Some(Set::Default)),
    ("all", Some(Set::All)),
];

impl Selection {
    /// Whether a mutant of `family` at `place` is wanted. A family named alone gives what `default`
    /// would give if it held that family.
    pub(crate) fn holds(&self, family: &Family, place: Place) -> bool {
        let is_named = |set: Set| {
            self.set >= Some(family.set.max(set))
                || (set == Set::Default && self.families.contains(&family.name))
        };
        (self.classic && place.tier(family) == Some(Set::Classic))
            || place.set(family).is_some_and(is_named)
    }
}

impl FromStr for Selection {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Selection, UnknownName> {
        let mut selection = Selection::default();
        for name in text.split(',').map(str::trim) {
            selection.classic |= name == "classic";
            match SETS.iter().find(|(known, _)| *known == name) {
                Some(&(_, set)) => selection.set = selection.set.max(set),
                None => selection.families.push(family_named(name, &SETS.map(|set| set.0))?),
            }
        }
        Ok(selection)
    }
}

/// The family of this name. The error may suggest one of `others` too.
pub(crate) fn family_named(
    name: &str,
    others: &[&'static str],
) -> Result<&'static str, UnknownName> {
    let families = || FAMILIES.iter().map(|family| family.name);
    families().find(|known| *known == name).ok_or_else(|| {
        let likeness = |known: &str| strsim::jaro_winkler(known, name);
        let known = families().chain(others.iter().copied());
        let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        UnknownName { name: name.to_owned(), nearest: nearest.unwrap_or_default() }
    })
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown mutator `{}`; did you mean `{}`?", self.name, self.nearest)
    }
}

impl std::error::Error for UnknownName {}
