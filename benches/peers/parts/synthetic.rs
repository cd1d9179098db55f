//! nsmut on generated crates. A time counts only if every verdict is right.

use crate::Bench;
use crate::generated::{self, Generated};
use crate::results::{Measurement, Results};
use crate::table;
use crate::tools::{Tool, nsmut};
use ::nsmut::model::Verdict;
use anyhow::{Result, ensure};

const CASE: &str = "generated";
const SIZES: [(&str, usize); 2] = [("1,000", 1000), ("10,000", 10_000)];

type Shape = (&'static str, fn() -> Generated);
const SHAPES: [Shape; 4] = [
    ("A 300-term sum", generated::sum),
    ("A 2,000-arm match", generated::arms),
    ("60 nested `if`s", generated::ifs),
    ("60 nested parentheses", generated::parentheses),
];

pub fn measure_scale(bench: &mut Bench) -> Result<()> {
    SIZES.iter().try_for_each(|&(name, size)| {
        bench.cell(Tool::Nsmut, name, CASE, |bench| judge(bench, &generated::wide(size)))
    })
}

pub fn measure_shapes(bench: &mut Bench) -> Result<()> {
    SHAPES.iter().try_for_each(|(name, shape)| {
        bench.cell(Tool::Nsmut, name, CASE, |bench| judge(bench, &shape()))
    })
}

fn judge(bench: &Bench, generated: &Generated) -> Result<Measurement> {
    let (measured, report) = nsmut::run(bench, &generated.project()?, &nsmut::CLASSIC)?;
    let (found, expected) = (measured.mutants, generated.mutants);
    ensure!(found == expected, "it found {found} mutants, and there are {expected}");
    for judged in &report.mutants {
        let (name, verdict) = (&judged.mutant.name, judged.finding.verdict);
        let missed = generated.miss.as_ref();
        let missed = missed.is_some_and(|(at, what)| name.starts_with(at) && name.ends_with(what));
        let right = if missed { verdict.is_missed() } else { verdict == Verdict::Killed };
        ensure!(right, "{name} is wrongly {verdict:?}");
    }
    Ok(measured)
}

pub fn scale_table(results: &Results) -> String {
    let cells = SIZES.map(|(name, _)| results.get(Tool::Nsmut, name, CASE));
    let row = |name: &str, cell| vec![Some(name.into()), table::wall(cell), table::memory(cell)];
    let mut rows: Vec<_> = SIZES.iter().zip(cells).map(|(size, cell)| row(size.0, cell)).collect();
    let [small, large] = cells;
    rows.push(vec![
        Some("**Growth**".into()),
        table::ratio(Measurement::wall, large, small),
        table::ratio(|measured| measured.peak_bytes as f64, large, small),
    ]);
    let note = "One generated file, from nothing built, with every verdict checked.";
    table::section("Scale", note, &["Mutants, and as many tests", "Wall", "Peak memory"], rows)
}

pub fn shapes_table(results: &Results) -> String {
    let rows = SHAPES.map(|(name, _)| {
        let cell = results.get(Tool::Nsmut, name, CASE);
        vec![Some(name.into()), table::mutants(cell), table::wall(cell), table::memory(cell)]
    });
    let note = "From nothing built, with every verdict checked: each has exactly one miss.";
    let columns = ["Function", "Mutants", "Wall", "Peak memory"];
    table::section("Extreme shapes", note, &columns, rows.into())
}
