//! Code that decides how fast a program is, and not what it does.

use super::asides::CAPACITY;
use super::neighbours::{also_implements, is_private};
use super::{among, has_word};
use crate::family::{Family, name};
use crate::site::{Change, Node, Site};
use crate::syntax::{callee, spell};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Item, Lit, Member, Pat, Stmt};

/// In the name of a number of kibibytes, these say that any other size would work too.
const ROOM: &str = "buf buffer bufsize cache cap capacity chunk dfa heap nfa prealloc stack";

/// Whether the node is only there for speed, with all that it contains.
pub fn is_code(site: &Site) -> bool {
    match site.node {
        // `ExactSizeIterator::len` gives the hint out as the truth.
        Node::Function(signature, _) if signature.ident == "size_hint" => {
            let iterator = site.impl_of("Iterator");
            !iterator.is_some_and(|block| also_implements(site, block, "ExactSizeIterator"))
        }
        // A public hasher is its crate's product.
        Node::Item(Item::Impl(_)) => site.impl_of("Hasher").is_some_and(|it| is_private(site, it)),
        Node::Stmt(Stmt::Local(local)) => only_sizes_a_collection(site, local),
        Node::Expr(expr) => is_byte_size(expr) && has_word(&name_of(site), ROOM),
        _ => false,
    }
}

pub fn is_change(site: &Site, family: &Family, change: &Change) -> bool {
    let is_callee = |node: Node, name: &str| matches!(node, Node::Expr(call) if callee(call).is_some_and(|called| called == name));
    // Equal values still get equal hashes. A type with `Borrow` must hash as another type does.
    let is_in_hash = || site.impl_of("Hash").is_some_and(|it| !also_implements(site, it, "Borrow"));
    match (family.name, site.node) {
        (name::BODY, _) => is_in_hash(),
        (name::STATEMENT, Node::Stmt(Stmt::Expr(call, _))) => {
            is_callee(Node::Expr(call), "hash") && is_in_hash()
        }
        (name::NUMBER, _) if site.outwards().take(3).any(|node| is_callee(node, "sleep")) => true,
        (_, Node::Expr(_)) => repeats_a_size(site, change),
        _ => false,
    }
}

/// The one test that pins `10 * (1 << 20)` down kills all its mutants, so one stands for the rest.
fn repeats_a_size(site: &Site, change: &Change) -> bool {
    let parts = site.outwards().map_while(|node| match node {
        Node::Expr(expr) if is_product(expr) => Some(expr),
        _ => None,
    });
    let whole = parts.filter(|expr| matches!(expr, Expr::Binary(_))).last();
    whole.is_some_and(|whole| {
        is_byte_size(whole) && !(site.is(whole) && ["/", ">>"].contains(&change.text.as_str()))
    })
}

/// A product of whole numbers, as they are written.
fn is_product(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_)),
        Expr::Paren(inner) => is_product(&inner.expr),
        Expr::Binary(both) => {
            matches!(both.op, BinOp::Mul(_) | BinOp::Shl(_))
                && is_product(&both.right)
                && is_product(&both.left)
        }
        _ => false,
    }
}

/// `4096`, `64 * 1024` or `10 * (1 << 20)`.
fn is_byte_size(expr: &Expr) -> bool {
    fn value(expr: &Expr) -> Option<u64> {
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) => int.base10_parse().ok(),
            Expr::Paren(inner) => value(&inner.expr),
            Expr::Binary(both) if matches!(both.op, BinOp::Mul(_)) => {
                value(&both.left)?.checked_mul(value(&both.right)?)
            }
            Expr::Binary(both) => value(&both.left)?.checked_shl(value(&both.right)? as u32),
            _ => None,
        }
    }
    is_product(expr) && value(expr).is_some_and(|bytes| bytes > 0 && bytes % 1024 == 0)
}

/// The name of the constant, variable, field or method that the node's value goes to.
fn name_of(site: &Site) -> String {
    let name = |(inner, outer): (Node, &Node)| match *outer {
        Node::Item(Item::Const(item)) => Some(item.ident.to_string()),
        Node::Item(Item::Static(item)) => Some(item.ident.to_string()),
        Node::Stmt(Stmt::Local(local)) => Some(spell(&local.pat).replace([' ', ':'], "_")),
        Node::Expr(Expr::Struct(literal)) => literal.fields.iter().find_map(|field| {
            let holds = matches!(inner, Node::Expr(value) if std::ptr::eq(value, &field.expr));
            match &field.member {
                Member::Named(name) if holds => Some(name.to_string()),
                _ => None,
            }
        }),
        Node::Expr(Expr::Paren(_) | Expr::Repeat(_) | Expr::Macro(_)) | Node::Macro(..) => None,
        Node::Expr(call) if let Some(name) = callee(call) => {
            (name != "Some").then(|| name.to_string())
        }
        _ => Some(String::new()),
    };
    site.outwards().zip(site.ancestors.iter().rev()).find_map(name).unwrap_or_default()
}

/// `let n = a * 2; Vec::with_capacity(n)`, with no other use of `n`.
fn only_sizes_a_collection(site: &Site, local: &syn::Local) -> bool {
    let (Pat::Ident(variable), Some(init), Some(Node::Block(block))) =
        (&local.pat, &local.init, site.parent())
    else {
        return false;
    };
    let end = site.range(&block.brace_token.span.close()).start;
    let rest = &site.source[site.range(&local.semi_token).end..end];
    // The search is not free, and the variable is used soon if at all.
    let near = &rest[..rest.floor_char_boundary(400)];
    if !CAPACITY.split(' ').any(|call| near.contains(call)) || !super::ties::is_pure(&init.expr) {
        return false;
    }
    let mut capacities = Capacities { variable: &variable.ident, count: 0 };
    capacities.visit_block(block);
    let words = rest.split(|c: char| !c.is_alphanumeric() && c != '_');
    capacities.count > 0 && words.filter(|word| variable.ident == word).count() == capacities.count
}

/// Counts the calls that take a variable as a capacity.
struct Capacities<'a> {
    variable: &'a syn::Ident,
    count: usize,
}

impl Visit<'_> for Capacities<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let first = match expr {
            Expr::Call(call) => call.args.first(),
            Expr::MethodCall(call) => call.args.first(),
            _ => None,
        };
        let takes_it = matches!(first, Some(Expr::Path(it)) if it.path.is_ident(self.variable));
        let sizes = || callee(expr).is_some_and(|name| among(&name.to_string(), CAPACITY));
        self.count += usize::from(takes_it && sizes());
        visit::visit_expr(self, expr);
    }
}
