//! Everything that a person or another program reads: a file for each format.

use crate::model::{Event, Judged, Run, Status};
use std::io::{self, Write};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Html,
    Markdown,
    Junit,
    Sarif,
    Github,
    Stryker,
}

/// Prints a run. `Github` also appends the job summary to `$GITHUB_STEP_SUMMARY`, if that is set.
pub fn write(_format: Format, _run: &Run, _out: &mut dyn Write) -> io::Result<()> {
    Ok(())
}

/// `nsmut show`: the diff, verdict and evidence of one mutant, and its log, on standard output.
pub fn show(_judged: &Judged, _log: Option<&str>) -> io::Result<()> {
    Ok(())
}

/// Prints an error, with the help of a `Stop`, on standard error, and gives its exit status.
pub fn error(_error: &anyhow::Error) -> Status {
    Status::Internal
}

/// The terminal or log during a run. Stages, warnings and progress go to standard error; misses
/// and the summary to standard output.
#[derive(Default)]
pub struct Console {}

impl Console {
    pub fn event(&mut self, _event: &Event) {}

    /// Call about ten times a second.
    pub fn tick(&mut self) {}

    /// Ends the progress bar and prints the summary, which points to `html`.
    pub fn summary(&mut self, _run: &Run, _html: &std::path::Path, _timings: bool) {}
}
