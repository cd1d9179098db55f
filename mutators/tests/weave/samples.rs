//! Code that is hard to switch, with every mutant of every family.

use crate::oracle::compare;

/// The samples are parted by lines of dashes.
fn check(samples: &str, edition: &'static str, rebuilt: &[&str]) {
    let samples: Vec<&str> = samples.split("// ----\n").collect();
    let comparison = compare(&samples, "all", edition);
    assert!(comparison.compared > samples.len());
    assert_eq!(comparison.rebuilt, rebuilt);
}

#[test]
fn temporaries_drop_as_in_the_patch_in_edition_2021() {
    check(include_str!("samples/temporaries.rs.txt"), "2021", &[]);
}

#[test]
fn temporaries_drop_as_in_the_patch_in_edition_2024() {
    check(include_str!("samples/temporaries.rs.txt"), "2024", &[]);
}

#[test]
fn types_are_inferred_as_in_the_patch() {
    check(include_str!("samples/types.rs.txt"), "2021", &[]);
}

#[test]
fn every_position_in_the_grammar_takes_a_switch() {
    check(include_str!("samples/grammar.rs.txt"), "2024", &[]);
}
