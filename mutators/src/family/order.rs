use super::{Family, Set};
use crate::site::{Change, Node, Site};
use crate::syntax::last_name;
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "order",
    about: "Swaps the first two entries of an array or a `vec!`",
    set: Set::All,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let (first, second) = match site.node {
        Node::Expr(Expr::Array(array)) => (array.elems.get(0)?, array.elems.get(1)?),
        Node::Macro(call, [first, second, ..]) if last_name(&call.path) == "vec" => (first, second),
        _ => return None,
    };
    let (first, second) = (site.range(first), site.range(second));
    let between = &site.source[first.end..second.start];
    let swapped = [&site.source[second.clone()], between, &site.source[first.clone()]].concat();
    let is_list = !between.trim_start().starts_with(';');
    is_list.then(|| vec![site.replace(first.start..second.end, &swapped)])
}

#[test]
fn swaps_entries() {
    super::assert_mutants(FAMILY, "[a, b, c]", &["[b, a, c]"]);
    super::assert_mutants(FAMILY, "(vec![a, b], vec![a; b])", &["(vec![b, a], vec![a; b])"]);
}
