//! Turns the `Debug` form of a value into source that makes an equal value.

use super::literal;
use crate::suggest::api::{Api, Context, Kind, PUBLIC, Ty};
use crate::suggest::text::marked;
use quote::ToTokens;
use syn::{Expr, Fields};

/// Whether a test can write values of this type, and compare them with `==`.
pub fn is_plain(api: &Api, ty: &Ty) -> bool {
    is_plain_within(api, ty, &mut Vec::new())
}

fn is_plain_within(api: &Api, ty: &Ty, around: &mut Vec<usize>) -> bool {
    let mut all = |types: &[Ty]| types.iter().all(|it| is_plain_within(api, it, around));
    match (ty, ty.foreign()) {
        (Ty::Ref(it) | Ty::Mut(it) | Ty::Slice(it) | Ty::Array(it, _), _) => {
            all(std::slice::from_ref(it))
        }
        (Ty::Tuple(types), _) => all(types),
        (_, Some(("Option" | "Result" | "Vec" | "Box" | "Cow" | "Range", types))) => all(types),
        (
            _,
            Some((
                "str" | "String" | "Path" | "PathBuf" | "Ordering" | "Duration" | "SystemTime",
                _,
            )),
        ) => ty.is_std(),
        (_, Some(_)) => ty.is_scalar(),
        _ => ty.def().is_some_and(|def| {
            if around.contains(&def) {
                return true;
            }
            around.push(def);
            let is_plain = shapes(api, ty).is_some_and(|shapes| {
                let mut types = shapes.iter().flat_map(|it| &it.types);
                types.all(|it| is_plain_within(api, it, around))
            });
            around.pop();
            is_plain
        }),
    }
}

/// A struct, or a variant of an enum.
struct Shape<'a> {
    name: String,
    path: String,
    fields: &'a Fields,
    types: Vec<Ty>,
}

/// `None` if the type hides something, or has its own idea of `Debug`.
fn shapes<'a>(api: &'a Api, ty: &Ty) -> Option<Vec<Shape<'a>>> {
    let (index, head) = (ty.def()?, api.spell_head(ty)?);
    let def = &api.defs[index];
    if !def.derives.iter().any(|it| it == "Debug") || !api.implements(index, "PartialEq") {
        return None;
    }
    let shape = |generics, name: &syn::Ident, path, fields: &'a Fields| {
        let context = Context::of_type(api, ty, generics)?;
        let types = fields.iter().map(|it| context.read(&it.ty)).collect::<Option<_>>()?;
        Some(Shape { name: name.to_string(), path, fields, types })
    };
    match &def.kind {
        Kind::Enum(it) => it
            .variants
            .iter()
            .map(|v| shape(&it.generics, &v.ident, format!("{head}::{}", v.ident), &v.fields))
            .collect(),
        Kind::Struct(it) => {
            let is_closed = it.attrs.iter().any(|it| it.path().is_ident("non_exhaustive"))
                || it.fields.iter().any(|it| api.scope(def.module, &it.vis) != PUBLIC);
            Some(vec![shape(&it.generics, &it.ident, head, &it.fields).filter(|_| !is_closed)?])
        }
        _ => None,
    }
}

/// What a value of `ty` that prints as `debug` is equal to.
pub fn expected(api: &Api, ty: &Ty, debug: &str) -> Option<String> {
    if !is_plain(api, ty) || debug.contains("NaN") {
        return None;
    }
    let expr = syn::parse_str(debug).ok()?;
    // `==` takes a borrowed value for an owned one, but only at the top.
    let is_text = |ty: &Ty| {
        ty.is("String") || (ty.is("Cow") && ty.parts().last().is_some_and(|it| it.is("str")))
    };
    let items = |item: &Ty| match &expr {
        Expr::Array(it) if !it.elems.is_empty() || *item == Ty::text() || is_text(item) => {
            let item = if is_text(item) { Ty::text() } else { item.clone() };
            source(api, &Ty::Array(item.into(), 0), &expr).filter(|_| !it.elems.is_empty())
        }
        _ => None,
    };
    let borrowed = match (ty, ty.foreign()) {
        _ if is_text(ty) => source(api, &Ty::text(), &expr),
        (_, Some(("Cow", [it @ Ty::Slice(_)]))) => source(api, &it.clone().by_ref(), &expr),
        (_, Some(("Vec", [item]))) if !item.is("u8") => items(item),
        (_, Some(("Vec", [_]))) => source(api, &Ty::bytes(), &expr)
            .map(|it| it.trim_end_matches("[..]").trim_start_matches('&').into()),
        _ => None,
    };
    borrowed.or_else(|| source(api, ty, &expr))
}

