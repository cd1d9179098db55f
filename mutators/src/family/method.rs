use super::{Family, Set};
use crate::site::{Change, Site};
use crate::syntax::callee;
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "method",
    about: "Calls the twin of a method: `min` for `max`, `any` for `all`, and so on",
    set: Set::Default,
    mutate,
};

/// The number of arguments besides the receiver, and two names that stand in for each other.
const TWINS: &[(usize, &str, &str)] = &[
    (0, "min", "max"),
    (1, "min", "max"),
    (1, "min_by", "max_by"),
    (1, "min_by_key", "max_by_key"),
    (1, "any", "all"),
    (1, "take", "skip"),
    (1, "take_while", "skip_while"),
    (1, "find", "rfind"),
    (0, "first", "last"),
    (0, "first_mut", "last_mut"),
    (0, "split_first", "split_last"),
    (0, "front", "back"),
    (1, "push_front", "push_back"),
    (0, "pop_front", "pop_back"),
    (1, "union", "intersection"),
    (1, "is_subset", "is_superset"),
    (0, "is_some", "is_none"),
    (0, "is_ok", "is_err"),
    (1, "is_some_and", "is_none_or"),
    (1, "starts_with", "ends_with"),
    (1, "strip_prefix", "strip_suffix"),
    (1, "split_once", "rsplit_once"),
    (2, "splitn", "rsplitn"),
    (0, "trim_start", "trim_end"),
    (1, "trim_start_matches", "trim_end_matches"),
    (0, "to_lowercase", "to_uppercase"),
    (0, "to_ascii_lowercase", "to_ascii_uppercase"),
    (0, "make_ascii_lowercase", "make_ascii_uppercase"),
    (0, "is_lowercase", "is_uppercase"),
    (0, "is_ascii_lowercase", "is_ascii_uppercase"),
    (1, "saturating_add", "wrapping_add"),
    (1, "saturating_sub", "wrapping_sub"),
    (1, "saturating_mul", "wrapping_mul"),
    (1, "checked_add", "checked_sub"),
    (1, "checked_mul", "checked_div"),
    (0, "floor", "ceil"),
    (0, "sin", "cos"),
    (0, "leading_zeros", "trailing_zeros"),
    (0, "count_ones", "count_zeros"),
    (1, "rotate_left", "rotate_right"),
    (0, "to_le_bytes", "to_be_bytes"),
    (0, "from_le_bytes", "from_be_bytes"),
];

/// Methods that give an iterator, which has `last` but no `first`.
const ITERATORS: &str = "bytes chars filter filter_map into_iter iter lines map split take_while";

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let expr = site.expr()?;
    let name = callee(expr)?;
    let (arguments, receiver) = match expr {
        Expr::MethodCall(call) => (call.args.len(), Some(&*call.receiver)),
        Expr::Call(call) if is_from_std(&name.to_string()) => {
            (call.args.len().checked_sub(1)?, None)
        }
        _ => return None,
    };
    let twin = TWINS.iter().filter(|twins| twins.0 == arguments).find_map(|&(_, one, other)| {
        (name == one).then_some(other).or((name == other).then_some(one))
    })?;
    let source = receiver.and_then(callee);
    let on_iterator =
        source.is_some_and(|source| ITERATORS.split(' ').any(|known| source == known));
    let twin = if twin == "first" && on_iterator { "next" } else { twin };
    Some(vec![site.replace(site.range(name), twin)])
}

/// Any other function with the name of a twin is the project's own, and has none.
fn is_from_std(function: &str) -> bool {
    matches!(function, "min" | "max" | "from_le_bytes" | "from_be_bytes")
}

#[test]
fn calls_the_twin() {
    super::assert_mutants(FAMILY, "a.iter().any(b)", &["a.iter().all(b)"]);
    super::assert_mutants(FAMILY, "cmp::max(a, b)", &["cmp::min(a, b)"]);
    super::assert_mutants(FAMILY, "a.chars().last()", &["a.chars().next()"]);
    super::assert_mutants(FAMILY, "(option.take(), take(&mut a, b))", &[]);
}
