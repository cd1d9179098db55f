//! `suggest`.

use super::args::Place;
use super::supervise::Supervisor;
use crate::model::{Event, Mutant, Report, Status, count};
use crate::report::Console;
use crate::session::Session;
use crate::suggest::{self, Left, Suggestions};
use crate::{plan, store};
use anyhow::Result;
use std::io::{self, Write};

pub fn suggest(ids: &[String], place: Place) -> Result<Status> {
    let mut run = store::last_run(&place.output()?)?;
    let (mut supervisor, progress) = Supervisor::new(Console::aside(), |_| true)?;
    let misses = misses(&run.report, ids, &mut supervisor.console)?;
    if misses.is_empty() {
        stage(&mut supervisor.console, "Suggested", "no test: there is no miss to close".into());
        return Ok(Status::Passed);
    }
    let mut project = super::run::again(misses[0].id.clone(), place)?;
    project.only = misses.iter().map(|it| it.id.clone()).collect();
    let mut session = Session::open(project, progress)?;
    let cancel = session.canceller();
    let found = match supervisor.run(&cancel, || suggest::suggest(&mut session, &misses))? {
        Err(_) if cancel.is_cancelled() => return Ok(Status::Interrupted),
        found => found?,
    };
    for judged in &mut run.report.mutants {
        let test = found.tests.iter().find(|it| it.kills.contains(&judged.mutant.id));
        if test.is_some() || found.left.contains_key(&judged.mutant.id) {
            judged.finding.suggested_test = test.map(|it| it.source.clone());
        }
    }
    session.output.save(&run)?;
    io::stdout().write_all(found.patch.as_bytes())?;
    tell(&mut supervisor.console, &found);
    Ok(Status::Passed)
}

/// Those that `ids` name, or else all.
fn misses<'a>(
    report: &'a Report,
    ids: &[String],
    console: &mut Console,
) -> Result<Vec<&'a Mutant>> {
    let named = ids.iter().map(|id| plan::by_id(report.mutants.iter(), id, |it| &it.mutant.id));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    for it in named.iter().filter(|it| !it.finding.verdict.is_missed()) {
        let verdict = it.finding.verdict.name();
        console.event(&Event::Warning(format!("`{}` is no miss: it is {verdict}", it.mutant.name)));
    }
    let asked = if ids.is_empty() { report.mutants.iter().collect() } else { named };
    Ok(asked.into_iter().filter(|it| it.finding.verdict.is_missed()).map(|it| &it.mutant).collect())
}

fn tell(console: &mut Console, Suggestions { tests, faults, left, .. }: &Suggestions) {
    for fault in faults {
        console.event(&Event::Warning(format!("a likely bug: the original code {fault}")));
    }
    for test in tests {
        stage(
            console,
            "Test",
            format!("{} kills {}", test.name, count(test.kills.len(), "mutant")),
        );
    }
    for (why, words) in [
        (Left::NoDifference, "no input showed a difference that a test could check"),
        (Left::Unreached, "no input reached the code"),
        (Left::Unsearched, "the search cannot switch them on"),
        (Left::Gone, "the source has changed since the run"),
    ] {
        let number = left.values().filter(|it| **it == why).count();
        if number > 0 {
            stage(console, "Left", format!("{}: {words}", count(number, "mutant")));
        }
    }
    let killed: usize = tests.iter().map(|it| it.kills.len()).sum();
    let advice = if killed > 0 {
        ". They pin today's behaviour, right or wrong: read them first"
    } else {
        ""
    };
    let share = format!("{killed} of {} missed", killed + left.len());
    stage(console, "Suggested", format!("{}, killing {share}{advice}", count(tests.len(), "test")));
}

fn stage(console: &mut Console, verb: &'static str, detail: String) {
    console.event(&Event::Stage { verb, detail });
}
