use super::{Family, Set};
use crate::site::{Change, Node, Site};
use crate::syntax::{Json, last_name};
use std::ops::Range;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

pub const FAMILY: Family = Family {
    name: "entry",
    about: "Deletes an entry of `vec!` or `json!`",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Node::Macro(call, _) = site.node else { return None };
    let name = last_name(&call.path);
    let entries: Vec<Range<usize>> = match name.as_str() {
        "vec" => {
            let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
            list.ok()?.pairs().map(|entry| site.range(&entry)).collect()
        }
        "json" => {
            let entries = Json::of(call.tokens.clone()).ok()?.entries.into_iter();
            entries.map(|(first, last)| site.range(&first).start..site.range(&last).end).collect()
        }
        _ => return None,
    };
    let delete = |range: Range<usize>| {
        let what = format!("entry {} from {name}!", site.quote(&range).trim_end_matches(','));
        site.delete(range, &what)
    };
    Some(entries.into_iter().map(delete).collect())
}

#[test]
fn deletes_entries() {
    super::assert_mutants(FAMILY, "vec![a, g::<A, B>()]", &["vec![ g::<A, B>()]", "vec![a, ]"]);
    super::assert_mutants(FAMILY, "vec![a; b]", &[]);
    let expected = ["json!({ b: null})", "json!({a: [], b: null})", "json!({a: [c], })"];
    super::assert_mutants(FAMILY, "json!({a: [c], b: null})", &expected);
}
