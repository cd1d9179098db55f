use super::{Family, Set};
use crate::site::{Change, Node, Site};
use syn::{Expr, Stmt};

pub const FAMILY: Family = Family {
    name: "swallow",
    about: "Ignores the error that `?` would pass on",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let Expr::Try(tried) = site.expr()? else { return None };
    let mark = site.range(&tried.question_token);
    let Some(Node::Stmt(Stmt::Expr(_, Some(_)))) = site.parent() else {
        return Some(vec![site.replace(mark, ".unwrap_or_default()")]);
    };
    let call = site.range(&tried.expr);
    Some(vec![Change {
        description: format!("ignore the error of {}", site.quote(&call)),
        text: format!("let _ = {}", &site.source[call.clone()]),
        range: call.start..mark.end,
    }])
}

#[test]
fn swallows_errors() {
    super::assert_mutants(FAMILY, "save(a)?;", &["let _ = save(a);"]);
    super::assert_mutants(FAMILY, "let a = load()?;", &["let a = load().unwrap_or_default();"]);
}
