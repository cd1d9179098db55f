use super::{Family, Set};
use crate::site::{Change, Site, one_line};
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "match_guard",
    about: "Forces the guard of a match arm to `true` and to `false`",
    set: Set::Classic,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Match(choice) = site.expr()? else { return None };
    let guards = choice.arms.iter().filter_map(|arm| arm.guard.as_ref());
    let changes = guards.flat_map(|(_, guard)| {
        let range = site.range(guard);
        let code = one_line(&site.source[range.clone()]);
        ["true", "false"].map(|value| Change {
            description: format!("replace match guard {code} with {value}"),
            ..site.replace(range.clone(), value)
        })
    });
    Some(changes.collect())
}

#[test]
fn forces_guards() {
    let expected = ["match n { _ if true => a }", "match n { _ if false => a }"];
    super::assert_mutants(FAMILY, "match n { _ if(ok) => a }", &expected);
}
