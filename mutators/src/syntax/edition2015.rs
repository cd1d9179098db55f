//! Rewrites what only edition 2015 allows into what syn parses. Every token keeps its span.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

pub fn modernize(tokens: TokenStream) -> TokenStream {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut out: Vec<TokenTree> = Vec::with_capacity(trees.len());
    // Between `fn NAME` and its parameters: how many `<` are open.
    let mut signature: Option<isize> = None;
    for (index, tree) in trees.iter().enumerate() {
        let rest = &trees[index + 1..];
        signature = signature.map(|open| open + angle(out.last(), tree));
        match tree {
            TokenTree::Group(group) => {
                let mut inside = modernize(group.stream());
                if signature.take_if(|open| *open == 0).is_some() {
                    inside = name_parameters(inside);
                }
                let mut rewritten = Group::new(group.delimiter(), inside);
                rewritten.set_span(group.span());
                out.push(rewritten.into());
            }
            TokenTree::Ident(word) if is_plain_name(word, rest.first()) => {
                out.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            TokenTree::Ident(word) => {
                if word == "fn" && matches!(rest.first(), Some(TokenTree::Ident(_))) {
                    signature = Some(0);
                } else if let Some(start) = bare_closure_type(&out, word, rest) {
                    let span = out.get(start).unwrap_or(tree).span();
                    out.insert(start, Ident::new("dyn", span).into());
                }
                out.push(tree.clone());
            }
            _ => out.push(tree.clone()),
        }
    }
    out.into_iter().collect()
}

fn is(tree: Option<&TokenTree>, texts: &[&str]) -> bool {
    match tree {
        Some(TokenTree::Ident(word)) => texts.iter().any(|text| word == text),
        Some(TokenTree::Punct(mark)) => texts.iter().any(|text| text.chars().eq([mark.as_char()])),
        _ => false,
    }
}

/// How `tree` changes the number of open `<`.
fn angle(previous: Option<&TokenTree>, tree: &TokenTree) -> isize {
    isize::from(is(Some(tree), &["<"]))
        - isize::from(is(Some(tree), &[">"]) && !is(previous, &["-"]))
}

/// A later edition's keyword, used as a name.
fn is_plain_name(word: &Ident, next: Option<&TokenTree>) -> bool {
    let starts_bound = matches!(next, Some(TokenTree::Ident(_))) && !is(next, &["as", "in"]);
    ["async", "await", "try"].iter().any(|name| word == name)
        || (word == "dyn" && !starts_bound && !is(next, &["'"]))
}

/// Where `dyn` belongs in `before`, if `word` starts a type such as the one in `Box<Fn(u8)>`.
fn bare_closure_type(before: &[TokenTree], word: &Ident, rest: &[TokenTree]) -> Option<usize> {
    let Some(TokenTree::Group(arguments)) = rest.first() else { return None };
    if arguments.delimiter() != Delimiter::Parenthesis
        || !["Fn", "FnMut", "FnOnce"].iter().any(|name| word == name)
    {
        return None;
    }
    let at = |index: usize, back: usize| before.get(index.checked_sub(back)?);
    let mut start = before.len();
    while is(at(start, 1), &[":"]) && is(at(start, 2), &[":"]) {
        start -= if is(at(start, 3), &["std", "core", "ops"]) { 3 } else { 2 };
    }
    if is(at(start, 1), &[">"]) {
        start -= (1..32).find(|&back| is(at(start, back), &["for"])).unwrap_or(0);
    }
    let previous = at(start, 1);
    let in_type = is(previous, &["<", "&", "mut", "const", "for", "as"])
        || is(at(start, 2), &["'"])
        || (is(previous, &["="]) && before.iter().rev().take(16).any(|t| is(Some(t), &["type"])))
        || (is(rest.get(1), &["-", "+"]) && (previous.is_none() || is(previous, &[","])));
    (in_type && !is(previous, &["+", "dyn", "impl"])).then_some(start)
}

/// Gives `_:` to each parameter that is only a type, as trait methods could have them.
fn name_parameters(list: TokenStream) -> TokenStream {
    let trees: Vec<TokenTree> = list.into_iter().collect();
    let (mut open, mut previous) = (0, None);
    let mut out = TokenStream::new();
    let ends_parameter = |tree: &TokenTree| {
        open += angle(previous.as_ref(), tree);
        previous = Some(tree.clone());
        open == 0 && is(Some(tree), &[","])
    };
    for parameter in trees.split_inclusive(ends_parameter) {
        let named = parameter.iter().any(|tree| is(Some(tree), &["self", "."]))
            || parameter
                .chunk_by(|a, b| is(Some(a), &[":"]) && is(Some(b), &[":"]))
                .any(|colons| colons.len() % 2 == 1 && is(colons.first(), &[":"]));
        if !named {
            let span = parameter[0].span();
            let mut colon = Punct::new(':', Spacing::Alone);
            colon.set_span(span);
            out.extend([TokenTree::from(Ident::new("_", span)), colon.into()]);
        }
        out.extend(parameter.iter().cloned());
    }
    out
}
