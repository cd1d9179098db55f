//! Builds the tree from functions, blocks and statements.

use super::locals::{Local, bindings};
use super::signatures::{Declared, is_complete, is_plain, iterator_item};
use super::{Function, Id, Inferred, Kind, Node, Role, Tree, vocabulary};

use crate::syntax::{Parsed, last_name};
use crate::weave::flatten::flatten;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{FnArg, Pat, ReturnType, Stmt};

pub(super) struct Lower<'a> {
    pub source: &'a str,
    pub parsed: &'a Parsed,
    pub declared: Declared,
    pub tree: Tree,
    /// The node that gets the next child.
    pub open: Option<Id>,
    pub function: usize,
    /// A signature fixes the type of a `return` here.
    pub returns_typed: bool,
    /// The name of the type that the `impl` around this code is for.
    pub impl_type: Option<String>,
    /// The same, where `self` is that type or a reference to it.
    pub self_type: Option<String>,
}

impl Tree {
    pub fn new(source: &str, parsed: &Parsed) -> Tree {
        let declared = Declared::of(&parsed.file);
        let tree = Tree::default();
        let mut lower = Lower {
            source,
            parsed,
            declared,
            tree,
            open: None,
            function: 0,
            returns_typed: false,
            impl_type: None,
            self_type: None,
        };
        lower.visit_file(&parsed.file);
        lower.tree.link_runs();
        lower.tree
    }
}

