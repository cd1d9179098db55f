//! The calls of the project's functions and methods.

use super::{Call, Pass, traits};
use crate::suggest::api::{Api, Context, Function, Impl, Kind, Owner, Target, Ty};
use crate::suggest::text;
use quote::ToTokens;
use syn::{FnArg, ReturnType, Type, TypeParamBound};

pub fn calls(api: &Api, index: usize) -> Vec<Call> {
    let function = &api.functions[index];
    let impls: Vec<Option<&Impl>> = match function.owner {
        Owner::Free(_) => vec![None],
        Owner::Impl(it) => api.impls.get(it).into_iter().map(Some).collect(),
        Owner::Trait(def) => {
            let is_of = |it: &&Impl| it.trait_name().as_ref() == Some(&api.defs[def].name);
            api.impls.iter().filter(is_of).take(3).map(Some).collect()
        }
    };
    let mut calls: Vec<_> =
        impls.into_iter().filter_map(|it| of(api, function, it)).flatten().collect();
    for call in &mut calls {
        call.function = Some(index);
        call.scope = function.visible;
        call.attributes = function.attributes.clone();
        call.builds = !call.gives.is_std();
    }
    calls
}

/// A function's parameters, as holes and as the text of its arguments.
pub struct Params {
    pub holes: Vec<(Ty, Pass)>,
    pub args: Vec<String>,
    pub has_receiver: bool,
}

impl Params {
    /// `$0.name($1, …)`.
    pub fn method(&self, name: &str) -> String {
        format!("$0.{name}({})", self.args[1..].join(", "))
    }

    fn add(&mut self, ty: Ty) {
        let (prefix, hole) = match ty {
            Ty::Ref(inner) if !inner.is_unsized() => ("&", (*inner, Pass::Borrow)),
            Ty::Mut(inner) => match *inner {
                Ty::Slice(item) => ("&mut ", (item.listed(), Pass::BorrowMut)),
                inner => ("&mut ", (inner, Pass::BorrowMut)),
            },
            ty => ("", (ty, Pass::Move)),
        };
        self.args.push(format!("{prefix}${}", self.holes.len()));
        self.holes.push(hole);
    }
}

fn of(api: &Api, function: &Function, owner: Option<&Impl>) -> Option<Vec<Call>> {
    let mut context =
        owner.map_or(Some(Context::new(api, function.module)), |it| Context::of_impl(api, it))?;
    let (own_type, name) = (context.params.get("Self").cloned(), &function.name);
    let label = own_type
        .as_ref()
        .filter(|it| it.def().is_some())
        .map(|it| api.noun(it) + "_")
        .unwrap_or_default();
    let Some(signature) = &function.signature else {
        let (path, ty) = constant(&context, function, owner)?;
        let name = Some(label + &text::snake_case(name));
        return Some(vec![Call { name, ..Call::taking(path, [], ty) }]);
    };
    if signature.unsafety.is_some() || signature.asyncness.is_some() || name == "main" {
        return None;
    }
    let implemented = owner.and_then(|it| traits::Implemented::of(&context, it));
    context.module = function.module;
    context.choose(&signature.generics);
    if let Some(calls) = implemented.as_ref().and_then(|it| it.instead(&context, function, &label))
    {
        return Some(calls);
    }
    let mut params = Params {
        holes: Vec::new(),
        args: Vec::new(),
        has_receiver: signature.receiver().is_some(),
    };
    for input in &signature.inputs {
        params.add(context.read(match input {
            FnArg::Receiver(it) => &it.ty,
            FnArg::Typed(it) => &it.ty,
        })?);
    }
    let (inputs, args) = (signature.inputs.to_token_stream().to_string(), params.args.join(", "));
    // What no argument tells must be spelled out.
    let mut generics = signature.generics.type_params().map(|it| it.ident.to_string());
    let bounds = signature.generics.to_token_stream().to_string()
        + &signature.generics.where_clause.to_token_stream().to_string();
    let is_told = |it: String| {
        inputs.split(|it: char| !it.is_alphanumeric()).any(|word| word == it)
            || bounds.contains(&format!("= {it}"))
            || bounds.contains(&format!("-> {it}"))
    };
    let mut callee = name.clone();
    if !generics.all(is_told) {
        let types = signature
            .generics
            .type_params()
            .map(|it| api.spell(&context.params[&it.ident.to_string()]));
        callee += &format!("::<{}>", types.collect::<Option<Vec<_>>>()?.join(", "));
    }
    let special = implemented.as_ref().and_then(|it| it.spell(api, name, &params));
    let import =
        implemented.as_ref().filter(|_| special.is_none()).and_then(|it| it.import.clone());
    let text = match (special, &own_type, function.owner) {
        (Some(text), ..) => text,
        _ if params.has_receiver => params.method(&callee),
        (_, Some(ty), _) => format!("{}::{callee}({args})", api.spell_exact(ty)?),
        (_, None, Owner::Free(def)) => {
            format!("{}{}({args})", api.path(def)?, &callee[name.len()..])
        }
        _ => return None,
    };
    let call = Call {
        import,
        name: Some(label + &text::snake_case(if name == "from_str" { "parse" } else { name })),
        is_generic: !signature.generics.params.is_empty()
            || inputs.contains("impl ")
            || implemented.as_ref().is_some_and(|it| !it.args.is_empty()),
        ..Call::new(text, params.holes, Ty::UNIT)
    };
    Some(with_results(&context, call, &signature.output))
}

