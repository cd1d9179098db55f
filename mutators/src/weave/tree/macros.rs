//! Builds the tree from macro calls.

use super::lower::Lower;
use super::{Id, Inferred, Kind, Role, vocabulary};
use crate::syntax::lexer::{self, lex};
use crate::syntax::{Json, last_name, macro_exprs};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::{Expr, Lit};

impl Lower<'_> {
    /// Completes the node `id` as a macro call.
    pub fn macro_call(&mut self, id: Id, call: &syn::Macro) -> Id {
        let name = last_name(&call.path);
        let exprs = if vocabulary::is_transparent(&name) { macro_exprs(call) } else { Vec::new() };
        let json = name == "json" && Json::of(call.tokens.clone()).is_ok();
        let opaque = exprs.is_empty() && !call.tokens.is_empty() && !json;
        let formats = vocabulary::formats(&name);
        let role = if name == "vec" || name.ends_with("try") { Role::Value } else { Role::Place };
        if json {
            self.json(call.tokens.clone(), &mut &exprs[..]);
        }
        for expr in exprs.iter().filter(|_| !json) {
            match expr {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }) | Expr::Macro(_) if formats => {
                    self.mention_words(
                        self.parsed.range(expr.span()),
                        matches!(expr, Expr::Macro(_)),
                    );
                    // The macro that stands here may make temporaries.
                    self.tree.nodes[id].temporaries |= matches!(expr, Expr::Macro(_));
                }
                _ => _ = self.expression(expr, role, 0),
            }
        }
        let arguments = call.delimiter.span().join();
        if opaque {
            self.mention_words(self.parsed.range(arguments), true);
        }
        let kind =
            if vocabulary::is_assembly(&name) { Kind::Frozen } else { Kind::Macro { opaque } };
        self.end(id, kind, Some(call.path.span()), Some(arguments));
        let node = &mut self.tree.nodes[id];
        node.temporaries |= name == "format_args";
        node.unique &= name == "vec";
        node.number &= name == "vec";
        node.inferred = match name.as_str() {
            "format" | "json" | "matches" | "write" | "writeln" => Inferred::Nothing,
            "vec" if !exprs.is_empty() => node.inferred,
            "vec" | "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => Inferred::Surely,
            _ => Inferred::Perhaps,
        };
        id
    }

    /// Lowers the objects and arrays among `tokens`, and takes from `exprs` those that lie there.
    fn json(&mut self, tokens: TokenStream, exprs: &mut &[Expr]) {
        let mut done = 0;
        for token in tokens {
            let start = self.parsed.range(token.span()).start;
            match (&token, exprs.split_first()) {
                _ if start < done => {}
                (_, Some((expr, later))) if self.parsed.range(expr.span()).start == start => {
                    done = self.parsed.range(expr.span()).end;
                    self.expression(expr, Role::Place, 0);
                    *exprs = later;
                }
                (TokenTree::Group(group), _) => {
                    let id = self.begin(Role::Value);
                    self.json(group.stream(), exprs);
                    self.end(id, Kind::Json, Some(group.span()), Some(group.span()));
                    // Each entry of an object becomes a statement.
                    self.tree.nodes[id].temporaries &= group.delimiter() != Delimiter::Brace;
                }
                _ => {}
            }
        }
    }

    /// Counts every word as a use, in format strings too.
    fn mention_words(&mut self, range: Range<usize>, opaque: bool) {
        let known = self.tree.locals.uses.len();
        for token in lex(&self.source[range.clone()]) {
            let at = range.start + token.start;
            match token.kind {
                lexer::Kind::Word => _ = self.tree.locals.mention(token.text, at),
                lexer::Kind::Literal => {
                    for field in token.text.split('{').skip(1) {
                        self.tree.locals.mention(field.split([':', '}']).next().unwrap_or(""), at);
                    }
                }
                _ => {}
            }
        }
        for used in &mut self.tree.locals.uses[known..] {
            (used.may_move, used.may_give_type) = (opaque, opaque);
        }
    }
}