impl Lower<'_> {
    pub fn begin(&mut self, role: Role) -> Id {
        let id = self.tree.nodes.len();
        let (parent, function) = (self.open.replace(id), self.function);
        self.tree.nodes.push(Node { role, parent, function, ..Node::default() });
        if let Some(parent) = parent {
            self.tree.nodes[parent].children.push(id);
        }
        id
    }

    /// Completes a node. Where a span is missing, the first or last child marks that end.
    pub fn end(&mut self, id: Id, kind: Kind, first: Option<Span>, last: Option<Span>) -> Id {
        let children = &self.tree[id].children;
        let bound = |span: Option<Span>, child: Option<&Id>| match (span, child) {
            (Some(span), _) => self.parsed.range(span),
            (_, Some(&child)) => self.tree[child].range.clone(),
            _ => unreachable!("a node has a token or a child at each end"),
        };
        let range = bound(first, children.first()).start..bound(last, children.last()).end;
        let node = &mut self.tree.nodes[id];
        (node.kind, node.range, self.open) = (kind, range, node.parent);
        self.tree.derive_facts(id);
        self.refine_uses(id);
        id
    }

    pub fn leaf(&mut self, role: Role, kind: Kind, span: Span) -> Id {
        let id = self.begin(role);
        self.end(id, kind, Some(span), Some(span))
    }

    /// Declares the names of a pattern that matches a value like `local`.
    pub fn bind(&mut self, pattern: &Pat, mut local: Local) {
        if let Pat::Type(typed) = pattern {
            local = local.of_type(&typed.ty);
        }
        for name in bindings(pattern) {
            let declared = self.parsed.range(name.span()).start;
            self.tree.locals.declare(name.to_string(), Local { declared, ..local });
        }
    }

    /// A block where the grammar allows no other expression.
    pub fn body(&mut self, block: &syn::Block, role: Role) -> Id {
        let id = self.begin(role);
        self.statements(block);
        self.tree.nodes[id].braced = true;
        let braces = Some(block.brace_token.span.join());
        self.end(id, Kind::Block, braces, braces)
    }

    pub fn statements(&mut self, block: &syn::Block) {
        let scope = self.tree.locals.enter();
        for (index, statement) in block.stmts.iter().enumerate() {
            self.statement(statement, index + 1 == block.stmts.len());
        }
        self.tree.locals.leave(scope);
    }

    fn statement(&mut self, statement: &Stmt, last: bool) {
        let id = self.begin(Role::Value);
        let (kind, first, end) = match statement {
            Stmt::Local(local) => {
                (self.declaration(local), Some(local.let_token.span), Some(local.semi_token.span))
            }
            Stmt::Item(item) => {
                self.visit_item(item);
                (Kind::Item, Some(item.span()), Some(item.span()))
            }
            Stmt::Expr(syn::Expr::Verbatim(_), Some(semi)) => {
                (Kind::Statement, Some(statement.span()), Some(semi.span))
            }
            Stmt::Expr(expr, semi) => {
                let inside = self.expression(expr, Role::Value, 0);
                self.tree.nodes[inside].braced = !last && semi.is_none();
                let kind = if last && semi.is_none() { Kind::Tail } else { Kind::Statement };
                (kind, None, semi.map(|semi| semi.span))
            }
            Stmt::Macro(call) => {
                let inside = self.begin(Role::Value);
                self.macro_call(inside, &call.mac);
                self.tree.nodes[inside].braced = !last && call.semi_token.is_none();
                let kind = match vocabulary::is_expression(&last_name(&call.mac.path)) {
                    _ if last && call.semi_token.is_none() => Kind::Tail,
                    true => Kind::Statement,
                    false => Kind::Declaration { owns: true },
                };
                (kind, None, call.semi_token.map(|semi| semi.span))
            }
        };
        self.end(id, kind, first, end);
    }

    fn declaration(&mut self, local: &syn::Local) -> Kind {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            pattern => (pattern, None),
        };
        let mut like = Local { inferred: Inferred::Surely, ..Local::default() };
        if let Some(init) = &local.init {
            let bound = Role::Bound { typed: ty.is_some_and(is_complete) };
            let role = if takes_all(pattern) { bound } else { Role::Place };
            let value = self.expression(&init.expr, role, 0);
            let value = &self.tree[value];
            // A borrowed temporary lives as long as the variable.
            let extends = value.temporaries && !matches!(value.kind, Kind::Method(_) | Kind::Call);
            like = Local::like(value);
            like.plain = (like.plain || ty.is_some_and(is_plain)) && !extends;
            if let Some((_, otherwise)) = &init.diverge {
                let otherwise = self.expression(otherwise, Role::Fixed, 0);
                self.tree.nodes[otherwise].braced = true;
            }
        }
        self.bind(&local.pat, like);
        let plain = like.plain || (local.init.is_none() && ty.is_some_and(is_plain));
        match pattern {
            Pat::Wild(_) if plain || !self.borrows(local) => Kind::Statement,
            _ => Kind::Declaration { owns: !plain },
        }
    }

    fn borrows(&self, local: &syn::Local) -> bool {
        local.init.as_ref().is_some_and(|init| matches!(*init.expr, syn::Expr::Reference(_)))
    }

    fn root(&mut self, function: Function, lower: impl FnOnce(&mut Self)) {
        let around = std::mem::replace(&mut self.function, self.tree.functions.len());
        let returned = std::mem::replace(&mut self.returns_typed, function.typed);
        self.tree.functions.push(function);
        let scope = self.tree.locals.enter();
        lower(self);
        self.tree.locals.leave(scope);
        (self.function, self.returns_typed) = (around, returned);
    }

    fn function(&mut self, attrs: &[syn::Attribute], sig: &syn::Signature, block: &syn::Block) {
        let text = |span| &self.source[self.parsed.range(span)];
        if attrs.iter().any(|attr| text(attr.bracket_token.span.join()).contains("naked")) {
            return;
        }
        let plain = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => is_plain(&receiver.ty),
            FnArg::Typed(typed) => is_plain(&typed.ty),
        };
        let start = self.parsed.range(sig.span()).start;
        let function = Function {
            range: start..self.parsed.range(block.brace_token.span.close()).end,
            is_const: sig.constness.is_some(),
            typed: !matches!(&sig.output, ReturnType::Type(_, ty) if !is_complete(ty)),
            item: iterator_item(&sig.output).map(|item| flatten(text(item.span()), 0)),
            owns_parameters: !sig.inputs.iter().all(plain),
            ..Function::default()
        };
        let is_plain_self = sig.receiver().is_some_and(|it| it.colon_token.is_none());
        let own = self.impl_type.take();
        let around = std::mem::replace(&mut self.self_type, own.clone().filter(|_| is_plain_self));
        self.root(function, |lower| {
            for input in &sig.inputs {
                match input {
                    FnArg::Typed(typed) => {
                        lower.bind(&typed.pat, Local::default().of_type(&typed.ty))
                    }
                    FnArg::Receiver(_) => {
                        let local =
                            Local { declared: start, plain: plain(input), ..Local::default() };
                        lower.tree.locals.declare("self".into(), local);
                    }
                }
            }
            lower.body(block, Role::Root);
        });
        (self.impl_type, self.self_type) = (own, around);
    }
}

/// Whether a pattern moves every part of a value into a variable.
fn takes_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.by_ref.is_none() && name.subpat.is_none(),
        Pat::Tuple(tuple) => tuple.elems.iter().all(takes_all),
        _ => false,
    }
}

impl Visit<'_> for Lower<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let name = match &*item.self_ty {
            syn::Type::Path(it) if it.path.segments.len() == 1 => Some(last_name(&it.path)),
            _ => None,
        };
        let around = std::mem::replace(&mut self.impl_type, name);
        syn::visit::visit_item_impl(self, item);
        self.impl_type = around;
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(&item.attrs, &item.sig, block);
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if self.open.is_none() {
            self.visit_macro(&item.mac);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        crate::syntax::macro_items(call).iter().for_each(|item| self.visit_item(item));
        if crate::syntax::is_definition(call) {
            for it in crate::syntax::defined_functions(call).iter().filter(|it| it.is_plain) {
                self.function(&it.attributes, &it.signature, &it.body);
            }
        }
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        match expr {
            syn::Expr::Closure(_) => {
                let range = self.parsed.range(expr.span());
                self.root(Function { range, ..Function::default() }, |lower| {
                    lower.expression(expr, Role::Root, 0);
                });
            }
            _ => syn::visit::visit_expr(self, expr),
        }
    }
}
