//! Random edits of every kind, each of which decides the verdict on one mutant.

use crate::project::*;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// The function `is_NAME` has a mutant that is detected until this edit is made.
struct Edit {
    name: &'static str,
    /// The body of its test, where `check(n)` detects the mutant if `n` is small.
    test: &'static str,
    file: &'static str,
    /// What the file holds before and after. With no text before, the edit makes the file.
    strong: &'static str,
    weak: &'static str,
}

const fn edit(
    name: &'static str,
    test: &'static str,
    file: &'static str,
    strong: &'static str,
    weak: &'static str,
) -> Edit {
    Edit { name, test, file, strong, weak }
}

/// These leave the verdicts on all other mutants standing.
const NARROW: [Edit; 14] = [
    edit("weakened", "check(1 + 0)", "src/lib.rs", "1 + 0", "9 + 0"),
    edit(
        "deleted",
        "",
        "tests/it.rs",
        "#[test] fn gone() { assert!(!subject::is_deleted(1)) }",
        "/**/",
    ),
    edit(
        "called",
        "check(aid::small())",
        "src/aid.rs",
        "small() -> u32 { 1 }",
        "small() -> u32 { 9 }",
    ),
    edit("read", "check(number(\"data\"))", "data", "1", "9"),
    edit("ignored", "check(number(\"ignored\"))", "ignored", "1", "9"),
    edit("sought", "check(if std::fs::exists(\"lax\").unwrap() { 9 } else { 1 })", "lax", "", "x"),
    edit(
        "listed",
        "check(5 * std::fs::read_dir(\"cases\").unwrap().count() as u32)",
        "cases/b",
        "",
        "x",
    ),
    edit("tool", "check(output(\"limit\"))", "../tools/bin/limit", "1", "9"),
    edit("child", "", "src/main.rs", "{ 1 }", "{ 9 }"),
    edit("branch", "if is(1) { assert!(aid::lenient()) }", "src/aid.rs", "{ false }", "{ true  }"),
    edit("opened", "if is(1) { assert!(number(\"rare\") > 5) }", "rare", "1", "9"),
    edit("example", "", "src/lib.rs", "0 + 1", "0 + 9"),
    edit("placed", "check(placed::line())", "src/placed.rs", "//;;;;;;", "\n\n\n\n\n\n//"),
    edit("hidden", "", "src/lib.rs", "/* A test. */", "#[test] fn strict() {}"),
];

/// These can change what any name means.
const WIDE: [Edit; 8] = [
    edit("constant", "check(aid::SMALL)", "src/aid.rs", "= 1;", "= 9;"),
    edit(
        "evaluated",
        "const N: u32 = aid::early(); check(N)",
        "src/aid.rs",
        "early() -> u32 { 1 }",
        "early() -> u32 { 9 }",
    ),
    edit(
        "defined",
        "check(aid::Unit.value())",
        "src/aid.rs",
        "/* An impl. */",
        "impl Unit { pub fn value(&self) -> u32 { 9 } }",
    ),
    edit("opaque", "check(aid::size(aid::opaque))", "src/aid.rs", "[0u8; 1]", "[0u8; 9]"),
    edit("imported", "check(aid::chosen())", "src/aid.rs", "min as pick", "max as pick"),
    edit(
        "feature",
        "check(if cfg!(feature = \"a\") { 1 } else { 9 })",
        "Cargo.toml",
        "['a']",
        "['b']",
    ),
    edit("included", "check(include!(\"../included\"))", "included", "1", "9"),
    edit("generated", "check(env!(\"N\").parse().unwrap())", "undeclared", "1", "9"),
];

const AID: &str = "
use std::cmp::min as pick;
pub const SMALL: u32 = 1;
pub fn small() -> u32 { 1 }
pub fn lenient() -> bool { false }
pub const fn early() -> u32 { 1 }
pub fn chosen() -> u32 { pick(1, 9) }
pub fn opaque() -> impl Sized { [0u8; 1] }
pub fn size<T>(_: fn() -> T) -> u32 { size_of::<T>() as u32 }
pub struct Unit;
pub trait Value { fn value(&self) -> u32 { 1 } }
impl Value for Unit {}
pub fn never_called() { /* An impl. */ }
";

