use crate::capture::{child, output, watch};
use crate::sample::{SOURCE, large, mutant, render, run_of, varied};
use nsmut::model::{Event, Reason, Shard, Status, Stop, Verdict};
use nsmut::report::{self, Console};
use std::io::Read;

#[test]
fn a_log_gets_each_miss_and_a_summary() {
    let (out, err) = output(&mut child(|| watch(&varied())));
    insta::assert_snapshot!(out);
    assert_eq!(err, "     Testing shop\n");
}

#[test]
fn a_miss_is_shown_before_the_run_ends() {
    let (out, _) = output(&mut child(|| {
        let mut console = Console::default();
        let judged = Box::new(mutant("fee", 6, "*", "+", Verdict::Unreached));
        console.event(&Event::Judged { judged, source: SOURCE.into() });
        console.tick();
        console.tick();
    }));
    assert!(out.starts_with("unreached: replace * with + in fee\n"), "{out}");
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let (out, _) = output(&mut child(|| {
        for source in [SOURCE.to_owned(), format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"))] {
            let first = mutant("matches", 1, "bool", "u8", Verdict::Survived);
            let last = mutant("fee", 6, "1", "0", Verdict::Survived);
            watch(&run_of(vec![first, last], &source));
        }
    }));
    let (clean, windows) = out.split_at(out.len() / 2);
    assert_eq!(clean, windows);
}

#[test]
fn a_long_list_is_cut_and_leaves_room_for_survivors() {
    let verdict = |n| if n < 1000 { Verdict::Unreached } else { Verdict::Survived };
    let (out, _) = output(&mut child(|| watch(&large(10, 50, verdict))));
    let entries = |start| out.lines().filter(|line| line.starts_with(start)).count();
    assert_eq!((entries("unreached: no test reaches 4 mutants"), entries("survived:")), (4, 12));
    assert_eq!(entries("Further misses are left"), 1);
    let summary = &out[out.find("\nMissed\n").unwrap()..];
    assert!(summary.lines().count() <= 40, "{summary}");
    assert!(summary.contains("… and 472 more, with 1888 mutants, in the report"), "{summary}");
    assert_eq!(summary.matches(" and 3 more\n").count(), 28);
}

#[test]
fn an_incomplete_run_says_so_and_calls_no_test_idle() {
    let mut run = varied();
    run.report.complete = false;
    let (out, _) = output(&mut child(|| watch(&run)));
    assert!(out.contains("This run is incomplete") && !out.contains("kill nothing"), "{out}");
}

#[test]
fn a_whole_run_names_the_files_without_a_mutant_but_for_test_code() {
    let mut run = varied();
    run.report.of_change = false;
    let (out, _) = output(&mut child(|| watch(&run)));
    for page in [out, render(report::Format::Markdown, &run)] {
        assert!(page.contains("No mutant in 1 file: src/ffi.rs (skipped)"), "{page}");
    }
}

#[test]
fn code_that_no_build_compiled_is_counted_by_the_features_that_it_needs() {
    let needing = |evidence: Option<&str>| {
        let mut judged = mutant("fee", 6, "*", "+", Verdict::NotCompiled);
        judged.finding.evidence = evidence.map(String::from);
        judged
    };
    let (a, b) = (Some("with the feature `a`"), Some("without the feature `b`"));
    let run = run_of([a, b, None, b].map(needing).into(), SOURCE);
    let (out, _) = output(&mut child(|| watch(&run)));
    let said = "compiled 4 mutants. --feature-set can add 2 without the feature `b`; 1 with the feature `a`.";
    assert!(out.contains(said) && render(report::Format::Html, &run).contains(said), "{out}");
    let elsewhere = run_of(vec![needing(None)], SOURCE);
    assert!(!render(report::Format::Markdown, &elsewhere).contains("--feature-set"));
}

#[test]
fn a_shard_does_not_list_the_lines_that_it_left_to_others() {
    let mut run = varied();
    run.report.unchecked[0].reason = Reason::NotTried;
    assert!(render(report::Format::Markdown, &run).contains("src/lib.rs:9: not tried"));
    run.report.shard = Some(Shard { index: 0, count: 2, run: String::new() });
    assert!(!render(report::Format::Markdown, &run).contains("not judged"));
}

#[test]
fn a_terminal_gets_a_bar_and_colour_unless_refused() {
    let run = large(1, 5, |_| Verdict::Killed);
    let on_a_terminal = |no_color| {
        let mut command = child(|| watch(&run));
        let size = nix::pty::Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = nix::pty::openpty(&size, None).unwrap();
        command.env("TERM", "xterm").env("NO_COLOR", no_color);
        let mut process =
            command.stdout(pty.slave.try_clone().unwrap()).stderr(pty.slave).spawn().unwrap();
        drop(command);
        let mut screen = Vec::new();
        // A terminal ends with EIO.
        let _ = std::fs::File::from(pty.master).read_to_end(&mut screen);
        assert!(process.wait().unwrap().success());
        let screen = String::from_utf8(screen).unwrap();
        screen[screen.find("own output").unwrap()..].to_owned()
    };
    let (coloured, plain) = (on_a_terminal(""), on_a_terminal("1"));
    assert!(coloured.contains("=>") && coloured.contains("/20 mutants, 0 missed, "), "{coloured}");
    let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    assert!(colour.is_match(&coloured) && !colour.is_match(&plain), "{plain:?}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let run = varied();
    let mut command = child(|| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        drop(reader);
        nix::unistd::dup2_stdout(&writer).unwrap();
        watch(&run);
        report::show(&run.report.mutants[0], None).unwrap();
        report::write(report::Format::Json, &run, &mut writer).unwrap();
    });
    assert_eq!(output(&mut command), (String::new(), "     Testing shop\n".into()));
}

#[test]
fn show_gives_the_diff_the_grounds_and_the_log() {
    let log = "running 1 test\n\x1b[31mFAILED\x1b[0m\n::error::forged\n";
    let (out, _) =
        output(&mut child(|| report::show(&varied().report.mutants[8], Some(log)).unwrap()));
    insta::assert_snapshot!(out);
}

#[test]
fn an_error_has_its_help_and_its_status() {
    let (_, err) = output(&mut child(|| {
        let stop = Stop::new(Status::BaselineFails, "test `a` fails\nit tried 192.0.2.7:80");
        let stop = anyhow::Error::from(stop.help("pass --skip-failing-tests"));
        assert_eq!(report::error(&stop.context("in shop")), Status::BaselineFails);
        assert_eq!(report::error(&anyhow::anyhow!("disk full")), Status::Internal);
    }));
    let expected = "error: in shop: test `a` fails\n  it tried 192.0.2.7:80\n\
                    help: pass --skip-failing-tests\nerror: disk full\n";
    assert_eq!(err, expected);
}
