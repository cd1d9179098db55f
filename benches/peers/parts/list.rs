use crate::results::Results;
use crate::tools::{Tool, gamma, mutants, nsmut};
use crate::{Bench, generated, table};
use anyhow::Result;

const SUBJECT: &str = "100,000 lines";
const CASE: &str = "list";

pub fn measure(bench: &mut Bench) -> Result<()> {
    let project = generated::long()?;
    bench.cell(Tool::Nsmut, SUBJECT, CASE, |bench| nsmut::list(bench, &project))?;
    bench.cell(Tool::CargoMutants, SUBJECT, CASE, |bench| mutants::list(bench, &project, &[]))?;
    bench.cell(Tool::CargoGamma, SUBJECT, CASE, |bench| gamma::list(bench, &project))
}

pub fn table(results: &Results) -> String {
    let rows = [Tool::Nsmut, Tool::CargoMutants, Tool::CargoGamma].map(|tool| {
        let cell = results.get(tool, SUBJECT, CASE);
        vec![Some(tool.to_string()), table::mutants(cell), table::wall(cell)]
    });
    let note = "100,000 generated lines in 100 files, with `classic` or what is nearest to it.";
    table::section("Listing", note, &["Tool", "Mutants", "Wall"], rows.into())
}
