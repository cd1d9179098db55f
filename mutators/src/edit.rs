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
}
