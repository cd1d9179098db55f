//! Where an item can be added to the code in a macro without upsetting the macro.

use super::contains;
use crate::syntax::{self, Parsed, Piece};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Item, Stmt};

/// A marker at the start of `range` is compiled when the code in `range` is.
pub struct Spot {
    pub range: Range<usize>,
    /// The code is one expression, so it needs braces to hold an item.
    needs_braces: bool,
}

impl Spot {
    pub fn takes(&self, source: &str, code: &Range<usize>) -> bool {
        // Nothing may come before an inner attribute.
        contains(&self.range, code) && !source[self.range.start..].trim_start().starts_with("#!")
    }

    pub fn insertions(&self, markers: String) -> [(usize, String); 2] {
        let (open, close) = if self.needs_braces { ("{ ", " }") } else { ("", "") };
        [(self.range.start, format!("{open}{markers}")), (self.range.end, close.to_owned())]
    }
}

pub fn of(piece: &Piece, parsed: &Parsed) -> Vec<Spot> {
    let mut finder = Finder { parsed, spots: Vec::new() };
    let is_item = |stmt: &Stmt| matches!(stmt, Stmt::Item(_) | Stmt::Macro(_));
    match piece {
        Piece::Value(value) => finder.visit_expr(value),
        Piece::Rule(rule) if let [Stmt::Expr(value, None)] = &rule.stmts[..] => {
            if is_only_a_value(value) {
                finder.inside(rule, true);
            }
            finder.visit_expr(value);
        }
        Piece::Rule(block) | Piece::Whole(block) | Piece::Braces(block, _) => {
            // Items may be those of an `impl`, and a call may want its tokens in a certain form.
            let holds_statements = !block.stmts.iter().all(is_item)
                && match piece {
                    Piece::Rule(_) => block.stmts.len() > 1,
                    _ => matches!(piece, Piece::Braces(..)),
                };
            if holds_statements {
                finder.inside(block, false);
            }
            visit::visit_block(&mut finder, block);
        }
    }
    finder.spots
}

/// Whether a macro that expands to this cannot be called as a pattern, a type or a place.
fn is_only_a_value(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => !matches!(binary.op, BinOp::BitOr(_)),
        Expr::Paren(inner) => is_only_a_value(&inner.expr),
        Expr::Call(_) => syntax::callee(expr)
            .is_some_and(|name| name.to_string().starts_with(char::is_lowercase)),
        Expr::Assign(_) | Expr::Cast(_) | Expr::Closure(_) | Expr::MethodCall(_) => true,
        Expr::If(_) | Expr::Match(_) | Expr::Return(_) | Expr::Try(_) | Expr::While(_) => true,
        _ => false,
    }
}

struct Finder<'a> {
    parsed: &'a Parsed,
    spots: Vec<Spot>,
}

impl Finder<'_> {
    fn inside(&mut self, block: &Block, needs_braces: bool) {
        let braces = self.parsed.range(block.brace_token.span.join());
        self.spots.push(Spot { range: braces.start + 1..braces.end - 1, needs_braces });
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_block(&mut self, block: &Block) {
        self.inside(block, false);
        visit::visit_block(self, block);
    }

    fn visit_item(&mut self, item: &Item) {
        // These hold code without a block around it, and never stand in an `impl`.
        if matches!(item, Item::Impl(_) | Item::Macro(syn::ItemMacro { ident: Some(_), .. })) {
            self.spots.push(Spot { range: self.parsed.range(item.span()), needs_braces: false });
        }
        visit::visit_item(self, item);
    }
}
