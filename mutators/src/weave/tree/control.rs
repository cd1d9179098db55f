//! Builds the tree from the expressions that hold blocks or bind names.

use super::expression::Shape;
use super::locals::Local;
use super::lower::Lower;
use super::precedence::AND;
use super::{Id, Inferred, Kind, Role};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Pat};

impl Lower<'_> {
    pub fn control(&mut self, id: Id, expr: &Expr) -> Shape {
        let labelled = |label: &Option<syn::Label>, keyword: Span| {
            Some(label.as_ref().map_or(keyword, |label| label.name.apostrophe))
        };
        match expr {
            Expr::Block(e) => {
                self.statements(&e.block);
                let braces = e.block.brace_token.span;
                (Kind::Block, labelled(&e.label, braces.open()), Some(braces.close()))
            }
            Expr::Unsafe(e) => {
                self.statements(&e.block);
                (Kind::Block, Some(e.unsafe_token.span), Some(e.block.brace_token.span.close()))
            }
            Expr::Let(e) => {
                let value = self.expression(&e.expr, Role::Place, AND + 1);
                self.bind_part(&e.pat, value);
                (Kind::Test, Some(e.let_token.span), None)
            }
            Expr::If(e) => {
                let scope = self.tree.locals.enter();
                self.expression(&e.cond, Role::Fixed, 0);
                let role = if e.else_branch.is_some() { Role::Branch } else { Role::Fixed };
                self.body(&e.then_branch, role);
                self.tree.locals.leave(scope);
                if let Some((_, otherwise)) = &e.else_branch {
                    let otherwise = self.expression(otherwise, Role::Branch, 0);
                    self.tree.nodes[otherwise].braced = true;
                }
                (Kind::Choice, Some(e.if_token.span), None)
            }
            Expr::Match(e) => {
                let value = self.expression(&e.expr, Role::Place, 0);
                let last_resort = e.arms.iter().rposition(matches_everything).unwrap_or(0);
                for (index, arm) in e.arms.iter().enumerate() {
                    self.arm(arm, value, index < last_resort);
                }
                (Kind::Choice, Some(e.match_token.span), Some(e.brace_token.span.close()))
            }
            Expr::While(e) => {
                self.expression(&e.cond, Role::Fixed, 0);
                self.body(&e.body, Role::Fixed);
                (Kind::Repetition, labelled(&e.label, e.while_token.span), None)
            }
            Expr::ForLoop(e) => {
                let items = self.expression(&e.expr, Role::Value, 0);
                self.bind_part(&e.pat, items);
                self.body(&e.body, Role::Fixed);
                (Kind::Repetition, labelled(&e.label, e.for_token.span), None)
            }
            Expr::Loop(e) => {
                self.body(&e.body, Role::Fixed);
                (Kind::Other, labelled(&e.label, e.loop_token.span), None)
            }
            Expr::Async(e) => {
                let around = std::mem::take(&mut self.returns_typed);
                self.body(&e.block, Role::Result);
                self.returns_typed = around;
                let kind = Kind::Closure { moves: e.capture.is_some(), typed: false };
                (kind, Some(e.async_token.span), None)
            }
            Expr::Closure(e) => self.closure(id, e),
            _ => (Kind::Frozen, Some(expr.span()), Some(expr.span())),
        }
    }

    fn bind_part(&mut self, pattern: &Pat, value: Id) {
        let value = &self.tree[value];
        // The items of a range have the type of its ends.
        let is_primitive_range =
            value.kind == Kind::Range && value.children.iter().any(|&end| self.tree[end].primitive);
        let plain = value.plain || is_primitive_range;
        let primitive = value.primitive || is_primitive_range;
        self.bind(pattern, Local { plain, primitive, ..Local::like(value) });
    }

    fn arm(&mut self, arm: &syn::Arm, value: Id, spare: bool) {
        let id = self.begin(Role::Branch);
        let scope = self.tree.locals.enter();
        self.bind_part(&arm.pat, value);
        arm.guard.iter().for_each(|(_, guard)| _ = self.expression(guard, Role::Fixed, 0));
        let body = self.expression(&arm.body, Role::Branch, 0);
        // Only a block may go without a comma.
        self.tree.nodes[body].braced = arm.comma.is_none();
        self.tree.locals.leave(scope);
        let pattern = arm.pat.span();
        let kind = Kind::Arm { pattern_end: self.parsed.range(pattern).end, spare };
        self.end(id, kind, Some(pattern), arm.comma.map(|comma| comma.span));
    }

    fn closure(&mut self, id: Id, closure: &syn::ExprClosure) -> Shape {
        // A method's closure takes its parameter types from the receiver and earlier arguments.
        let (siblings, position) = self.tree.siblings(id);
        let earlier = siblings[..position].iter().map(|&sibling| self.tree[sibling].inferred);
        let follows_dot =
            |&first: &Id| self.source[self.tree[first].range.end..].trim_start().starts_with('.');
        let from_method = siblings[..position].first().is_some_and(follows_dot);
        let inferred = from_method.then(|| earlier.max()).flatten().unwrap_or(Inferred::Perhaps);
        let number = from_method && self.tree[siblings[0]].number;
        let like = Local { inferred, number, ..Local::default() };
        closure.inputs.iter().for_each(|input| self.bind(input, like));
        let around = std::mem::take(&mut self.returns_typed);
        let body = self.expression(&closure.body, Role::Result, 0);
        self.returns_typed = around;
        let declared = match &closure.output {
            syn::ReturnType::Type(_, ty) => Some(ty),
            syn::ReturnType::Default => None,
        };
        self.tree.nodes[body].braced = declared.is_some();
        let typed = declared.is_some_and(|ty| super::signatures::is_complete(ty));
        let first = [
            closure.lifetimes.as_ref().map(|binder| binder.for_token.span),
            closure.asyncness.map(|token| token.span),
            closure.capture.map(|token| token.span),
            Some(closure.or1_token.span),
        ];
        let kind = Kind::Closure { moves: closure.capture.is_some(), typed };
        (kind, first.into_iter().flatten().next(), None)
    }
}

fn matches_everything(arm: &syn::Arm) -> bool {
    let irrefutable = match &arm.pat {
        Pat::Wild(_) => true,
        Pat::Ident(name) => name.subpat.is_none() && !super::locals::bindings(&arm.pat).is_empty(),
        _ => false,
    };
    irrefutable && arm.guard.is_none() && !arm.attrs.iter().any(|attr| attr.path().is_ident("cfg"))
}
