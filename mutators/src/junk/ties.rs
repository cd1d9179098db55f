//! `>` for `>=` and the like, where the two sides cannot be equal or a tie changes nothing.

use crate::family::{Family, name};
use crate::site::{Change, Node, Site};
use crate::syntax::is_assignment;
use syn::{BinOp, Block, Expr, ExprBinary, ExprIf, Stmt};

pub fn makes_no_difference(site: &Site, family: &Family, change: &Change) -> bool {
    let (name::COMPARISON | name::BOUNDARY, Some(Expr::Binary(test))) = (family.name, site.expr())
    else {
        return false;
    };
    let old = &site.source[change.range.clone()];
    old.trim_end_matches('=') == change.text.trim_end_matches('=')
        && is_pure(&test.left)
        && is_pure(&test.right)
        && (is_ruled_out(site, test) || gives_the_same(site, test))
}

/// Whether evaluating it changes nothing, and gives the same twice in a row.
pub fn is_pure(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Field(field) => is_pure(&field.base),
        Expr::Paren(inner) => is_pure(&inner.expr),
        Expr::Unary(unary) => is_pure(&unary.expr),
        Expr::Cast(cast) => is_pure(&cast.expr),
        Expr::Index(index) => is_pure(&index.expr) && is_pure(&index.index),
        Expr::Binary(both) => !is_assignment(expr) && is_pure(&both.right) && is_pure(&both.left),
        Expr::MethodCall(call) => {
            let asks = call.method == "len" || call.method.to_string().starts_with("is_");
            asks && call.args.is_empty() && is_pure(&call.receiver)
        }
        _ => false,
    }
}

/// Whether `condition` has the value `outcome` whenever the two sides of `test` are equal.
fn on_a_tie(condition: &Expr, test: &ExprBinary, outcome: bool) -> bool {
    let Expr::Binary(other) = condition else { return false };
    let is_about_them = (other.left == test.left && other.right == test.right)
        || (other.left == test.right && other.right == test.left);
    is_about_them
        && match other.op {
            BinOp::Eq(_) | BinOp::Le(_) | BinOp::Ge(_) => outcome,
            BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Gt(_) => !outcome,
            _ => false,
        }
}

/// Whether the comparison just before this one has sent a tie another way.
fn is_ruled_out(site: &Site, test: &ExprBinary) -> bool {
    match site.ancestors {
        [.., Node::Expr(Expr::Binary(both))] if site.is(&both.right) => match both.op {
            BinOp::And(_) => on_a_tie(&both.left, test, false),
            BinOp::Or(_) => on_a_tie(&both.left, test, true),
            _ => false,
        },
        [around @ .., Node::Expr(Expr::If(_))] => comes_after_test(around, test),
        around => comes_after_test(around, test),
    }
}

/// Whether no tie gets to the expression that stands right inside the nodes `around`.
fn comes_after_test(around: &[Node], test: &ExprBinary) -> bool {
    match around {
        [.., Node::Expr(Expr::If(earlier))] => on_a_tie(&earlier.cond, test, true),
        [outer @ .., Node::Block(block), Node::Stmt(stmt @ Stmt::Expr(..))] => {
            let mut earlier = block.stmts.iter().take_while(|it| !std::ptr::eq(*it, *stmt));
            match (earlier.by_ref().last(), outer) {
                (Some(Stmt::Expr(Expr::If(exit), _)), _) => {
                    exit.else_branch.is_none()
                        && jumps(&exit.then_branch)
                        && on_a_tie(&exit.cond, test, true)
                }
                (None, [.., Node::Expr(Expr::If(outer))]) => on_a_tie(&outer.cond, test, false),
                (None, [.., Node::Expr(Expr::If(outer)), Node::Expr(Expr::Block(_))]) => {
                    on_a_tie(&outer.cond, test, true)
                }
                _ => false,
            }
        }
        _ => false,
    }
}

fn jumps(block: &Block) -> bool {
    use Expr::{Break, Continue, Return};
    matches!(block.stmts.last(), Some(Stmt::Expr(Return(_) | Break(_) | Continue(_), _)))
}

/// `if a > b { b = a }` and `if a > b { a - b } else { b - a }`. Which of two equal values
/// `if a > b { a } else { b }` picks may matter, unless one of them is a literal.
fn gives_the_same(site: &Site, test: &ExprBinary) -> bool {
    let Some(Node::Expr(Expr::If(branch))) = site.parent() else { return false };
    let (a, b) = (&*test.left, &*test.right);
    let are_both = |x: &Expr, y: &Expr| (x, y) == (a, b) || (x, y) == (b, a);
    match (only(&branch.then_branch), otherwise(branch)) {
        (Some(Expr::Assign(set)), _) => {
            branch.else_branch.is_none() && are_both(&set.left, &set.right)
        }
        (Some(Expr::Binary(x)), Some(Expr::Binary(y))) => [x, y]
            .iter()
            .all(|gap| matches!(gap.op, BinOp::Sub(_)) && are_both(&gap.left, &gap.right)),
        (Some(x), Some(y)) => are_both(x, y) && matches!(b, Expr::Lit(_)),
        _ => false,
    }
}

fn only(block: &Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(expr, _)] => Some(expr),
        _ => None,
    }
}

fn otherwise(branch: &ExprIf) -> Option<&Expr> {
    match &*branch.else_branch.as_ref()?.1 {
        Expr::Block(other) => only(&other.block),
        _ => None,
    }
}
