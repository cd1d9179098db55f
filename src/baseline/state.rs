//! Finds the programs in which one test could leave state for another.

use crate::cargo::{Unit, shim};
use crate::harness::BuiltTests;
use crate::judge::TestList;
use crate::snapshot::{Snapshot, is_rust};
use regex::bytes::Regex;
use std::path::PathBuf;
use std::sync::LazyLock;

/// A `static` that can change, or a change to the whole process.
static STATE: LazyLock<Regex> = LazyLock::new(|| {
    let statics =
        r"(?m)^[^/\n]*\bstatic\s+(mut\b|ref\b|\w+\s*:\s*[\w:]*(Atomic|Mutex|Lock|Once|Lazy|Cell))";
    Regex::new(&format!(r"{statics}|\b(set_var|set_current_dir)\(")).expect("a valid pattern")
});

/// Marks each group that leaves files, or whose source or a library of the workspace has state.
pub fn mark(snapshot: &Snapshot, units: &[Unit], built: &BuiltTests, list: &mut TestList) {
    let has_state = |files: &[PathBuf]| {
        let files = files.iter().map(|file| shim::unmirrored(file)).filter(|file| is_rust(file));
        files.filter_map(|file| snapshot.read(&file).ok()).any(|text| STATE.is_match(&text))
    };
    let mut libraries = units.iter().filter(|it| it.executable.is_none() && !it.at_build_time);
    let in_libraries = libraries.any(|unit| has_state(&unit.files));
    for (group, program) in list.groups.iter_mut().zip(&built.programs) {
        let is_built = program.package.is_some() && !program.is_doctest;
        group.has_state =
            group.usage.disk > 0 || (is_built && (in_libraries || has_state(&program.files)));
    }
}
