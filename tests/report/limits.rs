//! A run with very many misses still fits each reader, and says what was left out.

use crate::capture::{child, output};
use crate::sample::{large, render, varied};
use nsmut::model::Verdict;
use nsmut::report::Format;

#[test]
fn a_comment_fits_and_keeps_its_later_sections() {
    let mut run = large(10, 50, |_| Verdict::Survived);
    run.report.mutants.extend(varied().report.mutants);
    let comment = render(Format::Markdown, &run);
    assert!(comment.len() <= 65_536 && comment.contains("mutants, in `report.html`"));
    assert!(comment.contains("192.0.2.7:80"));
}

#[test]
fn github_gets_ten_warnings_and_a_summary_of_at_most_a_mebibyte() {
    let run = large(10, 50, |_| Verdict::Survived);
    let mut command = child(|| print!("{}", render(Format::Github, &run)));
    let summary = tempfile::NamedTempFile::new().unwrap();
    summary.as_file().set_len(1_000_000).unwrap();
    let (out, _) = output(command.env("GITHUB_STEP_SUMMARY", summary.path()));
    assert_eq!(out.matches("::warning ").count(), 10);
    assert!(out.contains("490 more have no annotation"), "{out}");
    assert!((1_040_000..=1 << 20).contains(&summary.as_file().metadata().unwrap().len()));
}

#[test]
fn sarif_has_at_most_25_000_results() {
    let sarif = render(Format::Sarif, &large(63, 100, |_| Verdict::Unreached));
    assert_eq!(sarif.matches("\"ruleId\"").count(), 25_000);
    assert!(sarif.contains("200 more results do not fit"));
}

#[test]
fn junit_stays_under_30_megabytes_and_drops_passes_first() {
    let mut run = large(1, 1_100, |n| if n == 4_399 { Verdict::Survived } else { Verdict::Killed });
    // Each quote takes six bytes.
    run.report.git_prefix = "\"".repeat(1_000);
    run.report.mutants.iter_mut().for_each(|judged| judged.mutant.name = "\"".repeat(300));
    let xml = render(Format::Junit, &run);
    assert!(xml.len() < 30_000_000 && xml.contains("more mutants do not fit"));
    assert_eq!(xml.matches("<failure").count(), 1);
}
