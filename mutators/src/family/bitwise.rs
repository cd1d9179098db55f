use super::{Family, Set, operator};

pub const FAMILY: Family = Family {
    name: "bitwise",
    about: "Replaces `&`, `|`, `^` and shifts, also in assignments",
    set: Set::Classic,
    mutate: |site| operator::swap(site, SWAPS),
};

const SWAPS: &[(&str, &[&str])] = &[
    ("&", &["|", "^"]),
    ("|", &["&", "^"]),
    ("^", &["|", "&"]),
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&=", &["|="]),
    ("|=", &["&="]),
    ("^=", &["|=", "&="]),
    ("<<=", &[">>="]),
    (">>=", &["<<="]),
];

#[test]
fn replaces_operators() {
    super::assert_mutants(FAMILY, "a|&b", &["a& &b", "a^&b"]);
    super::assert_mutants(FAMILY, "a <<= 1", &["a >>= 1"]);
}
