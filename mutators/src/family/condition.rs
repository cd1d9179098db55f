use super::{Family, Set};
use crate::site::{Change, Site};
use crate::syntax::binds;
use syn::Expr;

pub const FAMILY: Family = Family {
    name: "condition",
    about: "Forces the condition of an `if` to `true` and `false`, and of a `while` to `false`",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let (condition, values) = match site.expr()? {
        Expr::If(branch) => (&branch.cond, &["true", "false"][..]),
        Expr::While(repeat) => (&repeat.cond, &["false"][..]),
        _ => return None,
    };
    if binds(condition) {
        return None;
    }
    let range = site.range(condition);
    let change = |value: &&str| Change {
        description: format!("replace condition {} with {value}", site.quote(&range)),
        ..site.replace(range.clone(), value)
    };
    Some(values.iter().map(change).collect())
}

#[test]
fn forces_conditions() {
    super::assert_mutants(FAMILY, "if a > b { c }", &["if true { c }", "if false { c }"]);
    super::assert_mutants(FAMILY, "while a { b }", &["while false { b }"]);
    super::assert_mutants(FAMILY, "if let A(a) = b && a { c }", &[]);
}
