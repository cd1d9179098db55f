//! The present code with the tests of the merge base. A kill that is lost there was lost to the code.

use super::test_code::TestCode;
use crate::cargo::NEXTEST_CONFIG;
use crate::plan::change::is_cargo_config;
use crate::plan::modules::Kind;
use crate::plan::{Change, Files, Read};
use std::collections::BTreeSet;
use std::path::Path;

/// What turns the working tree into that, or `None` if the change leaves the code as it was, or
/// code and tests cannot be told apart.
/// `kind` tells what a file is in either version.
pub fn files(change: &Change, read: Read, kind: impl Fn(&Path) -> Option<Kind>) -> Option<Files> {
    let (mut files, mut has_new_code) = (Files::new(), false);
    for (path, old) in &change.base {
        let is_manifest = path.ends_with("Cargo.toml") || path.ends_with("Cargo.lock");
        match kind(path) {
            Some(Kind::Product) => {
                let new = read(path).ok();
                let [(old_code, old_tests), (new_code, _)] =
                    [old, &new].map(|it| split(it.as_deref().unwrap_or_default()));
                has_new_code |= !old_code.split_whitespace().eq(new_code.split_whitespace());
                if old.is_some() && new.is_some() {
                    let joined = format!("{new_code}\n{old_tests}");
                    let [wanted, found] = [&*String::from_utf8_lossy(old.as_ref()?), &joined]
                        .map(|it| TestCode::of(it, false).items);
                    // Test code within other items cannot be put back.
                    wanted.iter().all(|it| found.contains(it)).then_some(())?;
                    files.insert(path.clone(), Some(joined.into()));
                }
            }
            // The new code may need new files and dependencies.
            None if old.is_none() && !is_cargo_config(path) && !path.ends_with(NEXTEST_CONFIG) => {}
            None if is_manifest && !change.tests.may_drop && change.tests.whole.is_empty() => {
                has_new_code = true
            }
            _ => drop(files.insert(path.clone(), old.clone())),
        }
    }
    has_new_code.then_some(files)
}

/// The lines of a file that are not test code, and those that are.
fn split(bytes: &[u8]) -> (String, String) {
    let text = String::from_utf8_lossy(bytes);
    let in_tests: BTreeSet<_> = TestCode::of(&text, false).lines.into_iter().flatten().collect();
    let (mut code, mut tests) = (String::new(), String::new());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if in_tests.contains(&number) { &mut tests } else { &mut code }.push_str(line);
    }
    (code, tests)
}
