//! What happens after a statement or an arm, had it not jumped.

use crate::site::{Node, Site};
use syn::{Expr, ReturnType, Stmt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Statement,
    Iteration,
    /// The end of a function that returns nothing.
    Return,
    /// Something wants a value of it.
    Value,
}

pub fn after(site: &Site) -> Next {
    let mut inner = site.node;
    for &outer in site.ancestors.iter().rev() {
        match (outer, inner) {
            (Node::Block(block), Node::Stmt(stmt)) => {
                if !block.stmts.last().is_some_and(|last| std::ptr::eq(last, stmt)) {
                    return Next::Statement;
                }
            }
            (Node::Expr(Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_)), _) => {
                return Next::Iteration;
            }
            (Node::Function(signature, _), _) if signature.output == ReturnType::Default => {
                return Next::Return;
            }
            (Node::Expr(Expr::If(_) | Expr::Match(_) | Expr::Block(_) | Expr::Unsafe(_)), _)
            | (Node::Arm(_) | Node::Stmt(Stmt::Expr(..)), _) => {}
            _ => break,
        }
        inner = outer;
    }
    // An `if` without `else` has no value to give, wherever it stands.
    match site.ancestors {
        [.., Node::Expr(Expr::If(only)), Node::Block(_)] if only.else_branch.is_none() => {
            Next::Statement
        }
        _ => Next::Value,
    }
}
