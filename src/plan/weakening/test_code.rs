//! Finds the test code in a Rust file.

use nsmut_mutators::syntax::{self, Attributed, Lines, is_test, is_test_code};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use std::ops::RangeInclusive;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item, ItemMacro, UseTree, Visibility};

/// An item, a method or an import that only tests use.
#[derive(PartialEq, Eq, Hash)]
pub struct TestItem {
    pub role: Role,
    /// The names and attributes of the modules and the `impl` around it.
    pub around: String,
    /// Without comments, layout, and attributes that change nothing.
    pub tokens: String,
    pub is_import: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Test(String),
    /// A call of a macro, with the names that it is given. It may define tests of those names.
    Call(Vec<String>),
    /// Code can use it only by this name, and if it is private, only from this file.
    Named {
        name: String,
        is_private: bool,
    },
    /// Any test may lean on it, as on the `impl` of a trait.
    Unnamed,
}

#[derive(Default)]
pub struct TestCode {
    pub items: Vec<TestItem>,
    /// Of whole items, and not of the methods among them.
    pub lines: Vec<RangeInclusive<usize>>,
}

impl TestCode {
    /// With `whole`, all of the file is test code.
    pub fn of(text: &str, whole: bool) -> TestCode {
        let (mut code, lines) = (TestCode::default(), Lines::new(text));
        let Ok(parsed) = syntax::parse(text) else { return code };
        let whole = whole || is_test_code(&parsed.file.attrs);
        let mut pending = vec![(&parsed.file.items, whole, spell_all(&parsed.file.attrs))];
        while let Some((items, in_tests, around)) = pending.pop() {
            // A module in another file sees the private items of those around it.
            let is_closed = !items.iter().any(declares_a_file);
            for item in items {
                let attributes = item.attributes();
                let is_generator =
                    matches!(item, Item::Macro(it) if makes_tests(it, &parsed.file.items));
                let is_ours = in_tests || is_test_code(attributes) || is_generator;
                if is_ours {
                    let bytes = parsed.range(item.span());
                    code.lines.push(lines.line(bytes.start)..=lines.line(bytes.end));
                }
                if let Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) = item {
                    let around = format!("{around}{}{ident} ", spell_all(attributes));
                    pending.push((items, is_ours, around));
                } else if is_ours {
                    code.add(item, &around, in_tests, is_closed);
                } else if let Item::Impl(block) = item {
                    let helpers = block.items.iter().filter(|it| is_test_code(it.attributes()));
                    code.items.extend(helpers.map(|it| TestItem {
                        role: Role::Unnamed,
                        around: around.clone(),
                        tokens: spell(it),
                        is_import: false,
                    }));
                }
            }
        }
        code
    }

    /// With `is_closed`, only this file can see a private item.
    fn add(&mut self, item: &Item, around: &str, in_tests: bool, is_closed: bool) {
        let named = |name: &dyn ToString, visibility: &Visibility| {
            let is_private = is_closed && matches!(visibility, Visibility::Inherited);
            let name = name.to_string().replace("r#", "");
            // Outside a module of tests, the code under test may use it.
            if in_tests { Role::Named { name, is_private } } else { Role::Unnamed }
        };
        let mut push = |role, within: &str, tokens: &dyn ToTokens| {
            let (tokens, is_import) = (spell(tokens), matches!(item, Item::Use(_)));
            self.items.push(TestItem {
                role,
                around: format!("{around}{within}"),
                tokens,
                is_import,
            });
        };
        let role = match item {
            Item::Fn(it) if is_test(&it.attrs) => Role::Test(it.sig.ident.to_string()),
            Item::Fn(it) => named(&it.sig.ident, &it.vis),
            Item::Const(it) => named(&it.ident, &it.vis),
            Item::Static(it) => named(&it.ident, &it.vis),
            Item::Macro(ItemMacro { ident: Some(name), .. }) => {
                Role::Named { name: name.to_string(), is_private: false }
            }
            Item::Macro(call) => {
                let names = call.mac.tokens.clone().into_iter();
                let names = names.filter(|it| matches!(it, TokenTree::Ident(_)));
                Role::Call(names.map(|it| it.to_string()).collect())
            }
            Item::Impl(it) if it.trait_.is_none() => {
                let within = format!("{}{} ", spell_all(&it.attrs), it.self_ty.to_token_stream());
                return it.items.iter().for_each(|member| match member {
                    ImplItem::Fn(method) => {
                        push(named(&method.sig.ident, &method.vis), &within, member)
                    }
                    _ => push(Role::Unnamed, &within, member),
                });
            }
            Item::Use(it) => {
                for (path, name) in imports(&it.tree) {
                    push(named(&name, &it.vis), &spell_all(&it.attrs), &path);
                }
                return;
            }
            _ => Role::Unnamed,
        };
        push(role, "", item);
    }
}

/// Whether a macro holds tests, or calls one of `items` that does.
fn makes_tests(call: &ItemMacro, items: &[Item]) -> bool {
    let holds_tests = |it: &ItemMacro| it.mac.tokens.to_string().contains("test]");
    let is_called =
        |it: &ItemMacro| it.ident.as_ref().is_some_and(|name| call.mac.path.is_ident(name));
    holds_tests(call)
        || items.iter().any(|it| matches!(it, Item::Macro(it) if is_called(it) && holds_tests(it)))
}

fn declares_a_file(item: &Item) -> bool {
    matches!(item, Item::Mod(it) if it.content.as_ref().is_none_or(|it| it.1.iter().any(declares_a_file)))
}

/// Each path that is imported by name, with that name.
fn imports(tree: &UseTree) -> Vec<(String, String)> {
    match tree {
        UseTree::Path(it) => {
            let longer = |(path, name)| (format!("{}::{path}", it.ident), name);
            imports(&it.tree).into_iter().map(longer).collect()
        }
        UseTree::Name(it) if it.ident != "self" => {
            vec![(it.ident.to_string(), it.ident.to_string())]
        }
        UseTree::Rename(it) => vec![(it.ident.to_string(), it.rename.to_string())],
        UseTree::Group(it) => it.items.iter().flat_map(imports).collect(),
        _ => Vec::new(),
    }
}

fn spell_all(attributes: &[Attribute]) -> String {
    attributes.iter().map(|it| spell(it)).collect()
}

fn spell(code: &dyn ToTokens) -> String {
    let is_inert = |token: &TokenTree| {
        let TokenTree::Group(group) = token else { return false };
        let name = group.stream().into_iter().next().map(|it| it.to_string()).unwrap_or_default();
        group.delimiter() == Delimiter::Bracket
            && ["doc", "allow", "expect", "warn", "deny"].contains(&name.as_str())
    };
    let is_mark =
        |token: &TokenTree| matches!(token, TokenTree::Punct(it) if "#!".contains(it.as_char()));
    let tokens = code.to_token_stream().into_iter();
    // Attributes come first, and each is a mark or two and a group.
    let mut in_attributes = true;
    let kept = tokens.filter(|token| {
        in_attributes &= is_mark(token) || matches!(token, TokenTree::Group(_));
        !(in_attributes && (is_mark(token) || is_inert(token)))
    });
    kept.collect::<TokenStream>().to_string()
}
