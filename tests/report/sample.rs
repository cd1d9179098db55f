//! Made-up runs.

use nsmut::model::*;
use nsmut::report::{self, Format};

pub const SOURCE: &str = r#"pub fn matches(a: bool, b: bool) -> bool {
    let _ = "é🦀"; a || b
}

pub fn fee(n: u32) -> u32 {
    n * 2 + 1
}

pub fn url(local: bool) -> &'static str {
    if !local { "http://192.0.2.7" } else { "http://localhost" }
}
"#;

pub const BY_NAME: &str = "shop/lib tests::by_name";
pub const BY_PRICE: &str = "shop/lib tests::by_price";
pub const IDLE: &str = "shop/test/api smoke";

/// The mutant that replaces `old` on a line of [`SOURCE`].
pub fn mutant(function: &str, line: usize, old: &str, new: &str, verdict: Verdict) -> Judged {
    let text = SOURCE.lines().nth(line - 1).unwrap();
    let column = text[..text.find(old).unwrap()].chars().count() + 1;
    let name = format!("src/lib.rs:{line}:{column}: replace {old} with {new} in {function}");
    let changed = text.replacen(old, new, 1);
    let hunk = format!("@@ -{line} +{line} @@\n-{text}\n+{changed}\n");
    let mutant = Mutant {
        id: id(&name),
        name,
        file: "src/lib.rs".into(),
        line,
        column,
        end_line: line,
        end_column: column + old.chars().count(),
        function: Some(function.into()),
        mutator: if old == "||" { "logical" } else { "arithmetic" }.into(),
        replacement: new.into(),
        diff: format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n{hunk}"),
    };
    let mut finding = Finding::new(verdict, Engine::Switch);
    if verdict.is_detected() {
        finding.killed_by = vec![BY_NAME.into()];
        finding.evidence = Some("assertion `left == right` failed".into());
    }
    if verdict.is_detected() || verdict == Verdict::Survived {
        (finding.covered_by, finding.covered_by_count) = (vec![BY_NAME.into(), BY_PRICE.into()], 2);
    }
    Judged { mutant, finding }
}

/// An unreached mutant, and the line that tests get to.
pub fn unreached(function: &str, line: usize, old: &str, new: &str, nearest: usize) -> Judged {
    let mut judged = mutant(function, line, old, new, Verdict::Unreached);
    judged.finding.nearest_reached = Some(Place { file: "src/lib.rs".into(), line: nearest });
    judged
}

/// A run that its budget cut short. The counts alone would give 30%.
pub fn estimated() -> Run {
    let mut run = varied();
    let report = &mut run.report;
    (report.complete, report.planned, report.summary.score) = (false, 400, Some(66.04));
    report.summary.estimate = Some(Estimate { low: 60.7, high: 71.2 });
    run
}

pub fn id(name: &str) -> String {
    blake3::hash(name.as_bytes()).to_hex()[..16].into()
}

pub fn run_of(mutants: Vec<Judged>, source: &str) -> Run {
    let sources = mutants.iter().map(|judged| &judged.mutant.file);
    let sources = std::collections::BTreeSet::from_iter(sources);
    let sources = sources.into_iter().map(|file| (file.clone(), source.into())).collect();
    let report = Report {
        format: FORMAT,
        complete: true,
        versions: Versions { nsmut: "0.1.0".into(), rustc: "1.95.0".into(), commit: None },
        summary: Score::of(mutants.iter().map(|judged| judged.finding.verdict)),
        mutants,
        tests: [BY_NAME, BY_PRICE, IDLE].map(String::from).into(),
        seconds: 3.0,
        ..Report::default()
    };
    Run { report, sources }
}