fn source(api: &Api, ty: &Ty, expr: &Expr) -> Option<String> {
    let spelled = expr.to_token_stream().to_string().replace("- ", "-");
    let (name, parts): (String, Vec<&Expr>) = match expr {
        Expr::Call(it) => (it.func.to_token_stream().to_string(), it.args.iter().collect()),
        Expr::Struct(it) => {
            (it.path.to_token_stream().to_string(), it.fields.iter().map(|it| &it.expr).collect())
        }
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            (String::new(), elems.iter().collect())
        }
        Expr::Range(it) => {
            (String::new(), it.start.iter().chain(&it.end).map(|it| &**it).collect())
        }
        _ => (spelled.clone(), Vec::new()),
    };
    let each = |types: &mut dyn Iterator<Item = &Ty>| {
        types.zip(&parts).map(|(ty, it)| source(api, ty, it)).collect::<Option<Vec<_>>>()
    };
    let list = |item: &Ty| Some(each(&mut std::iter::repeat(item))?.join(", "));
    let text =
        || Some(literal::string(&syn::parse2::<syn::LitStr>(expr.to_token_stream()).ok()?.value()));
    let numbers = || {
        parts
            .iter()
            .map(|it| it.to_token_stream().to_string().replace(' ', "").parse().ok())
            .collect::<Option<Vec<i128>>>()
    };
    Some(match (ty, ty.foreign()) {
        _ if *ty == Ty::text() => text()?,
        _ if *ty == Ty::bytes() => {
            match numbers()?.into_iter().map(|it| it as u8 as char).collect::<String>() {
                text if text.is_ascii()
                    && !text.contains(|it: char| it.is_control() && !it.is_whitespace()) =>
                {
                    literal::literal(&crate::suggest::tree::Literal::Text(text), ty, true)
                }
                _ => format!("&[{}][..]", list(&Ty::plain("u8"))?),
            }
        }
        (Ty::Ref(it), _) if it.is("Path") => format!("{}::new({})", api.spell(it)?, text()?),
        (Ty::Ref(it), _) => format!("&{}", source(api, it, expr)?),
        (Ty::Mut(it), _) => format!("&mut {}", source(api, it, expr)?),
        (Ty::Slice(item), _) => format!("[{}][..]", list(item)?),
        (Ty::Array(item, _), _) => format!("[{}]", list(item)?),
        (Ty::Tuple(types), _) => format!(
            "({}{})",
            each(&mut types.iter())?.join(", "),
            if types.len() == 1 { "," } else { "" }
        ),
        (_, Some(("String", _))) => format!("{}.to_string()", text()?),
        (_, Some(("PathBuf", _))) => format!("{}::from({})", api.spell(ty)?, text()?),
        (_, Some(("Cow" | "Box", [it]))) if it.is_unsized() => {
            format!("{}::from({})", api.spell_head(ty)?, source(api, &it.clone().by_ref(), expr)?)
        }
        (_, Some(("Box", [it]))) => format!("Box::new({})", source(api, it, expr)?),
        (_, Some(("Vec", [item]))) => {
            match item.is("u8").then(|| source(api, &Ty::bytes(), expr)).flatten() {
                Some(text) if text.starts_with("&b") => {
                    format!("{}.to_vec()", text[1..].trim_end_matches("[..]"))
                }
                _ => format!("vec![{}]", list(item)?),
            }
        }
        (_, Some(("Range", [item]))) => each(&mut std::iter::repeat(item))?.join(".."),
        (_, Some(("Option", _))) if name == "None" => name,
        (_, Some(("Option" | "Result", types))) => {
            format!("{name}({})", list(types.get(usize::from(name == "Err"))?)?)
        }
        (_, Some(("Ordering", _))) => format!("{}::{name}", api.spell(ty)?),
        (_, Some(("Duration", _))) => duration(nanoseconds(&spelled)?),
        (_, Some(("SystemTime", _))) => match numbers()?[..] {
            [0, 0] => marked("`std::time::UNIX_EPOCH`"),
            [seconds, nanos] if seconds >= 0 => {
                marked("`std::time::UNIX_EPOCH` + ") + &duration(seconds * SECOND + nanos)
            }
            _ => return None,
        },
        (_, Some((name, _))) if ty.is_float() => literal::float(&spelled, name, ""),
        _ if ty.range().is_some() => {
            spelled.parse().map_or(spelled, |it| literal::integer(it, ty, ""))
        }
        (_, Some(_)) => Some(spelled).filter(|_| matches!(expr, Expr::Lit(_)))?,
        _ => {
            let shape = shapes(api, ty)?.into_iter().find(|it| it.name == name)?;
            let values = each(&mut shape.types.iter())?;
            let named = shape
                .fields
                .iter()
                .flat_map(|it| &it.ident)
                .zip(&values)
                .map(|(name, it)| format!("{name}: {it}"));
            match shape.fields {
                Fields::Unit => shape.path,
                Fields::Unnamed(_) => format!("{}({})", shape.path, values.join(", ")),
                Fields::Named(_) => {
                    format!("{} {{ {} }}", shape.path, named.collect::<Vec<_>>().join(", "))
                }
            }
        }
    })
}

const SECOND: i128 = 1_000_000_000;

/// Of `1.5ms` and the like.
fn nanoseconds(text: &str) -> Option<i128> {
    let units = [("ns", 0), ("µs", 3), ("ms", 6), ("s", 9)];
    let (number, digits) =
        units.into_iter().find_map(|(unit, digits)| Some((text.strip_suffix(unit)?, digits)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    format!("{whole}{fraction:0<digits$}").parse().ok()
}

fn duration(nanos: i128) -> String {
    let number = |it| literal::integer(it, &Ty::plain("u64"), "");
    let call = match nanos {
        _ if nanos % SECOND == 0 => format!("from_secs({})", number(nanos / SECOND)),
        ..SECOND if nanos % 1_000_000 != 0 => format!("from_nanos({})", number(nanos)),
        _ if nanos % 1_000_000 == 0 && nanos < 1000 * SECOND => {
            format!("from_millis({})", number(nanos / 1_000_000))
        }
        _ => format!("new({}, {})", number(nanos / SECOND), number(nanos % SECOND)),
    };
    marked("`std::time::Duration`::") + &call
}
