//! The families of mutants: a file for each, and the one list of them.

use crate::site::{Change, Site};

/// The sets, each holding the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Set {
    Classic,
    Default,
    All,
}

pub struct Family {
    /// Its name in `--mutators`, in skip comments and in reports.
    pub name: &'static str,
    /// One line on what it does.
    pub about: &'static str,
    /// The narrowest set that holds it.
    pub set: Set,
    pub(crate) mutate: fn(&Site) -> Option<Vec<Change>>,
}

impl Family {
    pub fn replaces_bodies(&self) -> bool {
        self.name == body::FAMILY.name
    }
}

mod operator;
mod values;

mod arithmetic;
mod bitwise;
mod body;
mod comparison;
mod logical;
mod match_arm;
mod match_guard;
mod struct_field;
mod unary;

/// Every family. The mutants of one node come in this order.
pub const FAMILIES: &[Family] = &[
    body::FAMILY,
    comparison::FAMILY,
    logical::FAMILY,
    arithmetic::FAMILY,
    bitwise::FAMILY,
    unary::FAMILY,
    match_arm::FAMILY,
    match_guard::FAMILY,
    struct_field::FAMILY,
];

/// Checks that `family` turns the function body `code` into exactly `expected`, spaces aside.
#[cfg(test)]
#[track_caller]
pub(crate) fn assert_mutants(family: Family, code: &str, expected: &[&str]) {
    let source = format!("fn f() {{ {code} }}");
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let found = crate::scan::mutations(&source, family.name).into_iter().map(|mutation| {
        let mutated = mutation.edit.apply(&source);
        crate::syntax::parse(&mutated).unwrap_or_else(|error| panic!("{mutated}: {error}"));
        words(&mutated["fn f() {".len()..mutated.len() - 1])
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