const TESTS: &str = "
/// ```
/// let n = 0 + 1;
/// assert_eq!(subject::is_example(n), n > 5);
/// ```
pub struct Documented;
#[cfg(test)]
fn strict() { assert!(!is_hidden(1)) }
#[cfg(test)]
mod tests {
    use super::{aid::Value, *};
    fn number(file: &str) -> u32 { std::fs::read_to_string(file).unwrap().parse().unwrap() }
    fn output(program: &str) -> u32 { (std::process::Command::new(program).output().unwrap().stdout[0] - b'0').into() }
    #[test] fn calls() { strict() }
    /* A test. */
";

const CHILD: &str = "#[test] fn child() {
    let said = std::process::Command::new(env!(\"CARGO_BIN_EXE_subject\")).output().unwrap();
    let n = (said.stdout[0] - b'0').into();
    assert_eq!(subject::is_child(n), n > 5);
}";

const BUILD_SCRIPT: &str = "fn main() {
    println!(\"cargo:rerun-if-changed=build.rs\");
    println!(\"cargo:rustc-env=N={}\", std::fs::read_to_string(\"undeclared\").unwrap());
}";

fn project() -> Project {
    let (mut library, mut tests) = ("pub mod aid;\npub mod placed;\n".to_owned(), TESTS.to_owned());
    for Edit { name, test, .. } in NARROW.iter().chain(&WIDE) {
        library += &format!("pub fn is_{name}(n: u32) -> bool {{ n.gt(&5) }}\n");
        let check = "let check = |n: u32| assert_eq!(is(n), n > 5);";
        tests +=
            &format!("#[test] fn is_{name}_holds() {{ let is = is_{name}; {check} {test} }}\n");
    }
    let manifest =
        MANIFEST.replace("doctest = false", "[features]\ndefault = ['a']\na = []\nb = []");
    let project = Project::with(&[
        ("Cargo.toml", &manifest),
        (".gitignore", "target\nignored\n"),
        ("build.rs", BUILD_SCRIPT),
        ("src/lib.rs", &format!("{library}{tests}}}")),
        ("src/aid.rs", AID),
        ("src/placed.rs", "//;;;;;;\npub fn line() -> u32 { line!() }"),
        ("src/main.rs", "fn limit() -> u32 { 1 }\nfn main() { print!(\"{}\", limit()) }"),
        ("tests/it.rs", &format!("{CHILD}\n{}", NARROW[1].strong)),
        ("cases/a", ""),
        ("../tools/bin/limit", "#!/bin/sh\necho 1"),
    ]);
    ["data", "ignored", "rare", "included", "undeclared"]
        .iter()
        .for_each(|it| project.write(it, "1"));
    project.sh("chmod +x ../tools/bin/limit").exits(0);
    project.committed()
}

#[test]
fn after_random_edits_each_verdict_is_that_of_a_fresh_run() {
    let (project, mut random) = (project(), TestRng::from_seed(RngAlgorithm::ChaCha, &[5; 32]));
    let all: Vec<_> = NARROW.iter().chain(&WIDE).collect();
    let run = |more: &str| {
        project.sh(&format!(
            "PATH=$(realpath ../tools/bin):$PATH nsmut run -F 'is_.* with true' {more}"
        ))
    };
    // The narrow edits are made in two halves and taken back at once. Each wide one is made alone.
    let mut narrow = Vec::from_iter(0..NARROW.len());
    narrow.sort_by_cached_key(|_| random.next_u32());
    let mut steps: Vec<_> = (NARROW.len()..all.len()).map(|at| vec![at]).collect();
    steps.extend(narrow.chunks(NARROW.len() / 2).map(<[_]>::to_vec));
    steps.sort_by_cached_key(|_| random.next_u32());
    steps.push(narrow);

    let mut is_weak = vec![false; all.len()];
    run("").exits(0);
    for step in steps {
        for &at in &step {
            let Edit { file, strong, weak, .. } = *all[at];
            match (strong, is_weak[at]) {
                ("", false) => project.write(file, weak),
                ("", true) => std::fs::remove_file(project.root.join(file)).unwrap(),
                (_, false) => project.edit(file, strong, weak),
                (_, true) => project.edit(file, weak, strong),
            }
            is_weak[at] ^= true;
            // The time of the file does not give the edit away.
            project.sh(&format!("touch -c -d 2020-01-01 {file}")).exits(0);
        }
        let edited: Vec<_> = step.iter().map(|&at| all[at].name).collect();
        let (said, again) = (run(""), project.report("target/nsmut"));
        let described = |at: usize| format!("replace is_{} -> bool with true", all[at].name);
        let expected: Vec<_> = (0..all.len()).filter(|&at| is_weak[at]).map(described).collect();
        assert_eq!(again.misses(), expected, "after {edited:?}: {said:?}");
        if step[0] >= NARROW.len() {
            continue;
        }
        let stands = |at: &usize| again.mutant(&described(*at))["reused"] == true;
        let fallen = (0..all.len()).filter(|at| !stands(at) && !step.contains(at));
        assert_eq!(
            Vec::from_iter(fallen.map(described)),
            [""; 0],
            "after {edited:?}: {}",
            said.err
        );
        // Cargo does not know of the build script's input, so the reference needs a new build.
        project.sh("rm -rf ../fresh").exits(0);
        run("--fresh -o ../fresh");
        assert_eq!(again.verdicts(), project.report("../fresh").verdicts(), "after {edited:?}");
    }
}
