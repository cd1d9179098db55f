//! Tests that compute for long get an optimised build, and no verdict changes for it.

use crate::project::*;

const TESTS: &str = "\
#[test]
fn computes() {
    let mut sum = 0u64;
    for n in 0..12_000_000 {
        sum = sum.wrapping_add(n);
    }
    assert!(sum > 0);
    std::hint::black_box(subject::unchecked(7));
    CALLS
}
";

#[test]
fn overflow_checks_and_deep_recursion_still_kill() {
    let terms = Vec::from_iter((1..12).map(|n| format!("(n ^ {n}) + ")));
    let mut library = format!("pub fn unchecked(n: i64) -> i64 {{ {}n }}\n", terms.concat());
    let mut calls = String::new();
    // Several of each, since the first mutants come before the optimised build.
    for n in 0..2 {
        library += &format!("pub fn sum_{n}(a: u8, b: u8) -> u8 {{ a + b }}\n");
        library += &format!("pub fn depth_{n}(a: u32) -> u32 {{ descend(a + 200) }}\n");
        calls += &format!("subject::sum_{n}(1, 2); subject::depth_{n}(100);");
    }
    library += "// nsmut: skip only the depth matters\n\
                fn descend(n: u32) -> u32 {\n\
                    let (unused, mut inner) = ([0u8; 400], 0);\n\
                    if n > 0 { inner = std::hint::black_box(descend(n - 1)) }\n\
                    inner + u32::from(unused[0])\n\
                }\n";
    let tests = TESTS.replace("CALLS", &calls);
    let project = Project::with(&[("src/lib.rs", &library), ("tests/it.rs", &tests)]);
    let said = project.sh("nsmut run --mutators classic --timings").exits(2);
    said.prints("optimised build");
    let report = project.report("target/nsmut");
    for n in 0..2 {
        let verdict = |edit| report.mutant(&format!("{edit}_{n}"))["verdict"].clone();
        assert_eq!(verdict("replace + with - in sum"), "killed");
        assert_eq!(verdict("replace + with * in sum"), "survived");
        assert_eq!(verdict("replace + with * in depth"), "killed");
    }
}
