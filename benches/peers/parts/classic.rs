use crate::Bench;
use crate::crates::{CRATES, Crate, PULLDOWN_CMARK};
use crate::project::Project;
use crate::results::{Measurement, Results};
use crate::table::{self, Cell, Ratio, Row};
use crate::tools::{Tool, cargo, gamma, mutants, nsmut};
use anyhow::Result;

pub const COLD: &str = "from nothing built";
const WARM: &str = "after cargo test";

/// Returns pulldown-cmark as `cargo test` and a whole run of nsmut left it, if it got that far.
pub fn measure(bench: &mut Bench) -> Result<Option<Project>> {
    let mut judged = None;
    for krate in bench.crates(&CRATES) {
        let title = krate.title();
        let mut tested = None;
        bench.cell(Tool::CargoTest, &title, COLD, |bench| {
            cargo::test(bench, tested.insert(krate.copy()?))
        })?;
        bench.cell(Tool::Nsmut, &title, COLD, |bench| {
            Ok(nsmut::run(bench, &krate.copy()?, &nsmut::CLASSIC)?.0)
        })?;
        bench.cell(Tool::Nsmut, &title, WARM, |bench| {
            let project = tested.map_or_else(|| krate.copy(), Ok)?;
            cargo::build_tests(bench, &project)?;
            let (measured, _) = nsmut::run(bench, &project, &nsmut::CLASSIC)?;
            if krate.name == PULLDOWN_CMARK.name {
                judged = Some(project);
            }
            Ok(measured)
        })?;
        bench.cell(Tool::CargoMutants, &title, COLD, |bench| {
            mutants::run(bench, &krate.copy()?, bench.shards(krate.shards.mutants), &[])
        })?;
        bench.cell(Tool::CargoGamma, &title, COLD, |bench| {
            let shards = bench.shards(krate.shards.gamma);
            gamma::run(bench, &krate.copy()?, shards, &gamma::LIKE_CLASSIC)
        })?;
    }
    Ok(judged)
}

/// One crate's cells.
struct Cells<'a> {
    title: String,
    test: Cell<'a>,
    cold: Cell<'a>,
    warm: Cell<'a>,
    mutants: Cell<'a>,
    gamma: Cell<'a>,
}

impl<'a> Cells<'a> {
    fn of(krate: &Crate, results: &'a Results) -> Cells<'a> {
        let get = |tool, case| results.get(tool, &krate.title(), case);
        Cells {
            title: krate.title(),
            test: get(Tool::CargoTest, COLD),
            cold: get(Tool::Nsmut, COLD),
            warm: get(Tool::Nsmut, WARM),
            mutants: get(Tool::CargoMutants, COLD),
            gamma: get(Tool::CargoGamma, COLD),
        }
    }

    fn row(&self, cells: impl IntoIterator<Item = Option<String>>) -> Row {
        [Some(self.title.clone())].into_iter().chain(cells).collect()
    }

    fn each_run(&self, figure: fn(Cell) -> Option<String>) -> [Option<String>; 4] {
        [self.cold, self.warm, self.mutants, self.gamma].map(figure)
    }

    fn speedups(&self) -> [Option<Ratio>; 4] {
        let Cells { cold, warm, mutants, gamma, .. } = *self;
        [(mutants, cold), (mutants, warm), (gamma, cold), (gamma, warm)]
            .map(|(peer, own)| Ratio::of(Measurement::for_each_mutant, peer, own))
    }
}

const RUNS: [&str; 4] = ["nsmut, cold", "nsmut, warm", "cargo-mutants", "cargo-gamma"];

pub fn tables(results: &Results) -> String {
    let crates = CRATES.each_ref().map(|krate| Cells::of(krate, results));
    let each_run = |heading, note, figure| {
        let rows = crates.iter().map(|cells| cells.row(cells.each_run(figure))).collect();
        table::section(heading, note, &[&["Crate"], &RUNS[..]].concat(), rows)
    };
    let counts = "The mutants that ran: detected / missed / unviable or not compiled.";
    let memory = "The resident memory of all processes together, compilers and tests included. \
                  For a peer it is that of its shard, with each process held to 4 GiB.";
    [
        walls(&crates),
        speedups(&crates),
        each_run("Verdicts", counts, table::counts),
        each_run("Peak memory", memory, table::memory),
        timings(&crates),
    ]
    .concat()
}

fn walls(crates: &[Cells]) -> String {
    let note = "Two workers each. Cold is from nothing built, and warm is after `cargo test`. \
                The peers build in folders of their own, so they are always cold. \
                ≈ marks an estimate from one evenly spread shard, with its standard error: \
                the peer's build and baseline count once, and only its time on mutants is scaled up. \
                A shard with no hang in it understates both the time and the error.";
    let tests = ["Cold, in `cargo test`s", "Warm, in `cargo test`s"];
    let columns = [&["Crate", "Mutants", "`cargo test`"], &RUNS[..], &tests].concat();
    let row = |cells: &Cells| {
        let first = [table::mutants(cells.cold.or(cells.mutants)), table::wall(cells.test)];
        let multiples =
            [cells.cold, cells.warm].map(|own| table::ratio(Measurement::wall, own, cells.test));
        cells.row([&first[..], &cells.each_run(table::wall), &multiples].concat())
    };
    table::section("Wall time", note, &columns, crates.iter().map(row).collect())
}

fn speedups(crates: &[Cells]) -> String {
    let note = "A tool's wall time over its own count of mutants, and how many times faster \
                nsmut is by that measure.";
    let ratios = ["Cold to mutants", "Warm to mutants", "Cold to gamma", "Warm to gamma"];
    let row = |cells: &Cells| {
        let speedups = cells.speedups().map(|ratio| ratio.map(Ratio::text));
        cells.row([cells.each_run(table::for_each_mutant), speedups].concat())
    };
    let mut rows: Vec<Row> = crates.iter().map(row).collect();
    let mean = |at: usize| Ratio::geometric_mean(crates.iter().filter_map(|c| c.speedups()[at]));
    let name = [Some("**Geometric mean**".into()), None, None, None, None];
    rows.push(name.into_iter().chain((0..ratios.len()).map(mean)).collect());
    table::section("Time for each mutant", note, &[&["Crate"], &RUNS[..], &ratios].concat(), rows)
}

fn timings(crates: &[Cells]) -> String {
    let runs = crates.iter().flat_map(|cells| {
        [("cold", cells.cold), ("warm", cells.warm)]
            .map(|(case, run)| Some((format!("{}, {case}", cells.title), &run?.timings)))
    });
    let runs: Vec<_> = runs.flatten().collect();
    let mut columns = vec!["Run"];
    for (stage, _) in runs.iter().flat_map(|(_, timings)| *timings) {
        if !columns.contains(&stage.as_str()) {
            columns.push(stage);
        }
    }
    let rows = runs.iter().map(|(name, timings)| {
        let stages = columns[1..].iter().map(|column| {
            Some(table::seconds(timings.iter().find(|(stage, _)| stage == column)?.1))
        });
        [Some(name.clone())].into_iter().chain(stages).collect()
    });
    let note = "The `timings` of `report.json`, summed over the workers.";
    table::section("Where nsmut's time went", note, &columns, rows.collect())
}
