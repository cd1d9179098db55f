use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "variant",
    about: "Swaps `Ok` and `Err`, and replaces `None` with `Some`",
    set: Set::All,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let is = |expr: &Expr, name| matches!(expr, Expr::Path(path) if path.path.is_ident(name));
    let expr = site.expr()?;
    let other = match expr {
        Expr::Call(call) if is(&call.func, "Ok") => "Err",
        Expr::Call(call) if is(&call.func, "Err") => "Ok",
        _ if is(expr, "None") => "Some",
        _ => return None,
    };
    Some(vec![site.replace(site.range(expr), &format!("{other}(Default::default())"))])
}

#[test]
fn takes_the_other_variant() {
    let expected = ["(Ok(Default::default()), None)", "(Err(a), Some(Default::default()))"];
    super::assert_mutants(FAMILY, "(Err(a), None)", &expected);
}
