//! Compiles a doctest as rustdoc would.

use super::FOLDER;
use crate::cargo::{BuildFailure, BuildOptions, CompileError, Launch, TargetDir};
use crate::workers::Worker;
use anyhow::Result;

/// The options that rustdoc hands on to rustc. Levels of lints are not among them, and neither is
/// what only rustdoc knows: a `compile_fail` doctest would fail for these whatever its code.
const HANDED_ON: [&str; 9] =
    ["--cfg", "--check-cfg", "--extern", "--target", "--sysroot", "--codegen", "-L", "-C", "-Z"];

/// The start of the command line with which `rustdoc` would have `rustc` compile a doctest.
pub fn compiler(rustdoc: &Launch, rustc: &str) -> Launch {
    let mut launch = Launch { command: vec![rustc.into()], ..rustdoc.clone() };
    let mut words = rustdoc.command.iter();
    while let Some(word) = words.next() {
        let (name, value) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
        let is_joined = |short: &&str| short.len() == 2 && word.starts_with(short);
        if name == "--doctest-build-arg" {
            launch.push(value.or_else(|| words.next().map(String::as_str)));
        } else if name == "--test-args" && value.is_none() {
            words.next();
        } else if HANDED_ON.contains(&word.as_str()) {
            launch.push([word].into_iter().chain(words.next()));
        } else if HANDED_ON.contains(&name) || HANDED_ON.iter().any(is_joined) {
            launch.push([word]);
        }
    }
    launch
}

pub fn compile(
    worker: &mut Worker,
    dir: &TargetDir,
    (name, text, rustc): &(String, String, Launch),
    options: BuildOptions,
) -> Result<Option<BuildFailure>> {
    std::fs::write(dir.doctests.join(format!("{name}.rs")), text)?;
    if rustc.command.is_empty() {
        return Ok(None);
    }
    let mut rustc = rustc.clone();
    rustc.push(dir.incremental.then(|| format!("-Cincremental={FOLDER}/{name}.incremental")));
    let mut outcome = dir.builder.run(worker, &dir.build_view(), rustc.clone(), options)?;
    let errors = CompileError::all_in(&std::mem::take(&mut outcome.stderr), &rustc.cwd);
    BuildFailure::of(&outcome, errors)
}

#[test]
fn rustc_gets_no_lint_and_no_option_of_rustdocs_own() {
    let mut rustdoc = Launch::default();
    let line = "rustdoc --edition=2021 --crate-name a --test src/lib.rs --deny=missing_docs -D warnings \
                --test-args -Zx --html-in-header h --extern a=b -Lc --cfg=d -C e=f --doctest-build-arg -g";
    rustdoc.push(line.split(' '));
    let rustc = compiler(&rustdoc, "rustc").command.join(" ");
    assert_eq!(rustc, "rustc --extern a=b -Lc --cfg=d -C e=f -g");
}
