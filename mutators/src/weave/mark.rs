//! Lets the compiler say which edits lie in code that `cfg` leaves out.

use super::tree::contains;
use crate::Edit;
use crate::syntax::{self, Parsed, macro_exprs};
use quote::ToTokens;
use std::fmt::Write;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// The source with `option_env!("NSMUT_<n>")` placed so that it is expanded exactly when the code
/// of the edit paired with `n` is compiled. The text must parse and expand, but need not type-check.
///
/// Each marker is an item at the end of the file, under the `cfg` attributes around its edit.
pub fn mark(source: &str, edits: &[(usize, Edit)]) -> String {
    let gates = syntax::parse(source).map(|parsed| gates(&parsed)).unwrap_or_default();
    let mut text = format!("{source}\n");
    for (number, edit) in edits {
        let old = source.get(edit.range.clone()).unwrap_or_default();
        let start = edit.range.end - old.trim_start().len();
        let code = start..start + old.trim().trim_end_matches(',').len();
        let earlier = gates.partition_point(|gate| gate.range.start <= code.start);
        for index in std::iter::successors(earlier.checked_sub(1), |&index| gates[index].parent) {
            let gate = &gates[index];
            // What replaces an attribute is not under it.
            let replaced = code.start == gate.range.start && !edit.text.trim().is_empty();
            if contains(&gate.range, &code) && !replaced {
                text += &gate.attribute;
            }
        }
        let _ = writeln!(text, "const _: () = {{ let _ = option_env!(\"NSMUT_{number}\"); }};");
    }
    text
}

/// A `cfg` attribute and the code that it governs.
struct Gate {
    range: Range<usize>,
    attribute: String,
    /// The nearest gate around this one.
    parent: Option<usize>,
}

fn gates(parsed: &Parsed) -> Vec<Gate> {
    let mut finder = Finder { parsed, found: Vec::new(), gates: Vec::new() };
    parsed.file.items.iter().for_each(|item| finder.visit_item(item));
    let mut gates = finder.gates;
    gates.sort_by_key(|gate| (gate.range.start, std::cmp::Reverse(gate.range.end)));
    for index in 0..gates.len() {
        let mut earlier = std::iter::successors(index.checked_sub(1), |&at| gates[at].parent);
        gates[index].parent = earlier.find(|&at| contains(&gates[at].range, &gates[index].range));
    }
    gates
}

struct Finder<'a> {
    parsed: &'a Parsed,
    /// The attributes of the node that is being visited.
    found: Vec<String>,
    gates: Vec<Gate>,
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
        macro_exprs(call).iter().for_each(|expr| self.visit_expr(expr));
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.found.extend(condition(&attribute.meta).map(|holds| format!("#[cfg({holds})] ")));
    }
}

/// When an attribute keeps its code, if it ever removes it.
fn condition(meta: &syn::Meta) -> Option<String> {
    let list = meta.require_list().ok()?;
    if list.path.is_ident("cfg") {
        return Some(list.tokens.to_string());
    }
    list.path.is_ident("cfg_attr").then_some(())?;
    let parts = syn::punctuated::Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated;
    let parts = list.parse_args_with(parts).ok()?;
    let inner: Vec<String> = parts.iter().skip(1).filter_map(condition).collect();
    let applies = parts.first()?.to_token_stream();
    (!inner.is_empty()).then(|| format!("any(not({applies}), all({}))", inner.join(", ")))
}
