use super::{Family, Set, values};
use crate::site::{Change, Node, Site};
use crate::syntax::spell;
use syn::{ReturnType, Stmt};

pub const FAMILY: Family = Family {
    name: "body",
    about: "Replaces the body of a function with a value of its return type",
    set: Set::Classic,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Node::Function(signature, block) = site.node else { return None };
    let first = site.range(block.stmts.first()?);
    let (range, unchanged) = match &block.stmts[..] {
        [only @ Stmt::Expr(_, None)] => (first, Some(spell(only))),
        all => (first.start..site.range(all.last()?).end, None),
    };
    let (function, values) = match &signature.output {
        ReturnType::Default => (site.function.to_owned(), vec!["()".to_owned()]),
        output @ ReturnType::Type(_, returned) => (
            format!("{} {}", site.function, spell(output)),
            values::of(returned, &site.settings.error_values),
        ),
    };
    let changes =
        values.into_iter().filter(|value| Some(value) != unchanged.as_ref()).map(|text| {
            let description = format!("replace {function} with {text}");
            Change { range: range.clone(), text, description }
        });
    Some(changes.collect())
}

#[test]
fn replaces_the_statements_of_each_function() {
    let expected = ["()", "fn g() -> bool { true }", "fn g() -> bool { false }"];
    super::assert_mutants(FAMILY, "fn g() -> bool { a(); b() }", &expected);
}

#[test]
fn never_repeats_the_body() {
    super::assert_mutants(FAMILY, "fn g() -> u8 { 0 }", &["()", "fn g() -> u8 { 1 }"]);
}
