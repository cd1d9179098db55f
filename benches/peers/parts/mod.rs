//! Each part measures some cells and prints their tables.

mod change;
mod classic;
mod default;
mod heavy;
mod list;
mod synthetic;

use crate::Bench;
use crate::results::Results;
use anyhow::Result;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// The three tools on published crates, with the mutants of cargo-mutants
    Classic,
    /// Workspaces and slow suites
    Heavy,
    /// A ten-line change to pulldown-cmark, and a rerun with no change
    Change,
    /// nsmut's default mutants beside cargo-gamma's
    Default,
    /// 1,000 and 10,000 generated mutants and tests
    Scale,
    /// Four extreme functions
    Shapes,
    /// Listing the mutants of 100,000 generated lines
    List,
}

impl Part {
    pub fn tables(self, results: &Results) -> String {
        match self {
            Part::Classic => classic::tables(results),
            Part::Heavy => heavy::table(results),
            Part::Change => change::table(results),
            Part::Default => default::table(results),
            Part::Scale => synthetic::scale_table(results),
            Part::Shapes => synthetic::shapes_table(results),
            Part::List => list::table(results),
        }
    }
}

pub fn measure(parts: &[Part], bench: &mut Bench) -> Result<()> {
    // `change` starts from a whole run on pulldown-cmark, which `classic` has just paid for.
    let mut judged = None;
    for part in parts {
        match part {
            Part::Classic => judged = classic::measure(bench)?,
            Part::Heavy => heavy::measure(bench)?,
            Part::Change => change::measure(bench, judged.take())?,
            Part::Default => default::measure(bench)?,
            Part::Scale => synthetic::measure_scale(bench)?,
            Part::Shapes => synthetic::measure_shapes(bench)?,
            Part::List => list::measure(bench)?,
        }
    }
    Ok(())
}
