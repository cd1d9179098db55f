use super::{Family, Set};
use crate::site::{Change, Node, Site};
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "off_by_one",
    about: "Adds and subtracts one at an index, a bound of a range or a count",
    set: Set::All,
    mutate,
};

const COUNTING: [&str; 6] = ["nth", "skip", "split_at", "split_off", "take", "truncate"];

fn mutate(site: &Site) -> Option<Vec<Change>> {
    // Literals are the business of `number`, and sums that of `arithmetic`.
    let expr @ (Expr::Path(_) | Expr::Field(_) | Expr::MethodCall(_)) = site.expr()? else {
        return None;
    };
    let Node::Expr(parent) = site.parent()? else { return None };
    let is_position = match parent {
        Expr::Index(indexed) => site.is(&indexed.index),
        Expr::Range(_) => true,
        Expr::MethodCall(call) => {
            !site.is(&call.receiver) && COUNTING.iter().any(|method| call.method == method)
        }
        _ => false,
    };
    let range = is_position.then(|| site.range(expr))?;
    let code = &site.source[range.clone()];
    Some(["+", "-"].map(|sign| site.replace(range.clone(), &format!("{code} {sign} 1"))).into())
}

#[test]
fn shifts_positions() {
    super::assert_mutants(FAMILY, "a.take(n).g(m)", &["a.take(n + 1).g(m)", "a.take(n - 1).g(m)"]);
    super::assert_mutants(FAMILY, "a[i]", &["a[i + 1]", "a[i - 1]"]);
    super::assert_mutants(FAMILY, "0..a.len()", &["0..a.len() + 1", "0..a.len() - 1"]);
}
