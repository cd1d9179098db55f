//! Where cargo-mutants reads attributes, and which. The other sets know more of both.

use crate::syntax::{last_name, spell};
use syn::{Attribute, Expr, Item, Path};

/// Test code and `#[mutants::skip]`, in just the forms that cargo-mutants knows.
pub fn excludes(attributes: &[Attribute]) -> bool {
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

pub fn reads_item(item: &Item) -> bool {
    matches!(item, Item::Fn(_) | Item::Impl(_) | Item::Mod(_) | Item::Trait(_))
}

pub fn reads_expr(expr: &Expr) -> bool {
    use Expr::{Binary, Call, Match, MethodCall, Struct, Unary};
    matches!(expr, Binary(_) | Call(_) | Match(_) | MethodCall(_) | Struct(_) | Unary(_))
}
