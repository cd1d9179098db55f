use super::{Family, Set};
use crate::site::{Change, Node, Site};
use crate::syntax::spell;
use syn::{Expr, Lit};

pub const FAMILY: Family = Family {
    name: "regex",
    about: "Changes an anchor, a quantifier or a class in the pattern of `Regex::new`",
    set: Set::All,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Lit::Str(literal) = site.literal()? else { return None };
    let Node::Expr(Expr::Call(call)) = site.parent()? else { return None };
    let function = spell(&call.func);
    if !function.ends_with("Regex::new") && !function.ends_with("RegexBuilder::new") {
        return None;
    }
    let (pattern, range) = (literal.value(), site.range(literal));
    let changes = marks(&pattern).into_iter().map(|(at, old, new)| {
        let changed = [&pattern[..at], new, &pattern[at + old.len()..]].concat();
        let verb = match new {
            "" => format!("delete {old}"),
            _ => format!("replace {old} with {new}"),
        };
        let description = format!("{verb} at {at} of regex {}", site.quote(&range));
        Change { range: range.clone(), text: format!("{changed:?}"), description }
    });
    Some(changes.collect())
}

const SWAPS: &[(&str, &str)] = &[
    ("^", ""),
    ("$", ""),
    ("*", "+"),
    ("+", "*"),
    ("?", ""),
    ("[^", "["),
    ("[", "[^"),
    (r"\d", r"\D"),
    (r"\s", r"\S"),
    (r"\w", r"\W"),
];

/// Each place where a mark of the pattern can change: its offset, the old and the new text.
fn marks(pattern: &str) -> Vec<(usize, &'static str, &'static str)> {
    let mut marks = Vec::new();
    let (mut classes, mut literal_next) = (0_usize, false);
    for (at, c) in pattern.char_indices() {
        if std::mem::take(&mut literal_next) {
            continue;
        }
        let rest = &pattern[at..];
        if let Some(&(old, new)) =
            SWAPS.iter().find(|(old, _)| classes == 0 && rest.starts_with(old))
        {
            marks.push((at, old, new));
        }
        classes = (classes + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
        literal_next = c == '\\' || rest.starts_with("(?");
    }
    marks
}

#[test]
fn changes_one_mark_at_a_time() {
    let expected = [r#"Regex::new("(?i)[a+]*\\$")"#, r#"Regex::new("^(?i)[^a+]*\\$")"#];
    let expected = [expected[0], expected[1], r#"Regex::new("^(?i)[a+]+\\$")"#];
    super::assert_mutants(FAMILY, r#"Regex::new(r"^(?i)[a+]*\$")"#, &expected);
}

#[test]
fn looks_only_at_patterns() {
    super::assert_mutants(
        FAMILY,
        r#"m::RegexBuilder::new("]$")"#,
        &[r#"m::RegexBuilder::new("]")"#],
    );
    super::assert_mutants(FAMILY, r#"m::Regex::new("$")"#, &[r#"m::Regex::new("")"#]);
    super::assert_mutants(FAMILY, r#"String::new("^a")"#, &[]);
}
