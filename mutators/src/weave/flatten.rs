//! Puts a copy of code on one line, so that the lines of the source keep their numbers.

use crate::syntax::lexer::{Kind, Token, lex};

/// `code` without comments and line breaks. Its `line!()` calls count from `first_line`.
pub fn flatten(code: &str, first_line: usize) -> String {
    let tokens: Vec<Token> = lex(code).collect();
    let mut flat = String::with_capacity(code.len());
    let (mut rest, mut end, mut line) = (&tokens[..], 0, first_line);
    while let [token, later @ ..] = rest {
        if token.start > end || token.kind == Kind::Comment {
            flat.push(' ');
        }
        line += code[end..token.range().end].matches('\n').count();
        (rest, end) = (later, token.range().end);
        let asks_line = token.text == "line"
            && later.iter().take(3).map(|next| next.text).eq(["!", "(", ")"])
            && !flat.ends_with(':');
        match token.kind {
            Kind::Comment => {}
            Kind::Literal if token.text.contains('\n') => flat += &escaped(token.text),
            _ if asks_line => {
                flat += &format!("{line}u32");
                (rest, end) = (&later[3..], later[2].range().end);
            }
            _ => flat += token.text,
        }
    }
    flat
}

/// A string literal of the same value, without line breaks.
fn escaped(literal: &str) -> String {
    let literal = literal.replace("\r\n", "\n");
    let (prefix, rest) = literal.split_once('"').unwrap_or_default();
    let (body, _) = rest.rsplit_once('"').unwrap_or_default();
    if let Some((kind, _)) = prefix.split_once('r') {
        let body = body.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        return format!("{kind}\"{body}\"");
    }
    let mut flat = String::new();
    let mut letters = body.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.peek() == Some(&'\n') => {
                while letters.next_if(|next| matches!(next, ' ' | '\t' | '\n' | '\r')).is_some() {}
            }
            '\\' => flat.extend(std::iter::once(letter).chain(letters.next())),
            '\n' => flat += r"\n",
            _ => flat.push(letter),
        }
    }
    format!("\"{flat}\"")
}

#[cfg(test)]
mod tests {
    use super::flatten;

    #[test]
    fn drops_comments_and_keeps_strings() {
        assert_eq!(flatten("a // b\n+ \"//\"/* c */", 1), "a  + \"//\" ");
    }

    #[test]
    fn escapes_line_breaks_in_strings() {
        assert_eq!(flatten("\"a\r\nb\\\n   c\\\\\nd\"", 1), r#""a\nbc\\\nd""#);
        assert_eq!(flatten("br#\"\\\"\n\"#", 1), r#"b"\\\"\n""#);
    }

    #[test]
    fn answers_line_calls() {
        assert_eq!(flatten("(line!(),\n\nline!())", 7), "(7u32, 9u32)");
    }
}
