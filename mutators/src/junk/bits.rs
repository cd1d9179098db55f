//! Changes to the packing and unpacking of bits that give the same number.

use crate::site::{Change, Node, Site};
use syn::{BinOp, Expr, ExprLit, Lit};

pub fn gives_the_same(site: &Site, change: &Change) -> bool {
    match site.expr() {
        // Fields that are shifted into place do not overlap, so `^` joins them as `|` does.
        Some(Expr::Binary(both)) if matches!(both.op, BinOp::BitOr(_)) && change.text == "^" => {
            is_shifted(&both.left) && !is_number(&both.right)
        }
        Some(mask) => is_shifted_out(site, mask, &change.text).unwrap_or(false),
        None => false,
    }
}

/// `a << 4`, or several such fields. `1 << n` is a flag, which may be set already.
fn is_shifted(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(inner) => is_shifted(&inner.expr),
        Expr::Binary(both) => match both.op {
            BinOp::Shl(_) => !is_number(&both.left) && is_number(&both.right),
            BinOp::BitOr(_) => is_shifted(&both.right) && is_shifted(&both.left),
            _ => false,
        },
        _ => false,
    }
}

/// `(a & 0xf0) >> 4` with another mask that differs only in the bits that are dropped.
fn is_shifted_out(site: &Site, mask: &Expr, other: &str) -> Option<bool> {
    let old = value(mask)?;
    let [
        ..,
        Node::Expr(Expr::Binary(shift)),
        Node::Expr(Expr::Paren(_)),
        Node::Expr(Expr::Binary(and)),
    ] = site.ancestors
    else {
        return None;
    };
    let changed = old ^ value(&syn::parse_str(other).ok()?)?;
    let kept = changed.checked_shr(value(&shift.right)?.try_into().ok()?)?;
    Some(matches!((and.op, shift.op), (BinOp::BitAnd(_), BinOp::Shr(_))) && kept == 0)
}

fn is_number(expr: &Expr) -> bool {
    value(expr).is_some()
}

fn value(expr: &Expr) -> Option<u128> {
    let Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) = expr else { return None };
    int.base10_parse().ok()
}
