//! Builds the tree from expressions.

use super::lower::Lower;
use super::precedence::{self, AND, ASSIGN, ATOM, CAST, COMPARE, OR, PREFIX, RANGE};
use super::{Id, Kind, Role};
use proc_macro2::Span;
use syn::Expr;
use syn::spanned::Spanned;

/// A node's kind, and its first and last token unless a child stands there.
pub type Shape = (Kind, Option<Span>, Option<Span>);

impl Lower<'_> {
    pub fn expression(&mut self, expr: &Expr, role: Role, needs: u8) -> Id {
        let id = self.begin(role);
        self.tree.nodes[id].needs = needs;
        if let Expr::Macro(call) = expr {
            return self.macro_call(id, &call.mac);
        }
        let (kind, first, last) = self.shape(id, expr);
        self.end(id, kind, first, last);
        self.read_names(id, expr);
        id
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for expr in exprs {
            self.expression(expr, Role::Value, 0);
        }
    }

    fn shape(&mut self, id: Id, expr: &Expr) -> Shape {
        let whole = |kind, span| (kind, Some(span), Some(span));
        match expr {
            Expr::Lit(e) => whole(Kind::Literal, e.lit.span()),
            Expr::Path(e) => (Kind::Path, Some(path_start(&e.qself, &e.path)), Some(e.path.span())),
            Expr::Const(e) => {
                (Kind::Frozen, Some(e.const_token.span), Some(e.block.brace_token.span.close()))
            }
            Expr::Paren(e) => {
                self.values([&*e.expr]);
                whole(Kind::Paren, e.paren_token.span.join())
            }
            Expr::Tuple(e) => {
                self.values(&e.elems);
                whole(Kind::Aggregate, e.paren_token.span.join())
            }
            Expr::Array(e) => {
                self.values(&e.elems);
                whole(Kind::Aggregate, e.bracket_token.span.join())
            }
            Expr::Repeat(e) => {
                self.values([&*e.expr]);
                self.leaf(Role::Value, Kind::Frozen, e.len.span());
                whole(Kind::Aggregate, e.bracket_token.span.join())
            }
            Expr::Struct(e) => {
                self.values(e.fields.iter().map(|field| &field.expr));
                e.rest.iter().for_each(|rest| _ = self.expression(rest, Role::Place, 0));
                let mut names = e.path.segments.iter().map(|segment| segment.ident.to_string());
                let generic = !names.any(|name| self.declared.is_concrete(&name));
                let first = Some(path_start(&e.qself, &e.path));
                (Kind::Struct { generic }, first, Some(e.brace_token.span.close()))
            }
            Expr::Reference(e) => self.prefix(Kind::Reference, e.and_token.span, &e.expr),
            Expr::RawAddr(e) => self.prefix(Kind::Reference, e.and_token.span, &e.expr),
            Expr::Unary(e) if matches!(e.op, syn::UnOp::Deref(_)) => {
                self.prefix(Kind::Projection { precedence: PREFIX }, e.op.span(), &e.expr)
            }
            Expr::Unary(e) => self.prefix(Kind::Prefix, e.op.span(), &e.expr),
            Expr::Cast(e) => {
                self.expression(&e.expr, Role::Value, CAST);
                (Kind::Cast, None, Some(e.ty.span()))
            }
            Expr::Binary(e) => self.binary(&e.left, e.op.span(), &e.right),
            Expr::Assign(e) => self.binary(&e.left, e.eq_token.span, &e.right),
            Expr::Range(e) => {
                for end in [&e.start, &e.end].into_iter().flatten() {
                    self.expression(end, Role::Value, RANGE + 1);
                }
                let dots = |end: &Option<_>| end.is_none().then(|| e.limits.span());
                (Kind::Range, dots(&e.start), dots(&e.end))
            }
            Expr::Field(e) => {
                self.expression(&e.base, Role::Place, ATOM);
                (Kind::Projection { precedence: ATOM }, None, Some(e.member.span()))
            }
            Expr::Index(e) => {
                self.expression(&e.expr, Role::Place, ATOM);
                self.values([&*e.index]);
                (Kind::Projection { precedence: ATOM }, None, Some(e.bracket_token.span.close()))
            }
            Expr::Try(e) => self.postfix(&e.expr, e.question_token.span),
            Expr::Await(e) => self.postfix(&e.base, e.await_token.span),
            Expr::MethodCall(e) => {
                // Even a method that takes `self` may reach it through a guard's `Deref`.
                self.expression(&e.receiver, Role::Place, ATOM);
                self.values(&e.args);
                (Kind::Method(e.method.to_string()), None, Some(e.paren_token.span.close()))
            }
            Expr::Call(e) => {
                let callee = self.expression(&e.func, Role::Place, ATOM);
                self.values(&e.args);
                let kind = if self.tree[callee].constant { Kind::Aggregate } else { Kind::Call };
                (kind, None, Some(e.paren_token.span.close()))
            }
            Expr::Return(e) => self.jump(e.return_token.span, None, &e.expr, Role::Returned),
            Expr::Break(e) => self.jump(e.break_token.span, e.label.as_ref(), &e.expr, Role::Value),
            Expr::Continue(e) => {
                self.jump(e.continue_token.span, e.label.as_ref(), &None, Role::Value)
            }
            _ => {
                // The names of a `let` condition last to the end of the `if` or `while` around it.
                let scope = self.tree.locals.enter();
                let shape = self.control(id, expr);
                if shape.0 != Kind::Test {
                    self.tree.locals.leave(scope);
                }
                shape
            }
        }
    }

    fn prefix(&mut self, kind: Kind, operator: Span, operand: &Expr) -> Shape {
        let role = if kind == Kind::Prefix { Role::Value } else { Role::Place };
        self.expression(operand, role, PREFIX);
        (kind, Some(operator), None)
    }

    fn postfix(&mut self, operand: &Expr, operator: Span) -> Shape {
        self.expression(operand, Role::Value, ATOM);
        (Kind::Postfix, None, Some(operator))
    }

    fn binary(&mut self, left: &Expr, operator: Span, right: &Expr) -> Shape {
        let operator = self.parsed.range(operator);
        let precedence = precedence::of(&self.source[operator.clone()]).unwrap_or(ASSIGN);
        let roles = match precedence {
            ASSIGN => [Role::Place, Role::Value],
            AND | OR => [Role::Fixed; 2],
            COMPARE => [Role::Place; 2],
            _ => [Role::Value; 2],
        };
        self.expression(left, roles[0], precedence + u8::from(precedence == ASSIGN));
        self.expression(right, roles[1], precedence + u8::from(precedence != ASSIGN));
        (Kind::Binary { operator, precedence }, None, None)
    }

    fn jump(
        &mut self,
        keyword: Span,
        label: Option<&syn::Lifetime>,
        value: &Option<Box<Expr>>,
        role: Role,
    ) -> Shape {
        value.iter().for_each(|value| _ = self.expression(value, role, 0));
        let last = label.map_or(keyword, |label| label.ident.span());
        (Kind::Jump, Some(keyword), value.is_none().then_some(last))
    }
}

fn path_start(qself: &Option<syn::QSelf>, path: &syn::Path) -> Span {
    qself.as_ref().map_or_else(|| path.span(), |qself| qself.lt_token.span)
}
