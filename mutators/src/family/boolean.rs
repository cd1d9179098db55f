use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Lit;

pub const FAMILY: Family =
    Family { name: "boolean", about: "Swaps `true` and `false`", set: Set::Default, mutate };

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Lit::Bool(literal) = site.literal()? else { return None };
    Some(vec![site.replace(site.range(literal), &(!literal.value).to_string())])
}

#[test]
fn flips_booleans() {
    super::assert_mutants(FAMILY, "g(true, false)", &["g(false, false)", "g(true, true)"]);
}
