//! The functions by which the search makes each call. They go into the woven crate, in a child of
//! the module that can name them, and each has one line, so that an error names its call.

use crate::suggest::api::{Api, ROOT, Scope};
use crate::suggest::calls::{Call, Form, Pass};
use crate::suggest::subject::Subject;
use crate::suggest::text;
use std::collections::BTreeMap;

pub const MODULE: &str = "__nsmut_calls";

/// Good in every edition, and without the standard prelude.
const HEAD: &str = "extern crate std; extern crate __nsmut; use self::std::{any::Any, format, prelude::v1::*, vec}; \
                    use self::__nsmut::{Args, Code, Made};";

/// What rustc may reject.
#[derive(Clone)]
pub struct Piece {
    /// A function, if it needs one.
    pub item: String,
    /// The statement that hands it to the search.
    pub entry: String,
}

pub fn pieces(Subject { api, catalog, .. }: &Subject) -> BTreeMap<Scope, Vec<Piece>> {
    let mut pieces = BTreeMap::from([(ROOT, Vec::new())]);
    let mut add = |home, item: String, entry| {
        let item = text::spell(&item, |path| {
            if path.starts_with("std::") { format!("self::{path}") } else { path.into() }
        });
        pieces.entry(home).or_default().push(Piece { item, entry });
    };
    for (at, call) in catalog.calls.iter().enumerate() {
        if let Some(body) = body(api, call) {
            add(
                call.home,
                format!("fn call_{at}(args: &mut Args) -> Made {{ {body} }}"),
                format!("code.calls[{at}] = Some(call_{at});"),
            );
        }
    }
    for (name, at) in
        catalog.checked.iter().filter_map(|ty| Some((api.spell(ty)?, catalog.types[ty])))
    {
        let body = format!("Some(format!(\"{{:?}}\", value.downcast_ref::<{name}>()?))");
        let home = api.innermost(text::paths(&name).map(|it| it.0).chain([ROOT]));
        add(
            home,
            format!("fn show_{at}(value: &dyn Any) -> Option<String> {{ {body} }}"),
            format!("code.shows[{at}] = Some(show_{at});"),
        );
    }
    // A child has a higher number than its parent.
    for module in (ROOT + 1..api.modules.len()).rev() {
        if pieces.contains_key(&module) {
            let entry = format!("super::{}::{MODULE}::add(code);", api.modules[module].name);
            pieces
                .entry(api.modules[module].parent)
                .or_default()
                .push(Piece { item: String::new(), entry });
        }
    }
    pieces
}

pub fn file(pieces: &[Piece]) -> String {
    let items = pieces.iter().map(|it| &it.item[..]);
    let entries = pieces.iter().map(|it| &it.entry[..]);
    let lines = [HEAD]
        .into_iter()
        .chain(items)
        .chain(["pub fn add(code: &mut Code) {"])
        .chain(entries)
        .chain(["}"]);
    lines.collect::<Vec<_>>().join("\n")
}

/// Which of `count` pieces stands on a line of their [`file`].
pub fn piece_at(line: usize, count: usize) -> Option<usize> {
    [2, count + 3].into_iter().find_map(|first| line.checked_sub(first).filter(|at| *at < count))
}

fn body(api: &Api, call: &Call) -> Option<String> {
    let gives = api.spell(&call.gives)?;
    let made = |value: &str| format!("let value: {gives} = {value}; Some(Box::new(value))");
    let literal = match call.form {
        Form::Fixed => None,
        Form::List => Some("args.rest()?"),
        Form::Integer(..) => Some("args.integer()? as _"),
        Form::Float => Some("args.float()? as _"),
        Form::Char => Some("self::std::char::from_u32(args.integer()? as u32)?"),
        Form::Text => Some("args.text()?"),
        Form::Bytes => Some("args.bytes()?"),
    };
    if let Some(literal) = literal {
        return Some(made(literal));
    }
    let is_lent = |at: usize| call.holes[at].1 != Pass::Move && call.changes != Some(at);
    let fill = |template: &str| {
        text::fill(
            template,
            |at, _| if is_lent(at) { format!("(*a{at})") } else { format!("a{at}") },
        )
    };
    let mut body = call.import.iter().map(|it| format!("use {it} as _; ")).collect::<String>();
    for (at, (ty, _)) in call.holes.iter().enumerate() {
        let how = if is_lent(at) { "lend" } else { "take" };
        body += &format!("let mut a{at} = args.{how}::<{}>()?; ", api.spell(ty)?);
    }
    body.extend(call.guard.map(|it| format!("if !({}) {{ return None; }} ", fill(it))));
    body.extend(call.setup.clone());
    Some(match call.changes {
        Some(at) => format!("{body}{}; {}", fill(&call.text), made(&format!("a{at}"))),
        None => body + &made(&fill(&call.text)),
    })
}
