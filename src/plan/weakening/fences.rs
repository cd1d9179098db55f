//! The blocks of code in docs, which rustdoc may run as tests.

use proc_macro2::{TokenStream, TokenTree};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::collections::BTreeSet;

/// The words after a fence that leave it Rust, or their starts.
const RUST_WORDS: [&str; 8] = [
    "rust",
    "ignore",
    "should_panic",
    "no_run",
    "compile_fail",
    "edition",
    "test_harness",
    "standalone_crate",
];

/// Each block of Rust, after the words on its fence.
pub fn of_markdown(text: &str) -> BTreeSet<String> {
    let (mut blocks, mut open) = (BTreeSet::new(), None);
    for event in Parser::new(&text.replace('\r', "")) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => open = Some("\n".into()),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) => {
                open = is_rust(&words).then(|| format!("{words}\n"));
            }
            Event::Text(code) => open.iter_mut().for_each(|block| block.push_str(&code)),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn is_rust(words: &str) -> bool {
    let is_known = |word: &str| RUST_WORDS.iter().any(|known| word.starts_with(known));
    words.is_empty() || words.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_known)
}

/// The same in doc comments. A `#[doc = …]` that is no plain text may hold any, and counts as one.
pub fn of_rust(tokens: TokenStream) -> BTreeSet<String> {
    let (mut blocks, mut doc) = (BTreeSet::new(), Vec::new());
    for token in tokens {
        match token {
            TokenTree::Punct(mark) if "#!".contains(mark.as_char()) => continue,
            TokenTree::Group(group) => match syn::parse2::<syn::MetaNameValue>(group.stream()) {
                Ok(attribute) if attribute.path.is_ident("doc") => {
                    match attribute.value {
                        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
                            doc.push(text.value());
                        }
                        _ => drop(blocks.insert(group.to_string())),
                    }
                    continue;
                }
                _ => blocks.extend(of_rust(group.stream())),
            },
            _ => {}
        }
        if !doc.is_empty() {
            blocks.extend(of_markdown(&undecorated(&std::mem::take(&mut doc).join("\n"))));
        }
    }
    blocks
}

/// Without the indentation and the stars that all lines share.
fn undecorated(doc: &str) -> String {
    let margin = |line: &str| line.find(|c| !" \t*".contains(c));
    let shared = doc.lines().filter_map(margin).min().unwrap_or(0);
    doc.lines().flat_map(|line| [line.get(shared..).unwrap_or_default(), "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        of_rust(text.parse().unwrap()).into_iter().collect()
    }

    #[test]
    fn doctests_are_found_in_each_kind_of_doc() {
        let text = "#![doc = include_str!(\"a.md\")]\n/// Prose.\n/// ```no_run\n/// a();\n/// ```\n\
                    mod m {\n/**\n * ~~~\n * b();\n */\nconst C: &str = \"\n```\n\"; }";
        assert_eq!(
            found(text),
            ["\nb();\n\n", "[doc = include_str ! (\"a.md\")]", "no_run\na();\n"]
        );
        assert_eq!(found("//! Title\r\n//!\r\n//!     c();\r\nfn f() {}"), ["\nc();\n"]);
    }

    #[test]
    fn other_languages_are_no_tests() {
        let text = "```sh\nls\n```\n> ````rust,no_run\n> ```\n> ````\n```text\n```";
        assert_eq!(Vec::from_iter(of_markdown(text)), ["rust,no_run\n```\n"]);
    }
}
