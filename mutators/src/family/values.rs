//! Guesses values of a type from how the type is written.

use crate::syntax::spell;
use syn::{GenericArgument, Path, PathArguments, PathSegment, Type, TypeParamBound};

/// Tuples multiply their members' values, so one long signature could have billions.
const MOST: usize = 10_000;

const DEFAULT: &str = "Default::default()";
const NONZERO: [&str; 2] = ["1.try_into().unwrap()", "(-1).try_into().unwrap()"];
const WIDTHS: [&str; 6] = ["8", "16", "32", "64", "128", "size"];

/// Expressions that probably have the type `ty`. A `Result` also gets `Err` of each of `errors`.
pub fn of(ty: &Type, errors: &[String]) -> Vec<String> {
    let inner = |ty| of(ty, errors);
    let mut values = match ty {
        Type::Path(named) => of_path(&named.path, errors).unwrap_or_else(|| list(&[DEFAULT])),
        Type::Array(array) => {
            let length = spell(&array.len);
            inner(&array.elem).iter().map(|value| format!("[{value}; {length}]")).collect()
        }
        Type::Slice(slice) => {
            wrap(&["Vec::leak(Vec::new())"], &["Vec::leak(vec![$])"], inner(&slice.elem))
        }
        Type::Reference(reference) => match &*reference.elem {
            Type::Slice(_) => inner(&reference.elem),
            Type::Path(to) if to.path.is_ident("str") && reference.mutability.is_none() => {
                inner(&reference.elem)
            }
            to => wrap(&[], &["Box::leak(Box::new($))"], inner(to)),
        },
        Type::Tuple(tuple) => tuples(tuple.elems.iter().map(inner)),
        Type::ImplTrait(opaque) => match opaque.bounds.iter().find_map(iterator_item) {
            Some(item) => wrap(&["::std::iter::empty()"], &["::std::iter::once($)"], inner(item)),
            None => Vec::new(),
        },
        Type::Never(_) => Vec::new(),
        _ => list(&[DEFAULT]),
    };
    values.truncate(MOST);
    values
}

fn of_path(path: &Path, errors: &[String]) -> Option<Vec<String>> {
    let last = path.segments.last()?;
    let name = last.ident.to_string();
    if let Some(values) = scalars(&name, path.get_ident().is_some()) {
        return Some(list(values));
    }
    let types: Vec<&Type> = arguments(last)
        .filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
        .collect();
    let only_types = types.len() == arguments(last).count();
    let inner = |ty| of(ty, errors);
    let empty = format!("{name}::new()");
    let [collect, new, from] =
        ["from_iter([$])", "new($)", "from($)"].map(|f| format!("{name}::{f}"));
    Some(match (name.as_str(), &types[..]) {
        ("NonZero", [Type::Path(int), ..])
            if int.path.get_ident().is_some_and(|int| is_integer(&int.to_string(), "u")) =>
        {
            list(&NONZERO[..1])
        }
        ("NonZero", [_, ..]) => list(&NONZERO),
        ("Result", _) => {
            let fine = types.first().map_or_else(|| list(&[DEFAULT]), |ty| inner(ty));
            [wrap(&[], &["Ok($)"], fine), wrap(&[], &["Err($)"], errors.to_vec())].concat()
        }
        ("Option", [ty, ..]) => wrap(&["None"], &["Some($)"], inner(ty)),
        ("Vec", [ty, ..]) => wrap(&["vec![]"], &["vec![$]"], inner(ty)),
        ("Cow", [ty, ..]) => {
            wrap(&[], &["Cow::Borrowed($)", "Cow::Owned($.to_owned())"], inner(ty))
        }
        ("Box" | "Cell" | "RefCell" | "Arc" | "Rc" | "Mutex", [ty]) if only_types => {
            wrap(&[], &[&new], inner(ty))
        }
        ("BinaryHeap" | "BTreeSet" | "HashSet" | "LinkedList" | "VecDeque", [ty]) if only_types => {
            wrap(&[&empty], &[&collect], inner(ty))
        }
        ("BTreeMap" | "HashMap", [key, value]) if only_types => {
            wrap(&[&empty], &[&collect], tuples([inner(key), inner(value)].into_iter()))
        }
        (_, [ty]) => wrap(&[&empty], &[&collect, &new, &from], inner(ty)),
        _ => return None,
    })
}

