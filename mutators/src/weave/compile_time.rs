//! Finds the calls that the compiler makes itself.

use crate::syntax::{self, callee, macro_exprs};
use std::collections::BTreeSet;
use syn::visit::{self, Visit};
use syn::{Expr, Item};

/// The last path segments of all that `source` calls where the compiler evaluates it: initialisers
/// of constants and statics, array lengths, discriminants, const blocks and const arguments.
pub fn called_at_compile_time(source: &str) -> Vec<String> {
    let mut calls = Calls { at_compile_time: true, names: BTreeSet::new() };
    if let Ok(parsed) = syntax::parse(source) {
        calls.visit_file(&parsed.file);
    }
    calls.names.into_iter().collect()
}

struct Calls {
    at_compile_time: bool,
    names: BTreeSet<String>,
}

impl Calls {
    fn within(&mut self, at_compile_time: bool, visit: impl FnOnce(&mut Calls)) {
        let around = std::mem::replace(&mut self.at_compile_time, at_compile_time);
        visit(self);
        self.at_compile_time = around;
    }
}

impl Visit<'_> for Calls {
    fn visit_item(&mut self, item: &Item) {
        self.within(true, |calls| visit::visit_item(calls, item));
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.within(false, |calls| visit::visit_item_fn(calls, item));
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.within(false, |calls| visit::visit_impl_item_fn(calls, item));
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        self.within(false, |calls| visit::visit_trait_item_fn(calls, item));
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.within(true, |calls| visit::visit_type(calls, ty));
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.within(true, |calls| visit::visit_generic_argument(calls, argument));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let tokens = &call.tokens;
        match syn::parse2(quote::quote!({ #tokens; })) {
            Ok(statements) => self.visit_block(&statements),
            Err(_) => macro_exprs(call).iter().for_each(|expr| self.visit_expr(expr)),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.at_compile_time {
            self.names.extend(callee(expr).map(ToString::to_string));
        }
        match expr {
            Expr::Const(_) => self.within(true, |calls| visit::visit_expr(calls, expr)),
            Expr::Closure(_) => self.within(false, |calls| visit::visit_expr(calls, expr)),
            Expr::Repeat(array) => {
                self.visit_expr(&array.expr);
                self.within(true, |calls| calls.visit_expr(&array.len));
            }
            _ => visit::visit_expr(self, expr),
        }
    }
}
