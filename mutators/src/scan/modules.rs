//! What a `mod` declaration or an `include!` says about where its file is.

use super::{Place, Skip};
use crate::syntax::entries;
use syn::ext::IdentExt;
use syn::{Expr, ExprLit, ItemMod, Lit, Meta};

/// A `mod name;` declaration.
#[derive(Clone, Debug)]
pub struct Module {
    /// The inline modules around it, from the outside in.
    pub parents: Vec<Segment>,
    pub own: Segment,
    /// Of the keyword `mod`.
    pub offset: usize,
    pub place: Place,
    /// A `cfg` or a macro may leave it out of a build.
    pub conditional: bool,
    /// The predicates of the `cfg` attributes around it.
    pub conditions: Vec<String>,
    /// The skip comments that cover it.
    pub skips: Vec<Skip>,
}

/// An `include!("path")`.
#[derive(Clone, Debug)]
pub struct Include {
    /// From the folder of the file that holds the call.
    pub path: String,
    pub offset: usize,
    pub place: Place,
    /// The predicates of the `cfg` attributes around it.
    pub conditions: Vec<String>,
    /// The skip comments that cover it.
    pub skips: Vec<Skip>,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: String,
    /// From `#[path = "…"]`.
    pub path: Option<String>,
    /// From `#[cfg_attr(…, path = "…")]`.
    pub conditional_paths: Vec<String>,
}

impl Segment {
    pub(super) fn of(module: &ItemMod) -> Segment {
        let conditional = module.attrs.iter().filter(|attr| attr.path().is_ident("cfg_attr"));
        let entries = conditional.flat_map(|attr| entries(&attr.meta));
        Segment {
            name: module.ident.unraw().to_string(),
            path: module.attrs.iter().find_map(|attr| path(&attr.meta)),
            conditional_paths: entries.filter_map(|entry| path(&entry)).collect(),
        }
    }
}

fn path(meta: &Meta) -> Option<String> {
    match meta {
        Meta::NameValue(entry) if entry.path.is_ident("path") => match &entry.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}
