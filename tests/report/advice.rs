//! Where to write the test for a miss, in real runs.

use crate::real_run::nsmut;
use nsmut::model::{Finding, Mutant, Report};
use std::fs;
use std::path::Path;

const LIBRARY: &str = "\
pub fn checkout(total: u32) -> u32 {
    total + shipping(total) + fee(total)
}

pub fn shipping(total: u32) -> u32 {
    if total > 50 { 0 } else { 5 }
}

fn fee(total: u32) -> u32 {
    let least = total / 100;
    if total > 9000 {
        return surcharge(total) * 2;
    }
    least
}

fn surcharge(total: u32) -> u32 {
    total / 7
}
";

const TESTS: &str = "\
#[test]
fn a_whole_order() {
    assert_eq!(shop::checkout(200), 202);
}

mod parts {
    #[test]
    fn ships() {
        assert_eq!((shop::shipping(20), shop::shipping(80)), (5, 0));
    }
}
";

const OWN: &str =
    "[[mutant]]\nname = 'dearer'\nfile = 'src/lib.rs'\nfind = '/ 100'\nreplace = '/ 99'";

fn shop() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        "[package]\nname = 'shop'\nedition = '2024'\n[lib]\ndoctest = false\ntest = false";
    for (path, text) in [("Cargo.toml", manifest), ("src/lib.rs", LIBRARY), ("tests/it.rs", TESTS)]
    {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    folder
}

fn report(root: &Path, command: &str) -> Report {
    nsmut(root, &Vec::from_iter(command.split(' ')));
    serde_json::from_str(&nsmut(root, &["report", "--format", "json"]).1).unwrap()
}

fn find<'a>(report: &'a Report, name: &str) -> (&'a Mutant, &'a Finding) {
    let judged = report.mutants.iter().find(|it| it.mutant.name.contains(name)).expect(name);
    (&judged.mutant, &judged.finding)
}

/// The nearest line that tests reach, and the line of the closest test.
fn advice(report: &Report, name: &str) -> (Option<usize>, Option<usize>) {
    let (_, finding) = find(report, name);
    assert!(finding.closest_test.as_ref().is_none_or(|it| it.file == "tests/it.rs"));
    (
        finding.nearest_reached.as_ref().map(|it| it.line),
        finding.closest_test.as_ref().map(|it| it.line),
    )
}

fn assert_advice(report: &Report, shift: usize) {
    assert_eq!(advice(report, "> with >= in shipping"), (None, Some(8 + shift)));
    assert_eq!(advice(report, "* with + in fee"), (Some(11), Some(2 + shift)));
    assert_eq!(advice(report, "/ with % in surcharge"), (Some(11), Some(2 + shift)));
    assert_eq!(advice(report, "> with < in shipping"), (None, None));
}

#[test]
fn a_miss_names_its_closest_test_also_when_its_verdict_is_reused_or_the_test_has_moved() {
    let (shop, run) = (shop(), "run --mutators classic");
    let root = shop.path();
    fs::write(root.join("nsmut.toml"), OWN).unwrap();
    let first = report(root, run);
    assert_advice(&first, 0);
    let (own, finding) = find(&first, "dearer");
    assert_eq!(own.function.as_deref(), Some("fee"));
    assert_eq!(finding.closest_test.as_ref().unwrap().name, "shop/it a_whole_order");

    report(root, &format!("{run} --re shipping"));
    let again = report(root, run);
    assert!(find(&again, "* with + in fee").1.reused);
    assert_advice(&again, 0);

    fs::write(root.join("tests/it.rs"), format!("// A comment.\n{TESTS}")).unwrap();
    assert_advice(&report(root, run), 1);
}

#[test]
fn joined_shards_know_the_places_that_a_whole_run_knows() {
    let shop = shop();
    // Each shard has one mutant, so none sees both the branch and its condition.
    let chosen = ["run", "--mutators=classic", "--re", r"> with == in fee|\* with \+ in fee"];
    for (shard, output) in [("0/2", "target/a"), ("1/2", "target/b")] {
        nsmut(shop.path(), &[&chosen[..], &["--shard", shard, "-o", output]].concat());
    }
    let joined = report(shop.path(), "merge -o target/nsmut target/a target/b");
    assert_eq!(advice(&joined, "* with + in fee").0, Some(11));
}
