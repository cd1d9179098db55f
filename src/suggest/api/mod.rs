//! What a crate declares, as far as its source shows. Whatever is misread here costs a call that
//! rustc rejects, and nothing more.

mod generics;
mod names;
mod read;
mod ty;

pub use generics::Context;
pub use names::Target;
pub use ty::Ty;

use ty::Name;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

/// The index of a module. What has a scope can be named in that module and in those inside it.
pub type Scope = usize;
/// The scope of the public API, which lies around the crate's root.
pub const PUBLIC: Scope = 0;
pub const ROOT: Scope = 1;

#[derive(Default)]
pub struct Api {
    pub modules: Vec<Module>,
    pub defs: Vec<Def>,
    pub impls: Vec<Impl>,
    pub functions: Vec<Function>,
    pub is_no_std: bool,
}

#[derive(Default)]
pub struct Module {
    pub parent: Scope,
    pub name: String,
    pub file: PathBuf,
    /// For an inline module, the bytes between its braces.
    pub body: Option<Range<usize>>,
    /// Where the last of its leading `use` items ends, and where its last item starts.
    pub imports_end: Option<usize>,
    pub last_item: Option<usize>,
    pub is_test: bool,
    pub attributes: Vec<String>,
    /// A name may stand for both a type and a value.
    pub names: BTreeMap<String, Vec<(Target, Scope)>>,
    imports: Vec<names::Import>,
}

/// An item with a name.
pub struct Def {
    pub module: Scope,
    pub name: String,
    pub kind: Kind,
    /// The path that can be used most widely, and where.
    pub access: Option<(Scope, String)>,
    pub attributes: Vec<String>,
    pub derives: Vec<String>,
}

pub enum Kind {
    Module(Scope),
    Struct(syn::ItemStruct),
    Enum(syn::ItemEnum),
    Alias(syn::ItemType),
    Trait,
    Constant(syn::Type),
    Function,
}

pub struct Impl {
    pub module: Scope,
    pub item: syn::ItemImpl,
}

/// Code that may hold mutants: a function, or the value of a constant.
#[derive(Clone)]
pub struct Function {
    pub module: Scope,
    pub name: String,
    /// `None` for a constant.
    pub signature: Option<syn::Signature>,
    pub owner: Owner,
    pub visible: Scope,
    pub lines: RangeInclusive<usize>,
    /// Every word in it.
    pub mentions: BTreeSet<String>,
    /// What a test that calls it needs: the `cfg` of a feature, or leave to use what is deprecated.
    pub attributes: Vec<String>,
    pub documents_panic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Free(usize),
    Impl(usize),
    /// A provided method. Each `impl` of the trait gets a copy.
    Trait(usize),
}

impl Api {
    /// Whether code in `scope` can use what belongs to `other`.
    pub fn sees(&self, scope: Scope, other: Scope) -> bool {
        scope == other || (scope != PUBLIC && self.sees(self.modules[scope].parent, other))
    }

    pub fn innermost(&self, scopes: impl IntoIterator<Item = Scope>) -> Scope {
        scopes.into_iter().fold(PUBLIC, |a, b| if self.sees(a, b) { a } else { b })
    }

    /// The scope of what is declared in `module` with this visibility.
    pub fn scope(&self, module: Scope, visibility: &syn::Visibility) -> Scope {
        match visibility {
            syn::Visibility::Public(_) => PUBLIC,
            syn::Visibility::Restricted(it) if it.path.is_ident("crate") => ROOT,
            syn::Visibility::Restricted(it) if !it.path.is_ident("self") => {
                self.modules[module].parent.max(ROOT)
            }
            _ => module,
        }
    }

    /// The path of an item, marked as [`super::text`] describes.
    pub fn path(&self, def: usize) -> Option<String> {
        self.defs[def].access.as_ref().map(|(scope, path)| super::text::path(*scope, path))
    }

    /// The names of the modules from the root down to this one.
    pub fn module_path(&self, module: Scope) -> String {
        match &self.modules[module] {
            Module { parent: PUBLIC, .. } => "crate".into(),
            Module { parent, name, .. } => format!("{}::{name}", self.module_path(*parent)),
        }
    }

    pub fn is_for(&self, it: &Impl, def: usize) -> bool {
        matches!(&*it.item.self_ty, syn::Type::Path(ty) if self.resolve(it.module, &ty.path).contains(&Target::Def(def)))
    }

    /// Whether a type of this crate derives or implements the trait of this name.
    pub fn implements(&self, def: usize, name: &str) -> bool {
        let is_it =
            |it: &Impl| it.trait_name().is_some_and(|it| it == name) && self.is_for(it, def);
        self.defs[def].derives.iter().any(|it| it == name) || self.impls.iter().any(is_it)
    }
}

impl Impl {
    pub fn trait_name(&self) -> Option<String> {
        Some(self.item.trait_.as_ref()?.1.segments.last()?.ident.to_string())
    }
}
