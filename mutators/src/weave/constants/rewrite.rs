//! Writes the functions, calls and copies that switch a group of constants.

use super::survey::{self, Definition};
use super::{Group, stalls};
use crate::Edit;
use crate::syntax::lexer::{Kind, lex};
use std::ops::Range;

impl Group {
    fn tuple(&self) -> String {
        format!("({})", self.constants().map(|(.., ty)| format!("[{ty}; 1],")).collect::<String>())
    }

    /// The bytes of its definitions.
    pub fn ranges(&self) -> impl Iterator<Item = &Range<usize>> {
        self.definitions.iter().map(|it| &it.range)
    }

    /// What turns its constants into calls in `file`, whose text is `source`. Lines keep their
    /// numbers. The file `included`, beside that of the definitions, must hold [`Group::switch`].
    pub fn rewrite(&self, file: usize, source: &str, site: u32, included: &str) -> Vec<Edit> {
        let uses = self.uses.iter().filter(|(at, _)| *at == file);
        let mut edits: Vec<_> = uses
            .map(|(_, name)| Edit {
                range: name.clone(),
                text: format!("{}()[0]", &source[name.clone()]),
            })
            .collect();
        let mut head = format!(
            "fn __nsmut_{site}() -> &'static {} {{ include!({included:?}) }} ",
            self.tuple()
        );
        for it in self.definitions.iter().filter(|_| file == self.file) {
            let mut text = std::mem::take(&mut head);
            if let Some((at, (_, visibility, ty))) =
                self.constants().enumerate().find(|(_, (other, ..))| other.range == it.range)
            {
                text += &format!(
                    "{visibility} fn {}() -> &'static [{ty}; 1] {{ &__nsmut_{site}().{at} }}",
                    it.name
                );
            }
            text.extend(source[it.range.clone()].matches('\n'));
            edits.push(Edit { range: it.range.clone(), text });
        }
        edits
    }

    /// Makes calls of its constants in the text of an edit elsewhere, at `at` in `file`.
    pub fn rewrite_copy(&self, file: usize, at: usize, text: &str) -> String {
        let is_seen =
            |it: &Definition| !it.is_local || (file == self.file && it.scope.contains(&at));
        let (mut rewritten, mut done) = (String::new(), 0);
        let tokens: Vec<_> = lex(text).collect();
        for (index, token) in
            tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word)
        {
            let is_foreign = match &tokens[..index] {
                [.., owner, a, b] if a.text == ":" && b.text == ":" => {
                    owner.text == ">" || survey::is_type(owner.text)
                }
                [.., last] => last.text == "const",
                [] => false,
            };
            if !is_foreign && self.constants().any(|(it, ..)| it.name == token.text && is_seen(it))
            {
                rewritten.extend([&text[done..token.range().end], "()[0]"]);
                done = token.range().end;
            }
        }
        rewritten + &text[done..]
    }

    /// The expression that picks the values for the active arm, and the bytes of each arm in it.
    /// Arm 0 is the original.
    pub fn switch(
        &self,
        source: &str,
        site: u32,
        arms: &[(u32, &Edit)],
    ) -> (String, Vec<(u32, Range<usize>)>) {
        let (mut text, mut places) = (format!("match __nsmut::on({site}) {{\n"), Vec::new());
        let names: String = self.constants().map(|(it, ..)| format!("[{}],", it.name)).collect();
        for (arm, edit) in arms.iter().map(|(arm, edit)| (*arm, Some(*edit))).chain([(0, None)]) {
            let start = text.len();
            let pattern = if arm == 0 { "_".into() } else { arm.to_string() };
            text += &format!("{pattern} => {{ const __NSMUT: &{} = &{{\n", self.tuple());
            for range in self.ranges() {
                match edit.filter(|edit| range.contains(&edit.range.start)) {
                    Some(edit) => {
                        let before = &source[range.start..edit.range.start];
                        let after = &source[edit.range.end..range.end];
                        text += &stalls::trap([before, &edit.text, after].concat());
                    }
                    None => text += &source[range.clone()],
                }
                text.push('\n');
            }
            text += &format!("({names}) }}; __NSMUT }}\n");
            places.push((arm, start..text.len()));
        }
        (text + "}", places)
    }
}

/// `source` after `changes`, which do not overlap, and `edits` moved to fit it.
pub fn apply(source: &str, mut changes: Vec<Edit>, edits: &mut [Edit]) -> String {
    changes.sort_by_key(|change| change.range.start);
    let (mut text, mut done) = (String::new(), 0);
    // Each old end of a change, with its new one.
    let mut ends = vec![(0, 0)];
    for change in &changes {
        text.extend([&source[done..change.range.start], &change.text]);
        done = change.range.end;
        ends.push((done, text.len()));
    }
    let moved = |at: usize| {
        let (old, new) = ends[ends.partition_point(|(old, _)| *old <= at) - 1];
        at - old + new
    };
    for edit in edits {
        edit.range = moved(edit.range.start)..moved(edit.range.end);
    }
    text + &source[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_follow_the_text_that_they_cover() {
        let mut edits =
            [Edit { range: 2..7, text: String::new() }, Edit { range: 4..5, text: String::new() }];
        let calls = [2, 6].map(|at| Edit { range: at..at + 1, text: "A()".into() });
        let text = apply("f(A + A)", calls.into(), &mut edits);
        assert_eq!(edits.map(|edit| &text[edit.range]), ["A() + A()", "+"]);
    }
}
