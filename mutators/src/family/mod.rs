//! The families of mutants: a file for each, and the one list of them.

use crate::site::{Change, Site};

/// The sets, from the narrowest to the widest.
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
        self.name == name::BODY
    }
}

/// For the junk rules to match on, so that the compiler checks which family they mean.
pub(crate) mod name {
    pub const BODY: &str = super::body::FAMILY.name;
    pub const BOUNDARY: &str = super::boundary::FAMILY.name;
    pub const COMPARISON: &str = super::comparison::FAMILY.name;
    pub const CONDITION: &str = super::condition::FAMILY.name;
    pub const NUMBER: &str = super::number::FAMILY.name;
    pub const STATEMENT: &str = super::statement::FAMILY.name;
    pub const STRING: &str = super::string::FAMILY.name;
    pub const SWALLOW: &str = super::swallow::FAMILY.name;
}

mod operator;
mod values;

mod arithmetic;
mod bitwise;
mod body;
mod boolean;
mod boundary;
mod chain;
mod character;
mod comparison;
mod condition;
mod default_value;
mod entry;
mod jump;
mod logical;
mod loop_exit;
mod match_arm;
mod match_guard;
mod method;
mod number;
mod off_by_one;
mod operand;
mod option;
mod order;
mod parameter;
mod regex;
mod statement;
mod string;
mod struct_field;
mod swallow;
mod unary;
mod variant;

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
    statement::FAMILY,
    jump::FAMILY,
    swallow::FAMILY,
    condition::FAMILY,
    boundary::FAMILY,
    number::FAMILY,
    boolean::FAMILY,
    string::FAMILY,
    option::FAMILY,
    method::FAMILY,
    chain::FAMILY,
    entry::FAMILY,
    operand::FAMILY,
    loop_exit::FAMILY,
    character::FAMILY,
    variant::FAMILY,
    default_value::FAMILY,
    parameter::FAMILY,
    off_by_one::FAMILY,
    order::FAMILY,
    regex::FAMILY,
];

/// Checks that `family` turns the function body `code` into exactly `expected`, spaces aside.
#[cfg(test)]
#[track_caller]
pub(crate) fn assert_mutants(family: Family, code: &str, expected: &[&str]) {
    let source = format!("fn f() {{ {code} }}");
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let found = crate::scan::unfiltered(&source, family).into_iter().map(|mutation| {
        let mutated = mutation.edit.apply(&source);
        crate::syntax::parse(&mutated).unwrap_or_else(|error| panic!("{mutated}: {error}"));
        words(&mutated["fn f() {".len()..mutated.len() - 1])
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn the_manual_lists_each_family_with_its_set() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mutators.md");
    let manual = std::fs::read_to_string(path).unwrap();
    for Family { name, set, .. } in FAMILIES {
        let row = format!("| `{name}` | `{set:?}` |").to_lowercase();
        assert!(manual.contains(&row), "{row}");
    }
}
