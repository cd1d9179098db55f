use super::{Family, Set};
use crate::site::{Change, Site};
use syn::{Expr, RangeLimits};

pub const FAMILY: Family = Family {
    name: "boundary",
    about: "Moves a boundary by one: `<=` to `<`, `>=` to `>`, `..` and `..=`",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Range(range) = site.expr()? else {
        return super::operator::swap(site, &[("<=", &["<"]), (">=", &[">"])]);
    };
    range.end.as_ref()?;
    let other = if matches!(range.limits, RangeLimits::Closed(_)) { ".." } else { "..=" };
    Some(vec![site.replace(site.range(&range.limits), other)])
}

#[test]
fn moves_boundaries() {
    super::assert_mutants(FAMILY, "a <= b", &["a < b"]);
    super::assert_mutants(FAMILY, "[a..b, ..=c, d..]", &["[a..=b, ..=c, d..]", "[a..b, ..c, d..]"]);
}

#[test]
fn tightens_a_lower_bound() {
    super::assert_mutants(FAMILY, "a >= b", &["a > b"]);
}
