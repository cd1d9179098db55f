//! Adds to the tree what follows from names: of variables, functions, methods and macros.

use super::lower::Lower;
use super::{Id, Inferred, Kind, Role, vocabulary};
use crate::syntax::lexer::{self, lex};
use crate::syntax::{callee, last_name, macro_exprs};
use quote::ToTokens;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::{Expr, Lit};

impl Lower<'_> {
    pub fn read_names(&mut self, id: Id, expr: &Expr) {
        let function = &mut self.tree.functions[self.function];
        if function.const_token.is_some() {
            function.calls.extend(callee(expr).map(ToString::to_string));
        }
        let inferred = match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(_) | Lit::Float(_) if literal.lit.suffix().is_empty() => Inferred::Number,
                _ => Inferred::Nothing,
            },
            Expr::Path(path) => self.path(id, &path.path),
            Expr::Call(call) if self.tree[id].kind == Kind::Call => match &*call.func {
                Expr::Path(function) => self.call(&function.path, call.args.len()),
                _ => Inferred::Perhaps,
            },
            Expr::MethodCall(call) => self.method(id, call),
            _ => return,
        };
        self.tree.nodes[id].inferred = inferred;
    }

    fn path(&mut self, id: Id, path: &syn::Path) -> Inferred {
        let (name, node) = (last_name(path), &mut self.tree.nodes[id]);
        let local =
            path.get_ident().and_then(|_| self.tree.locals.mention(&name, node.range.start));
        if let Some(local) = local {
            node.plain = local.plain;
            return local.inferred;
        }
        node.constant = name.starts_with(char::is_uppercase);
        match name.as_str() {
            "None" | "Ok" | "Err" | "PhantomData" => Inferred::Surely,
            _ => Inferred::Nothing,
        }
    }

    fn call(&self, function: &syn::Path, arguments: usize) -> Inferred {
        let names: Vec<_> = function.segments.iter().map(|part| part.ident.to_string()).collect();
        let spelled_out = function.segments.iter().any(|part| self.is_spelled_out(&part.arguments));
        match &names[..] {
            [owner, _] if owner == "String" || vocabulary::is_primitive(owner) => Inferred::Nothing,
            names if names.iter().all(|name| self.declared.is_concrete(name)) => Inferred::Nothing,
            [owner, _] if self.declared.is_concrete(owner) => Inferred::Perhaps,
            [.., name] if !spelled_out && vocabulary::starts_empty(name, arguments) => {
                Inferred::Surely
            }
            _ => Inferred::Perhaps,
        }
    }

    /// Whether there are generic arguments, and none is `_`.
    fn is_spelled_out(&self, arguments: &impl ToTokens) -> bool {
        let text = arguments.to_token_stream().to_string();
        !text.is_empty() && lex(&text).all(|token| token.text != "_")
    }

    fn method(&mut self, id: Id, call: &syn::ExprMethodCall) -> Inferred {
        let name = call.method.to_string();
        let receiver = &self.tree[self.tree[id].children[0]];
        let (scalar, receiver) = (
            receiver.plain
                && !matches!(receiver.kind, Kind::Aggregate | Kind::Method(_))
                && !vocabulary::is_adaptor(&name),
            receiver.inferred,
        );
        self.tree.functions[self.function].needs_number_types |=
            scalar && receiver == Inferred::Number;
        let spelled_out = self.is_spelled_out(&call.turbofish);
        if vocabulary::is_query(&name) {
            Inferred::Nothing
        } else if call.turbofish.is_none() && vocabulary::converts(&name) {
            Inferred::Surely
        } else if spelled_out || self.declared.is_concrete(&format!(".{name}")) {
            receiver
        } else if vocabulary::is_determined(&name) {
            match self.tree[id].inferred {
                Inferred::Number => receiver,
                inferred => inferred,
            }
        } else {
            receiver.max(Inferred::Perhaps)
        }
    }

    /// Completes the node `id` as a macro call.
    pub fn macro_call(&mut self, id: Id, call: &syn::Macro) -> Id {
        let name = last_name(&call.path);
        let exprs = if vocabulary::is_transparent(&name) { macro_exprs(call) } else { Vec::new() };
        let opaque = exprs.is_empty() && !call.tokens.is_empty();
        let formats = vocabulary::formats(&name);
        let role = if name == "vec" || name.ends_with("try") { Role::Value } else { Role::Place };
        for expr in &exprs {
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
        node.inferred = match name.as_str() {
            "format" | "json" | "matches" | "write" | "writeln" => Inferred::Nothing,
            "vec" if !exprs.is_empty() => node.inferred,
            "vec" | "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => Inferred::Surely,
            _ => Inferred::Perhaps,
        };
        id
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
            (used.takes, used.tells) = (opaque, opaque);
        }
    }
}
