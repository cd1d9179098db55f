//! The `cfg` attributes of a file, and the code that each governs.

use super::contains;
use super::spots::{self, Spot};
use crate::syntax::{self, MacroCode, Parsed, Piece, macro_exprs};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// A `cfg` attribute and the code that it governs.
pub struct Gate {
    pub range: Range<usize>,
    pub attribute: String,
    /// The nearest gate around this one.
    pub parent: Option<usize>,
}

/// The gates in source order, and the spots for markers inside macros.
pub fn survey(parsed: &Parsed) -> (Vec<Gate>, Vec<Spot>) {
    let mut finder = Finder { parsed, found: Vec::new(), gates: Vec::new(), spots: Vec::new() };
    parsed.file.items.iter().for_each(|item| finder.visit_item(item));
    let mut gates = finder.gates;
    gates.sort_by_key(|gate| (gate.range.start, std::cmp::Reverse(gate.range.end)));
    for index in 0..gates.len() {
        let mut earlier = std::iter::successors(index.checked_sub(1), |&at| gates[at].parent);
        gates[index].parent = earlier.find(|&at| contains(&gates[at].range, &gates[index].range));
    }
    (gates, finder.spots)
}

struct Finder<'a> {
    parsed: &'a Parsed,
    /// The attributes of the node that is being visited.
    found: Vec<String>,
    gates: Vec<Gate>,
    spots: Vec<Spot>,
}

impl Finder<'_> {
    fn owner(&mut self, node: &impl Spanned, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.found);
        visit(self);
        for attribute in std::mem::replace(&mut self.found, outer) {
            let range = self.parsed.range(node.span());
            self.gates.push(Gate { range, attribute, parent: None });
        }
    }
}

macro_rules! owners {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            self.owner(node, |finder| visit::$method(finder, node));
        }
    )*};
}

impl Visit<'_> for Finder<'_> {
    owners!(
        visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem, visit_expr: Expr, visit_arm: Arm, visit_field: Field,
        visit_field_value: FieldValue, visit_field_pat: FieldPat, visit_variant: Variant,
        visit_fn_arg: FnArg, visit_generic_param: GenericParam, visit_pat: Pat,
        visit_bare_fn_arg: BareFnArg
    );

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        self.owner(statement, |finder| match statement {
            // The attributes of the expression govern its semicolon too.
            syn::Stmt::Expr(expr, _) => visit::visit_expr(finder, expr),
            _ => visit::visit_stmt(finder, statement),
        });
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let exprs = macro_exprs(call);
        let code = if exprs.is_empty() { MacroCode::of(call) } else { MacroCode::default() };
        exprs.iter().for_each(|expr| self.visit_expr(expr));
        for piece in &code.pieces {
            self.spots.extend(spots::of(piece, self.parsed));
            match piece {
                Piece::Value(value) => self.visit_expr(value),
                Piece::Whole(block) | Piece::Rule(block) | Piece::Braces(block, _) => {
                    self.visit_block(block)
                }
            }
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        // Other crates and doctests expand an exported macro, under conditions of their own.
        if !item.attrs.iter().any(|it| syntax::spell(&it.meta).contains("macro_export")) {
            self.visit_macro(&item.mac);
        }
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let gate = syntax::condition(&attribute.meta).map(|holds| format!("#[cfg({holds})] "));
        // A metavariable may not be in reach of the marker.
        self.found.extend(gate.filter(|gate| syntax::with_dollars(gate.clone()) == *gate));
    }
}
