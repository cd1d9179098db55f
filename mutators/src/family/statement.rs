use super::{Family, Set};
use crate::site::{Change, Node, Site};
use crate::syntax::is_assignment;
use syn::{Expr, Pat, Stmt};

pub const FAMILY: Family = Family {
    name: "statement",
    about: "Deletes a call or an assignment that stands as a statement",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let stmt = match site.node {
        Node::Stmt(stmt) if is_effect(stmt) => stmt,
        Node::Arm(arm) if is_assignment(&arm.body) => {
            return Some(vec![site.replace(site.range(&arm.body), "{}")]);
        }
        _ => return None,
    };
    let range = site.range(stmt);
    let what = format!("statement {}", site.quote(&range).trim_end_matches(';'));
    Some(vec![site.delete(range, &what)])
}

fn is_effect(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Expr(expr, semicolon) => {
            is_assignment(expr) || (semicolon.is_some() && is_call(expr))
        }
        Stmt::Macro(call) => call.semi_token.is_some(),
        Stmt::Local(local) => {
            matches!(local.pat, Pat::Wild(_))
                && local.init.as_ref().is_some_and(|init| is_call(&init.expr))
        }
        Stmt::Item(_) => false,
    }
}

fn is_call(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Await(_) => true,
        Expr::Try(tried) => is_call(&tried.expr),
        _ => false,
    }
}

#[test]
fn deletes_calls_and_assignments() {
    super::assert_mutants(FAMILY, "a.b()?; c += 1; d()", &["c += 1; d()", "a.b()?; d()"]);
    super::assert_mutants(FAMILY, "let a = b(); let _ = c(); a", &["let a = b(); a"]);
    super::assert_mutants(FAMILY, "match a { _ => b = 1 }", &["match a { _ => {} }"]);
}
