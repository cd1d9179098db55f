use super::{Family, Set};
use crate::site::{Change, Site};
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "chain",
    about: "Drops a step from a chain: `filter`, `take`, `rev`, `trim`, and so on",
    set: Set::Default,
    mutate,
};

/// The number of arguments, what takes the place of the step, and the methods.
const STEPS: &[(usize, &str, &str)] = &[
    (0, "", "rev reverse sorted unique dedup abs floor ceil round trunc"),
    (0, "", "trim trim_start trim_end trim_ascii trim_ascii_start trim_ascii_end"),
    (1, "", "filter take skip take_while skip_while step_by chain or or_else min max"),
    (1, "", "trim_matches trim_start_matches trim_end_matches then_with"),
    (2, "", "clamp"),
    // These turn a borrowed string into an owned one, and what follows counts on that.
    (0, ".to_owned()", "to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase"),
    (2, ".to_owned()", "replace"),
    (3, ".to_owned()", "replacen"),
];

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::MethodCall(call) = site.expr()? else { return None };
    // What remains of `list.dedup();` would move the list. Deleting it is another family's job.
    if let Some(crate::site::Node::Stmt(syn::Stmt::Expr(_, Some(_)))) = site.parent() {
        return None;
    }
    let (_, text, _) = STEPS.iter().find(|(arguments, _, methods)| {
        *arguments == call.args.len() && methods.split(' ').any(|method| call.method == method)
    })?;
    let range = site.range(&call.dot_token).start..site.range(&call.paren_token.span.close()).end;
    let step = site.quote(&range);
    Some(vec![Change { text: (*text).to_owned(), ..site.delete(range, &step) }])
}

#[test]
fn drops_steps() {
    let expected = ["a.rev().count()", "a.filter(b).count()"];
    super::assert_mutants(FAMILY, "a.filter(b).rev().count()", &[expected[1], expected[0]]);
    super::assert_mutants(FAMILY, "a.to_lowercase()", &["a.to_owned()"]);
    super::assert_mutants(FAMILY, "list.dedup(); option.take()", &[]);
}
