use crate::Bench;
use crate::crates::{CRATES, Crate};
use crate::results::{Measurement, Results};
use crate::table;
use crate::tools::{Tool, gamma, nsmut};
use anyhow::Result;

const CASE: &str = "default mutators";

pub fn measure(bench: &mut Bench) -> Result<()> {
    for krate in bench.crates(&CRATES[..3]) {
        bench.cell(Tool::Nsmut, &krate.title(), CASE, |bench| {
            Ok(nsmut::run(bench, &krate.copy()?, &[])?.0)
        })?;
        bench.cell(Tool::CargoGamma, &krate.title(), CASE, |bench| {
            gamma::run(bench, &krate.copy()?, bench.shards(krate.shards.gamma_default), &[])
        })?;
    }
    Ok(())
}

pub fn table(results: &Results) -> String {
    let row = |krate: &Crate| {
        let get = |tool, case| results.get(tool, &krate.title(), case);
        let (own, peer) = (get(Tool::Nsmut, CASE), get(Tool::CargoGamma, CASE));
        let figures =
            |cell| [table::mutants(cell), table::wall(cell), table::for_each_mutant(cell)];
        let classic = own.and(get(Tool::Nsmut, super::classic::COLD));
        let last = [
            table::ratio(Measurement::for_each_mutant, peer, own),
            table::for_each_mutant(classic),
        ];
        [&[Some(krate.title())][..], &figures(own), &figures(peer), &last].concat()
    };
    let columns = [
        "Crate",
        "nsmut's mutants",
        "Wall",
        "Each",
        "cargo-gamma's mutants",
        "Wall",
        "Each",
        "nsmut is faster by",
        "Each with `classic`",
    ];
    let note = "From nothing built. cargo-gamma is tuned as above but for its mutators.";
    table::section("Default mutators", note, &columns, CRATES.iter().map(row).collect())
}
