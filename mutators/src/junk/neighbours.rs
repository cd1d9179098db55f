//! What the other items of a module say about the type of an `impl`.

use crate::site::{Node, Site};
use crate::syntax::{last_name, spell};
use syn::{Item, ItemImpl, Type, Visibility};

pub fn also_implements(site: &Site, block: &ItemImpl, name: &str) -> bool {
    neighbours(site).iter().any(|item| match item {
        Item::Impl(other @ ItemImpl { trait_: Some((_, path, _)), .. }) => {
            last_name(path) == name && type_name(other) == type_name(block)
        }
        _ => false,
    })
}

pub fn is_private(site: &Site, block: &ItemImpl) -> bool {
    neighbours(site).iter().any(|item| match item {
        Item::Struct(it) => {
            it.ident == type_name(block) && !matches!(it.vis, Visibility::Public(_))
        }
        _ => false,
    })
}

fn type_name(block: &ItemImpl) -> String {
    match &*block.self_ty {
        Type::Path(ty) => last_name(&ty.path),
        other => spell(other),
    }
}

fn neighbours<'a>(site: &Site<'a>) -> &'a [Item] {
    let module = site.outwards().find_map(|node| match node {
        Node::Item(Item::Mod(module)) => Some(&module.content.as_ref()?.1),
        _ => None,
    });
    module.unwrap_or(&site.parsed.file.items)
}
