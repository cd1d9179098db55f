//! Spells tokens on one line, spaced as the names of cargo-mutants space them.

use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;

pub fn spell(node: &impl ToTokens) -> String {
    let mut text = String::new();
    let mut previous = None;
    for tree in node.to_token_stream() {
        if previous.is_some_and(|previous| spaced(&text, &previous, &tree)) {
            text.push(' ');
        }
        match &tree {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::None => ("", ""),
                };
                text.extend([open, &spell(&group.stream()), close]);
            }
            leaf => text += &leaf.to_string(),
        }
        previous = Some(tree);
    }
    text
}

/// Whether a space parts `left`, with which `text` ends, from `right`.
fn spaced(text: &str, left: &TokenTree, right: &TokenTree) -> bool {
    use TokenTree::{Group, Ident, Literal, Punct};
    let ends_with = |ends: &[&str]| ends.iter().any(|end| text.ends_with(end));
    match (left, right) {
        (Punct(_), _) if ends_with(&[",", ";", "->"]) => true,
        (_, Group(_)) => false,
        (Ident(_) | Literal(_), Punct(mark)) => !",;<>:.!".contains(mark.as_char()),
        (Ident(_) | Literal(_), _) => true,
        (_, Punct(mark)) => mark.as_char() == '|' && !ends_with(&["|"]),
        _ => ends_with(&["=", "=>", "|"]),
    }
}
