//! Finds the code in a macro call whose tokens are no list of expressions, and in a `macro_rules!`.
//!
//! No macro's grammar is known here. What parses as Rust is taken for Rust: all the tokens, or else
//! each pair of braces and each value after `=` or `=>`. That covers `cfg_if!` and `select!` alike.

use super::template::{Holes, rules};
use super::{is_skipped, is_test_code, last_name, spell};
use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Block, Expr, ExprMacro, Ident, Item, Macro, Stmt, Token, token};

/// Macros that make tests of their functions, apart from those with `test` as a word of their name.
const TEST_MAKERS: [&str; 2] = ["proptest", "quickcheck"];

pub enum Piece {
    Value(Expr),
    /// All the tokens of a call. The braces of the block are the brackets of the call.
    Whole(Block),
    /// All that a rule of a `macro_rules!` expands to.
    Rule(Block),
    Braces(Block, Head),
}

/// What stands before a pair of braces, back to the last braces or `;`.
#[derive(Clone, Default)]
pub struct Head {
    pub attributes: Vec<Attribute>,
    /// The name after `fn`.
    pub function: Option<Ident>,
}

impl Piece {
    pub fn block(&self) -> Option<&Block> {
        match self {
            Piece::Value(_) => None,
            Piece::Whole(block) | Piece::Rule(block) | Piece::Braces(block, _) => Some(block),
        }
    }
}

#[derive(Default)]
pub struct MacroCode {
    /// In source order, with their real spans.
    pub pieces: Vec<Piece>,
    /// Those of a `macro_rules!`.
    pub holes: Holes,
    /// The macro is like `cfg_select!`, where `feature = "a"` is no code.
    has_predicates: bool,
}

pub fn is_definition(call: &Macro) -> bool {
    call.path.is_ident("macro_rules")
}

/// Whether a macro of this name is for tests.
pub fn is_for_tests(name: &str) -> bool {
    TEST_MAKERS.contains(&name) || name.split('_').any(|word| matches!(word, "test" | "tests"))
}

/// The items in a macro call, and in the calls within it. A definition has none.
pub fn macro_items(call: &Macro) -> Vec<Item> {
    let code = if is_definition(call) { MacroCode::default() } else { MacroCode::of(call) };
    let items = |stmt: &Stmt| match stmt {
        Stmt::Item(item) => vec![item.clone()],
        Stmt::Macro(syn::StmtMacro { mac, .. })
        | Stmt::Expr(Expr::Macro(ExprMacro { mac, .. }), _) => macro_items(mac),
        _ => Vec::new(),
    };
    code.pieces.iter().filter_map(Piece::block).flat_map(|it| &it.stmts).flat_map(items).collect()
}

impl MacroCode {
    pub fn of(call: &Macro) -> MacroCode {
        let name = last_name(&call.path);
        let mut code = MacroCode { has_predicates: name.starts_with("cfg"), ..Default::default() };
        if is_definition(call) {
            for rule in rules(call.tokens.clone()) {
                let (tokens, span) = (rule.expand(true, &mut code.holes), rule.body.delim_span());
                let bare = || block(rule.expand(false, &mut Holes::default()), span);
                match block(tokens.clone(), span).or_else(bare) {
                    Some(body) => code.pieces.push(Piece::Rule(body)),
                    None => code.search(tokens),
                }
            }
        } else if name != "json" && !is_for_tests(&name) {
            match block(call.tokens.clone(), *call.delimiter.span()) {
                Some(whole) => code.pieces.push(Piece::Whole(whole)),
                None => code.search(call.tokens.clone()),
            }
        }
        code
    }

    fn search(&mut self, tokens: TokenStream) {
        let _ = (|input: ParseStream| self.search_in(input)).parse2(tokens);
    }

    fn search_in(&mut self, input: ParseStream) -> syn::Result<()> {
        let mut head = Head::default();
        // The branches after `if #[cfg(not(test))]` are for tests.
        let mut is_test_branch = false;
        while !input.is_empty() {
            let is_wanted =
                !(is_test_branch || is_test_code(&head.attributes) || is_skipped(&head.attributes));
            if input.peek(Token![#])
                && let Some(more) = attempt(input, Attribute::parse_outer)
            {
                head.attributes.extend(more);
            } else if input.peek2(Token![!])
                && let Some(call) = attempt(input, ExprMacro::parse)
            {
                self.pieces.extend(is_wanted.then_some(Piece::Value(call.into())));
            } else if !self.has_predicates
                && let Some(value) = attempt(input, value)
            {
                self.pieces.extend(is_wanted.then_some(Piece::Value(value)));
            } else {
                let (tree, mut ends) = (input.parse()?, false);
                match tree {
                    TokenTree::Ident(word) if word == "fn" => head.function = input.parse()?,
                    TokenTree::Punct(mark) => ends = mark.as_char() == ';',
                    TokenTree::Group(group) => {
                        ends = group.delimiter() == Delimiter::Brace;
                        match ends.then(|| block(group.stream(), group.delim_span())).flatten() {
                            _ if !is_wanted => {}
                            Some(body) => self.pieces.push(Piece::Braces(body, head.clone())),
                            None => self.search(group.stream()),
                        }
                    }
                    _ => {}
                }
                if ends {
                    let is_not_test = |it: &Attribute| spell(&it.meta) == "cfg(not(test))";
                    is_test_branch |= head.attributes.iter().any(is_not_test);
                    is_test_branch &= input.peek(Token![else]);
                    head = Head::default();
                }
            }
        }
        Ok(())
    }
}

fn block(tokens: TokenStream, span: DelimSpan) -> Option<Block> {
    let statements = |input: ParseStream| {
        // A wrapper may take its condition in this form: `feature! { #![feature = "fs"] … }`.
        let attributes = Attribute::parse_inner(input)?;
        let stmts = Block::parse_within(input)?;
        Ok(if is_test_code(&attributes) || is_skipped(&attributes) { Vec::new() } else { stmts })
    };
    let stmts = statements.parse2(tokens).ok()?;
    Some(Block { brace_token: token::Brace { span }, stmts })
}

/// `= value`, `=> value` or `if value`, if a `,`, a `;` or a `=>` ends it.
fn value(input: ParseStream) -> syn::Result<Expr> {
    if input.parse::<Option<Token![=>]>>()?.is_none()
        && input.parse::<Option<Token![if]>>()?.is_none()
    {
        input.parse::<Token![=]>()?;
    }
    let no_value = input.error("no value");
    if input.peek(token::Brace) {
        return Err(no_value);
    }
    let value = input.parse()?;
    let ends = input.peek(Token![,]) || input.peek(Token![;]) || input.peek(Token![=>]);
    if ends || input.is_empty() { Ok(value) } else { Err(no_value) }
}

/// Moves on only if `parse` succeeds.
fn attempt<T>(input: ParseStream, parse: fn(ParseStream) -> syn::Result<T>) -> Option<T> {
    let ahead = input.fork();
    let parsed = parse(&ahead).ok()?;
    input.advance_to(&ahead);
    Some(parsed)
}
