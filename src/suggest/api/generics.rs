//! Reads types as they are written, and chooses a type for each generic parameter.

use super::{Api, Impl, Kind, Name, Scope, Target, Ty};
use std::collections::BTreeMap;
use syn::{GenericArgument, GenericParam, PathArguments, Type, TypeParamBound, WherePredicate};

const PRELUDE: [&str; 5] = ["Option", "Result", "Vec", "String", "Box"];

/// Where a type is written.
#[derive(Clone)]
pub struct Context<'a> {
    pub api: &'a Api,
    pub module: Scope,
    /// `Self`, generic parameters, and associated types such as `Self::Item`.
    pub params: BTreeMap<String, Ty>,
    /// Aliases, and the bounds of implementors, may go in a circle.
    depth: usize,
}

impl<'a> Context<'a> {
    pub fn new(api: &'a Api, module: Scope) -> Self {
        Context { api, module, params: BTreeMap::new(), depth: 0 }
    }

    /// Inside a type of this crate with these arguments.
    pub fn of_type(api: &'a Api, ty: &Ty, generics: &syn::Generics) -> Option<Self> {
        let Ty::Named(Name::Def(def), args) = ty else { return None };
        let mut context = Context::new(api, api.defs[*def].module);
        context.params.extend(names(generics).zip(args.iter().cloned()));
        context.params.insert("Self".into(), ty.clone());
        Some(context)
    }

    pub fn of_impl(api: &'a Api, it: &Impl) -> Option<Self> {
        let mut context = Context::new(api, it.module);
        context.choose(&it.item.generics);
        context.params.insert("Self".into(), context.read(&it.item.self_ty)?);
        // `Self::Item` may be declared by another `impl` of the same type.
        let others = api.impls.iter().filter(|other| other.item.self_ty == it.item.self_ty);
        for member in others.chain([it]).flat_map(|it| &it.item.items) {
            if let syn::ImplItem::Type(member) = member
                && let Some(ty) = context.read(&member.ty)
            {
                context.params.insert(format!("Self::{}", member.ident), ty);
            }
        }
        Some(context)
    }

