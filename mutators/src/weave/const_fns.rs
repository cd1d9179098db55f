//! Finds the `const fn`s of a file. One that holds a switch cannot stay `const`, nor can its callers.

use super::plan::code_tokens;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{self, Lines, Parsed, callee, macro_exprs};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

#[derive(Debug, PartialEq)]
pub struct ConstFn {
    pub name: String,
    /// From its `const` to the end of its body. Weaving keeps these.
    pub lines: RangeInclusive<usize>,
    /// The last path segments of all that it calls, methods included.
    pub calls: BTreeSet<String>,
}

pub fn const_fns(source: &str) -> Vec<ConstFn> {
    let Ok(parsed) = syntax::parse(source) else { return Vec::new() };
    let mut finder = Finder {
        parsed: &parsed,
        lines: Lines::new(source),
        calls: BTreeSet::new(),
        found: Vec::new(),
    };
    finder.visit_file(&parsed.file);
    finder.found
}

/// Blanks the `const` of these functions in `text`, which may be woven.
pub fn remove_const<'a>(text: &mut String, functions: impl IntoIterator<Item = &'a ConstFn>) {
    let wanted: BTreeSet<_> =
        functions.into_iter().map(|it| (*it.lines.start(), &*it.name)).collect();
    if wanted.is_empty() {
        return;
    }
    let (tokens, lines) = (code_tokens(text), Lines::new(text));
    let is_wanted = |&at: &usize| {
        let is_qualifier =
            |it: &&Token| matches!(it.text, "unsafe" | "extern") || it.kind == Kind::Literal;
        let mut rest = tokens[at + 1..].iter().skip_while(is_qualifier);
        let Some(name) = rest.next().filter(|it| it.text == "fn").and(rest.next()) else {
            return false;
        };
        let mut letters =
            text[name.start..].split(|it: char| !it.is_alphanumeric() && !"_#".contains(it));
        wanted.contains(&(lines.line(tokens[at].start), letters.next().unwrap_or_default()))
    };
    let keywords = (0..tokens.len()).filter(|&at| tokens[at].text == "const").filter(is_wanted);
    for keyword in Vec::from_iter(keywords.map(|at| tokens[at].range())) {
        text.replace_range(keyword, "     ");
    }
}

struct Finder<'a> {
    parsed: &'a Parsed,
    lines: Lines<'a>,
    calls: BTreeSet<String>,
    found: Vec<ConstFn>,
}

impl Finder<'_> {
    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let outer = std::mem::take(&mut self.calls);
        self.visit_block(body);
        let calls = std::mem::replace(&mut self.calls, outer);
        if let Some(keyword) = signature.constness {
            let [first, last] = [keyword.span(), body.brace_token.span.close()]
                .map(|it| self.lines.line(self.parsed.range(it).start));
            self.found.push(ConstFn {
                name: signature.ident.to_string(),
                lines: first..=last,
                calls,
            });
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.sig, &item.block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        macro_exprs(call).iter().for_each(|expr| self.visit_expr(expr));
        syntax::macro_items(call).iter().for_each(|item| self.visit_item(item));
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.calls.extend(callee(expr).map(ToString::to_string));
        visit::visit_expr(self, expr);
    }
}
