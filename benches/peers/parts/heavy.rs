//! Workspaces and slow suites, beside an earlier nsmut and cargo-gamma.

use crate::crates::{Crate, HEXYL, published};
use crate::project::Project;
use crate::results::{Measurement, Results};
use crate::table::{self, Ratio};
use crate::tools::{Tool, cargo, gamma, nsmut};
use crate::{Bench, ripgrep};
use ::nsmut::model::Report;
use anyhow::Result;
use std::collections::HashMap;
use std::path::Path;

const CASE: &str = "heavy";

enum Subject {
    Ripgrep,
    Published(Crate),
    /// An example of this repository. It needs services, which the peers lack.
    Example(&'static str),
}

/// Each with the number of shards of which the tools run one.
const SUBJECTS: [(Subject, u32); 5] = [
    (Subject::Ripgrep, 11),
    (Subject::Published(HEXYL), 1),
    (Subject::Published(published("num-bigint", "0.4.6", [1; 3])), 7),
    (Subject::Published(published("ryu", "1.0.20", [1; 3])), 11),
    (Subject::Example("postgres"), 1),
];

impl Subject {
    fn title(&self) -> String {
        match self {
            Subject::Ripgrep => ripgrep::TITLE.into(),
            Subject::Published(krate) => krate.title(),
            Subject::Example(name) => (*name).into(),
        }
    }

    fn copy(&self) -> Result<Project> {
        match self {
            Subject::Ripgrep => ripgrep::workspace(),
            Subject::Published(krate) => krate.copy(),
            Subject::Example(name) => {
                let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
                Project::copy_of(&examples.join(name)).and_then(|it| it.prepare().map(|()| it))
            }
        }
    }
}

pub fn measure(bench: &mut Bench) -> Result<()> {
    for (subject, shards) in &SUBJECTS {
        let (title, shards) = (subject.title(), bench.shards(*shards));
        if !bench.wants(title.split(' ').next().unwrap_or_default()) {
            continue;
        }
        let shard = format!("--shard=0/{shards}");
        let options = [&nsmut::CLASSIC[..], &["--workspace", &shard]].concat();
        let (project, mut reports) = (subject.copy()?, Vec::new());
        cargo::build_tests(bench, &project)?;
        let earlier = bench.options.earlier.clone().map(|it| (Tool::EarlierNsmut, it));
        for (tool, program) in [(Tool::Nsmut, nsmut::PROGRAM.into())].into_iter().chain(earlier) {
            bench.cell(tool, &title, CASE, |bench| {
                let (measured, report) = nsmut::run_with(&program, bench, &project, &options)?;
                std::fs::remove_dir_all(project.root().join("target/nsmut"))?;
                reports.push(report);
                Ok(measured)
            })?;
        }
        if let [now, earlier] = &reports[..] {
            differences(now, earlier).for_each(|line| eprintln!("  {line}"));
        }
        if !matches!(subject, Subject::Example(_)) {
            let options = [&gamma::LIKE_CLASSIC[..], &["--workspace"]].concat();
            bench.cell(Tool::CargoGamma, &title, CASE, |bench| {
                gamma::run(bench, &project, shards, &options)
            })?;
        }
    }
    Ok(())
}

/// The mutants that one run detects or misses and the other does not.
fn differences<'a>(now: &'a Report, earlier: &'a Report) -> impl Iterator<Item = String> + 'a {
    let earlier: HashMap<_, _> =
        earlier.mutants.iter().map(|it| (&it.mutant.id, it.finding.verdict)).collect();
    now.mutants.iter().filter_map(move |it| {
        let (now, then) = (it.finding.verdict, *earlier.get(&it.mutant.id)?);
        let differs =
            (now.is_detected(), now.is_missed()) != (then.is_detected(), then.is_missed());
        differs.then(|| format!("{}: {}, earlier {}", it.mutant.name, now.name(), then.name()))
    })
}

pub fn table(results: &Results) -> String {
    let cells = SUBJECTS.each_ref().map(|(subject, _)| {
        let tools = [Tool::Nsmut, Tool::EarlierNsmut, Tool::CargoGamma];
        (subject.title(), tools.map(|tool| results.get(tool, &subject.title(), CASE)))
    });
    let speedup = |[now, earlier, _]: [table::Cell; 3]| Ratio::of(Measurement::wall, earlier, now);
    let row = |(title, cells): &(String, [table::Cell; 3])| {
        let [now, earlier, gamma] = *cells;
        let gamma =
            gamma.map(|it| format!("{} for {}", table::seconds(it.seconds), it.counts.total()));
        let times =
            [table::wall(now), table::wall(earlier), speedup(*cells).map(Ratio::text), gamma];
        [&[Some(title.clone()), table::counts(now), table::counts(earlier)][..], &times].concat()
    };
    let mut rows: Vec<_> = cells.iter().map(row).collect();
    let mean = Ratio::geometric_mean(cells.iter().filter_map(|(_, cells)| speedup(*cells)));
    rows.push(vec![Some("**Geometric mean**".into()), None, None, None, None, mean, None]);
    let note = "One shard of each, after `cargo test`. Verdicts are detected / missed / neither.";
    let columns = [
        "Project",
        "Verdicts",
        "Earlier verdicts",
        "nsmut",
        "Earlier nsmut",
        "Faster by",
        "cargo-gamma",
    ];
    table::section("Heavy work", note, &columns, rows)
}
