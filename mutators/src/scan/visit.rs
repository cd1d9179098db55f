//! The order of the walk, and where it does not go.

use super::walk::Walker;
use super::{Module, Place, Segment, classic};
use crate::site::Node;
use crate::syntax::{Attributed, callee, last_name, spell};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Signature};

/// Attributes that never remove code. Any other may be a macro that does.
const INERT: &str = "allow cold deny deprecated derive doc expect forbid inline macro_use must_use \
                     no_std non_exhaustive path repr track_caller warn";

impl<'a> Visit<'a> for Walker<'a> {
    fn visit_file(&mut self, file: &'a syn::File) {
        self.guarded(file, &file.attrs, true, |w| w.item(|w| visit::visit_file(w, file)));
    }

    fn visit_item(&mut self, item: &'a syn::Item) {
        self.guarded(item, item.attributes(), classic::reads_item(item), |w| {
            w.item(|w| w.enter(Node::Item(item), |w| visit::visit_item(w, item)));
        });
    }

    fn visit_impl_item(&mut self, item: &'a syn::ImplItem) {
        self.guarded(item, item.attributes(), matches!(item, syn::ImplItem::Fn(_)), |w| {
            w.item(|w| visit::visit_impl_item(w, item));
        });
    }

    fn visit_trait_item(&mut self, item: &'a syn::TraitItem) {
        self.guarded(item, item.attributes(), matches!(item, syn::TraitItem::Fn(_)), |w| {
            w.item(|w| visit::visit_trait_item(w, item));
        });
    }

    fn visit_variant(&mut self, variant: &'a syn::Variant) {
        self.guarded(variant, &variant.attrs, false, |w| visit::visit_variant(w, variant));
    }

    fn visit_field_value(&mut self, field: &'a syn::FieldValue) {
        self.guarded(field, &field.attrs, false, |w| visit::visit_field_value(w, field));
    }

    fn visit_item_mod(&mut self, module: &'a syn::ItemMod) {
        let own = Segment::of(module);
        if module.content.is_none() {
            self.scan.modules.push(Module {
                parents: self.scope.modules.clone(),
                own: own.clone(),
                offset: self.input.parsed.range(module.mod_token.span).start,
                place: self.place,
                conditional: false,
                conditions: self.scope.conditions.clone(),
                skips: Vec::new(),
            });
        }
        self.named(&own.name.clone(), |w| {
            w.scope.modules.push(own);
            visit::visit_item_mod(w, module);
        });
    }

    fn visit_item_impl(&mut self, block: &'a syn::ItemImpl) {
        let owner = spell(&block.self_ty);
        let (name, beyond_classic) = match &block.trait_ {
            Some((_, path, _)) => {
                (format!("<impl {} for {owner}>", spell(path)), last_name(path) == "Default")
            }
            None => (owner, false),
        };
        self.within(Place { beyond_classic, ..self.place }, |w| {
            w.named(&name, |w| visit::visit_item_impl(w, block));
        });
    }

    fn visit_item_trait(&mut self, item: &'a syn::ItemTrait) {
        self.named(&item.ident.to_string(), |w| visit::visit_item_trait(w, item));
    }

    fn visit_item_fn(&mut self, item: &'a syn::ItemFn) {
        self.function(&item.attrs, item.vis.span(), &item.sig, &item.block, false);
    }

    fn visit_impl_item_fn(&mut self, item: &'a syn::ImplItemFn) {
        self.function(&item.attrs, item.vis.span(), &item.sig, &item.block, true);
    }

    fn visit_trait_item_fn(&mut self, item: &'a syn::TraitItemFn) {
        let Some(block) = &item.default else { return };
        self.function(&item.attrs, item.sig.span(), &item.sig, block, true);
    }

    fn visit_impl_item_const(&mut self, item: &'a syn::ImplItemConst) {
        self.enter(Node::Constant, |w| visit::visit_impl_item_const(w, item));
    }

    fn visit_trait_item_const(&mut self, item: &'a syn::TraitItemConst) {
        self.enter(Node::Constant, |w| visit::visit_trait_item_const(w, item));
    }

    fn visit_block(&mut self, block: &'a Block) {
        self.enter(Node::Block(block), |w| visit::visit_block(w, block));
    }

    fn visit_stmt(&mut self, stmt: &'a syn::Stmt) {
        self.guarded(stmt, stmt.attributes(), false, |w| {
            w.enter(Node::Stmt(stmt), |w| visit::visit_stmt(w, stmt));
        });
    }

    fn visit_local(&mut self, local: &'a syn::Local) {
        let pattern = match &local.pat {
            syn::Pat::Type(typed) => &typed.pat,
            pattern => pattern,
        };
        if let (syn::Pat::Ident(variable), None) = (pattern, &local.init) {
            self.declared_empty.insert(variable.ident.clone());
        }
        visit::visit_local(self, local);
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.guarded(arm, &arm.attrs, false, |w| {
            w.enter(Node::Arm(arm), |w| visit::visit_arm(w, arm))
        });
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let skipped = &self.input.settings.skip_calls;
        if callee(expr).is_some_and(|name| skipped.iter().any(|skipped| name == skipped)) {
            return;
        }
        self.guarded(expr, expr.attributes(), classic::reads_expr(expr), |w| {
            w.enter(Node::Expr(expr), |w| visit::visit_expr(w, expr));
        });
    }

    fn visit_item_macro(&mut self, item: &'a syn::ItemMacro) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        self.macro_call(&item.mac, item.ident.as_ref());
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.macro_call(call, None);
    }

    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        let is_inert = INERT.split(' ').any(|name| attribute.path().is_ident(name));
        self.conditional |= !is_inert;
        self.enter(Node::Notation, |w| visit::visit_attribute(w, attribute));
    }

    fn visit_type(&mut self, ty: &'a syn::Type) {
        self.enter(Node::Notation, |w| visit::visit_type(w, ty));
    }

    fn visit_pat(&mut self, pattern: &'a syn::Pat) {
        self.enter(Node::Notation, |w| visit::visit_pat(w, pattern));
    }

    fn visit_generic_argument(&mut self, argument: &'a syn::GenericArgument) {
        self.enter(Node::Notation, |w| visit::visit_generic_argument(w, argument));
    }
}

impl<'a> Walker<'a> {
    /// `visibility` is the span of what stands between the attributes and the signature.
    fn function(
        &mut self,
        attributes: &'a [Attribute],
        visibility: proc_macro2::Span,
        signature: &'a Signature,
        block: &'a Block,
        associated: bool,
    ) {
        self.scan.functions.push(self.place);
        if block.stmts.is_empty() || self.place.is_barren() {
            return;
        }
        let range = |span| self.input.parsed.range(span);
        let heads = [attributes.first().map(|a| a.pound_token.span), Some(visibility)];
        let heads = heads.into_iter().flatten().map(range).filter(|head| !head.is_empty());
        let start = heads.fold(range(signature.fn_token.span).start, |a, b| a.min(b.start));
        let end = range(block.brace_token.span.close()).end;

        let is_constructor = associated && signature.ident == "new";
        let beyond_classic = is_constructor || signature.unsafety.is_some();
        self.within(Place { beyond_classic, ..self.place }, |w| {
            w.as_function(&signature.ident.to_string(), start..end, |w| {
                w.enter(Node::Function(signature, block), |w| {
                    attributes.iter().for_each(|attribute| w.visit_attribute(attribute));
                    w.visit_signature(signature);
                    w.visit_block(block);
                });
            });
        });
    }
}
