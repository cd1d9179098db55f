use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Expr;

pub const FAMILY: Family =
    Family { name: "loop_exit", about: "Swaps `break` and `continue`", set: Set::All, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let change = match site.expr()? {
        Expr::Break(exit) if exit.expr.is_none() => {
            site.replace(site.range(&exit.break_token), "continue")
        }
        Expr::Continue(next) => site.replace(site.range(&next.continue_token), "break"),
        _ => return None,
    };
    Some(vec![change])
}

#[test]
fn swaps_break_and_continue() {
    super::assert_mutants(FAMILY, "'a: loop { continue 'a }", &["'a: loop { break 'a }"]);
    super::assert_mutants(FAMILY, "loop { break; break 1 }", &["loop { continue; break 1 }"]);
}
