//! The statements of a test.

use super::{literal, value};
use crate::suggest::api::{Scope, Ty};
use crate::suggest::calls::{Form, Pass};
use crate::suggest::subject::Subject;
use crate::suggest::text;
use crate::suggest::tree::{Literal, Tree};
use std::collections::BTreeSet;
use syn::Expr;

/// A longer assertion reads better with names for its parts.
const LONGEST_LINE: usize = 72;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Style {
    Inline,
    /// The project's values get names.
    Named,
    /// Each value gets a name and a type, for where rustc needs that.
    Typed,
}

/// Its text has marked paths.
pub struct Body<'a> {
    pub statements: Vec<String>,
    pub traits: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    /// Where it may stand.
    pub scope: Scope,
    subject: &'a Subject<'a>,
    style: Style,
    variables: Vec<String>,
    /// The names of the items that it uses.
    items: Vec<String>,
}

impl<'a> Body<'a> {
    /// Asserts that `tree` gives what prints as `debug`.
    pub fn test(subject: &'a Subject, tree: &Tree, debug: &str, style: Style) -> Body<'a> {
        let mut body = Body::call(subject, tree, style);
        let (actual, ty) =
            (body.statements.pop().unwrap_or_default(), &subject.catalog.calls[tree.call].gives);
        let is_long = |it: &str| short(it).chars().count() > LONGEST_LINE;
        let mut assertion = body.assertion(&actual, ty, debug);
        if is_long(&assertion) && style == Style::Inline {
            return Body::test(subject, tree, debug, Style::Named);
        }
        // What borrows from a temporary cannot have a name.
        let may_borrow = subject.api.may_borrow(ty);
        if is_long(&assertion) && !is_long(&body.assertion("result", ty, debug)) && !may_borrow {
            let name = body.bind(actual, ty, Pass::Move, false);
            assertion = body.assertion(&name, ty, debug);
        }
        body.statements.push(assertion);
        body
    }

    /// Its last statement is the value of `tree`.
    pub fn call(subject: &'a Subject, tree: &Tree, style: Style) -> Body<'a> {
        let calls = || tree.nodes().into_iter().map(|it| &subject.catalog.calls[it.call]);
        let mut body = Body {
            statements: BTreeSet::from_iter(calls().filter_map(|it| it.setup.clone()))
                .into_iter()
                .collect(),
            traits: calls().filter_map(|it| it.import.clone()).collect(),
            attributes: calls().flat_map(|it| it.attributes.clone()).collect(),
            scope: subject.api.innermost(calls().map(|it| it.scope)),
            variables: Vec::new(),
            items: calls()
                .flat_map(|it| text::paths(&it.text))
                .flat_map(|it| it.1.rsplit("::").next())
                .map(String::from)
                .collect(),
            subject,
            style,
        };
        let value = body.expression(tree, false);
        body.statements.push(value);
        body
    }

    fn assertion(&self, actual: &str, ty: &Ty, debug: &str) -> String {
        let (api, operand) = (&self.subject.api, wrapped(actual, true));
        let is_visible =
            |it: &String| text::paths(it).all(|(scope, _)| api.sees(self.scope, scope));
        match debug {
            "true" if ty.is("bool") => format!("assert!({actual});"),
            "false"
                if ty.is("bool") && actual.matches(" == ").count() == 1 && operand != actual =>
            {
                format!("assert!({});", actual.replace(" == ", " != "))
            }
            "false" if ty.is("bool") => format!("assert!(!{operand});"),
            "NaN" if ty.is_float() => format!("assert!({operand}.is_nan());"),
            "[]" if ty.is("Vec") => format!("assert!({operand}.is_empty());"),
            // The last digits of a float are no part of its behaviour.
            _ if let Some(number) =
                debug.parse::<f64>().ok().filter(|_| ty.is_float() && debug.len() > 8) =>
            {
                let size = number.abs().max(1.0).log10().floor() as i32;
                let near: f64 = format!("{number:.*e}", if number.abs() < 1.0 { 5 } else { 6 })
                    .parse()
                    .unwrap_or(number);
                let sign = if near < 0.0 { '+' } else { '-' };
                format!("assert!(({operand} {sign} {:?}).abs() < 1e{});", near.abs(), size - 6)
            }
            _ => match value::expected(api, ty, debug).filter(is_visible) {
                Some(expected) => format!("assert_eq!({actual}, {expected});"),
                None => format!(
                    "assert_eq!(format!(\"{{:?}}\", {actual}), {});",
                    literal::string(debug)
                ),
            },
        }
    }

    /// With `is_inner`, it is part of a value that has a name already.
    fn expression(&mut self, tree: &Tree, is_inner: bool) -> String {
        let calls = &self.subject.catalog.calls;
        let call = &calls[tree.call];
        if tree.literal != Literal::None {
            return literal::literal(&tree.literal, &call.gives, false);
        }
        let mut args = Vec::new();
        for (at, arg) in tree.args.iter().enumerate() {
            let (inner, pass) = (&calls[arg.call], call.holes[at.min(call.holes.len() - 1)].1);
            // `&[]` and `None` do not say what they might have held.
            let is_vague = |it: &&Tree| {
                it.args.is_empty() && matches!(&calls[it.call].text[..], "vec![$0]" | "None")
            };
            let is_open = call.is_generic || (pass == Pass::BorrowMut && call.changes.is_some());
            let needs_type = is_open && inner.gives.is_std() && arg.nodes().iter().any(is_vague);
            let is_named = match self.style {
                _ if pass == Pass::BorrowMut || needs_type => true,
                // It must outlive the statement that names what borrows from it.
                _ if is_inner
                    && pass == Pass::Borrow
                    && self.subject.api.may_borrow(&call.gives) =>
                {
                    arg.literal == Literal::None
                }
                Style::Inline => false,
                Style::Named => !is_inner && inner.gives.def().is_some() && !arg.args.is_empty(),
                Style::Typed => !matches!(inner.form, Form::Text | Form::Char),
            };
            let value = self.expression(arg, is_inner || is_named);
            args.push(if is_named {
                self.bind(value, &inner.gives, pass, needs_type)
            } else {
                value
            });
        }
        if call.form == Form::List {
            // Arrays of bytes differ in their types.
            if let (Some(first), Some(arg)) =
                (args.first_mut().filter(|it| it.starts_with("b\"")), tree.args.first())
                && arg.literal != Literal::None
            {
                *first = format!("&{first}[..]");
            }
            return format!("vec![{}]", args.join(", "));
        }
        if let (Ty::Ref(_) | Ty::Mut(_), Some(prefix), [list]) =
            (&call.gives, call.text.strip_suffix("$0[..]"), &args[..])
        {
            let bytes = list.strip_suffix(".to_vec()").filter(|_| prefix == "&").map(String::from);
            return bytes.unwrap_or_else(|| {
                format!("{prefix}{}", list.strip_prefix("vec!").unwrap_or(list))
            });
        }
        let is_operator =
            wrapped(&text::fill(&call.text, |_, _| "a".into()), true).starts_with('(');
        let filled = text::fill(&call.text, |at, is_receiver| {
            let (arg, ty) = (&tree.args[at], &calls[tree.args[at].call].gives);
            let is_default = ty.is("i32") || ty.is("f64");
            let is_typed = (is_receiver && call.name.is_some()) || (call.is_generic && !is_default);
            match &arg.literal {
                it if *it != Literal::None && is_typed && !self.variables.contains(&args[at]) => {
                    wrapped(&literal::literal(it, ty, true), is_receiver)
                }
                _ if is_receiver || is_operator => wrapped(&args[at], is_receiver),
                _ => args[at].clone(),
            }
        });
        let Some(changed) = call.changes else { return filled };
        self.statements.push(filled + ";");
        args.swap_remove(changed)
    }

    fn bind(&mut self, value: String, ty: &Ty, pass: Pass, needs_type: bool) -> String {
        if self.variables.contains(&value) {
            return value;
        }
        let api = &self.subject.api;
        let noun =
            Some(api.noun(ty))
                .map(|it| {
                    if it.len() > 14 {
                        it.rsplit('_').next().unwrap_or_default().into()
                    } else {
                        it
                    }
                })
                .filter(|it| syn::parse_str::<syn::Ident>(it).is_ok())
                .unwrap_or("value".into());
        // A variable must not hide a function that the test calls.
        let is_free = |name: &String| !self.variables.contains(name) && !self.items.contains(name);
        let numbered = (2..).map(|it| format!("{noun}{it}"));
        let name = [noun.clone(), format!("other_{noun}")]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        let needs_type = needs_type || self.style == Style::Typed;
        let annotation =
            api.spell(ty).filter(|_| needs_type).map(|it| format!(": {it}")).unwrap_or_default();
        let mutable = if pass == Pass::BorrowMut { "mut " } else { "" };
        self.statements.push(format!("let {mutable}{name}{annotation} = {value};"));
        self.variables.push(name.clone());
        name
    }
}

/// With each path as its last word.
pub fn short(code: &str) -> String {
    text::spell(code, |path| path.rsplit("::").next().unwrap_or(path).into())
}

/// In parentheses, if an operator would take it apart. A `.` binds more tightly than any other.
fn wrapped(code: &str, is_receiver: bool) -> String {
    match syn::parse_str(&short(code)) {
        Ok(Expr::Binary(_) | Expr::Range(_) | Expr::Closure(_)) => format!("({code})"),
        Ok(Expr::Unary(_) | Expr::Reference(_)) if is_receiver => format!("({code})"),
        _ => code.into(),
    }
}