/// With `bare`, the name stands without a path or arguments.
fn scalars(name: &str, bare: bool) -> Option<&'static [&'static str]> {
    Some(match name {
        "HttpResponse" => &["HttpResponse::Ok().finish()"],
        _ if is_integer(name, "NonZeroI") => &NONZERO,
        _ if is_integer(name, "NonZeroU") => &NONZERO[..1],
        _ if !bare => return None,
        "bool" => &["true", "false"],
        "String" => &["String::new()", "\"xyzzy\".into()"],
        "str" => &["\"\"", "\"xyzzy\""],
        "f32" | "f64" => &["0.0", "1.0", "-1.0"],
        _ if is_integer(name, "u") => &["0", "1"],
        _ if is_integer(name, "i") => &["0", "1", "-1"],
        _ => return None,
    })
}

fn is_integer(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|width| WIDTHS.contains(&width))
}

fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    match &segment.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    }
    .into_iter()
    .flatten()
}

fn iterator_item(bound: &TypeParamBound) -> Option<&Type> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    let last = bound.path.segments.last().filter(|last| last.ident == "Iterator")?;
    match arguments(last).next()? {
        GenericArgument::AssocType(item) if item.ident == "Item" => Some(&item.ty),
        _ => None,
    }
}

fn list(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}

/// `first`, then each of `values` in the place of `$` in each of `forms`.
fn wrap(first: &[&str], forms: &[&str], values: Vec<String>) -> Vec<String> {
    let wrapped = values.iter().flat_map(|value| forms.iter().map(|form| form.replace('$', value)));
    list(first).into_iter().chain(wrapped).collect()
}

fn tuples(members: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let mut rows = vec![String::new()];
    for (index, values) in members.enumerate() {
        let comma = if index == 0 { "" } else { ", " };
        let longer =
            rows.iter().flat_map(|row| values.iter().map(move |v| [row, comma, v].concat()));
        rows = longer.take(MOST).collect();
    }
    wrap(&[], &["($)"], rows)
}

#[cfg(test)]
mod tests {
    fn values(ty: &str) -> Vec<String> {
        super::of(&syn::parse_str(ty).unwrap(), &["Oops".to_owned()])
    }

    #[test]
    fn builds_values_from_the_inside_out() {
        assert_eq!(values("io::Result<()>"), ["Ok(())", "Err(Oops)"]);
        assert_eq!(values("Option<&str>"), ["None", "Some(\"\")", "Some(\"xyzzy\")"]);
        assert_eq!(values("(bool, T)")[1], "(false, Default::default())");
        assert_eq!(values("[u8; N]"), ["[0; N]", "[1; N]"]);
        assert_eq!(
            values("HashMap<u8, ()>")[..2],
            ["HashMap::new()", "HashMap::from_iter([(0, ())])"]
        );
        assert_eq!(
            values("Own<()>")[1..],
            ["Own::from_iter([()])", "Own::new(())", "Own::from(())"]
        );
        assert_eq!(values("impl Fn()"), [""; 0]);
    }

    #[test]
    fn a_long_tuple_has_a_bounded_number_of_values() {
        assert_eq!(values(&format!("({})", "i8,".repeat(40))).len(), super::MOST);
    }

    #[test]
    fn knows_the_types_that_cargo_mutants_knows() {
        let (one, both) =
            ("1.try_into().unwrap()", "1.try_into().unwrap() (-1).try_into().unwrap()");
        for (ty, expected) in [
            ("!", ""),
            ("NonZero<u8>", one),
            ("NonZero<i8>", both),
            ("num::NonZeroUsize", one),
            ("NonZeroI8", both),
            ("web::HttpResponse", "HttpResponse::Ok().finish()"),
            ("String", "String::new() \"xyzzy\".into()"),
            ("f32", "0.0 1.0 -1.0"),
            ("own::bool", "Default::default()"),
            ("Rc<()>", "Rc::new(())"),
            ("HashSet<()>", "HashSet::new() HashSet::from_iter([()])"),
            ("HashMap<'a, (), ()>", "Default::default()"),
            ("impl iter::Iterator<Item = ()>", "::std::iter::empty() ::std::iter::once(())"),
            ("impl Stream<Item = ()>", ""),
            ("impl Iterator<Other = ()>", ""),
        ] {
            assert_eq!(values(ty).join(" "), expected, "{ty}");
        }
        assert_eq!(["Rc<'a, ()>", "HashSet<'a, ()>"].map(|ty| values(ty).len()), [4, 4]);
        assert_eq!(values(&format!("Option<({})>", "i8,".repeat(10))).len(), super::MOST);
    }
}
