//! The ways to look into a value, beside the project's own functions.

use super::{Call, Pass};
use crate::suggest::api::{Api, Context, Kind, Ty};

pub fn on(api: &Api, ty: &Ty) -> Vec<Call> {
    let taken = |text: &str, gives: &Ty| Call {
        builds: !gives.is_std(),
        ..Call::taking(text, [ty.clone()], gives.clone())
    };
    let lent = |text: &str, gives: Ty| Call::new(text, [(ty.clone(), Pass::Borrow)], gives);
    let guarded = |guard, call| Call { guard: Some(guard), ..call };
    // That something is an error says less than which error it is.
    let holds = |guard| guarded(guard, Call { cost: 45, ..lent(guard, Ty::plain("bool")) });
    let has = |ty: &Ty, name| ty.def().is_none_or(|def| api.implements(def, name));
    let mut calls = match (ty, ty.foreign()) {
        (_, Some(("Result", [value, error]))) => vec![
            guarded(
                "$0.is_ok()",
                taken(if has(error, "Debug") { "$0.unwrap()" } else { "$0.ok().unwrap()" }, value),
            ),
            guarded(
                "$0.is_err()",
                taken(
                    if has(value, "Debug") { "$0.unwrap_err()" } else { "$0.err().unwrap()" },
                    error,
                ),
            ),
            holds("$0.is_ok()"),
            holds("$0.is_err()"),
        ],
        (_, Some(("Option", [value]))) if !value.is_scalar() => {
            vec![
                guarded("$0.is_some()", taken("$0.unwrap()", value)),
                holds("$0.is_some()"),
                holds("$0.is_none()"),
            ]
        }
        (_, Some(("Vec", [item]))) if !item.is_std() => vec![
            lent("$0.len()", Ty::plain("usize")),
            guarded("$0.len() > 0", lent("$0[0].clone()", item.clone())),
            guarded("$0.len() > 1", lent("$0[1].clone()", item.clone())),
        ],
        (_, Some(("Box", [value]))) if !value.is_unsized() => vec![taken("*$0", value)],
        (_, Some(("Error", _))) => vec![lent("$0.to_string()", Ty::plain("String"))],
        (_, Some(("HashMap" | "HashSet", _))) => vec![lent("$0.len()", Ty::plain("usize"))],
        (Ty::Tuple(types), _) if !ty.is_std() => {
            types.iter().enumerate().map(|(at, it)| taken(&format!("$0.{at}"), it)).collect()
        }
        (Ty::Ref(value), _) if value.def().is_some() && has(value, "Clone") => {
            vec![taken("$0.clone()", value)]
        }
        _ => own(api, ty).unwrap_or_default(),
    };
    calls.retain(|it| it.gives != Ty::UNIT);
    calls
}

/// Fields, and what a type has from a derive or from `Iterator`.
fn own(api: &Api, ty: &Ty) -> Option<Vec<Call>> {
    let (def, mut calls) = (&api.defs[ty.def()?], Vec::new());
    if let Kind::Struct(it) = &def.kind {
        let context = Context::of_type(api, ty, &it.generics)?;
        for (field, name) in it.fields.iter().zip(it.fields.members()) {
            let text = format!("$0.{}", quote::ToTokens::to_token_stream(&name));
            let call = context.read(&field.ty).map(|gives| Call::taking(text, [ty.clone()], gives));
            calls
                .extend(call.map(|call| Call { scope: api.scope(def.module, &field.vis), ..call }));
        }
    }
    let named = |name: &str, call| Call { name: Some(format!("{}_{name}", api.noun(ty))), ..call };
    let pair = [(ty.clone(), Pass::Borrow), (ty.clone(), Pass::Borrow)];
    for derived in &def.derives {
        calls.push(match derived.as_str() {
            "PartialEq" => named("eq", Call::new("$0 == $1", pair.clone(), Ty::plain("bool"))),
            "PartialOrd" => named("lt", Call::new("$0 < $1", pair.clone(), Ty::plain("bool"))),
            "Hash" => named("hashes_equal", super::traits::hashes_equal(ty)),
            "Clone" => named("clone", Call::new("$0.clone()", [pair[0].clone()], ty.clone())),
            // As of `thiserror` and `derive_more`.
            "Error" | "Display" => named(
                "display",
                Call::new("$0.to_string()", [pair[0].clone()], Ty::plain("String")),
            ),
            _ => continue,
        });
    }
    for it in &api.impls {
        let adapter = match it.trait_name().as_deref() {
            Some("Iterator") => "",
            Some("DoubleEndedIterator") => ".rev()",
            _ => continue,
        };
        let context = Context::of_impl(api, it).filter(|it| it.params.get("Self") == Some(ty));
        if let Some(item) = context.as_ref().and_then(|it| it.params.get("Self::Item")) {
            let text = format!("$0{adapter}.collect::<Vec<_>>()");
            calls.push(Call::taking(text, [ty.clone()], item.clone().listed()));
        }
    }
    Some(calls)
}
