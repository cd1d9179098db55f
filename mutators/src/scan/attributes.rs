//! What attributes say about the code that they stand on.

use crate::syntax::{last_name, spell};
use syn::{Attribute, Expr, ImplItem, Item, Path, Stmt};

/// Attributes that never remove code. Any other may be a macro that does.
const INERT: &str = "allow cold deny deprecated derive doc expect forbid inline macro_use must_use \
                     no_std non_exhaustive path repr track_caller warn";

/// Test code and `#[mutants::skip]`, in just the forms that cargo-mutants knows.
pub fn exclude(attributes: &[Attribute]) -> bool {
    let is_skip = |path: &Path| spell(path) == "mutants::skip";
    attributes.iter().any(|attribute| match last_name(attribute.path()).as_str() {
        "test" => true,
        "skip" => is_skip(attribute.path()),
        "cfg" => lists(attribute, |path| path.is_ident("test")),
        "cfg_attr" => lists(attribute, is_skip),
        _ => false,
    })
}

/// Whether the attribute is a list of bare paths, and one of them is `wanted`.
fn lists(attribute: &Attribute, wanted: impl Fn(&Path) -> bool) -> bool {
    let mut found = false;
    let bare = attribute.parse_nested_meta(|entry| {
        found |= wanted(&entry.path);
        Ok(())
    });
    bare.is_ok() && found
}

/// The same in further forms: `cfg(all(test, unix))` and `cfg_attr(any(), mutants::skip)`.
pub fn exclude_on_a_closer_look(attributes: &[Attribute]) -> bool {
    exclude(attributes)
        || attributes.iter().any(|attribute| match last_name(attribute.path()).as_str() {
            "cfg" => spell(&attribute.meta).strip_prefix("cfg(all(").is_some_and(|list| {
                list.trim_end_matches(')').split(", ").any(|condition| condition == "test")
            }),
            "cfg_attr" => spell(&attribute.meta).contains("mutants::skip"),
            _ => false,
        })
}

pub fn may_remove_code(attribute: &Attribute) -> bool {
    !attribute.path().get_ident().is_some_and(|name| INERT.split(' ').any(|inert| name == inert))
}

/// The attributes of an item, and whether cargo-mutants reads them.
pub fn of_item(item: &Item) -> (&[Attribute], bool) {
    match item {
        Item::Fn(item) => (&item.attrs, true),
        Item::Impl(item) => (&item.attrs, true),
        Item::Mod(item) => (&item.attrs, true),
        Item::Trait(item) => (&item.attrs, true),
        Item::Const(item) => (&item.attrs, false),
        Item::Static(item) => (&item.attrs, false),
        _ => (&[], false),
    }
}

pub fn of_impl_item(item: &ImplItem) -> (&[Attribute], bool) {
    match item {
        ImplItem::Fn(item) => (&item.attrs, true),
        ImplItem::Const(item) => (&item.attrs, false),
        _ => (&[], false),
    }
}

pub fn of_expr(expr: &Expr) -> (&[Attribute], bool) {
    match expr {
        Expr::Binary(expr) => (&expr.attrs, true),
        Expr::Call(expr) => (&expr.attrs, true),
        Expr::Match(expr) => (&expr.attrs, true),
        Expr::MethodCall(expr) => (&expr.attrs, true),
        Expr::Struct(expr) => (&expr.attrs, true),
        Expr::Unary(expr) => (&expr.attrs, true),
        Expr::Assign(expr) => (&expr.attrs, false),
        Expr::Block(expr) => (&expr.attrs, false),
        Expr::ForLoop(expr) => (&expr.attrs, false),
        Expr::If(expr) => (&expr.attrs, false),
        Expr::Loop(expr) => (&expr.attrs, false),
        Expr::Return(expr) => (&expr.attrs, false),
        Expr::Try(expr) => (&expr.attrs, false),
        Expr::Unsafe(expr) => (&expr.attrs, false),
        Expr::While(expr) => (&expr.attrs, false),
        _ => (&[], false),
    }
}

pub fn of_stmt(stmt: &Stmt) -> (&[Attribute], bool) {
    match stmt {
        Stmt::Local(local) => (&local.attrs, false),
        Stmt::Macro(call) => (&call.attrs, false),
        Stmt::Expr(expr, _) => of_expr(expr),
        Stmt::Item(_) => (&[], false),
    }
}
