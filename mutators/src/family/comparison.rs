use super::{Family, Set, operator};

pub const FAMILY: Family = Family {
    name: "comparison",
    about: "Replaces a comparison with another",
    set: Set::Classic,
    mutate: |site| operator::swap(site, SWAPS),
};

const SWAPS: &[(&str, &[&str])] = &[
    ("==", &["!="]),
    ("!=", &["=="]),
    ("<", &["==", ">", "<="]),
    (">", &["==", "<", ">="]),
    ("<=", &[">"]),
    (">=", &["<"]),
];

#[test]
fn replaces_comparisons() {
    super::assert_mutants(FAMILY, "a == b", &["a != b"]);
    super::assert_mutants(FAMILY, "a < b", &["a == b", "a > b", "a <= b"]);
    super::assert_mutants(FAMILY, "a >= b", &["a < b"]);
}

#[test]
fn makes_no_arrow() {
    super::assert_mutants(FAMILY, "a>=-b", &["a< -b"]);
}
