//! What attributes say about the code that they stand on.

use super::last_name;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ImplItem, Item, Meta, Stmt, Token, TraitItem};

/// Attribute macros that make a test, apart from `test` and those that end in `_test`.
const TEST_MAKERS: [&str; 6] =
    ["bench", "proptest", "quickcheck", "rstest", "test_case", "test_matrix"];

/// Whether only tests have this code: it is a test, or its `cfg` cannot hold without `test`.
pub fn is_test_code(attributes: &[Attribute]) -> bool {
    let is_gate = |meta: &Meta| meta.path().is_ident("cfg") && entries(meta).iter().any(needs_test);
    is_test(attributes) || attributes.iter().any(|attribute| is_gate(&attribute.meta))
}

/// Whether the function is a test: `#[test]`, `#[tokio::test]`, `#[rstest]` and their like.
pub fn is_test(attributes: &[Attribute]) -> bool {
    let makes_test = |meta: &Meta| {
        let name = last_name(meta.path());
        name == "test"
            || (name.ends_with("_test") && !name.ends_with("for_test"))
            || TEST_MAKERS.contains(&name.as_str())
    };
    attributes.iter().any(|attribute| may_apply(&attribute.meta, &makes_test))
}

/// Whether `mutants::skip` is among the attributes, behind whatever predicate.
pub fn is_skipped(attributes: &[Attribute]) -> bool {
    let skips =
        |meta: &Meta| meta.path().segments.iter().map(|it| &it.ident).eq(&["mutants", "skip"]);
    attributes.iter().any(|attribute| may_apply(&attribute.meta, &skips))
}

/// Whether `wanted` holds for the attribute, or for one that it gives through `cfg_attr`.
fn may_apply(meta: &Meta, wanted: &dyn Fn(&Meta) -> bool) -> bool {
    match meta.path().is_ident("cfg_attr") {
        true => entries(meta).iter().skip(1).any(|inner| may_apply(inner, wanted)),
        false => wanted(meta),
    }
}

/// The predicate under which an attribute keeps its code, if it ever removes it.
pub(crate) fn condition(meta: &Meta) -> Option<String> {
    let list = meta.require_list().ok()?;
    if list.path.is_ident("cfg") {
        return Some(list.tokens.to_string());
    }
    let parts = list.path.is_ident("cfg_attr").then(|| entries(meta))?;
    let inner: Vec<String> = parts.iter().skip(1).filter_map(condition).collect();
    let applies = parts.first()?.to_token_stream();
    (!inner.is_empty()).then(|| format!("any(not({applies}), all({}))", inner.join(", ")))
}

fn needs_test(predicate: &Meta) -> bool {
    let parts = entries(predicate);
    match last_name(predicate.path()).as_str() {
        "test" | "doctest" => matches!(predicate, Meta::Path(_)),
        "all" => parts.iter().any(needs_test),
        "any" => !parts.is_empty() && parts.iter().all(needs_test),
        _ => false,
    }
}

/// The `a` and the `b(c)` of `name(a, b(c))`.
pub(crate) fn entries(meta: &Meta) -> Vec<Meta> {
    // `true` and `false` are predicates, but no paths.
    let entry = |input: syn::parse::ParseStream| match input.parse::<Option<syn::LitBool>>()? {
        Some(value) => Ok(Meta::Path(value.token().into())),
        None => input.parse(),
    };
    let list = |input: syn::parse::ParseStream| {
        Punctuated::<Meta, Token![,]>::parse_terminated_with(input, entry)
    };
    let entries = meta.require_list().and_then(|inside| inside.parse_args_with(list));
    entries.map(Vec::from_iter).unwrap_or_default()
}

/// A node of the syntax tree that attributes can stand on.
pub trait Attributed {
    fn attributes(&self) -> &[Attribute];
}

macro_rules! attributed {
    ($($node:ident: $($variant:ident)*;)*) => {$(
        impl Attributed for $node {
            fn attributes(&self) -> &[Attribute] {
                match self {
                    $($node::$variant(node) => &node.attrs,)*
                    _ => &[],
                }
            }
        }
    )*};
}

attributed! {
    Item: Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait TraitAlias Type
        Union Use;
    ImplItem: Const Fn Macro Type;
    TraitItem: Const Fn Macro Type;
    Expr: Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        Group If Index Infer Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference
        Repeat Return Struct Try TryBlock Tuple Unary Unsafe While Yield;
}

impl Attributed for Stmt {
    fn attributes(&self) -> &[Attribute] {
        match self {
            Stmt::Local(local) => &local.attrs,
            Stmt::Macro(call) => &call.attrs,
            Stmt::Item(item) => item.attributes(),
            Stmt::Expr(expr, _) => leftmost(expr).attributes(),
        }
    }
}

/// syn hangs the attributes of the statement `a += b` on `a`.
fn leftmost(expr: &Expr) -> &Expr {
    match expr {
        Expr::Assign(assignment) => leftmost(&assignment.left),
        Expr::Binary(binary) => leftmost(&binary.left),
        Expr::Cast(cast) => leftmost(&cast.expr),
        _ => expr,
    }
}

#[test]
fn test_code_is_what_no_build_without_tests_has() {
    let is_test_code = |head: &str| {
        is_test_code(&syn::parse_str::<syn::ItemFn>(&format!("{head} fn f() {{}}")).unwrap().attrs)
    };
    for head in [
        "#[tokio::test(flavor = \"a\")]",
        "#[test_case(1)]",
        "#[cfg_attr(not(wasm), test)]",
        "#[wasm_bindgen_test]",
        "#[cfg(test,)]",
        "#[cfg(all(not(a), feature = \"b\", true, all(test, unix)))]",
        "#[cfg(any(all(test, a), doctest))]",
    ] {
        assert!(is_test_code(head), "{head}");
    }
    for head in [
        "#[latest]",
        "#[visible_for_test]",
        "#[allow(test)]",
        "#[cfg(not(test))]",
        "#[cfg(any(test, a))]",
        "#[cfg(any())]",
        "#[cfg(all(unix, any(a, test, b)))]",
        "#[cfg(feature = \"test\")]",
        "#[cfg_attr(test, derive(A))]",
    ] {
        assert!(!is_test_code(head), "{head}");
    }
}
