//! An ignored error of a write, where the next write to the same place reports it anyway.

use super::among;
use crate::family::{Family, name};
use crate::site::{Node, Site};
use crate::syntax::{last_name, macro_exprs};
use syn::{Expr, Stmt};

/// A full disk or a closed pipe stays so. The last write of a function keeps its mutant.
pub fn fails_again(site: &Site, family: &Family) -> bool {
    let Some(writer) = site.expr().filter(|_| family.name == name::SWALLOW).and_then(writer_of)
    else {
        return false;
    };
    let is_checked = |stmt: &&Stmt| match stmt {
        Stmt::Expr(write @ Expr::Try(_), _) | Stmt::Expr(write, None) => {
            writer_of(write).is_some_and(|other| other == writer)
        }
        _ => false,
    };
    let leaves = |node: &Node| {
        matches!(node, Node::Function(..) | Node::Expr(Expr::Closure(_) | Expr::Async(_)))
    };
    let steps = site.outwards().zip(site.ancestors.iter().rev().take_while(|it| !leaves(it)));
    let mut next = steps.filter_map(|step| {
        let (Node::Stmt(own), Node::Block(block)) = step else { return None };
        block.stmts.iter().skip_while(|it| !std::ptr::eq(*it, own)).skip(1).find(is_checked)
    });
    let (Some(own), Some(next)) = (site.expr(), next.next()) else { return false };
    let between = &site.source[site.range(own).end..site.range(next).start];
    !["return", "break", "continue"].iter().any(|jump| between.contains(jump))
}

fn writer_of(expr: &Expr) -> Option<Expr> {
    match expr {
        Expr::Try(tried) => writer_of(&tried.expr),
        Expr::Macro(call) if among(&last_name(&call.mac.path), "write writeln") => {
            macro_exprs(&call.mac).into_iter().next()
        }
        Expr::MethodCall(call) => {
            let writes =
                among(&call.method.to_string(), "write_all write_char write_fmt write_str");
            writes.then(|| (*call.receiver).clone())
        }
        _ => None,
    }
}
