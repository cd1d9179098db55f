//! Adds to the tree what follows from the names of variables, functions and methods.

use super::lower::Lower;
use super::{Id, Inferred, Kind, Role, vocabulary};
use crate::syntax::last_name;
use crate::syntax::lexer::lex;
use quote::ToTokens;
use syn::{Expr, Lit};

impl Lower<'_> {
    pub fn read_names(&mut self, id: Id, expr: &Expr) {
        let in_closure = || self.tree.ancestors(id).any(|up| self.tree[up].role == Role::Result);
        let returns = matches!(expr, Expr::Return(_)) && !in_closure();
        let function = &mut self.tree.functions[self.function];
        function.item.take_if(|_| returns);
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
}
