//! What the declarations of a file say about types.

use super::vocabulary;
use crate::syntax::last_name;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{FnArg, Generics, Member, Type};

#[derive(Default)]
pub struct Declared {
    /// For each function and type of a file: whether one of that name has type parameters.
    /// A method is also listed with a dot before its name.
    generic: HashMap<String, bool>,
    /// For each free function: whether its signature spells out the type of each parameter.
    spelled_out: HashMap<String, bool>,
    /// The fields of each struct; none if two have its name.
    fields: HashMap<String, Vec<Member>>,
}

impl Declared {
    pub fn of(file: &syn::File) -> Declared {
        let mut declared = Declared::default();
        declared.visit_file(file);
        declared
    }

    /// Whether `name` is declared here, and leaves no type to inference.
    pub fn is_concrete(&self, name: &str) -> bool {
        name == "Self" || self.generic.get(name) == Some(&false)
    }

    pub fn is_generic(&self, name: &str) -> bool {
        self.generic.get(name) == Some(&true)
    }

    /// Whether `path` names a function of this file that takes one type for each argument.
    pub fn fixes_arguments(&self, path: &str) -> bool {
        self.is_concrete(path) && self.spelled_out.get(path) == Some(&true)
    }

    pub fn has_field(&self, owner: &str, field: &Member) -> bool {
        self.fields.get(owner).is_some_and(|fields| fields.contains(field))
    }

    fn add(&mut self, name: String, generics: &Generics) {
        let generic = generics.lifetimes().count() < generics.params.len();
        *self.generic.entry(name).or_default() |= generic;
    }
}

impl Visit<'_> for Declared {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.add(signature.ident.to_string(), &signature.generics);
        if signature.receiver().is_some() {
            self.add(format!(".{}", signature.ident), &signature.generics);
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        let is_typed = |input: &FnArg| matches!(input, FnArg::Typed(it) if is_complete(&it.ty));
        let all = self.spelled_out.entry(item.sig.ident.to_string()).or_insert(true);
        *all &= item.sig.inputs.iter().all(is_typed);
        self.visit_signature(&item.sig);
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let fields = self.fields.entry(item.ident.to_string());
        fields.and_modify(Vec::clear).or_insert_with(|| item.fields.members().collect());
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
        _ => is_primitive(ty),
    }
}

pub fn is_primitive(ty: &Type) -> bool {
    matches!(ty, Type::Path(named) if vocabulary::is_primitive(&last_name(&named.path)))
}
