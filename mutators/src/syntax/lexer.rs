//! Splits text into a flat list of tokens. Unlike a token stream, the list keeps comments, can be
//! searched by offset, and is safe to make from text that is nested too deeply to parse.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, an identifier or a lifetime.
    Word,
    Literal,
    /// One character of an operator.
    Punct,
    Open,
    Close,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The tokens of `source`, comments included. Text that is not Rust gives some list, never a panic.
pub fn lex(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = super::preamble(source);
    std::iter::from_fn(move || {
        let rest = source[at..].trim_start();
        let (kind, length) = first(rest)?;
        let start = source.len() - rest.len();
        at = start + length;
        Some(Token { kind, text: &rest[..length], start })
    })
}

fn first(text: &str) -> Option<(Kind, usize)> {
    Some(match text.as_bytes() {
        [] => return None,
        [b'/', b'/', ..] => (Kind::Comment, text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => (Kind::Comment, block_comment(text.as_bytes())),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, 1),
        [b')' | b']' | b'}', ..] => (Kind::Close, 1),
        [b'"', ..] | [b'\'', b'\\', ..] => (Kind::Literal, quoted(text.as_bytes())),
        [b'\'', ..] => match text.char_indices().nth(2) {
            Some((end, '\'')) => (Kind::Literal, end + 1),
            _ => (Kind::Word, 1 + word(&text[1..])),
        },
        [b'0'..=b'9', ..] => (Kind::Literal, word(text)),
        _ => match word(text) {
            0 => (Kind::Punct, 1),
            end => raw_string(text, end).map_or((Kind::Word, end), |end| (Kind::Literal, end)),
        },
    })
}

fn word(text: &str) -> usize {
    let ends = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_';
    text.bytes().position(ends).unwrap_or(text.len())
}

fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn raw_string(text: &str, prefix: usize) -> Option<usize> {
    let rest = matches!(&text[..prefix], "r" | "br" | "cr").then(|| &text[prefix..])?;
    let body = rest.trim_start_matches('#').strip_prefix('"')?;
    let close = format!("\"{}", &rest[..rest.len() - body.len() - 1]);
    Some(body.find(&close).map_or(text.len(), |end| text.len() - body.len() + end + close.len()))
}

fn block_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_comments_from_strings_and_lifetimes_from_characters() {
        let source = r##"'a '"' 'é' '\'' "\"//" r#"" //"# /* /* */ */ größe // end"##;
        let texts: Vec<_> = lex(source).map(|token| token.text).collect();
        let strings = [r#""\"//""#, r##"r#"" //"#"##];
        let rest = ["/* /* */ */", "größe", "// end"];
        assert_eq!(texts, [&["'a", "'\"'", "'é'", r"'\''"][..], &strings, &rest].concat());
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn loses_nothing_but_white_space(source in r##"[a1ré'"\\/*#(} \n]{0,24}"##) {
            let kept: String = lex(&source).flat_map(|token| token.text.split_whitespace()).collect();
            assert_eq!(kept, source.split_whitespace().collect::<String>());
        }
    }
}
