//! `--message-format json`, as the parser that rust-analyzer and bacon use reads it.

use crate::capture::{child, output, tell};
use crate::real_run::nsmut;
use crate::sample::varied;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{CompilerMessage, Message};
use nsmut::model::{Event, Status};
use nsmut::report::{Console, Messages};
use serde_json::Value;
use std::fs;

const LIBRARY: &str = "\u{feff}// é\r\npub fn f(a: bool) -> bool { \"🦀\".is_empty() || a }\r\n";

/// The diagnostics, and the `success` of the last line.
fn run_with_test(body: &str, status: i32) -> (Vec<CompilerMessage>, bool) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    fs::create_dir_all(root.join("shop/src")).unwrap();
    fs::write(root.join("Cargo.toml"), "[workspace]\nmembers = ['shop']\nresolver = '3'").unwrap();
    let manifest = "[package]\nname = 'shop'\nedition = '2024'\n[lib]\ndoctest = false\n";
    fs::write(root.join("shop/Cargo.toml"), manifest).unwrap();
    fs::write(root.join("shop/src/lib.rs"), format!("{LIBRARY}#[test] fn t() {{ {body} }}"))
        .unwrap();

    let (code, out) = nsmut(root, &["run", "--re", "with &&", "--message-format=json"]);
    assert_eq!(code, Some(status));
    assert!(out.lines().all(|it| serde_json::from_str::<Value>(it).unwrap()["reason"].is_string()));
    let mut messages = Vec::from_iter(Message::parse_stream(out.as_bytes()).map(Result::unwrap));
    let Some(Message::BuildFinished(end)) = messages.pop() else { panic!("no end in {out}") };
    let diagnostics = messages.into_iter().filter_map(|message| match message {
        Message::CompilerMessage(it) => Some(it),
        _ => None,
    });
    (diagnostics.collect(), end.success)
}

#[test]
fn a_miss_is_a_warning_with_the_span_that_rustc_would_give() {
    let (diagnostics, success) = run_with_test("f(true);", 2);
    let [CompilerMessage { package_id, target, message, .. }] = &diagnostics[..] else { panic!() };
    assert!(package_id.repr.contains("/shop#") && target.is_lib() && !success);
    assert_eq!(message.level, DiagnosticLevel::Warning);
    assert!(message.to_string().starts_with("warning: survived: replace || with && in f\n"));
    let span = &message.spans[0];
    assert_eq!((&*span.file_name, span.line_start, span.column_start), ("shop/src/lib.rs", 2, 44));
    assert_eq!(&LIBRARY[span.byte_start as usize..span.byte_end as usize], "||");
    assert_eq!(span.suggested_replacement, None);
}

#[test]
fn a_run_that_cannot_judge_gives_an_error_that_an_editor_can_place() {
    let (diagnostics, success) = run_with_test("assert!(f(false));", 4);
    let message = &diagnostics[0].message;
    assert!(message.message.contains("fails before any mutation") && !success);
    assert_eq!(
        (message.level, &*message.spans[0].file_name),
        (DiagnosticLevel::Error, "Cargo.toml")
    );
}

fn console() -> Console {
    Console::with_messages(Messages::new("/shop".into(), Vec::new(), false))
}

#[test]
fn each_round_gives_each_miss_once_whether_or_not_an_event_told_of_it() {
    let (out, _) = output(&mut child(|| {
        let (mut console, run) = (console(), varied());
        tell(&mut console, &run);
        console.finish(&Ok(Status::Missed));
        console.summary(&run, "report.html".as_ref(), false);
        console.finish(&Ok(Status::Passed));
    }));
    let word = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        let said = [&line["message"]["level"], &line["success"], &line["summary"]["score"]];
        said.iter().find(|it| !it.is_null()).unwrap().to_string().replace('"', "")
    };
    let round = "warning warning warning warning note error error error warning 30.0";
    assert_eq!(
        Vec::from_iter(out.lines().map(word)).join(" "),
        format!("{round} false {round} true")
    );
}

#[test]
fn a_miss_is_printed_as_soon_as_it_is_known() {
    let (out, _) = output(&mut child(|| {
        let judged = Box::new(varied().report.mutants.remove(3));
        console().event(&Event::Judged { judged, source: crate::sample::SOURCE.into() });
    }));
    let line: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(line["message"]["children"][0]["message"], "missing input: `a` always equalled `b`");
    assert_eq!(line["mutant"]["why"]["kind"], "no_input");
}

#[test]
fn the_rendered_text_has_rustcs_colours_if_asked() {
    let messages = || Messages::new("/shop".into(), Vec::new(), true);
    let (out, _) = output(&mut child(|| tell(&mut Console::with_messages(messages()), &varied())));
    assert!(out.contains(r#""rendered":"\u001b[1m\u001b[33mwarning\u001b[0m"#), "{out}");
}

#[test]
fn hostile_text_stays_within_its_line_and_loses_nothing() {
    let runs = crate::hostile::runs(50);
    let (out, _) = output(&mut child(|| runs.iter().for_each(|run| tell(&mut console(), run))));
    crate::hostile::assert_inert(&out, &[]);
    let lines = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    for line in lines.filter(|line| line["reason"] == "compiler-message") {
        let judged = serde_json::from_value(line["mutant"].clone()).unwrap();
        assert!(runs.iter().any(|run| run.report.mutants.contains(&judged)), "{line}");
    }
}
