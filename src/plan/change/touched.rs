//! The lines of one file that a change touches.

use crate::plan::patch::{self, Side};
use proc_macro2::{TokenStream, TokenTree};
use similar::DiffTag;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Touched {
    pub lines: BTreeSet<usize>,
    /// Lines were deleted just before these.
    gaps: BTreeSet<usize>,
    /// The first line of each stretch that stayed, with its number before the change.
    stayed: BTreeMap<usize, usize>,
}

impl Touched {
    pub fn between(old: &str, new: &str) -> Touched {
        let [old_strings, new_strings] = [old, new].map(within_strings);
        let [old, new] = [old, new].map(|text| text.lines().map(patch::bare).collect::<Vec<_>>());
        let mut touched = Touched::default();
        for step in similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new) {
            let (tag, gone, come) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                touched.stayed.insert(come.start + 1, gone.start + 1);
            } else {
                gone.for_each(|at| {
                    touched.note(
                        Side::Old,
                        come.start + 1,
                        old[at],
                        old_strings.contains(&(at + 1)),
                    )
                });
                come.for_each(|at| {
                    touched.note(Side::New, at + 1, new[at], new_strings.contains(&(at + 1)))
                });
            }
        }
        touched
    }

    /// Fails with the first line at which `text` is not the new side of the patch.
    pub fn by(file: &patch::FilePatch, text: &str) -> Result<Touched, usize> {
        if file.is_binary {
            return Ok(Touched::between("", text));
        }
        let (lines, mut touched) = (text.lines().collect::<Vec<_>>(), Touched::default());
        let strings = within_strings(text);
        for hunk in &file.hunks {
            let mut number = hunk.new_start;
            for (side, line) in &hunk.lines {
                touched.note(*side, number, line, strings.contains(&number));
                if *side == Side::Old {
                    continue;
                }
                if lines.get(number.wrapping_sub(1)).is_none_or(|it| patch::bare(it) != line) {
                    return Err(number);
                }
                number += 1;
            }
        }
        Ok(touched)
    }

    pub fn add(&mut self, other: Touched) {
        self.lines.extend(other.lines);
        self.gaps.extend(other.gaps);
    }

    /// Blank lines and comments change no function, but for a comment that skips mutants.
    fn note(&mut self, side: Side, number: usize, line: &str, is_string: bool) {
        let line = line.trim_start();
        let is_inert =
            !is_string && (line.is_empty() || (line.starts_with("//") && !line.contains("nsmut:")));
        match side {
            Side::Old if !is_inert => _ = self.gaps.insert(number),
            Side::New if !is_inert => _ = self.lines.insert(number),
            _ => {}
        }
    }

    pub fn any_in(&self, lines: RangeInclusive<usize>) -> bool {
        let is_inside = |gap: &usize| gap > lines.start();
        self.lines.range(lines.clone()).next().is_some()
            || self.gaps.range(lines.clone()).any(is_inside)
    }

    /// Where a line that is not touched stood before.
    pub fn earlier(&self, line: usize) -> usize {
        self.stayed.range(..=line).next_back().map_or(line, |(now, then)| line - now + then)
    }
}

/// The lines that begin inside a string.
fn within_strings(text: &str) -> BTreeSet<usize> {
    let (mut lines, mut pending) = (BTreeSet::new(), Vec::from_iter(text.parse::<TokenStream>()));
    while let Some(tokens) = pending.pop() {
        for token in tokens {
            match token {
                TokenTree::Group(group) => pending.push(group.stream()),
                // A doc comment is a string too, but holds no line break as such.
                TokenTree::Literal(it) if it.to_string().contains('\n') => {
                    lines.extend(it.span().start().line + 1..=it.span().end().line)
                }
                _ => {}
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deletion_touches_only_what_stands_around_it() {
        let touched = Touched::between("a\nb\nc\nd\n", "a\r\nc\r\nd\r\ne\r\n");
        assert_eq!(
            [1..=1, 1..=2, 2..=3, 4..=4].map(|lines| touched.any_in(lines)),
            [false, true, false, true]
        );
        assert_eq!([1, 2, 3].map(|line| touched.earlier(line)), [1, 3, 4]);
    }

    #[test]
    fn a_comment_touches_nothing_unless_it_was_code() {
        assert!(!Touched::between("/// a\nb\nc\n", "/// z\nb\n\n// why\nc\n").any_in(1..=5));
        assert!(Touched::between("a\nb\nc\n", "a\n// b\nc\n").any_in(1..=3));
    }

    #[test]
    fn what_looks_like_a_comment_in_a_string_counts() {
        let text = "f(r\"\n// a\n\");\n/**\n\n*/\n";
        assert!(Touched::between(text, &text.replace("// a", "// b")).any_in(1..=3));
        assert!(Touched::between(text, &text.replace("// a\n", "")).any_in(1..=2));
        assert!(!Touched::between(text, &text.replace("\n*/", "*/")).any_in(1..=9));
    }

    #[test]
    fn a_comment_that_skips_mutants_counts() {
        assert!(!Touched::between("a\n  // b\nc\n", "a\nc\n").any_in(1..=2));
        assert!(Touched::between("a\n  // nsmut: skip\nc\n", "a\nc\n").any_in(1..=2));
    }

    #[test]
    fn a_diff_must_match_the_new_text() {
        let diff = b"--- f\n+++ f\n@@ -2,3 +2,3 @@\n b\n-x\n+c\n d\n";
        let by = |text| {
            Touched::by(&patch::parse(diff).unwrap()[0], text).map(|it| Vec::from_iter(it.lines))
        };
        assert_eq!(by("a\nb\nc\r\nd\n"), Ok(vec![3]));
        assert_eq!([by("a\nb\nx\nd\n"), by("a\nb\nc\n")], [Err(3), Err(4)]);
    }
}
