//! Hands reports to real readers: published schemas and Chromium. `.ci/readers` installs them and
//! runs these tests.

mod crowded;

use crate::sample::{estimated, large, render, run_of, varied};
use nsmut::model::{Run, Verdict};
use nsmut::report::Format;
use std::path::Path;
use std::process::Command;

/// Writes the runs in `formats`, as `NAME.EXTENSION`, and runs a Node test file on that folder.
fn read_with(script: &str, formats: &[(Format, &str)], more: Vec<(&str, Run)>) {
    let mut hostile = crate::hostile::runs(40).into_iter();
    let mut joined = hostile.next().unwrap();
    for run in hostile {
        joined.report.mutants.extend(run.report.mutants);
        joined.sources.extend(run.sources);
    }
    let mut stopped = run_of(Vec::new(), "");
    stopped.report.complete = false;

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("readers");
    std::fs::create_dir_all(&folder).unwrap();
    let runs = [("varied", varied()), ("hostile", joined), ("stopped", stopped)];
    for (name, run) in runs.into_iter().chain(more) {
        for (format, extension) in formats {
            std::fs::write(folder.join(format!("{name}.{extension}")), render(*format, &run))
                .unwrap();
        }
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/report/readers").join(script);
    assert!(Command::new("node").arg(script).current_dir(folder).status().unwrap().success());
}

#[test]
#[ignore = "needs Node and npm packages; see .ci/readers"]
fn sarif_and_stryker_fit_their_schemas() {
    let formats = [(Format::Sarif, "sarif"), (Format::Stryker, "stryker")];
    read_with("schemas.mjs", &formats, Vec::new());
}

#[test]
#[ignore = "needs Chromium, Node and npm packages; see .ci/readers"]
fn the_page_works_in_chromium() {
    let verdict = |n| if n % 7 == 0 { Verdict::Survived } else { Verdict::Killed };
    let runs = vec![
        ("wide", large(100, 50, verdict)),
        ("long", large(1, 5_000, verdict)),
        ("estimated", estimated()),
        ("crowded", crowded::run()),
    ];
    read_with("browser.mjs", &[(Format::Html, "html")], runs);
}
