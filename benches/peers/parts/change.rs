use crate::Bench;
use crate::crates::PULLDOWN_CMARK;
use crate::project::Project;
use crate::results::{Measurement, Results};
use crate::table;
use crate::tools::{Tool, cargo, mutants, nsmut};
use anyhow::{Context, Result, ensure};
use regex::Regex;

const UNCHANGED: &str = "unchanged rerun";
const CHANGED: &str = "ten-line change";

/// `judged` is the crate after `cargo test` and a whole run, if there is one at hand.
pub fn measure(bench: &mut Bench, mut judged: Option<Project>) -> Result<()> {
    let title = PULLDOWN_CMARK.title();
    bench.cell(Tool::Nsmut, &title, UNCHANGED, |bench| {
        let (measured, report) =
            nsmut::run(bench, after_run(bench, &mut judged)?, &nsmut::CLASSIC)?;
        let again = report.mutants.iter().filter(|judged| !judged.finding.reused).count();
        ensure!(again == 0, "it judged {again} mutants again");
        Ok(measured)
    })?;
    bench.cell(Tool::Nsmut, &title, CHANGED, |bench| {
        let project = after_run(bench, &mut judged)?;
        change(project)?;
        Ok(nsmut::run(bench, project, &[nsmut::CLASSIC, ["--since", "HEAD"]].concat())?.0)
    })?;
    bench.cell(Tool::CargoTest, &title, CHANGED, |bench| {
        let project = built(bench)?;
        change(&project)?;
        cargo::test(bench, &project)
    })?;
    bench.cell(Tool::CargoMutants, &title, CHANGED, |bench| {
        let project = PULLDOWN_CMARK.copy()?;
        change(&project)?;
        std::fs::write(project.beside("change.diff"), project.git("diff-index --patch HEAD")?)?;
        mutants::run(bench, &project, 1, &["--in-diff", "../change.diff"])
    })
}

fn built(bench: &Bench) -> Result<Project> {
    let project = PULLDOWN_CMARK.copy()?;
    cargo::build_tests(bench, &project)?;
    Ok(project)
}

fn after_run<'a>(bench: &Bench, judged: &'a mut Option<Project>) -> Result<&'a Project> {
    if let Some(project) = judged {
        return Ok(project);
    }
    let project = built(bench)?;
    nsmut::run(bench, &project, &nsmut::CLASSIC)?;
    Ok(judged.insert(project))
}

/// Renames a variable that stands on ten lines of one function.
fn change(project: &Project) -> Result<()> {
    project.edit("src/scanners.rs", |text| {
        let function = Regex::new(r"(?ms)^fn scan_attribute\(.*?^\}")?.find(text);
        let function = function.context("there is no scan_attribute")?.as_str();
        Ok(text.replace(function, &Regex::new(r"\bix\b")?.replace_all(function, "at")))
    })?;
    let lines = project.git("diff --numstat")?;
    ensure!(lines.starts_with("10\t10\t"), "the change is not of ten lines: {lines}");
    Ok(())
}

pub fn table(results: &Results) -> String {
    let get = |tool, case| results.get(tool, &PULLDOWN_CMARK.title(), case);
    let test = get(Tool::CargoTest, CHANGED);
    let rows = [
        ("`cargo test`", test),
        ("`nsmut run --since HEAD`", get(Tool::Nsmut, CHANGED)),
        ("`cargo mutants --in-diff`", get(Tool::CargoMutants, CHANGED)),
        ("`nsmut run` with nothing changed", get(Tool::Nsmut, UNCHANGED)),
    ];
    let rows = rows.map(|(name, cell)| {
        let mutants = table::mutants(cell.filter(|measured| measured.mutants > 0));
        let multiple = table::ratio(Measurement::wall, cell, test);
        vec![Some(name.into()), mutants, table::wall(cell), multiple]
    });
    let note = format!(
        "{} after `cargo test` and one whole run with `classic`. \
         The change renames a variable on ten lines of one function.",
        PULLDOWN_CMARK.title()
    );
    let columns = ["Command", "Mutants", "Wall", "In `cargo test`s"];
    table::section("A ten-line change", &note, &columns, rows.into())
}
