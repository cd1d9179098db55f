//! Everything that a person or another program reads: a file for each format.

mod causes;
mod digest;
mod gaps;
mod github;
mod html;
mod json;
mod junit;
mod markdown;
mod messages;
mod sarif;
mod source;
mod stryker;
mod terminal;
mod test_index;
mod text;
mod words;

pub use crate::model::Format;
pub use messages::{Messages, Package};
pub use terminal::{Console, error, lines, show};

use crate::model::Run;
use std::io::{self, BufWriter, Write};

/// Prints a run. `Github` also appends the job summary to `$GITHUB_STEP_SUMMARY`, if that is set.
pub fn write(format: Format, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = match format {
        Format::Json => json::write(&run.report, &mut out),
        Format::Html => html::write(run, &mut out),
        Format::Markdown => markdown::write(&run.report, markdown::COMMENT_BYTES, &mut out),
        Format::Junit => junit::write(&run.report, &mut out),
        Format::Sarif => sarif::write(run, &mut out),
        Format::Github => github::write(&run.report, &mut out),
        Format::Stryker => stryker::write(run, &mut out),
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

/// `nsmut list --json`.
pub fn list_json(mutants: &[&crate::model::Mutant]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    unless_reader_left(json::write(&mutants, &mut out).and_then(|()| out.flush()))
}
