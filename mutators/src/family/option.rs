use super::{Family, Set};
use crate::site::{Change, Site};
use crate::syntax::callee;

pub const FAMILY: Family =
    Family { name: "option", about: "Replaces `Some(…)` with `None`", set: Set::Default, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let expr = site.expr()?;
    let syn::Expr::Call(call) = expr else { return None };
    // `Own::Some(…)` is some other type.
    callee(expr).filter(|name| *name == "Some" && crate::syntax::spell(&call.func) == "Some")?;
    Some(vec![site.replace(site.range(expr), "None")])
}

#[test]
fn empties_options() {
    super::assert_mutants(FAMILY, "g(Some(a), Own::Some(b))", &["g(None, Own::Some(b))"]);
}
