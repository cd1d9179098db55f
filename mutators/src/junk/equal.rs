//! Mutants that plainly do what the original does.

use super::among;
use crate::site::{Change, Site};
use syn::{Expr, ExprLit, Lit};

/// The ways to write a default, apart from `Default::default()` itself.
const DEFAULTS: &str = "0 0.0 false None \"\" String::new() Vec::new() vec![]";

pub fn is_the_original(site: &Site, change: &Change) -> bool {
    let (old, new) = (&site.source[change.range.clone()], change.text.as_str());
    old == new
        || (new == "Default::default()" && among(old, DEFAULTS))
        || match site.expr() {
            Some(Expr::Binary(binary)) => {
                match (old.trim_end_matches('='), new.trim_end_matches('=')) {
                    ("+", "-") | ("-", "+") | ("<<", ">>") | (">>", "<<") | ("|", "^") => {
                        is_number(&binary.right, "0")
                    }
                    ("*", "/") | ("/", "*") => is_number(&binary.right, "1"),
                    _ => false,
                }
            }
            Some(Expr::Unary(negation)) => old == "-" && is_number(&negation.expr, "0"),
            _ => false,
        }
}

pub fn is_number(expr: &Expr, digits: &str) -> bool {
    matches!(expr, Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.base10_digits() == digits)
}
