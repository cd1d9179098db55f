//! Help and documentation, whose wording no test should pin down.

use super::asides::macro_of;
use super::{among, has_word};
use crate::family::{Family, name};
use crate::site::{Node, Site};
use crate::syntax::{callee, last_name, macro_exprs};
use syn::{Block, Expr, ExprLit, Lit, Macro, Stmt};

/// In the name of a function that gives or prints such text.
const TOPICS: &str = "about doc docs help usage";
/// The methods by which clap, getopts and their like are told such text.
const SETTERS: &str = "about after_help after_long_help author before_help help help_heading \
                       long_about long_help next_help_heading override_usage value_name";
/// Those of getopts, which also take the names of an option.
const OPTIONS: &str = "optflag optflagmulti optflagopt optmulti optopt reqopt";

pub fn is_change(site: &Site, family: &Family) -> bool {
    let is_in_help = || {
        site.enclosing_function().is_some_and(|(signature, _)| {
            has_word(&signature.ident.to_string(), TOPICS)
                || (signature.ident == "description" && site.impl_of("Error").is_some())
        })
    };
    match (family.name, site.node) {
        (name::BODY, Node::Function(_, body)) => is_in_help() && is_only_text(body),
        (name::STATEMENT, Node::Stmt(stmt)) => {
            is_in_help() && macro_of(stmt).is_some_and(prints_text)
        }
        (name::STRING, Node::Expr(text)) => match site.parent() {
            Some(Node::Expr(call @ Expr::MethodCall(method))) if !site.is(&method.receiver) => {
                let name = callee(call).map(ToString::to_string).unwrap_or_default();
                among(&name, SETTERS) || (among(&name, OPTIONS) && is_phrase(text))
            }
            _ => is_in_help() && is_phrase(text),
        },
        _ => false,
    }
}

/// A single word may be a name or a key.
fn is_phrase(expr: &Expr) -> bool {
    let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr else { return false };
    let text = text.value();
    text.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count() > 1
}

fn is_only_text(body: &Block) -> bool {
    match &body.stmts[..] {
        [Stmt::Expr(text, None)] if is_phrase(text) => true,
        all => all.iter().all(|stmt| macro_of(stmt).is_some_and(prints_text)),
    }
}

/// Whether the call prints a fixed text, and nothing that was computed.
fn prints_text(call: &Macro) -> bool {
    let is_fixed = |expr: &Expr| matches!(expr, Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if !text.value().contains('{'));
    among(&last_name(&call.path), "print println") && macro_exprs(call).iter().all(is_fixed)
}
