//! Finds the expressions among the tokens of a macro call.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Macro, Pat, Token};

/// The expressions that a macro call takes, in source order and with their real spans. It is empty
/// if the arguments are not expressions.
pub fn macro_exprs(call: &Macro) -> Vec<Expr> {
    let tokens = call.tokens.clone();
    let exprs = match super::last_name(&call.path).as_str() {
        "matches" | "assert_matches" | "debug_assert_matches" => scrutinee_and_guard.parse2(tokens),
        "json" => json_value(tokens),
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

fn json_value(tokens: TokenStream) -> syn::Result<Vec<Expr>> {
    let mut exprs = Vec::new();
    (|input: ParseStream| json_into(input, &mut exprs)).parse2(tokens)?;
    Ok(exprs)
}

/// Reads values and keys, with the commas and colons between them.
fn json_into(input: ParseStream, exprs: &mut Vec<Expr>) -> syn::Result<()> {
    while let Some((tree, _)) = input.cursor().token_tree() {
        match tree {
            TokenTree::Group(group) if group.delimiter() != Delimiter::Parenthesis => {
                input.parse::<TokenTree>()?;
                exprs.extend(json_value(group.stream())?);
            }
            TokenTree::Ident(word) if word == "null" => drop(input.parse::<TokenTree>()?),
            _ => exprs.push(input.parse()?),
        }
        if !input.is_empty() && input.parse::<Option<Token![:]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}
