use super::{Family, Set, operator};

pub const FAMILY: Family = Family {
    name: "logical",
    about: "Swaps `&&` and `||`",
    set: Set::Classic,
    mutate: |site| operator::swap(site, &[("&&", &["||"]), ("||", &["&&"])]),
};

#[test]
fn swaps_and_with_or() {
    super::assert_mutants(FAMILY, "a && b || c", &["a && b && c", "a || b || c"]);
}
