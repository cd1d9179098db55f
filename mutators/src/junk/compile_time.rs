//! Code that only the compiler reads.

use super::among;
use crate::site::{Node, Site};
use crate::syntax::last_name;
use syn::{Expr, Item, MacroDelimiter, Stmt};

/// Macros whose arguments may look like expressions, but are never run.
const QUOTING: &str = "asm cfg compile_error concat env format_ident global_asm include \
                       include_bytes include_str is_aarch64_feature_detected \
                       is_x86_feature_detected offset_of option_env parse_quote \
                       parse_quote_spanned quote quote_spanned stringify";

/// Types, patterns, attributes and quoted code: a change there seldom even builds.
pub fn is_notation(site: &Site) -> bool {
    match site.node {
        Node::Notation => true,
        Node::Macro(call, _) => among(&last_name(&call.path), QUOTING),
        _ => false,
    }
}

/// Each mutant of a constant, or of the arguments of a macro that makes items, needs its own build.
pub fn is_constant(site: &Site) -> bool {
    match (site.node, site.parent()) {
        (Node::Item(Item::Const(_) | Item::Static(_) | Item::Enum(_)) | Node::Constant, _) => true,
        (Node::Expr(Expr::Const(_)), _) => true,
        // `a! { b! { … } }` is one wrapper of items in another.
        (Node::Macro(_, arguments), _) => site.function.is_empty() && !arguments.iter().all(wraps),
        (Node::Stmt(Stmt::Item(_)), _) => false,
        (Node::Expr(expr), Some(Node::Macro(..))) => site.function.is_empty() && !wraps(expr),
        (Node::Stmt(_), _) => site.function.is_empty(),
        (_, Some(Node::Expr(Expr::Repeat(array)))) => site.is(&array.len),
        _ => false,
    }
}

fn wraps(expr: &Expr) -> bool {
    matches!(expr, Expr::Macro(call) if matches!(call.mac.delimiter, MacroDelimiter::Brace(_)))
}
