//! Switches in the functions that a `macro_rules!` defines.
//!
//! A function is the only part of a rule that means the same wherever the macro is called. An
//! expression may end up in a constant or a pattern, and its temporaries outlive the macro.
//!
//! Where metavariables stand only for names, types and literals, a function is planned like any
//! other. Elsewhere each arm is a whole patched body, which is right whatever they stand for.

use super::{Arm, Form, Planner, Site, Trust};
use crate::Edit;
use crate::syntax::{Parsed, defined_functions};
use crate::weave::tree::{Function, Tree, contains};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::Visit;

/// The body of such a function, with its braces.
pub struct Body {
    range: Range<usize>,
    /// The return type as it is written.
    output: Range<usize>,
    function: usize,
}

/// Finds the bodies, and gives each a function of its own in `tree`.
pub fn bodies(parsed: &Parsed, tree: &mut Tree) -> Vec<Body> {
    let mut finder = Finder { parsed, tree, bodies: Vec::new() };
    finder.visit_file(&parsed.file);
    finder.bodies
}

struct Finder<'a> {
    parsed: &'a Parsed,
    tree: &'a mut Tree,
    bodies: Vec<Body>,
}

impl Visit<'_> for Finder<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        for defined in defined_functions(call) {
            let range = self.parsed.range(defined.body.brace_token.span.join());
            let output = self.parsed.range(defined.signature.paren_token.span.close()).end
                ..self.parsed.range(defined.signature.output.span()).end;
            let function = self.tree.functions.len();
            self.tree.functions.push(Function { range: range.clone(), ..Function::default() });
            self.bodies.push(Body { range, output, function });
        }
    }

    // The arms of a function around a definition would copy it.
    fn visit_item_fn(&mut self, _: &syn::ItemFn) {}
    fn visit_impl_item_fn(&mut self, _: &syn::ImplItemFn) {}
    fn visit_trait_item_fn(&mut self, _: &syn::TraitItemFn) {}
}

impl Planner<'_> {
    /// `None` if no switch has the meaning of the edit, or if its copy would be too large.
    pub fn plan(&mut self, edit: &Edit) -> Option<(Site, Arm)> {
        let Some(body) = self.defined.iter().find(|body| contains(&body.range, &edit.range)) else {
            return self.plan_in_function(edit);
        };
        let (range, function) = (body.range.clone(), body.function);
        let output = self.source.get(body.output.clone()).unwrap_or_default();
        // In a macro this gives the line of the call, which no copy can know.
        let asks_line = |pair: &[super::Token]| pair[0].text == "line" && pair[1].text == "!";
        (!self.tokens_in(&range).windows(2).any(asks_line)).then_some(())?;
        // To check a plain patch would take every crate that calls the macro.
        if let Some(planned) = self.plan_in_function(edit).filter(|(_, arm)| !arm.check_plain) {
            return Some(planned);
        }
        (!output.contains("impl") && !self.holds_shared_item(&range)).then_some(())?;
        self.spend(function, self.copy_size(&range, edit), 0)?;
        // A metavariable may stand for `impl Trait`, of which each arm would have its own.
        let trust = if output.contains('$') { Trust::Names } else { Trust::Types };
        let arm = Arm { code: self.copy(&range, edit), trust, ..Arm::default() };
        Some((Site { range, form: Form::Block, function, names: String::new() }, arm))
    }
}
