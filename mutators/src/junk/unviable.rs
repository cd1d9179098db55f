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