/// One of everything that a report can say.
pub fn varied() -> Run {
    let with = |mut judged: Judged, change: fn(&mut Finding)| {
        change(&mut judged.finding);
        judged
    };
    let mutants = vec![
        unreached("fee", 6, "*", "+", 2),
        unreached("fee", 6, "*", "/", 2),
        unreached("fee", 6, "+", "-", 2),
        with(mutant("matches", 2, "||", "&&", Verdict::Survived), |it| {
            it.why = Some(Why { kind: WhyKind::NoInput, text: "`a` always equalled `b`".into() });
            let (name, file) = (BY_NAME.into(), "tests/shop.rs".into());
            it.closest_test = Some(TestPlace { name, file, line: 7 });
            it.suggested_test =
                Some("#[test]\nfn one() {\n    assert!(matches(true, false));\n}".into());
        }),
        with(mutant("matches", 2, "||", "^", Verdict::Survived), |it| it.known = true),
        with(mutant("matches", 2, "||", "==", Verdict::Survived), |it| {
            it.lost_killers = vec!["shop/lib tests::deleted".into()];
        }),
        with(mutant("matches", 2, "||", "+", Verdict::Unviable), |it| {
            it.evidence = Some("error[E0369]: cannot add `bool` to `bool`".into());
        }),
        with(mutant("matches", 2, "||", "<", Verdict::Error), |it| {
            it.evidence = Some("the linker was killed\nby signal 9".into());
        }),
        with(mutant("url", 10, "!local", "local", Verdict::Killed), |it| {
            it.killed_by.push(BY_PRICE.into());
            it.blocked =
                vec![Blocked { kind: BlockedKind::Network, target: "192.0.2.7:80".into() }];
        }),
        with(mutant("url", 10, "http", "ftp", Verdict::Killed), |it| {
            it.fault = Some("not killed by `scheme`".into());
        }),
        mutant("url", 10, "!local", "true", Verdict::Flaky),
        mutant("url", 10, "!local", "false", Verdict::Timeout),
    ];
    let mut run = run_of(mutants, SOURCE);
    let report = &mut run.report;
    (report.kill_matrix, report.of_change, report.git_prefix) = (true, true, "my shop/".into());
    report.unchecked = vec![Lines { reason: Reason::Excluded, ..Lines::new("src/lib.rs", 9, 9) }];
    let left_out = [("src/ffi.rs", Reason::Skipped), ("src/tests.rs", Reason::TestCode)];
    report.left_out = left_out.map(|(file, reason)| LeftOut { file: file.into(), reason }).into();
    report.timings = vec![
        Timing { stage: "build".into(), seconds: 1.5, wall: Some(1.5) },
        Timing { stage: "switched mutants".into(), seconds: 2.5, wall: Some(1.25) },
    ];
    run
}

/// Four mutants to a one-line function.
pub fn large(files: usize, functions: usize, verdict: fn(usize) -> Verdict) -> Run {
    let line = |n| format!("pub fn f{n:05}(n: u32) -> u32 {{ n * 2 + 1 }}\n");
    let source: String = (0..functions).map(line).collect();
    let mutant = |n: usize| {
        let (index, new) = (n / 4 % functions, ["+", "-", "/", "%"][n % 4]);
        let (number, function) = (n / 4 / functions, format!("f{index:05}"));
        let file = format!("src/part{}/file{number}.rs", number / 10);
        let name = format!("{file}:{}:34: replace * with {new} in {function}", index + 1);
        let Judged { mutant, finding } = mutant(&function, 6, "*", new, verdict(n));
        let diff =
            mutant.diff + &(index..index + 6).map(|n| format!(" {}", line(n))).collect::<String>();
        let (line, end_line, column, end_column) = (index + 1, index + 1, 34, 35);
        let id = id(&name);
        let mutant = Mutant { id, name, file, line, column, end_line, end_column, diff, ..mutant };
        Judged { mutant, finding }
    };
    run_of((0..files * functions * 4).map(mutant).collect(), &source)
}

pub fn render(format: Format, run: &Run) -> String {
    let mut out = Vec::new();
    report::write(format, run, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}
