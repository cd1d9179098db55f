//! Figures as Markdown. `None` is a cell that failed or was not measured.

use crate::results::Measurement;

pub type Cell<'a> = Option<&'a Measurement>;
pub type Row = Vec<Option<String>>;

/// A table under a heading, less the rows that hold nothing but their name.
pub fn section(heading: &str, note: &str, columns: &[&str], rows: Vec<Row>) -> String {
    let measured = rows.into_iter().filter(|row| row[1..].iter().any(Option::is_some));
    let line = |row: Row| {
        let cells: Vec<_> = row.into_iter().map(|cell| cell.unwrap_or("–".into())).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body: String = measured.map(line).collect();
    if body.is_empty() {
        return body;
    }
    let (head, rule) = (columns.join(" | "), " ---: |".repeat(columns.len() - 1));
    format!("\n### {heading}\n\n{note}\n\n| {head} |\n| --- |{rule}\n{body}")
}

/// Two significant digits, or a whole number.
fn number(value: f64) -> String {
    let decimals = (1.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}

pub fn seconds(value: f64) -> String {
    format!("{} s", number(value))
}

fn mark(estimated: bool) -> &'static str {
    if estimated { "≈ " } else { "" }
}

pub fn wall(cell: Cell) -> Option<String> {
    let Some(estimate) = cell?.estimate else { return Some(seconds(cell?.seconds)) };
    Some(format!("≈ {} ± {}", number(estimate.seconds), seconds(estimate.standard_error)))
}

pub fn for_each_mutant(cell: Cell) -> Option<String> {
    let milliseconds = number(cell?.for_each_mutant() * 1000.0);
    Some(format!("{}{milliseconds} ms", mark(cell?.estimate.is_some())))
}

pub fn mutants(cell: Cell) -> Option<String> {
    Some(cell?.mutants.to_string())
}

pub fn memory(cell: Cell) -> Option<String> {
    Some(format!("{} MiB", cell?.peak_bytes >> 20))
}

pub fn counts(cell: Cell) -> Option<String> {
    let (counts, all) = (cell?.counts, cell?.mutants);
    let ran = cell?.estimate.map_or(all.to_string(), |shard| format!("{} of {all}", shard.sampled));
    Some(format!("{ran}: {} / {} / {}", counts.detected, counts.missed, counts.untested))
}

#[derive(Clone, Copy)]
pub struct Ratio {
    pub value: f64,
    estimated: bool,
}

impl Ratio {
    pub fn of(figure: fn(&Measurement) -> f64, above: Cell, below: Cell) -> Option<Ratio> {
        let estimated = above?.estimate.is_some() || below?.estimate.is_some();
        Some(Ratio { value: figure(above?) / figure(below?), estimated })
    }

    /// Says how many ratios it holds, since a failed cell leaves its crate out.
    pub fn geometric_mean(ratios: impl Iterator<Item = Ratio>) -> Option<String> {
        let ratios: Vec<_> = ratios.collect();
        let logarithms = ratios.iter().map(|ratio| ratio.value.ln()).reduce(|a, b| a + b)?;
        let value = (logarithms / ratios.len() as f64).exp();
        let mean = Ratio { value, estimated: ratios.iter().any(|ratio| ratio.estimated) };
        Some(format!("**{}** (of {})", mean.text(), ratios.len()))
    }

    pub fn text(self) -> String {
        format!("{}{}×", mark(self.estimated), number(self.value))
    }
}

pub fn ratio(figure: fn(&Measurement) -> f64, above: Cell, below: Cell) -> Option<String> {
    Ratio::of(figure, above, below).map(Ratio::text)
}
