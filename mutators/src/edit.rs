use std::ops::Range;

/// One change to a file: the bytes in `range` become `text`.
///
/// Offsets count bytes of the file as it is saved, with its byte order mark, shebang and CRLFs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    /// The whole file after the change.
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.range.start], &self.text, &source[self.range.end..]].concat()
    }

    /// An edit with a space wherever `text` would fuse with a neighbour, as in `a<-b` or `x/*p`.
    pub(crate) fn spaced(source: &str, range: Range<usize>, text: &str) -> Edit {
        let (before, after) = (&source[..range.start], &source[range.end..]);
        let gap = |left, right| if fuses(left, right) { " " } else { "" };
        let text = match text {
            "" => gap(before, after).to_owned(),
            _ => [gap(before, text), text, gap(text, after)].concat(),
        };
        Edit { range, text }
    }
}

fn fuses(left: &str, right: &str) -> bool {
    let (Some(left), Some(right)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    let in_word = |c: char| c.is_alphanumeric() || "_\"'".contains(c);
    match (left, right) {
        ('/', '/' | '*') | ('<', '-') | ('-' | '=', '>') => true,
        ('&' | '|' | '<' | '>' | '.' | ':', _) if left == right => true,
        (_, '=') => "+-*/%^&|<>=!.".contains(left),
        _ => in_word(left) && in_word(right),
    }
}

#[test]
fn a_space_keeps_new_text_from_fusing_with_its_neighbours() {
    let spaced = |source: &str, text| Edit::spaced(source, 1..2, text).apply(source);
    assert_eq!(
        [spaced("<?=", ""), spaced("a?=", ""), spaced("_?'", ""), spaced("a?", "b")],
        ["< =", "a=", "_ '", "a b"]
    );
}