fn constant(context: &Context, function: &Function, owner: Option<&Impl>) -> Option<(String, Ty)> {
    if let Owner::Free(def) = function.owner {
        let Kind::Constant(ty) = &context.api.defs[def].kind else { return None };
        return Some((context.api.path(def)?, context.read(ty)?));
    }
    let ty =
        owner.filter(|it| it.item.trait_.is_none())?.item.items.iter().find_map(|it| match it {
            syn::ImplItem::Const(it) if it.ident == function.name => context.read(&it.ty),
            _ => None,
        })?;
    Some((
        format!("{}::{}", context.api.spell_exact(context.params.get("Self")?)?, function.name),
        ty,
    ))
}

/// The call for its result, and once more for each argument that it may change.
fn with_results(context: &Context, call: Call, output: &ReturnType) -> Vec<Call> {
    let (text, result) = result(context, &call.text, output);
    let changed = (0..call.holes.len()).filter(|&at| call.holes[at].1 == Pass::BorrowMut);
    let statement = |at: usize| {
        let text = match result.foreign() {
            Some(("Result", _)) => format!("{}.unwrap()", call.text),
            _ if result == Ty::UNIT
                || matches!(result, Ty::Mut(_))
                || result.is_scalar()
                || result.is("Option") =>
            {
                call.text.clone()
            }
            _ => format!("let _ = {}", call.text),
        };
        Call { text, changes: Some(at), gives: call.holes[at].0.clone(), cost: 25, ..call.clone() }
    };
    let mut calls: Vec<_> = changed.map(statement).collect();
    let is_builder = matches!(&result, Ty::Mut(it) if calls.iter().any(|call| call.gives == **it));
    if result != Ty::UNIT && !is_builder {
        calls.push(Call { text, gives: result, ..call });
    }
    calls
}

/// A result whose type has no name is turned into one that has.
fn result(context: &Context, call: &str, output: &ReturnType) -> (String, Ty) {
    let written = output.to_token_stream().to_string();
    let is_opaque = written.contains("impl ") || written.contains("dyn ");
    if let Some(ty) = context.result(output).filter(|_| !is_opaque) {
        return (call.into(), ty);
    }
    let bounds = match output {
        ReturnType::Type(_, ty) if let Type::ImplTrait(it) = &**ty => it.bounds.iter().collect(),
        _ => Vec::new(),
    };
    for bound in bounds {
        let TypeParamBound::Trait(bound) = bound else { continue };
        let name = bound.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
        if let Some(item) = context
            .args(&bound.path)
            .and_then(|mut it| it.pop())
            .filter(|_| name.ends_with("Iterator"))
        {
            return (format!("{call}.collect::<Vec<_>>()"), item.listed());
        } else if name == "Display" {
            return (format!("{call}.to_string()"), Ty::plain("String"));
        }
    }
    // `Result<T, Box<dyn Error>>` is common, and its `T` is what counts.
    if let ReturnType::Type(_, ty) = output
        && let Type::Path(path) = &**ty
        && written.contains("Error >")
        && let Some(("Result", [value, _])) = context.read(ty).as_ref().and_then(Ty::foreign)
        && !context
            .api
            .resolve(context.module, &path.path)
            .iter()
            .any(|it| matches!(it, Target::Def(_)))
    {
        return (format!("{call}.ok()"), Ty::of("Option", [value.clone()]));
    }
    (format!("format!(\"{{:?}}\", {call})"), Ty::plain("String"))
}
