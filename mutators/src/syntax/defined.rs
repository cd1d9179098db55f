//! The functions that the rules of a `macro_rules!` define.

use super::{MacroCode, Piece, is_definition, macro_items};
use proc_macro2::Span;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Macro, Signature};

/// A function of a rule, apart from those inside another and those that are `const`.
pub(crate) struct DefinedFn {
    pub attributes: Vec<Attribute>,
    pub signature: Signature,
    pub body: Block,
    /// The body is the same code in every expansion, but for names, types and literals.
    pub is_plain: bool,
}

/// Those of a definition, or of the definitions among the items of a call.
pub(crate) fn defined_functions(call: &Macro) -> Vec<DefinedFn> {
    let mut finder = Finder::default();
    finder.visit_macro(call);
    finder.found
}

#[derive(Default)]
struct Finder {
    /// `Some` in a definition: its repetitions, and its metavariables that stand for code.
    holes: Option<Vec<Span>>,
    found: Vec<DefinedFn>,
}

impl Finder {
    fn function(&mut self, attributes: &[Attribute], signature: &Signature, body: &Block) {
        let Some(holes) = self.holes.as_ref().filter(|_| signature.constness.is_none()) else {
            return;
        };
        let bytes = body.brace_token.span.join().byte_range();
        self.found.push(DefinedFn {
            attributes: attributes.to_vec(),
            signature: signature.clone(),
            body: body.clone(),
            is_plain: !holes.iter().any(|hole| bytes.contains(&hole.byte_range().start)),
        });
    }
}

impl Visit<'_> for Finder {
    fn visit_macro(&mut self, call: &Macro) {
        match (&self.holes, is_definition(call)) {
            (None, true) => {
                let MacroCode { pieces, mut holes, .. } = MacroCode::of(call);
                let repetitions = holes.repetitions.iter().map(|it| it.whole);
                holes.code.extend(repetitions);
                self.holes = Some(holes.code);
                for piece in &pieces {
                    if let Piece::Rule(rule) = piece {
                        visit::visit_block(self, rule);
                    }
                }
                self.holes = None;
            }
            (None, false) => macro_items(call).iter().for_each(|item| self.visit_item(item)),
            // Another macro may make anything of a function.
            (Some(_), _) => {}
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.function(&item.attrs, &item.sig, body);
        }
    }
}
