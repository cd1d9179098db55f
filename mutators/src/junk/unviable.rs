//! Mutants that will probably not compile, each of which costs a run of the compiler to learn it.

use crate::family::{Family, name};
use crate::site::{Change, Node, Site};
use syn::{Expr, Stmt};

pub fn is_likely(site: &Site, family: &Family, change: &Change) -> bool {
    let initialises = |expr: &Expr| match expr {
        Expr::Assign(assignment) if let Expr::Path(target) = &*assignment.left => {
            target.path.get_ident().is_some_and(|name| site.declared_empty.contains(name))
        }
        _ => false,
    };
    match (family.name, site.node) {
        (name::STATEMENT, Node::Stmt(Stmt::Expr(expr, _))) => initialises(expr),
        (name::STATEMENT, Node::Arm(arm)) => initialises(&arm.body),
        // Most types have no default.
        (name::SWALLOW, _) => change.text == ".unwrap_or_default()",
        _ => false,
    }
}

/// Whether a macro's argument is a half of `f<A, B>()`, which parses as two comparisons.
pub fn is_half_of_generics(site: &Site) -> bool {
    let (Some(Expr::Binary(_)), Some(Node::Macro(_, arguments))) = (site.expr(), site.parent())
    else {
        return false;
    };
    let has_tight = |argument: &Expr, mark: &str| {
        let Expr::Binary(binary) = argument else { return false };
        let operator = site.range(&binary.op);
        site.source[operator.clone()] == *mark && !site.source[..operator.start].ends_with(' ')
    };
    site.expr().is_some_and(|own| has_tight(own, "<") || has_tight(own, ">"))
        && ["<", ">"].iter().all(|mark| arguments.iter().any(|it| has_tight(it, mark)))
}
