//! Finds mutants in the text of their file.

use super::text;
use crate::model::Mutant;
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

    /// The whole lines that a mutant changes, and the bytes of them that it replaces.
    /// `None` for a hand-written mutant that has no place in the file.
    pub fn excerpt(&self, mutant: &Mutant) -> Option<(&str, Range<usize>)> {
        let start = self.offset(mutant.line, mutant.column)?;
        let end = self.offset(mutant.end_line, mutant.end_column).filter(|end| *end >= start)?;
        let lines = self.line(mutant.line)?.start..self.line(mutant.end_line)?.end;
        Some((&self.text[lines.clone()], start - lines.start..end - lines.start))
    }
}
