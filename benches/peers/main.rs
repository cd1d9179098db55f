//! nsmut beside cargo-mutants and cargo-gamma: `cargo bench --bench peers -- --help`.

mod crates;
mod generated;
mod meter;
mod parts;
mod project;
mod results;
mod ripgrep;
mod sample;
mod table;
mod tools;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use crates::{CRATES, Crate};
use parts::Part;
use results::{Measurement, Results};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tools::Tool;

/// Measures nsmut and its peers, adds each result to target/peers/results.jsonl, and prints the
/// newest results as Markdown tables.
#[derive(Parser)]
#[command(name = "cargo bench --bench peers --")]
struct Options {
    /// The published crates to measure [default: all; for the `default` part, the three smallest]
    #[arg(value_name = "CRATE")]
    crates: Vec<String>,
    /// The parts to measure and print [default: all]
    #[arg(long, value_delimiter = ',')]
    part: Vec<Part>,
    /// The tools to measure [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Tool>,
    /// The program of an earlier nsmut, to measure beside this one in the `heavy` part
    #[arg(long, value_name = "PROGRAM")]
    earlier: Option<String>,
    /// Run the peers on every mutant and with no time limit. This takes hours
    #[arg(long, conflicts_with_all = ["thin", "limit"])]
    full: bool,
    /// Give the peers this many times fewer mutants than usual
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    thin: u32,
    /// Give up on a command after this many seconds
    #[arg(long, default_value_t = 600)]
    limit: u64,
    /// Measure only what has no result yet, or has failed
    #[arg(long)]
    resume: bool,
    /// Measure nothing, and print the stored results
    #[arg(long)]
    print: bool,
    /// Cargo passes this for `cargo bench`, and not for `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
}

/// What to measure, and where the results go.
pub struct Bench {
    options: Options,
    results: Results,
}

impl Bench {
    /// The crates that were asked for, or else `usual`.
    fn crates(&self, usual: &'static [Crate]) -> Vec<&'static Crate> {
        if self.options.crates.is_empty() {
            return usual.iter().collect();
        }
        CRATES.iter().filter(|krate| self.wants(krate.name)).collect()
    }

    fn wants(&self, name: &str) -> bool {
        self.options.crates.is_empty() || self.options.crates.iter().any(|it| it == name)
    }

    /// How many shards to cut a peer's mutants into.
    fn shards(&self, usual: u32) -> u32 {
        if self.options.full { 1 } else { usual * self.options.thin }
    }

    /// Measures one cell of a table, if it was asked for. A failure is a result like any other.
    fn cell(
        &mut self,
        tool: Tool,
        subject: &str,
        case: &str,
        measure: impl FnOnce(&Bench) -> Result<Measurement>,
    ) -> Result<()> {
        let chosen = self.options.only.is_empty() || self.options.only.contains(&tool);
        if !chosen || self.options.resume && self.results.get(tool, subject, case).is_some() {
            return Ok(());
        }
        eprint!("{subject}, {case}, {tool}: ");
        let result = measure(self).map_err(|error| format!("{error:#}"));
        match &result {
            Ok(measured) => eprintln!("{}", table::seconds(measured.seconds)),
            Err(error) => eprintln!("{error}"),
        }
        self.results.add(tool, subject, case, result)
    }

    fn limit(&self) -> Duration {
        Duration::from_secs(if self.options.full { u64::MAX } else { self.options.limit })
    }
}

/// Where the benchmark keeps its crates, peers and results.
fn home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("peers")
}

fn main() -> Result<()> {
    let options = Options::parse();
    if !options.bench {
        return Ok(());
    }
    let parts = if options.part.is_empty() {
        Part::value_variants().to_vec()
    } else {
        options.part.clone()
    };
    let mut bench = Bench { results: Results::open(&home().join("results.jsonl"))?, options };
    if !bench.options.print {
        parts::measure(&parts, &mut bench)?;
    }
    println!("{}", meter::machine()?);
    for part in parts {
        print!("{}", part.tables(&bench.results));
    }
    print!("{}", bench.results.failures());
    Ok(())
}
