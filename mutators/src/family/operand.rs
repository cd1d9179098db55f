use super::{Family, Set};
use crate::site::{Change, Site};
use crate::syntax::binds;
use syn::{BinOp, Expr};

pub const FAMILY: Family =
    Family { name: "operand", about: "Drops one side of `&&` or `||`", set: Set::All, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Binary(both) = site.expr()? else { return None };
    if !matches!(both.op, BinOp::And(_) | BinOp::Or(_)) {
        return None;
    }
    let (operator, right) = (site.range(&both.op), site.range(&both.right));
    let mut sides = vec![(&both.right, operator.start..right.end)];
    // In `a && b && c`, the inner `&&` drops `a` and `b` one at a time.
    if !matches!(&*both.left, Expr::Binary(inner) if inner.op == both.op) {
        sides.insert(0, (&both.left, site.range(&both.left).start..right.start));
    }
    let sides = sides.into_iter().filter(|(side, _)| !binds(side));
    Some(sides.map(|(_, range)| site.delete(range.clone(), &site.quote(&range))).collect())
}

#[test]
fn drops_each_operand() {
    super::assert_mutants(FAMILY, "a && b && c", &["a && b", "b && c", "a && c"]);
    super::assert_mutants(FAMILY, "if let A(a) = b && a {}", &["if let A(a) = b {}"]);
}
