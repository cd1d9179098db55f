//! Names of tests, and counted nouns.

/// `1 mutant`, `2 mutants`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// A test's whole name is `PACKAGE/TARGET NAME`.
pub mod test_name {
    /// The name that the test's harness knows.
    pub fn own(name: &str) -> &str {
        name.split_once(' ').map_or(name, |(_, own)| own)
    }

    /// Whether `wanted` is the whole name of a test, or its whole last path segments.
    pub fn is_named(name: &str, wanted: &str) -> bool {
        let own = own(name);
        // A doctest is `FILE - ITEM (line N)`.
        let item = own.split_once(" - ").and_then(|(_, rest)| Some(rest.rsplit_once(" (line ")?.0));
        let ends = |path: &str| {
            path.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
        };
        name == wanted || ends(own) || item.is_some_and(ends)
    }
}
