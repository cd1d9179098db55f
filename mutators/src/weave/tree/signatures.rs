//! What the declarations of a file say about types.

use super::vocabulary::is_primitive;
use crate::syntax::last_name;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Generics, Type};

/// For each function and struct of a file: whether one of that name has type parameters.
/// A method is also listed with a dot before its name.
#[derive(Default)]
pub struct Declared(HashMap<String, bool>);

impl Declared {
    pub fn of(file: &syn::File) -> Declared {
        let mut declared = Declared::default();
        declared.visit_file(file);
        declared
    }

    /// Whether `name` is declared here, and leaves no type to inference.
    pub fn is_concrete(&self, name: &str) -> bool {
        name == "Self" || self.0.get(name) == Some(&false)
    }

    fn add(&mut self, name: String, generics: &Generics) {
        let generic = generics.lifetimes().count() < generics.params.len();
        *self.0.entry(name).or_default() |= generic;
    }
}

impl Visit<'_> for Declared {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.add(signature.ident.to_string(), &signature.generics);
        if signature.receiver().is_some() {
            self.add(format!(".{}", signature.ident), &signature.generics);
        }
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.add(item.ident.to_string(), &item.generics);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        self.add(item.ident.to_string(), &item.generics);
    }

    fn visit_block(&mut self, _: &syn::Block) {}
}

/// Whether no part of a type is `_` or `impl Trait`.
pub fn is_complete(ty: &Type) -> bool {
    struct Holes(bool);
    impl Visit<'_> for Holes {
        fn visit_type(&mut self, ty: &Type) {
            self.0 |= matches!(ty, Type::Infer(_) | Type::ImplTrait(_));
            visit::visit_type(self, ty);
        }
    }
    let mut holes = Holes(false);
    holes.visit_type(ty);
    !holes.0
}

/// The `T` in `-> impl Iterator<Item = T>`, if there is no other trait to implement.
pub fn iterator_item(output: &syn::ReturnType) -> Option<&Type> {
    let syn::ReturnType::Type(_, ty) = output else { return None };
    let Type::ImplTrait(opaque) = &**ty else { return None };
    let mut traits = opaque.bounds.iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    });
    let first = traits.next().filter(|first| first.ident == "Iterator")?;
    let syn::PathArguments::AngleBracketed(arguments) = &first.arguments else { return None };
    let syn::GenericArgument::AssocType(item) = arguments.args.first()? else { return None };
    let automatic = traits.all(|other| other.ident == "Send" || other.ident == "Sync");
    (automatic && is_complete(&item.ty)).then_some(&item.ty)
}

/// Whether a type surely has no destructor.
pub fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Reference(_) | Type::Ptr(_) | Type::BareFn(_) => true,
        Type::Array(array) => is_plain(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain),
        Type::Path(named) => is_primitive(&last_name(&named.path)),
        _ => false,
    }
}
