//! Turns the rules of a `macro_rules!` into tokens that syn can parse. Every token keeps its span.
//!
//! A metavariable becomes a stand-in of its kind, and a repetition becomes one round of itself.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use std::collections::HashMap;

/// A letter that takes the place of `$`, which no identifier may hold.
const DOLLAR: char = 'ᐅ';
const KEYWORDS: &str = "as break const dyn else enum fn for if impl in let match mod move mut pub \
                        ref return static struct trait type unsafe use where while";

/// Spells the stand-ins in `text` as the metavariables that they stand for.
pub fn with_dollars(text: String) -> String {
    if text.contains(DOLLAR) { text.replace(DOLLAR, "$") } else { text }
}

/// `$( … ),*`.
#[derive(Clone, Copy)]
pub struct Repetition {
    pub whole: Span,
    pub parentheses: Span,
}

/// Where the expansions of a macro can differ in more than a name, a type or a literal.
#[derive(Default)]
pub struct Holes {
    pub repetitions: Vec<Repetition>,
    /// The metavariables that stand for code.
    pub code: Vec<Span>,
}

pub struct Rule {
    /// The fragment specifier of each metavariable.
    kinds: HashMap<String, String>,
    /// What follows `=>`.
    pub body: Group,
}

pub fn rules(definition: TokenStream) -> Vec<Rule> {
    let trees = Vec::from_iter(definition);
    let rule = |tokens: &[TokenTree]| {
        let [TokenTree::Group(matcher), _, _, TokenTree::Group(body)] = tokens else { return None };
        let mut kinds = HashMap::from([("crate".to_owned(), "path".to_owned())]);
        declare(matcher.stream(), &mut kinds);
        Some(Rule { kinds, body: body.clone() })
    };
    trees.split(|tree| is_mark(tree, ";")).filter_map(rule).collect()
}

fn declare(matcher: TokenStream, kinds: &mut HashMap<String, String>) {
    let trees = Vec::from_iter(matcher);
    for index in 0..trees.len() {
        match &trees[index..] {
            [TokenTree::Group(group), ..] => declare(group.stream(), kinds),
            [dollar, name, colon, kind, ..] if is_mark(dollar, "$") && is_mark(colon, ":") => {
                kinds.insert(name.to_string(), kind.to_string());
            }
            _ => {}
        }
    }
}

impl Rule {
    /// The body as plain Rust. Without `all_rounds`, a repetition that holds no braces is left out:
    /// one round of `$(where $($bounds)*)?` is no Rust, but none is.
    pub fn expand(&self, all_rounds: bool, holes: &mut Holes) -> TokenStream {
        let mut expansion = Expansion { rule: self, all_rounds, holes };
        let mut out = Vec::new();
        expansion.write(self.body.stream(), true, &mut out);
        out.into_iter().collect()
    }
}

struct Expansion<'a> {
    rule: &'a Rule,
    all_rounds: bool,
    holes: &'a mut Holes,
}

impl Expansion<'_> {
    fn write(&mut self, tokens: TokenStream, in_braces: bool, out: &mut Vec<TokenTree>) {
        let trees = Vec::from_iter(tokens);
        let mut rest = &trees[..];
        while let [first, later @ ..] = rest {
            rest = later;
            match (first, later) {
                (dollar, [TokenTree::Ident(name), after @ ..])
                    if is_mark(dollar, "$")
                        && let Some(kind) = self.rule.kinds.get(&name.to_string()) =>
                {
                    let span = dollar.span().join(name.span()).unwrap_or(name.span());
                    let starts_statement = out.last().is_none_or(ends_statement);
                    let kind = match kind.as_str() {
                        "tt" if out.last().is_some_and(ends_value) && starts_value(after) => "+",
                        "tt" if in_braces && starts_statement && after.is_empty() => "item",
                        kind => kind,
                    };
                    if !["ident", "lifetime", "literal", "path", "ty"].contains(&kind) {
                        self.holes.code.push(span);
                    }
                    out.extend(stand_in(name, kind, span));
                    rest = after;
                }
                (dollar, [TokenTree::Group(round), after @ ..])
                    if is_mark(dollar, "$")
                        && let Some(end) =
                            after.iter().take(4).position(|it| is_mark(it, "*+?")) =>
                {
                    let whole = dollar.span().join(after[end].span()).unwrap_or(round.span());
                    self.holes.repetitions.push(Repetition { whole, parentheses: round.span() });
                    if self.all_rounds || holds_braces(round) {
                        self.write(round.stream(), in_braces, out);
                    }
                    rest = &after[end + 1..];
                }
                (TokenTree::Group(group), _) => {
                    let mut inside = Vec::new();
                    self.write(group.stream(), group.delimiter() == Delimiter::Brace, &mut inside);
                    let mut copy = Group::new(group.delimiter(), inside.into_iter().collect());
                    copy.set_span(group.span());
                    out.push(copy.into());
                }
                _ => out.push(first.clone()),
            }
        }
    }
}

fn stand_in(name: &Ident, kind: &str, span: Span) -> TokenStream {
    let name = Ident::new(&format!("{DOLLAR}{}", syn::ext::IdentExt::unraw(name)), span);
    match kind {
        "+" => quote_spanned!(span=> +),
        "vis" => quote_spanned!(span=> pub),
        "block" => quote_spanned!(span=> {}),
        "item" | "stmt" => quote_spanned!(span=> #name! {}),
        "lifetime" => {
            let mut tick = Punct::new('\'', Spacing::Joint);
            tick.set_span(span);
            quote_spanned!(span=> #tick #name)
        }
        _ => quote_spanned!(span=> #name),
    }
}

fn is_mark(tree: &TokenTree, marks: &str) -> bool {
    matches!(tree, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}

fn is_braces(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn holds_braces(group: &Group) -> bool {
    let holds =
        |tree| is_braces(&tree) || matches!(&tree, TokenTree::Group(it) if holds_braces(it));
    group.stream().into_iter().any(holds)
}

fn ends_statement(tree: &TokenTree) -> bool {
    is_mark(tree, ";") || is_braces(tree)
}

fn ends_value(tree: &TokenTree) -> bool {
    match tree {
        TokenTree::Ident(word) => !KEYWORDS.split(' ').any(|keyword| word == keyword),
        TokenTree::Punct(_) => false,
        _ => !is_braces(tree),
    }
}

fn starts_value(tokens: &[TokenTree]) -> bool {
    tokens.first().is_some_and(|first| ends_value(first) || is_mark(first, "$*&"))
}
