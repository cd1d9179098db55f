//! Gives each mutant a key made of what it is, not of where it is.
//!
//! The key holds the enclosing items, the family, the new text and the tokens next to the edit.
//! Those end at any mark that parts statements or that rustfmt may add or drop. Mutants that are
//! still alike are numbered in source order.

use super::Mutation;
use crate::syntax::lexer::{Kind, Token};
use std::collections::HashMap;

/// How many tokens count on each side of the start of an edit.
const REACH: usize = 12;

pub fn assign(mutations: &mut [Mutation], tokens: &[Token]) {
    let mut seen: HashMap<blake3::Hash, u32> = HashMap::new();
    let mut text = String::new();
    for mutation in mutations {
        // The tier keeps the numbering apart from that of mutants which other sets add.
        text.clear();
        text.extend([&mutation.scope, "\0", mutation.family.name, "\0"]);
        text.extend(mutation.place.tier(mutation.family).map(|tier| char::from(tier as u8)));
        text.extend(mutation.place.in_macro.then_some('!'));
        text.extend(mutation.replacement.split(|c: char| c.is_whitespace() || ",{}".contains(c)));
        // A new body or an insertion has nothing to do with the code that happens to come first.
        if !mutation.family.replaces_bodies() && !mutation.edit.range.is_empty() {
            let at = tokens.partition_point(|token| token.start < mutation.edit.range.start);
            neighbours(tokens, (0..at).rev(), &mut text);
            neighbours(tokens, up_to_closing_bracket(tokens, at), &mut text);
        }
        let count = seen.entry(blake3::hash(text.as_bytes())).or_default();
        *count += 1;
        mutation.key = blake3::hash(format!("{text}\0{count}").as_bytes()).into();
    }
}

fn up_to_closing_bracket(tokens: &[Token], start: usize) -> impl Iterator<Item = usize> {
    let mut open = 0;
    (start..tokens.len()).take_while(move |&index| {
        let kind = tokens[index].kind;
        open += i32::from(kind == Kind::Open) - i32::from(kind == Kind::Close);
        open >= 0
    })
}

fn neighbours(tokens: &[Token], indices: impl Iterator<Item = usize>, text: &mut String) {
    let is_trailing_comma = |index: usize| {
        tokens[index].text == ","
            && tokens
                .get(index + 1)
                .is_some_and(|next| next.kind == Kind::Close || next.text == ">")
    };
    let is_boundary = |index: usize| match tokens[index].text {
        "{" | "}" | ";" | "," | "|" => true,
        ">" => index > 0 && tokens[index - 1].text == "=",
        _ => false,
    };
    text.push('\0');
    let near = indices.filter(|&i| !is_trailing_comma(i)).take_while(|&i| !is_boundary(i));
    for token in near.take(REACH).map(|index| &tokens[index]) {
        // A string that spans lines holds the line endings of its file.
        text.extend(token.text.chars().filter(|&c| c != '\r').take(64));
        text.push(' ');
    }
}
