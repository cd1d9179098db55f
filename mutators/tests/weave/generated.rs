//! Random functions full of side effects and destructors.

use crate::oracle::compare;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// In a template, each `#` stands for a number and each `?` for a condition.
const NUMBERS: &[&str] = &[
    "# + #",
    "# - # * #",
    "(# & #) % 7",
    "n(#)",
    "-n(#)",
    "Noisy(#).read()",
    "Noisy(#).0",
    "n(#).min(#)",
    "[#, #][1]",
    "(?) as i32",
    "(if ? { # } else { # })",
    "({ let _local = Noisy(#); # })",
    "(match # { 0 => #, 1 if ? => 5, _ => # })",
    "(if let 1 = (#) { # } else { 2 })",
    "Some(#).map_or(3, |inner| inner + #)",
    "(0..(#) % 4).rev().map(n).sum::<i32>()",
    "vec![Noisy(#), Noisy(a)].len() as i32",
];
const CONDITIONS: &[&str] =
    &["(#) < (#)", "Noisy(#) == Noisy(#)", "(#) > 1 && (#) != 2", "!((#) == 3) || a < b"];
const STATEMENTS: &[&str] = &[
    "log(#);",
    "sum += #;",
    "sum = #;",
    "let _held = Noisy(#);",
    "let _borrowed = &Noisy(#);",
    "let _ = Noisy(#);",
    "if ? { return #; }",
    "for step in 0..2 { if ? { continue; } log(step + #); }",
    "let moved = Noisy(#); let task = move || { drop(moved); log(a) }; task();",
];

fn fill(templates: &'static [&'static str], depth: u32) -> BoxedStrategy<String> {
    let filled = select(templates).prop_flat_map(move |template| {
        let part = |letter| match letter {
            '#' => number(depth),
            '?' => fill(CONDITIONS, depth),
            _ => Just(letter.to_string()).boxed(),
        };
        template.chars().map(part).collect::<Vec<_>>().prop_map(|parts| parts.concat())
    });
    filled.boxed()
}

fn number(depth: u32) -> BoxedStrategy<String> {
    let leaf = select(&["a", "b", "n(a)", "Noisy(b).read()"][..]).prop_map(str::to_owned);
    match depth.checked_sub(1) {
        Some(depth) => prop_oneof![leaf, fill(NUMBERS, depth)].boxed(),
        None => leaf.boxed(),
    }
}

fn module() -> impl Strategy<Value = String> {
    (fill(STATEMENTS, 2), fill(STATEMENTS, 1), fill(NUMBERS, 1)).prop_map(|(first, second, tail)| {
        format!(
            "fn case(a: i32, b: i32, mut sum: i32) -> i32 {{\n{first}\n{second}\n{tail} + sum\n}}\n\
             // The driver.\npub fn run(a: i32, b: i32) {{ log(case(a, b, 1)) }}"
        )
    })
}

/// `WEAVE_SEED` chooses other functions.
fn check(edition: &'static str) {
    let seed = std::env::var("WEAVE_SEED").unwrap_or_default() + edition;
    let rng_seed = RngSeed::Fixed(seed.parse().unwrap());
    let mut runner = TestRunner::new(Config { rng_seed, ..Config::default() });
    let sources: Vec<_> =
        (0..10).map(|_| module().new_tree(&mut runner).unwrap().current()).collect();
    let comparison = compare(&Vec::from_iter(sources.iter().map(String::as_str)), "all", edition);
    assert!(comparison.compared > 100);
    assert_eq!(comparison.rebuilt, [""; 0]);
}

#[test]
fn arms_do_what_patches_do_in_edition_2021() {
    check("2021");
}

#[test]
fn arms_do_what_patches_do_in_edition_2024() {
    check("2024");
}
