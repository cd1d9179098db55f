//! Types, with aliases and generic parameters replaced, and without lifetimes.

use super::{Api, Def, Kind, PUBLIC};
use crate::suggest::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ty {
    Named(Name, Vec<Ty>),
    Ref(Box<Ty>),
    Mut(Box<Ty>),
    Slice(Box<Ty>),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    /// A closure's arguments and result.
    Function(Vec<Ty>, Box<Ty>),
    /// A constant as a generic argument.
    Number(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Def(usize),
    /// A path into another crate, or a name that needs no import.
    Foreign(String),
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(Vec::new());

    pub fn of<const N: usize>(path: &str, args: [Ty; N]) -> Ty {
        Ty::Named(Name::Foreign(path.into()), args.into())
    }

    pub fn plain(path: &str) -> Ty {
        Ty::of(path, [])
    }

    pub fn text() -> Ty {
        Ty::plain("str").by_ref()
    }

    pub fn bytes() -> Ty {
        Ty::Slice(Ty::plain("u8").into()).by_ref()
    }

    pub fn by_ref(self) -> Ty {
        Ty::Ref(self.into())
    }

    pub fn listed(self) -> Ty {
        Ty::of("Vec", [self])
    }

    /// The last word of the path of a type from another crate, and its arguments.
    pub fn foreign(&self) -> Option<(&str, &[Ty])> {
        let Ty::Named(Name::Foreign(path), args) = self else { return None };
        Some((path.rsplit("::").next()?, args))
    }

    pub fn is(&self, name: &str) -> bool {
        self.foreign().is_some_and(|it| it.0 == name)
    }

    pub fn def(&self) -> Option<usize> {
        if let Ty::Named(Name::Def(def), _) = self { Some(*def) } else { None }
    }

    /// The least and the greatest value of an integer type, as far as `i128` goes.
    pub fn range(&self) -> Option<(i128, i128)> {
        let (sign, bits) = self.foreign()?.0.split_at_checked(1)?;
        let unused = 128
            - if bits == "size" {
                usize::BITS
            } else {
                bits.parse().ok().filter(|it| (8..=128).contains(it))?
            };
        match sign {
            "i" => Some((i128::MIN >> unused, i128::MAX >> unused)),
            "u" => Some((0, i128::MAX >> unused.saturating_sub(1))),
            _ => None,
        }
    }

    pub fn is_float(&self) -> bool {
        self.is("f64") || self.is("f32")
    }

    pub fn is_scalar(&self) -> bool {
        self.range().is_some() || self.is_float() || self.is("bool") || self.is("char")
    }

    pub fn is_unsized(&self) -> bool {
        matches!(self, Ty::Slice(_))
            || ["str", "Path", "OsStr", "CStr"].iter().any(|it| self.is(it))
    }

    /// Itself and all types in it.
    pub fn parts(&self) -> Vec<&Ty> {
        let inner: Vec<&Ty> = match self {
            Ty::Named(_, types) | Ty::Tuple(types) => types.iter().collect(),
            Ty::Ref(it) | Ty::Mut(it) | Ty::Slice(it) | Ty::Array(it, _) => vec![it],
            Ty::Function(args, result) => args.iter().chain([&**result]).collect(),
            Ty::Number(_) => Vec::new(),
        };
        std::iter::once(self).chain(inner.into_iter().flat_map(Ty::parts)).collect()
    }

    /// It is made of the standard library's types alone.
    pub fn is_std(&self) -> bool {
        self.parts().iter().all(|it| match it {
            Ty::Named(Name::Foreign(path), _) => path.starts_with("std::") || !path.contains("::"),
            other => other.def().is_none(),
        })
    }
}

impl Api {
    /// The type as source, with marked paths. `None` if it cannot be named.
    pub fn spell(&self, ty: &Ty) -> Option<String> {
        let list = |types: &[Ty]| {
            Some(types.iter().map(|it| self.spell(it)).collect::<Option<Vec<_>>>()?.join(", "))
        };
        Some(match ty {
            Ty::Named(_, args) if args.is_empty() => self.spell_head(ty)?,
            Ty::Named(_, args) => format!("{}<{}>", self.spell_head(ty)?, list(args)?),
            Ty::Ref(it) => format!("&{}", self.spell(it)?),
            Ty::Mut(it) => format!("&mut {}", self.spell(it)?),
            Ty::Slice(it) => format!("[{}]", self.spell(it)?),
            Ty::Array(it, length) => format!("[{}; {length}]", self.spell(it)?),
            Ty::Tuple(types) => {
                format!("({}{})", list(types)?, if types.len() == 1 { "," } else { "" })
            }
            Ty::Function(args, result) => format!("fn({}) -> {}", list(args)?, self.spell(result)?),
            Ty::Number(number) => number.to_string(),
        })
    }

    /// The type as it stands before `::`, without its arguments.
    pub fn spell_head(&self, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Named(Name::Def(def), _) => self.path(*def),
            Ty::Named(Name::Foreign(path), _) if path.contains("::") => {
                Some(text::path(PUBLIC, path))
            }
            Ty::Named(Name::Foreign(name), _) => Some(name.clone()),
            _ => self.spell_exact(ty),
        }
    }

    /// The same with its arguments.
    pub fn spell_exact(&self, ty: &Ty) -> Option<String> {
        let text = self.spell(ty)?;
        Some(if matches!(ty, Ty::Named(..)) {
            text.replacen('<', "::<", 1)
        } else {
            format!("<{text}>")
        })
    }

    /// Whether a value of the type may hold a reference.
    pub fn may_borrow(&self, ty: &Ty) -> bool {
        ty.parts().into_iter().any(|it| match it.def().map(|def| &self.defs[def].kind) {
            Some(
                Kind::Struct(syn::ItemStruct { generics, .. })
                | Kind::Enum(syn::ItemEnum { generics, .. }),
            ) => generics.lifetimes().next().is_some(),
            _ => matches!(it, Ty::Ref(_) | Ty::Mut(_)),
        })
    }

    /// A word for a value of the type, in snake case.
    pub fn noun(&self, ty: &Ty) -> String {
        match (ty, ty.foreign()) {
            (Ty::Named(Name::Def(def), _), _) => {
                let Def { name, access, .. } = &self.defs[*def];
                text::snake_case(
                    access.as_ref().and_then(|it| it.1.rsplit("::").next()).unwrap_or(name),
                )
            }
            (Ty::Ref(it) | Ty::Mut(it), _) => self.noun(it),
            (_, Some(("str" | "String", _))) => "text".into(),
            (Ty::Slice(_) | Ty::Array(..), _) | (_, Some(("Vec", _))) => "items".into(),
            (_, Some((name, _))) if !ty.is_scalar() => text::snake_case(name),
            _ => "value".into(),
        }
    }
}
