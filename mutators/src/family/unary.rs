use super::{Family, Set};
use crate::site::{Change, Site};
use syn::{Expr, ExprUnary, UnOp};

pub const FAMILY: Family =
    Family { name: "unary", about: "Deletes `!` and unary `-`", set: Set::Classic, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Unary(ExprUnary { op: op @ (UnOp::Not(_) | UnOp::Neg(_)), .. }) = site.expr()? else {
        return None;
    };
    let range = site.range(op);
    Some(vec![site.delete(range.clone(), &site.source[range])])
}

#[test]
fn deletes_not_and_minus() {
    super::assert_mutants(FAMILY, "g(!a, -b, *c)", &["g(a, -b, *c)", "g(!a, b, *c)"]);
    super::assert_mutants(FAMILY, "return!a", &["return a"]);
}
