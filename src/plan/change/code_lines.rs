//! Which lines of a file hold code that a test could be asked about.

use nsmut_mutators::syntax::{self, Attributed, is_skipped, is_test_code};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// The lines with a word or a value outside tests, imports and attributes, each with whether
/// `mutants::skip` covers it. `None` if the text is no Rust.
pub fn code_lines(text: &str) -> Option<BTreeMap<usize, bool>> {
    let (parsed, numbers) = (syntax::parse(text).ok()?, syntax::Lines::new(text));
    let (mut lines, mut pending) =
        (BTreeSet::new(), Vec::<TokenStream>::from([parsed.file.to_token_stream()]));
    while let Some(tokens) = pending.pop() {
        let (mut in_attribute, mut in_import) = (false, false);
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let is_mark = |token: Option<&TokenTree>, mark| matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark);
            match &token {
                TokenTree::Punct(_) => in_import &= !is_mark(Some(&token), ';'),
                TokenTree::Group(it)
                    if in_import || (in_attribute && it.delimiter() == Delimiter::Bracket) => {}
                TokenTree::Group(it) => pending.push(it.stream()),
                TokenTree::Ident(it) if it == "use" && !is_mark(tokens.peek(), '<') => {
                    in_import = true
                }
                TokenTree::Ident(it)
                    if ["else", "pub", "crate", "super"].iter().any(|word| it == word) => {}
                _ if in_import => {}
                _ => {
                    let bytes = parsed.range(token.span());
                    lines.extend(numbers.line(bytes.start)..=numbers.line(bytes.end));
                }
            }
            in_attribute =
                is_mark(Some(&token), '#') || (in_attribute && is_mark(Some(&token), '!'));
        }
    }
    let mut marked = Marked(Vec::new());
    marked.visit_file(&parsed.file);
    let mut lines: BTreeMap<_, _> = lines.into_iter().map(|line| (line, false)).collect();
    for (span, is_test) in marked.0 {
        let bytes = parsed.range(span);
        let (first, last) = (numbers.line(bytes.start), numbers.line(bytes.end));
        // To add the attribute that skips is a change worth telling.
        lines.extend((!is_test).then_some((first, true)));
        lines.range_mut(first..=last).for_each(|(_, is_skipped)| *is_skipped = true);
        lines.retain(|line, _| !(is_test && (first..=last).contains(line)));
    }
    Some(lines)
}

/// The code that an attribute keeps from being mutated, with whether it is test code.
struct Marked(Vec<(Span, bool)>);

impl Marked {
    fn takes(&mut self, node: &(impl Attributed + Spanned)) -> bool {
        let is_test = is_test_code(node.attributes());
        self.0.extend((is_test || is_skipped(node.attributes())).then(|| (node.span(), is_test)));
        is_test
    }
}

impl<'ast> Visit<'ast> for Marked {
    fn visit_item(&mut self, item: &'ast syn::Item) {
        if !self.takes(item) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &'ast syn::ImplItem) {
        if !self.takes(item) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_stmt(&mut self, statement: &'ast syn::Stmt) {
        if !self.takes(statement) {
            visit::visit_stmt(self, statement);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_what_stands_around_it() {
        let text = "//! Docs.\npub(crate) use a::{\n    b,\n};\n#[derive(\n    C)]\nconst D: u8 = 1\n    * E;\n\
                    /* A\n   comment. */\nconst F: [&str] = [\n\"\nuse\n\",\n];\n#[test]\nfn g() {}\n";
        assert_eq!(Vec::from_iter(code_lines(text).unwrap().into_keys()), [7, 8, 11, 12, 13, 14]);
    }

    #[test]
    fn attributes_mark_methods_as_skipped_or_as_test_code() {
        let text = "impl A {
#[mutants::skip]
fn b() {}
#[cfg(test)]
fn c() {}
}";
        assert_eq!(Vec::from_iter(code_lines(text).unwrap()), [(1, false), (2, true), (3, true)]);
    }
}
