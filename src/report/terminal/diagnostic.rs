//! A miss in the style of a rustc diagnostic.

use crate::model::{Judged, Mutant};
use crate::report::source::Source;
use crate::report::{digest, text, words};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub fn miss(judged: &Judged, source: &str) -> String {
    let (label, title) = (words::replacement(&judged.mutant), judged.mutant.description());
    let heading = (judged.finding.verdict.name(), title);
    render(&judged.mutant, source, heading, label, &words::grounds(judged))
}

/// Under a level of rustc's, by which tools know a diagnostic.
pub fn as_rustc(level: &str, judged: &Judged, source: &str) -> String {
    let (label, title) = (words::replacement(&judged.mutant), words::headline(judged));
    render(&judged.mutant, source, (level, &title), label, &words::grounds(judged))
}

pub fn as_rustc_error(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]) + "\n"
}

/// One entry for all the mutants of an unreached branch or function.
pub fn unreached(first: &Judged, source: &str, mutants: usize) -> String {
    let title = digest::unreached_code(mutants, &first.mutant.function);
    // The first is often the whole body, of which one line says enough.
    let Mutant { line, end_line, end_column, .. } = first.mutant;
    let end_column = if end_line == line { end_column } else { usize::MAX };
    let mutant = Mutant { end_line: line, end_column, ..first.mutant.clone() };
    let notes = words::advice(&first.finding);
    let heading = (first.finding.verdict.name(), &*title);
    render(&mutant, source, heading, Some("the first".into()), &notes)
}

fn render(
    mutant: &Mutant,
    source: &str,
    (level, title): (&str, &str),
    label: Option<String>,
    notes: &[String],
) -> String {
    let (source, path, id) =
        (Source::new(source), text::line(&mutant.file), text::line(words::short_id(mutant)));
    let title = text::cut(&text::line(title), 300).into_owned();
    let style = if level == "error" { Level::ERROR } else { Level::WARNING };
    let title = style.with_name(level).primary_title(title);
    let group = match source.excerpt(mutant) {
        Some((lines, span)) => {
            let mark = AnnotationKind::Primary.span(span).label(label);
            let snippet = Snippet::source(lines).line_start(mutant.line).path(path);
            Group::with_title(title).element(snippet.annotation(mark))
        }
        None => Group::with_title(title).element(Origin::path(path)),
    };
    let note = |note: &String| Level::NOTE.message(text::cut(&text::line(note), 500).into_owned());
    let help = Level::HELP.message(format!("nsmut show {id}"));
    Renderer::styled().render(&[group.elements(notes.iter().map(note)).element(help)]) + "\n\n"
}
