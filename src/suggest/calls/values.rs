//! The ways to write an argument of a type, beside the project's own functions.

use super::{Call, Form, Pass};
use crate::suggest::api::{Api, Context, Function, Kind, Owner, PUBLIC, Ty};
use syn::Fields;

/// Closures by their number of arguments. rustc keeps those that fit.
const CLOSURES: [&[&str]; 3] = [
    &["|| 0", "|| 1", "Default::default"],
    &[
        "|_| true",
        "|_| false",
        "|x| x",
        "|x| x + 1",
        "|x| x % 2 == 0",
        "|x| *x",
        "|x| x.is_whitespace()",
        "|_| ()",
    ],
    &[
        "|a, b| a == b",
        "|a, b| a < b",
        "|a, b| a.cmp(b)",
        "|a, b| a + b",
        "|_, _| true",
        "|_, _| false",
    ],
];

pub fn builders(api: &Api, ty: &Ty) -> Vec<Call> {
    let calls = if ty.def().is_some() { own(api, ty) } else { standard(api, ty) };
    calls.into_iter().flatten().map(|call| Call { builds: true, ..call }).collect()
}

/// `$0, $1, …`.
fn holes(count: usize) -> String {
    (0..count).map(|at| format!("${at}")).collect::<Vec<_>>().join(", ")
}

fn standard(api: &Api, ty: &Ty) -> Option<Vec<Call>> {
    let from = |text: &str, types: &[Ty]| Call::taking(text, types.to_vec(), ty.clone());
    let literal = |form| Call { form, cost: 0, ..from("", &[]) };
    let (text, u64) = ([Ty::text()], Ty::plain("u64"));
    let (name, args) = match ty {
        _ if *ty == Ty::text() => return Some(vec![literal(Form::Text)]),
        _ if *ty == Ty::bytes() => return Some(vec![literal(Form::Bytes)]),
        Ty::Ref(it) if it.is_unsized() && !matches!(**it, Ty::Slice(_)) => {
            return Some(vec![from(&format!("{}::new($0)", api.spell(it)?), &text)]);
        }
        Ty::Ref(it) | Ty::Mut(it) => {
            let owned = if let Ty::Slice(item) = &**it {
                (**item).clone().listed()
            } else {
                (**it).clone()
            };
            let (prefix, suffix) = (
                if matches!(ty, Ty::Ref(_)) { "&" } else { "&mut " },
                if it.is_unsized() { "[..]" } else { "" },
            );
            let pass = if prefix == "&" { Pass::Borrow } else { Pass::BorrowMut };
            return Some(vec![Call::new(
                format!("{prefix}$0{suffix}"),
                [(owned, pass)],
                ty.clone(),
            )]);
        }
        Ty::Array(item, length) => {
            let each = (*length <= 16)
                .then(|| from(&format!("[{}]", holes(*length)), &vec![(**item).clone(); *length]));
            return Some(
                each.into_iter()
                    .chain([from(&format!("[$0; {length}]"), &[(**item).clone()])])
                    .collect(),
            );
        }
        Ty::Tuple(types) => return Some(vec![from(&format!("({})", holes(types.len())), types)]),
        Ty::Function(args, _) => {
            return Some(CLOSURES.get(args.len())?.iter().map(|it| from(it, &[])).collect());
        }
        _ => ty.foreign()?,
    };
    let (head, whole) = (api.spell_head(ty)?, api.spell(ty)?);
    let collected =
        |item: Ty| from(&format!("$0.into_iter().collect::<{whole}>()"), &[item.listed()]);
    Some(match (name, args) {
        _ if let Some((least, most)) = ty.range() => vec![literal(Form::Integer(least, most))],
        ("f32" | "f64", _) => vec![literal(Form::Float)],
        ("char", _) => vec![literal(Form::Char)],
        ("bool", _) => vec![from("false", &[]), from("true", &[])],
        ("String", _) => vec![from("$0.to_string()", &text)],
        ("PathBuf" | "OsString" | "Box" | "Rc" | "Arc" | "Cow", []) => {
            vec![from(&format!("{head}::from($0)"), &text)]
        }
        ("Box" | "Rc" | "Arc" | "Cow", [it]) if it.is_unsized() => {
            vec![from(&format!("{head}::from($0)"), &[it.clone().by_ref()])]
        }
        ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex" | "Cursor", [_]) => {
            vec![from(&format!("{head}::new($0)"), args)]
        }
        ("Vec", [item]) if item.is("u8") => vec![from("$0.to_vec()", &[Ty::bytes()])],
        ("Vec", [_]) => vec![Call { form: Form::List, ..from("vec![$0]", args) }],
        ("IntoIter", [item]) => vec![from("$0.into_iter()", &[item.clone().listed()])],
        ("Chars", _) => vec![from("$0.chars()", &text)],
        ("Peekable", [_]) => vec![from("$0.peekable()", args)],
        ("Option", [_]) => vec![from("None", &[]), from("Some($0)", args)],
        ("Result", [value, error]) => vec![
            from("Ok($0)", std::slice::from_ref(value)),
            from("Err($0)", std::slice::from_ref(error)),
        ],
        ("HashMap" | "BTreeMap", [key, value, ..]) => {
            vec![collected(Ty::Tuple(vec![key.clone(), value.clone()]))]
        }
        ("HashSet" | "BTreeSet" | "VecDeque" | "BinaryHeap", [item, ..]) => {
            vec![collected(item.clone())]
        }
        ("Range", [it]) => vec![from("$0..$1", &[it.clone(), it.clone()])],
        ("RangeInclusive", [it]) => vec![from("$0..=$1", &[it.clone(), it.clone()])],
        ("Ordering", _) => {
            ["Less", "Equal", "Greater"].map(|it| from(&format!("{head}::{it}"), &[])).into()
        }
        ("Duration", _) if ty.is_std() => {
            let units = ["secs", "millis", "nanos"]
                .map(|it| from(&format!("{head}::from_{it}($0)"), std::slice::from_ref(&u64)));
            units
                .into_iter()
                .chain([from(&format!("{head}::new($0, $1)"), &[u64.clone(), Ty::plain("u32")])])
                .collect()
        }
        ("SystemTime", _) => ["+", "-"]
            .map(|it| {
                from(
                    &format!("`std::time::UNIX_EPOCH` {it} $0"),
                    &[Ty::plain("std::time::Duration")],
                )
            })
            .into(),
        ("Formatter", _) => Vec::new(),
        _ if let Some(integer) = name.strip_prefix("NonZero").filter(|it| !it.is_empty()) => {
            vec![from(&format!("{head}::new($0).unwrap()"), &[Ty::plain(&integer.to_lowercase())])]
        }
        _ => vec![
            from(&format!("{}::default()", api.spell_exact(ty)?), &[]),
            from(&format!("$0.parse::<{whole}>().unwrap()"), &text),
        ],
    })
}

