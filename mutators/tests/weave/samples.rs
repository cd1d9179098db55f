//! Code that is hard to switch, with every mutant of every family.

use crate::oracle::compare;

/// Compares samples, which lines of dashes part, and returns the mutants that have no switch.
fn rebuilt(samples: &str, edition: &'static str) -> Vec<String> {
    let samples: Vec<&str> = samples.split("// ----\n").collect();
    let comparison = compare(&samples, "all", edition);
    assert!(comparison.compared > samples.len());
    // Only the functions that a macro defines take switches.
    comparison.rebuilt.into_iter().filter(|name| !name.ends_with('!')).collect()
}

fn check(samples: &str, edition: &'static str, expected: &[&str]) {
    assert_eq!(rebuilt(samples, edition), expected);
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

#[test]
fn an_arm_that_borrows_a_type_from_the_original_asks_for_a_check() {
    check(include_str!("samples/inference.rs.txt"), "2021", &[]);
}

#[test]
fn values_are_moved_and_captured_as_in_the_patch() {
    let constants = ["replace 4 with 5", "replace 2 with 3 in lasting"];
    check(include_str!("samples/ownership.rs.txt"), "2021", &constants);
}

#[test]
fn functions_keep_their_signatures() {
    let mut rebuilt = rebuilt(include_str!("samples/signatures.rs.txt"), "2021");
    // No enum of iterators can stand for these two.
    let iterators = rebuilt.extract_if(.., |it| it.contains("pick") || it.contains("early"));
    assert_eq!(iterators.count(), 10);
    let second_impl = "replace parameter a with Default::default() in hidden";
    assert_eq!(rebuilt, [second_impl, "replace 0 with 1 in hidden", "replace 2 with 3 in nested"]);
}

#[test]
fn no_name_says_what_is_moved_or_dropped() {
    check(include_str!("samples/names.rs.txt"), "2021", &[]);
}

#[test]
fn a_number_has_the_type_that_the_patch_leaves_it() {
    check(include_str!("samples/numbers.rs.txt"), "2021", &[]);
}

#[test]
fn functions_in_macros_switch_in_every_expansion() {
    check(include_str!("samples/macros.rs.txt"), "2021", &[]);
}
