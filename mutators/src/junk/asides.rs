//! Code that is there for people or for speed, and that no test should pin down.

use super::among;
use crate::family::{Family, name};
use crate::site::{Node, Site};
use crate::syntax::{callee, last_name};
use syn::{Block, Expr, Item, Lit, Macro, Stmt};

const LOGGING: &str = "dbg debug debug_span eprint eprintln error error_span event info info_span \
                       log log_enabled span trace trace_span warn warn_span";
const PANICS: &str = "panic todo unimplemented unreachable";
pub const CAPACITY: &str = "reserve reserve_exact shrink_to shrink_to_fit try_reserve \
                        try_reserve_exact with_capacity with_capacity_and_hasher with_capacity_in";
const ERRORS: &str = "Err anyhow bail context ensure error eyre map_err ok_or ok_or_else \
                      with_context wrap_err";
const MESSAGES: &str = "expect expect_err";

/// Whether the node is an aside, with all that it contains.
pub fn is_aside(site: &Site) -> bool {
    match site.node {
        Node::Stmt(stmt) => is_aside_stmt(stmt),
        Node::Macro(call, _) => is_aside_macro(call),
        Node::Function(signature, _) => signature.ident == "size_hint",
        Node::Item(Item::Impl(block)) => {
            block.trait_.as_ref().is_some_and(|(_, path, _)| last_name(path) == "Debug")
        }
        Node::Item(Item::Macro(syn::ItemMacro { ident: Some(defined), .. })) => {
            is_aside_name(&defined.to_string()) || defined.to_string().starts_with("assert")
        }
        Node::Expr(_) => is_message_or_hint(site),
        _ => false,
    }
}

/// Whether the node is an aside in which not even a mutant of cargo-mutants can be a bug. The
/// argument of `drop` does real work, and what `eprintln!` says may be a program's whole answer.
pub fn is_only_aside(site: &Site) -> bool {
    match (site.node, site.parent()) {
        (Node::Item(_), _) => is_aside(site),
        (Node::Expr(_), Some(Node::Expr(Expr::If(branch)))) => {
            let prints = |call: &Macro| last_name(&call.path).starts_with("eprint");
            is_message_or_hint(site)
                && !branch.then_branch.stmts.iter().filter_map(macro_of).any(prints)
                && !branch.then_branch.stmts.iter().any(drops)
                && super::ties::is_pure(&branch.cond)
        }
        (Node::Expr(_), _) => is_message_or_hint(site),
        _ => false,
    }
}

fn drops(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Expr(expr, _) if callee(expr).is_some_and(|name| name == "drop"))
}

/// Whether the change does nothing but choose whether an aside runs, or take a check away.
pub fn only_affects_aside(site: &Site, family: &Family) -> bool {
    match (family.name, site.node) {
        (name::STATEMENT, Node::Stmt(Stmt::Macro(call))) => {
            last_name(&call.mac.path).starts_with("assert")
        }
        (name::CONDITION, Node::Expr(Expr::If(branch))) => guards_aside(branch),
        (name::STRING, _) => is_wording(site),
        _ => false,
    }
}

/// Whether a string is a phrase in an error. A single word may be a key or a code.
fn is_wording(site: &Site) -> bool {
    let makes_error = |node: &Node| {
        let name = match node {
            Node::Expr(expr) => callee(expr).map(ToString::to_string),
            Node::Macro(call, _) => Some(last_name(&call.path)),
            _ => None,
        };
        name.is_some_and(|name| among(&name, ERRORS))
    };
    matches!(site.literal(), Some(Lit::Str(text)) if text.value().trim().contains(' '))
        && site.ancestors.iter().rev().take(6).any(makes_error)
}

fn guards_aside(branch: &syn::ExprIf) -> bool {
    let only_asides = |block: &Block| {
        !block.stmts.is_empty()
            && block.stmts.iter().all(|stmt| is_aside_stmt(stmt) && !panics(stmt))
    };
    branch.else_branch.is_none() && only_asides(&branch.then_branch)
}

pub fn macro_of(stmt: &Stmt) -> Option<&Macro> {
    match stmt {
        Stmt::Macro(call) => Some(&call.mac),
        Stmt::Expr(Expr::Macro(call), _) => Some(&call.mac),
        _ => None,
    }
}

fn panics(stmt: &Stmt) -> bool {
    macro_of(stmt).is_some_and(|call| among(&last_name(&call.path), PANICS))
}

fn is_aside_stmt(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Expr(expr, Some(_)) if let Some(name) = callee(expr) => {
            name == "drop" || among(&name.to_string(), CAPACITY)
        }
        _ => macro_of(stmt).is_some_and(is_aside_macro),
    }
}

fn is_aside_macro(call: &Macro) -> bool {
    let home = call.path.segments.first().map(|first| first.ident.to_string());
    is_aside_name(&last_name(&call.path))
        || home.is_some_and(|home| among(&home, "defmt log slog tracing"))
}

fn is_aside_name(name: &str) -> bool {
    among(name, LOGGING) || among(name, PANICS) || name.starts_with("debug_assert")
}

fn is_message_or_hint(site: &Site) -> bool {
    match site.parent() {
        Some(Node::Expr(Expr::If(branch))) => site.is(&branch.cond) && guards_aside(branch),
        Some(Node::Expr(Expr::MethodCall(call))) if site.is(&call.receiver) => false,
        Some(Node::Expr(call)) => callee(call).is_some_and(|name| {
            let name = name.to_string();
            among(&name, CAPACITY) || among(&name, MESSAGES)
        }),
        Some(Node::Macro(call, arguments)) => {
            let checked = match last_name(&call.path).as_str() {
                "assert" => 1,
                "assert_eq" | "assert_ne" => 2,
                _ => return false,
            };
            !arguments.iter().take(checked).any(|argument| site.is(argument))
        }
        _ => false,
    }
}
