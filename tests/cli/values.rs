//! The values that the baseline sees spare tests, and say why a mutant survived.

use crate::project::*;

const SHOP: &str = "\
pub fn shipping(total: u32) -> u32 {
    if total >= 50 { 0 } else { 5 }
}

pub fn points(total: u32) -> u32 {
    total / 4 + 1
}

pub fn is_before(a: char, b: char) -> bool {
    a < b
}

pub fn is_minute(n: i64) -> bool {
    n >= 0 && n < 60
}
";

const TESTS: &str = "\
use subject::*;

#[test]
fn small_orders() {
    assert!(shipping(20) > 0 && is_before('a', 'c'));
}

#[test]
fn large_orders() {
    assert_eq!(shipping(80), 0);
    assert!(points(80) > 0);
    assert!((1..40).all(is_minute));
}
";

#[test]
fn a_survivor_lacks_an_input_or_a_check() {
    let report =
        Project::with(&[("src/lib.rs", SHOP), ("tests/it.rs", TESTS)]).run("--mutators default", 2);
    let why = |mutant: &str| {
        let why = &report.mutant(mutant)["why"];
        ["kind", "text"].map(|field| why[field].as_str().unwrap_or_default()).join(": ")
    };
    for (mutant, expected) in [
        (">= with > in shipping", "no_input: `total` was 20 and 80, never 50"),
        ("< with <= in is_before", "no_input: (`a`, `b`) was ('a', 'c'), never ('c', 'c')"),
        ("< with <= in is_minute", "no_input: `n` was between 1 and 39, but never 60"),
        ("5 with 6 in shipping", "no_check: in `small_orders` it gave 6, not 5"),
        ("+ with * in points", "no_check: in `large_orders` it gave 20, not 21"),
        ("4 with 5 in points", "no_check: in `large_orders` it made `total / 5 + 1` 17, not 21"),
    ] {
        assert_eq!(why(&format!("replace {mutant}")), expected);
    }
    assert!(report.mutants().iter().all(|it| it["verdict"] == "survived" || it["why"].is_null()));
}

#[test]
fn a_test_runs_only_on_the_mutants_that_give_it_other_values() {
    // The first word of the board is a site while a mutant is on, so this test kills all that it is run on.
    let tests = "
        #[test]
        fn fails_beside_any_mutant() {
            let mut mode = [0; 8];
            let mut board = std::fs::File::open(\"/nsmut/board\").unwrap();
            std::io::Read::read_exact(&mut board, &mut mode).unwrap();
            subject::shipping(20);
            assert!(mode == [0; 8] || mode == [255; 8]);
        }";
    let project = Project::with(&[("src/lib.rs", SHOP), ("tests/it.rs", tests)]);
    let report = project.run("--mutators comparison,boundary --re shipping", 2);
    assert_eq!(report.misses(), ["replace >= with > in shipping"]);
    let spared = report.mutant("replace >= with > in shipping");
    assert_eq!((&spared["verdict"], &spared["covered_by_count"]), (&"survived".into(), &1.into()));
    assert_eq!(report.mutant("replace >= with < in shipping")["verdict"], "killed");
}

#[test]
fn code_that_no_test_runs_is_unreached_however_wide_its_switch() {
    // Without the statement `sum` may be of another type, so its switch is around the whole body.
    let library = "
        pub fn size(bytes: &[u8]) -> usize {
            let mut sum = 0;
            if let [byte] = *bytes {
                sum += byte.count_ones();
            }
            size_of_val(&sum)
        }";
    let tests = "#[test] fn empty() { assert_eq!(subject::size(&[]), 4) }";
    let project = Project::with(&[("src/lib.rs", library), ("tests/it.rs", tests)]);
    let verdicts = project.run("--mutators statement", 2).verdicts();
    assert_eq!(Vec::from_iter(verdicts.values()), ["unreached"]);
}
