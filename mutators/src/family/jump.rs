use super::{Family, Set};
use crate::flow::{self, Next};
use crate::site::{Change, Node, Site};
use syn::{Expr, Stmt};

pub const FAMILY: Family = Family {
    name: "jump",
    about: "Deletes a `return`, `break` or `continue`",
    set: Set::Default,
    mutate,
};

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let (jump, range, nothing) = match site.node {
        Node::Stmt(stmt @ Stmt::Expr(expr, _)) if is_jump(expr) => (expr, site.range(stmt), ""),
        Node::Arm(arm) if is_jump(&arm.body) => (&*arm.body, site.range(&arm.body), "{}"),
        _ => return None,
    };
    // Without the jump, control would arrive without a value, or where the jump went anyway.
    match (flow::after(site), jump) {
        (Next::Value, _) => return None,
        (Next::Return, Expr::Return(exit)) if exit.expr.is_none() => return None,
        (Next::Iteration, Expr::Continue(next)) if next.label.is_none() => return None,
        _ => {}
    }
    let what = site.quote(&site.range(jump));
    Some(vec![Change { text: nothing.to_owned(), ..site.delete(range, &what) }])
}

fn is_jump(expr: &Expr) -> bool {
    matches!(expr, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_))
}

#[test]
fn deletes_jumps() {
    super::assert_mutants(FAMILY, "if a { return; } b()", &["if a { } b()"]);
    let code = "loop { match a { A => break, _ => b() } }";
    super::assert_mutants(FAMILY, code, &["loop { match a { A => {}, _ => b() } }"]);
}

#[test]
fn keeps_a_jump_that_stands_for_a_value_or_goes_nowhere() {
    super::assert_mutants(FAMILY, "let Some(a) = b else { return };", &[]);
    super::assert_mutants(FAMILY, "let a = match b { A => 1, _ => return };", &[]);
    super::assert_mutants(FAMILY, "for a in b { if a { continue; } }", &[]);
}

#[test]
fn the_last_jump_of_a_function_or_a_loop_goes_only_if_it_leads_elsewhere() {
    super::assert_mutants(FAMILY, "if a { return; }", &[]);
    super::assert_mutants(FAMILY, "if a { return b(); }", &["if a { }"]);
    super::assert_mutants(FAMILY, "loop { continue 'a; }", &["loop { }"]);
    super::assert_mutants(FAMILY, "g(|| if a { return; })", &["g(|| if a { })"]);
    super::assert_mutants(FAMILY, "g(|| if a { return; } else { b })", &[]);
    super::assert_mutants(FAMILY, "fn g() -> u8 { return 1; }", &[]);
}