fn own(api: &Api, ty: &Ty) -> Option<Vec<Call>> {
    let (def, head) = (&api.defs[ty.def()?], api.spell_head(ty)?);
    let written = |generics, path: String, fields: &Fields| {
        let context = Context::of_type(api, ty, generics)?;
        let types: Vec<_> = fields.iter().map(|it| context.read(&it.ty)).collect::<Option<_>>()?;
        let named = fields
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some(format!("{}: ${at}", it.ident.as_ref()?)));
        let text = match fields {
            Fields::Unit => path,
            Fields::Unnamed(_) => format!("{path}({})", holes(types.len())),
            Fields::Named(_) => format!("{path} {{ {} }}", named.collect::<Vec<_>>().join(", ")),
        };
        Some(Call {
            cost: 10
                + if matches!(fields, Fields::Named(_)) { 60 } else { 10 } * types.len() as u32,
            ..Call::taking(text, types, ty.clone())
        })
    };
    let mut calls: Vec<Call> = match &def.kind {
        Kind::Enum(it) => {
            let variants = it.variants.iter().take(40);
            variants
                .filter_map(|variant| {
                    written(&it.generics, format!("{head}::{}", variant.ident), &variant.fields)
                })
                .collect()
        }
        Kind::Struct(it) => {
            let scope = api.innermost(it.fields.iter().map(|it| api.scope(def.module, &it.vis)));
            // Private fields have invariants, which a constructor keeps and `unsafe` code may rest on.
            let mut nearby = api.functions.iter().filter(|it| it.module == def.module);
            let is_guarded = def.access.as_ref()?.0 == PUBLIC
                || has_constructor(api, ty.def()?)
                || nearby.any(|it| it.mentions.contains("unsafe"));
            let is_free = scope == PUBLIC || !is_guarded;
            let call = written(&it.generics, head, &it.fields).filter(|_| is_free);
            call.map(|call| Call {
                scope,
                cost: call.cost + if scope == PUBLIC { 0 } else { 200 },
                ..call
            })
            .into_iter()
            .collect()
        }
        _ => Vec::new(),
    };
    if def.derives.iter().any(|it| it == "Default") {
        calls.push(Call::taking(format!("{}::default()", api.spell_exact(ty)?), [], ty.clone()));
    }
    Some(calls)
}

fn has_constructor(api: &Api, def: usize) -> bool {
    let makes = |function: &Function| {
        let (Owner::Impl(owner), Some(signature)) = (function.owner, &function.signature) else {
            return false;
        };
        let output = quote::ToTokens::to_token_stream(&signature.output).to_string();
        let gives_it = output.split(' ').any(|it| it == "Self" || it == api.defs[def].name);
        gives_it
            && signature.receiver().is_none()
            && api.impls.get(owner).is_some_and(|it| api.is_for(it, def))
    };
    api.functions.iter().any(makes)
}
