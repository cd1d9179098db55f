//! Finds mutants in the text of their file.

use super::text;
use crate::model::{Mutant, Run};
use std::collections::BTreeMap;
use std::ops::Range;

/// A file as it is safe to show, with the lines and columns of the file as it is saved.
pub struct Source {
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(saved: &str) -> Source {
        let text = text::block(saved.strip_prefix('\u{feff}').unwrap_or(saved)).into_owned();
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Source { line_starts: [0].into_iter().chain(after_breaks).collect(), text }
    }

    /// Without its line break.
    fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        Some(start..self.line_starts.get(number).map_or(self.text.len(), |next| next - 1))
    }

    fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let line = self.line(line)?;
        let found = self.text[line.clone()].char_indices().nth(column.saturating_sub(1));
        Some(found.map_or(line.end, |(at, _)| line.start + at))
    }

    fn utf16(&self, line: usize, column: usize) -> Option<Position> {
        let before = &self.text[self.line(line)?.start..self.offset(line, column)?];
        Some(Position { line, column: before.encode_utf16().count() + 1 })
    }

    /// The whole lines that a mutant changes, and the bytes of them that it replaces.
    /// `None` for a hand-written mutant that has no place in the file.
    pub fn excerpt(&self, mutant: &Mutant) -> Option<(&str, Range<usize>)> {
        let start = self.offset(mutant.line, mutant.column)?;
        let end = self.offset(mutant.end_line, mutant.end_column).filter(|end| *end >= start)?;
        let lines = self.line(mutant.line)?.start..self.line(mutant.end_line)?.end;
        Some((&self.text[lines.clone()], start - lines.start..end - lines.start))
    }
}

/// From 1, with the column in UTF-16 code units, as readers written in JavaScript count it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The files of a run, by path.
pub struct Sources<'a>(BTreeMap<&'a str, Source>);

impl<'a> Sources<'a> {
    pub fn of(run: &'a Run) -> Sources<'a> {
        Sources(run.sources.iter().map(|(path, saved)| (&**path, Source::new(saved))).collect())
    }

    pub fn text(&self, file: &str) -> &str {
        self.0.get(file).map_or("", |source| &source.text)
    }

    pub fn span(&self, mutant: &Mutant) -> Range<Position> {
        let source = self.0.get(&*mutant.file);
        let position = |line: usize, column: usize| {
            let counted = source.and_then(|source| source.utf16(line, column));
            counted.unwrap_or(Position { line: line.max(1), column: column.max(1) })
        };
        let start = position(mutant.line, mutant.column);
        start..position(mutant.end_line, mutant.end_column).max(start)
    }
}
