//! Mutants that seldom change what a program does, or not in a way that a test could bring about.

use crate::family::{Family, name};
use crate::site::{Node, Site};
use crate::syntax::{callee, last_name, spell};
use syn::Expr;

/// What a buffer is filled with before it is written, and questions about the target platform.
pub fn is_code(site: &Site) -> bool {
    match site.parent() {
        Some(Node::Expr(Expr::Repeat(_))) => site.literal().is_some(),
        Some(Node::Macro(call, [value, _])) if site.is(value) && site.literal().is_some() => {
            let rest = &site.source[site.range(value).end..];
            last_name(&call.path) == "vec" && rest.trim_start().starts_with(';')
        }
        Some(Node::Expr(Expr::If(branch))) => site.is(&branch.cond) && is_platform(&branch.cond),
        _ => false,
    }
}

pub fn is_likely(site: &Site, family: &Family) -> bool {
    match (family.name, site.node, site.ancestors) {
        // Formatting into a string cannot fail.
        (name::SWALLOW, ..) => site
            .enclosing_function()
            .is_some_and(|(s, _)| spell(&s.output).ends_with("fmt::Result")),
        // `new` and `default` mostly make the same value, if one does not call the other.
        (name::BODY, Node::Function(own, _), _) => own.ident == "new" || own.ident == "default",
        (name::CONDITION, Node::Expr(Expr::If(branch)), _) => is_platform(&branch.cond),
        // A table gets one entry that nothing reads.
        (
            name::BOUNDARY,
            _,
            [.., Node::Expr(Expr::MethodCall(call)), Node::Expr(Expr::Paren(_))],
        ) => call.method == "collect",
        _ => false,
    }
}

fn is_platform(condition: &Expr) -> bool {
    match condition {
        Expr::Macro(call) => last_name(&call.mac.path) == "cfg",
        Expr::Binary(test) => {
            matches!(*test.right, Expr::Lit(_))
                && callee(&test.left).is_some_and(|f| f == "size_of")
        }
        _ => false,
    }
}
