//! What a person reads in a terminal or a CI log.

mod console;
mod diagnostic;
mod gauge;
mod meter;
mod misses;
mod pace;
mod show;
mod summary;

pub use console::Console;
pub(super) use diagnostic::{as_rustc, as_rustc_error};
pub use show::show;

use super::text;
use crate::model::{Status, Stop, Verdict};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use std::io;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const WARN: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const HELP: Style = AnsiColor::Cyan.on_default().bold();

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Error => BAD,
        verdict if verdict.is_missed() => WARN,
        verdict if verdict.is_detected() => GOOD,
        _ => BOLD,
    }
}

/// The one way out. The only escapes in `styled` are our own styles.
fn print(mut stream: impl RawStream, styled: &str) -> io::Result<()> {
    // Styles go first, since one could hide the start of a command.
    let shown = match AutoStream::choice(&stream) {
        ColorChoice::Never => anstream::adapter::strip_str(styled).to_string(),
        _ => styled.to_owned(),
    };
    let written = stream.write_all(text::without_commands(&shown).as_bytes());
    super::unless_reader_left(written.and_then(|()| stream.flush()))
}

/// `label: message`, with the further lines of the message indented.
fn labelled(style: Style, label: &str, message: &str) -> String {
    let message = text::output(message);
    let mut lines = message.lines();
    let first = format!("{style}{label}:{style:#} {}\n", lines.next().unwrap_or_default());
    let indent = if lines.clone().all(|line| line.starts_with("  ")) { "" } else { "  " };
    lines.fold(first, |all, line| all + indent + line + "\n")
}

/// Prints an error, with the help of a `Stop`, on standard error, and gives its exit status.
pub fn error(error: &anyhow::Error) -> Status {
    let stop =
        error.downcast_ref::<Stop>().or_else(|| error.chain().find_map(|e| e.downcast_ref()));
    let mut styled = labelled(BAD, "error", &format!("{error:#}"));
    if let Some(help) = stop.and_then(|stop| stop.help.as_deref()) {
        styled += &labelled(HELP, "help", help);
    }
    // There is nowhere left to tell of a failure to write this.
    let _ = print(io::stderr(), &styled);
    stop.map_or(Status::Internal, |stop| stop.status)
}

/// Passes on what a test printed.
fn echo(output: &str) {
    // The verdict does not depend on anyone reading this.
    let _ = print(io::stdout(), &(text::output(output) + "\n"));
}

/// Prints lines of nsmut's own, which may hold users' text.
pub fn lines<'a>(lines: impl Iterator<Item = &'a str>) -> io::Result<()> {
    print(io::stdout(), &lines.map(|line| text::line(line).into_owned() + "\n").collect::<String>())
}
