//! Puts a call at the start of each function, so that a run tells which ones it entered.

use super::Function;
use crate::syntax::Lines;
use crate::syntax::lexer::{Kind, lex};
use std::collections::HashMap;

/// A text with probes. No line has moved.
#[derive(Debug, Default)]
pub struct Probed {
    pub text: String,
    /// Where each probe ends in the text, and how many bytes all probes up to there have added.
    added: Vec<(usize, usize)>,
}

/// `text` is the file of `functions`, woven or not, and each comes with the site of its probe.
/// `None` if one of them is not found.
pub fn insert_probes<'a>(
    text: &str,
    functions: impl IntoIterator<Item = (&'a Function, u32)>,
) -> Option<Probed> {
    let mut wanted: HashMap<_, _> =
        functions.into_iter().map(|(it, site)| ((it.line, it.name.as_str()), site)).collect();
    let (lines, mut probed, mut copied) = (Lines::new(text), Probed::default(), 0);
    let mut tokens = lex(text).filter(|it| it.kind != Kind::Comment);
    while let Some(keyword) = tokens.find(|it| it.text == "fn") {
        let name = tokens.next()?.text;
        let Some(site) = wanted.remove(&(lines.line(keyword.start), name)) else { continue };
        let start = tokens.find(|it| it.text == "{")?.start + 1;
        // Only `extern crate` finds a crate in every edition, and without the prelude.
        let probe = format!("{{ extern crate __nsmut; __nsmut::on({site}); }}");
        probed.text.extend([&text[copied..start], &probe]);
        probed.added.push((probed.text.len(), probed.text.len() - start));
        copied = start;
        // A switch may hold a copy of a function within this one.
        let mut depth = 1;
        tokens.find(|it| {
            depth += i32::from(it.kind == Kind::Open) - i32::from(it.kind == Kind::Close);
            depth == 0
        });
    }
    probed.text += &text[copied..];
    wanted.is_empty().then_some(probed)
}

impl Probed {
    pub fn is_in_probe(&self, offset: usize) -> bool {
        let next = self.added.partition_point(|(end, _)| *end <= offset);
        let before = next.checked_sub(1).map_or(0, |last| self.added[last].1);
        self.added.get(next).is_some_and(|(end, added)| offset >= end - (added - before))
    }

    /// Where a byte of this text stood before the probes.
    pub fn offset_before(&self, offset: usize) -> usize {
        let earlier = self.added.partition_point(|(end, _)| *end <= offset);
        offset - earlier.checked_sub(1).map_or(0, |last| self.added[last].1)
    }
}