    pub fn read(&self, ty: &Type) -> Option<Ty> {
        Some(match ty {
            Type::Paren(it) => self.read(&it.elem)?,
            Type::Reference(it) if it.mutability.is_some() => Ty::Mut(self.read(&it.elem)?.into()),
            Type::Reference(it) => self.read(&it.elem)?.by_ref(),
            Type::Slice(it) => Ty::Slice(self.read(&it.elem)?.into()),
            Type::Array(it) => Ty::Array(self.read(&it.elem)?.into(), self.number(&it.len)?),
            Type::Tuple(it) => Ty::Tuple(self.read_all(&it.elems)?),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                self.satisfying(bounds.iter().collect())?
            }
            Type::BareFn(it) => self.function(it.inputs.iter().map(|it| &it.ty), &it.output)?,
            Type::Path(it) if it.qself.is_none() => self.named(&it.path)?,
            _ => return None,
        })
    }

    fn read_all<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Option<Vec<Ty>> {
        types.into_iter().map(|it| self.read(it)).collect()
    }

    pub fn result(&self, output: &syn::ReturnType) -> Option<Ty> {
        if let syn::ReturnType::Type(_, ty) = output { self.read(ty) } else { Some(Ty::UNIT) }
    }

    fn function<'t>(
        &self,
        inputs: impl IntoIterator<Item = &'t Type>,
        output: &syn::ReturnType,
    ) -> Option<Ty> {
        Some(Ty::Function(self.read_all(inputs)?, self.result(output)?.into()))
    }

    fn number(&self, expr: &syn::Expr) -> Option<usize> {
        let text = quote::ToTokens::to_token_stream(expr).to_string();
        if let Some(Ty::Number(number)) = self.params.get(&text) {
            Some(*number)
        } else {
            text.parse().ok()
        }
    }

    /// The generic arguments of a path, with those like `Item = T`.
    pub fn args(&self, path: &syn::Path) -> Option<Vec<Ty>> {
        let PathArguments::AngleBracketed(list) = &path.segments.last()?.arguments else {
            return Some(Vec::new());
        };
        let read = |arg: &GenericArgument| match arg {
            GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => {
                Some(self.read(ty))
            }
            GenericArgument::Const(expr) => Some(self.number(expr).map(Ty::Number)),
            _ => None,
        };
        list.args.iter().filter_map(read).collect()
    }

    fn named(&self, path: &syn::Path) -> Option<Ty> {
        let words: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
        if let Some(ty) = self.params.get(&words.join("::")) {
            return Some(ty.clone());
        }
        let (mut args, last) = (self.args(path)?, words.last()?);
        let ty = Ty::Named(Name::Foreign(last.clone()), args.clone());
        // `use std::str` names a module, and leaves the type as it is.
        if words.len() == 1 && (ty.is_scalar() || ty.is("str")) {
            return Some(ty);
        }
        for target in self.api.follow(self.module, &words) {
            let def = match target {
                Target::Def(def) => def,
                Target::Foreign(path) => return Some(foreign(&path, args)),
            };
            let (generics, alias) = match &self.api.defs[def].kind {
                Kind::Struct(it) => (&it.generics, None),
                Kind::Enum(it) => (&it.generics, None),
                Kind::Alias(it) => (&it.generics, Some(&it.ty)),
                _ => continue,
            };
            let mut inner = self.deeper(self.api.defs[def].module)?;
            let defaults =
                generics.type_params().skip(args.len()).filter_map(|it| it.default.as_ref());
            args.extend(inner.read_all(defaults)?);
            inner.params.extend(names(generics).zip(args.iter().cloned()));
            return alias.map_or(Some(Ty::Named(Name::Def(def), args)), |ty| inner.read(ty));
        }
        (words.len() == 1 && PRELUDE.contains(&&last[..])).then_some(ty)
    }

    fn deeper(&self, module: Scope) -> Option<Self> {
        (self.depth < 6)
            .then(|| Context { depth: self.depth + 1, ..Context::new(self.api, module) })
    }

    /// Gives each parameter a type that is likely to meet its bounds.
    pub fn choose(&mut self, generics: &syn::Generics) {
        self.params.extend(generics.const_params().map(|it| (it.ident.to_string(), Ty::Number(4))));
        self.params
            .extend(generics.type_params().map(|it| (it.ident.to_string(), Ty::plain("i32"))));
        // One parameter's bounds may name another.
        for param in generics.type_params().chain(generics.type_params()) {
            let mut bounds: Vec<_> = param.bounds.iter().collect();
            for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
                let WherePredicate::Type(it) = predicate else { continue };
                let ty = if let Type::Reference(it) = &it.bounded_ty {
                    &it.elem
                } else {
                    &it.bounded_ty
                };
                if matches!(ty, Type::Path(ty) if ty.path.is_ident(&param.ident)) {
                    bounds.extend(&it.bounds);
                }
            }
            if let Some(ty) = self.satisfying(bounds) {
                let item = ty.foreign().and_then(|it| it.1.first());
                self.params.extend(item.map(|it| (format!("{}::Item", param.ident), it.clone())));
                self.params.insert(param.ident.to_string(), ty);
            }
        }
    }

    fn satisfying(&self, bounds: Vec<&TypeParamBound>) -> Option<Ty> {
        let traits = bounds
            .iter()
            .filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(it) } else { None });
        let may_be_unsized = traits.clone().any(|it| it.modifier != syn::TraitBoundModifier::None);
        match traits.filter_map(|it| self.implementor(&it.path)).next() {
            Some(Ty::Ref(ty)) if may_be_unsized => Some(*ty),
            found => found.or(Some(Ty::plain("i32"))),
        }
    }

    /// `None` where a number will do.
    fn implementor(&self, path: &syn::Path) -> Option<Ty> {
        let last = path.segments.last()?;
        if let PathArguments::Parenthesized(it) = &last.arguments {
            return self.function(&it.inputs, &it.output);
        }
        let (name, target) = (last.ident.to_string(), self.api.resolve(self.module, path).pop());
        if let Some(Target::Def(_)) = target {
            let impls = self.api.impls.iter().filter(|it| it.trait_name().as_ref() == Some(&name));
            let types = impls.filter_map(|it| {
                let mut inner = self.deeper(it.module).filter(|it| it.depth < 3)?;
                inner.choose(&it.item.generics);
                inner.read(&it.item.self_ty)
            });
            let types = types.map(|it| if it.is_unsized() { it.by_ref() } else { it });
            return types.min_by_key(|it| (!it.is_std(), it.parts().len()));
        }
        let first = self.args(path)?.into_iter().next();
        let item = first.clone().unwrap_or(Ty::plain("i32"));
        Some(match name.as_str() {
            "AsRef" | "Borrow" | "Into"
                if ["String", "Path", "PathBuf", "OsStr", "OsString", "Cow"]
                    .iter()
                    .any(|it| item.is(it)) =>
            {
                Ty::text()
            }
            "AsRef" | "Borrow" | "Deref" if item.is_unsized() => item.by_ref(),
            "AsRef" | "Borrow" | "Into" | "TryInto" => item,
            "IntoIterator" => item.listed(),
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                Ty::of("std::vec::IntoIter", [item])
            }
            "RangeBounds" => Ty::of("std::ops::Range", [item]),
            "Read" | "BufRead" => Ty::bytes(),
            "Write" if target == Some(Target::Foreign("std::fmt::Write".into())) => {
                Ty::plain("String")
            }
            "Write" => Ty::plain("u8").listed(),
            "Display" | "ToString" => Ty::text(),
            "Float" | "Real" => Ty::plain("f64"),
            "Hasher" => Ty::plain("std::collections::hash_map::DefaultHasher"),
            "BuildHasher" => Ty::plain("std::collections::hash_map::RandomState"),
            _ => return None,
        })
    }
}

fn names(generics: &syn::Generics) -> impl Iterator<Item = String> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(it) => Some(it.ident.to_string()),
        GenericParam::Const(it) => Some(it.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    })
}

/// Many a module has a `Result` with its own `Error`.
fn foreign(path: &str, mut args: Vec<Ty>) -> Ty {
    let (module, name) = path.rsplit_once("::").unwrap_or(("", path));
    if name == "Result" && args.len() < 2 {
        args.resize(1, Ty::UNIT);
        args.push(Ty::plain(&format!("{module}::Error")));
    }
    let is_prelude = PRELUDE.contains(&name) && (name == "Result" || module.starts_with("std::"));
    Ty::Named(Name::Foreign(if is_prelude { name } else { path }.into()), args)
}
