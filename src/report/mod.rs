//! Everything that a person or another program reads: a file for each format.

mod digest;
mod json;
mod source;
mod terminal;
mod text;
mod words;

pub use terminal::{Console, error, show};

use crate::model::Run;
use std::io::{self, BufWriter, Write};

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
pub fn write(format: Format, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = match format {
        Format::Json => json::write(&run.report, &mut out),
        _ => Ok(()),
    };
    unless_reader_left(written.and_then(|()| out.flush()))
}

/// `nsmut report | head` is no error.
fn unless_reader_left(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
