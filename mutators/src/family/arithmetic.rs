use super::{Family, Set, operator};

pub const FAMILY: Family = Family {
    name: "arithmetic",
    about: "Replaces `+`, `-`, `*`, `/` and `%`, also in assignments",
    set: Set::Classic,
    mutate: |site| operator::swap(site, SWAPS),
};

const SWAPS: &[(&str, &[&str])] = &[
    ("+", &["-", "*"]),
    ("-", &["+", "/"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("%", &["/", "+"]),
    ("+=", &["-=", "*="]),
    ("-=", &["+=", "/="]),
    ("*=", &["+=", "/="]),
    ("/=", &["%=", "*="]),
    ("%=", &["/=", "+="]),
];

#[test]
fn replaces_operators() {
    super::assert_mutants(FAMILY, "a + b", &["a - b", "a * b"]);
    super::assert_mutants(FAMILY, "a /= b", &["a %= b", "a *= b"]);
}

#[test]
fn opens_no_comment() {
    super::assert_mutants(FAMILY, "x-*p", &["x+*p", "x/ *p"]);
}
