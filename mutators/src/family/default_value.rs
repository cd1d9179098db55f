use super::{Family, Set};
use crate::site::{Change, Node, Site};
use syn::{Expr, Pat, Stmt};

pub const FAMILY: Family = Family {
    name: "default_value",
    about: "Replaces a value that is returned, assigned or fallen back on with its default",
    set: Set::All,
    mutate,
};

const DEFAULT: &str = "Default::default()";

fn mutate(site: &Site) -> Option<Vec<Change>> {
    let (value, text) = match site.node {
        Node::Expr(Expr::Return(exit)) => (exit.expr.as_deref()?, DEFAULT),
        Node::Expr(Expr::Break(exit)) => (exit.expr.as_deref()?, DEFAULT),
        Node::Expr(Expr::Assign(assignment)) => (&*assignment.right, DEFAULT),
        // Without a written type, nothing may say which default is meant.
        Node::Stmt(Stmt::Local(local)) if matches!(local.pat, Pat::Type(_)) => {
            (&*local.init.as_ref()?.expr, DEFAULT)
        }
        Node::Expr(Expr::MethodCall(call)) => match call.method.to_string().as_str() {
            "unwrap_or" | "map_or" => (call.args.first()?, DEFAULT),
            "unwrap_or_else" => (call.args.first()?, closure(call.args.first()?)?),
            "map_or_else" => (call.args.first()?, closure(call.args.first()?)?),
            _ => return None,
        },
        _ => return None,
    };
    Some(vec![site.replace(site.range(value), text)])
}

fn closure(fallback: &Expr) -> Option<&'static str> {
    let Expr::Closure(closure) = fallback else { return None };
    Some(if closure.inputs.is_empty() { "|| Default::default()" } else { "|_| Default::default()" })
}

#[test]
fn takes_the_default() {
    super::assert_mutants(FAMILY, "a = b();", &["a = Default::default();"]);
    super::assert_mutants(FAMILY, "return a;", &["return Default::default();"]);
    let expected = ["a.unwrap_or_else(|_| Default::default())"];
    super::assert_mutants(FAMILY, "a.unwrap_or_else(|e| b(e))", &expected);
}

#[test]
fn only_the_fallback_of_a_call_is_replaced() {
    super::assert_mutants(FAMILY, "a.map_or(b, c)", &["a.map_or(Default::default(), c)"]);
    super::assert_mutants(
        FAMILY,
        "a.map_or_else(|| b, c)",
        &["a.map_or_else(|| Default::default(), c)"],
    );
}
