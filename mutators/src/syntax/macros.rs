//! Finds the expressions among the tokens of a macro call.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Macro, Pat, Token};

/// The expressions that a macro call takes, in source order and with their real spans. It is empty
/// if the arguments are not expressions.
pub fn macro_exprs(call: &Macro) -> Vec<Expr> {
    let tokens = call.tokens.clone();
    let exprs = match super::last_name(&call.path).as_str() {
        "matches" | "assert_matches" | "debug_assert_matches" => scrutinee_and_guard.parse2(tokens),
        "json" => Json::of(tokens).map(|json| json.exprs),
        _ => arguments.parse2(tokens),
    };
    exprs.unwrap_or_default()
}

/// `a, b`, `x; n` and `"{name}", name = value`.
fn arguments(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut exprs = Vec::new();
    while !input.is_empty() {
        exprs.push(match input.parse()? {
            Expr::Assign(named) if matches!(*named.left, Expr::Path(_)) => *named.right,
            expr => expr,
        });
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(exprs)
}

fn scrutinee_and_guard(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut exprs = vec![input.parse()?];
    input.parse::<Token![,]>()?;
    Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        exprs.push(input.parse()?);
    }
    input.parse::<TokenStream>()?;
    Ok(exprs)
}

/// The inside of a `json!` call.
#[derive(Default)]
pub(crate) struct Json {
    /// The keys, and the values that are neither objects nor arrays.
    exprs: Vec<Expr>,
    /// The first and the last token of each entry of each object and array, its comma included.
    pub entries: Vec<(Span, Span)>,
}

impl Json {
    pub fn of(tokens: TokenStream) -> syn::Result<Json> {
        let mut json = Json::default();
        (|input: ParseStream| json.value(input)).parse2(tokens)?;
        Ok(json)
    }

    fn value(&mut self, input: ParseStream) -> syn::Result<()> {
        match input.cursor().token_tree() {
            Some((TokenTree::Group(group), _)) if group.delimiter() != Delimiter::Parenthesis => {
                input.parse::<TokenTree>()?;
                let Some(last) = group.stream().into_iter().last() else { return Ok(()) };
                (|input: ParseStream| self.list(input, last.span())).parse2(group.stream())?;
            }
            Some((TokenTree::Ident(word), _)) if word == "null" => {
                drop(input.parse::<TokenTree>()?)
            }
            _ => self.exprs.push(input.parse()?),
        }
        Ok(())
    }

    fn list(&mut self, input: ParseStream, last: Span) -> syn::Result<()> {
        while !input.is_empty() {
            let index = self.entries.len();
            self.entries.push((input.span(), last));
            self.value(input)?;
            if input.parse::<Option<Token![:]>>()?.is_some() {
                self.value(input)?;
            }
            if !input.is_empty() {
                self.entries[index].1 = input.parse::<Token![,]>()?.span;
            }
        }
        Ok(())
    }
}
