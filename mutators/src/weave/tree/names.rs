//! Adds to the tree what follows from the names of variables, functions and methods.

use super::lower::Lower;
use super::signatures::{is_complete, is_plain, is_primitive};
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
            Expr::Lit(syn::ExprLit { lit, .. }) => {
                let node = &mut self.tree.nodes[id];
                node.primitive = !matches!(lit, Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_));
                node.number = matches!(lit, Lit::Int(_) | Lit::Float(_)) && lit.suffix().is_empty();
                if node.number { Inferred::Number } else { Inferred::Nothing }
            }
            Expr::Cast(cast) => {
                let node = &mut self.tree.nodes[id];
                (node.plain, node.primitive) = (is_plain(&cast.ty), is_primitive(&cast.ty));
                if is_complete(&cast.ty) { Inferred::Nothing } else { Inferred::Surely }
            }
            Expr::Path(path) => self.path(id, &path.path),
            Expr::Field(field) => {
                // Any other field may be reached through `Deref`.
                let is_self = matches!(&*field.base, Expr::Path(it) if it.path.is_ident("self"));
                let has_field = |owner: &String| self.declared.has_field(owner, &field.member);
                self.tree.nodes[id].direct =
                    is_self && self.self_type.as_ref().is_some_and(has_field);
                return;
            }
            Expr::Call(call) if self.tree[id].kind == Kind::Call => match &*call.func {
                Expr::Path(function) => self.call(id, &function.path),
                _ => Inferred::Perhaps,
            },
            Expr::MethodCall(call) => self.method(id, call),
            _ => return,
        };
        let node = &mut self.tree.nodes[id];
        node.inferred = inferred;
        node.number &= inferred > Inferred::Nothing || node.kind == Kind::Path;
    }

    fn path(&mut self, id: Id, path: &syn::Path) -> Inferred {
        let (name, node) = (last_name(path), &mut self.tree.nodes[id]);
        node.direct = true;
        let local =
            path.get_ident().and_then(|_| self.tree.locals.mention(&name, node.range.start));
        if let Some(local) = local {
            (node.plain, node.primitive, node.number) =
                (local.plain, local.primitive, local.number);
            return local.inferred;
        }
        node.constant = name.starts_with(char::is_uppercase);
        match name.as_str() {
            "None" | "Ok" | "Err" | "PhantomData" => Inferred::Surely,
            _ => Inferred::Nothing,
        }
    }

    fn call(&self, id: Id, function: &syn::Path) -> Inferred {
        let arguments = self.tree[id].children.len() - 1;
        let names: Vec<_> = function.segments.iter().map(|part| part.ident.to_string()).collect();
        let spelled_out = function.segments.iter().any(|part| self.is_spelled_out(&part.arguments));
        match &names[..] {
            [owner, _] if owner == "String" || vocabulary::is_primitive(owner) => Inferred::Nothing,
            names if names.iter().all(|name| self.declared.is_concrete(name)) => Inferred::Nothing,
            [owner, _] if self.declared.is_concrete(owner) => Inferred::Perhaps,
            [.., name] if !spelled_out && vocabulary::starts_empty(name, arguments) => {
                Inferred::Surely
            }
            // `Rc::new(Vec::new())` is as open as what it holds.
            _ => self.tree[id].inferred.max(Inferred::Perhaps),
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
            receiver.primitive || matches!(receiver.kind, Kind::Projection { .. } | Kind::Paren),
            receiver.inferred,
        );
        self.tree.functions[self.function].needs_number_types |=
            scalar && receiver == Inferred::Number;
        let spelled_out = self.is_spelled_out(&call.turbofish);
        if !spelled_out && self.declared.is_generic(&format!(".{name}")) {
            receiver.max(Inferred::Perhaps)
        } else if vocabulary::is_query(&name) {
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
