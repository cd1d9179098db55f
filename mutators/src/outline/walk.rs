//! Cuts a file into items and function bodies.

use super::piece::{Finds, Piece};
use super::{Body, Item, Name, NameKind, Outline, known};
use crate::syntax::lexer::lex;
use crate::syntax::{Lines, Parsed, is_test_code, spell};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::{Attribute, Block, ImplItem, Signature, TraitItem, Visibility};

struct Walk<'a> {
    parsed: &'a Parsed,
    lines: Lines<'a>,
    outline: Outline,
    finds: Finds,
    keys: HashMap<String, usize>,
    macros_before: usize,
}

/// What an item takes from those around it.
#[derive(Clone, Default)]
struct Around {
    module: String,
    /// The header of its `impl` or trait.
    owner: String,
    is_for_tests: bool,
    is_enclosed: bool,
    /// No module below this one has a file of its own.
    is_leaf: bool,
}

pub fn outline(source: &str, parsed: &Parsed) -> Outline {
    let (outline, finds, keys) = Default::default();
    let mut walk =
        Walk { parsed, lines: Lines::new(source), outline, finds, keys, macros_before: 0 };
    let (attributes, items) = (&parsed.file.attrs, &parsed.file.items);
    let is_for_tests = is_for_tests(attributes);
    let around = Around { is_for_tests, is_leaf: is_leaf(items), ..Around::default() };
    walk.item(quote!(#(#attributes)*), &around);
    items.iter().for_each(|item| walk.visit(item, &around));

    let Walk { mut outline, finds, lines, .. } = walk;
    // A probe finds its function by line and name, so no other `fn` may have both.
    let (tokens, mut spelled) = (lex(source).collect::<Vec<_>>(), HashMap::<_, usize>::new());
    for pair in tokens.windows(2).filter(|pair| pair[0].text == "fn") {
        *spelled.entry((lines.line(pair[0].start), pair[1].text)).or_default() += 1;
    }
    for body in &mut outline.bodies {
        body.is_exposed |= spelled.get(&(body.line, &body.name)) != Some(&1);
    }
    Outline { macros: finds.macros, includes_source: finds.includes_source, ..outline }
}

impl Walk<'_> {
    fn piece(&mut self, tokens: TokenStream) -> Piece {
        let piece = Piece::of(tokens, &mut self.finds);
        let docs = std::mem::take(&mut self.finds.docs).concat();
        let has_example = ["```", "~~~", "    ", "\\t"].iter().any(|sign| docs.contains(sign));
        self.outline.examples.extend(has_example.then_some(docs));
        piece
    }

    fn item(&mut self, tokens: TokenStream, around: &Around) -> &mut Item {
        let defined = self.finds.macros.len();
        let piece = self.piece(tokens);
        self.macros_before += self.finds.macros.len() - defined;
        self.macros_before += usize::from(piece.words.attributes.contains("macro_use"));
        let Around { is_for_tests, is_enclosed, .. } = *around;
        let module = around.module.clone();
        let item = Item { piece, module, is_for_tests, is_enclosed, body: None, name: None };
        self.outline.items.push(item);
        self.outline.items.last_mut().expect("it was just pushed")
    }

    fn visit(&mut self, item: &syn::Item, around: &Around) {
        let mut around = around.clone();
        let private = |it: &Visibility| matches!(it, Visibility::Inherited);
        match item {
            syn::Item::Fn(it) => {
                let is_local = private(&it.vis) && around.is_leaf;
                let item = self.function(&it.attrs, &it.vis, &it.sig, &it.block, &around);
                let is_test = item.piece.words.attributes.contains("test");
                let kind = if is_test { NameKind::Test } else { NameKind::Function };
                item.name = Some(Name { text: plain(&it.sig.ident), kind, is_local });
            }
            syn::Item::Mod(it @ syn::ItemMod { content: Some((_, items)), .. })
                if are_inert(&it.attrs) =>
            {
                let syn::ItemMod { attrs, vis, ident, .. } = it;
                around.is_for_tests |= is_for_tests(attrs);
                let (is_local, is_enclosed) = (private(vis) && around.is_leaf, is_closed(items));
                let name = Name { text: plain(ident), kind: NameKind::Module, is_local };
                around.module += &format!("{ident}::");
                (around.is_enclosed, around.is_leaf) = (is_enclosed, is_leaf(items));
                let header = self.item(quote!(#(#attrs)* #vis mod #ident), &around);
                header.name = is_enclosed.then_some(name);
                items.iter().for_each(|item| self.visit(item, &around));
            }
            syn::Item::Impl(it) if are_inert(&it.attrs) => {
                around.is_for_tests |= is_for_tests(&it.attrs);
                let header = syn::ItemImpl { items: Vec::new(), ..it.clone() };
                self.item(header.to_token_stream(), &around);
                let of_trait = it.trait_.as_ref().map(|(_, path, _)| spell(path) + " for ");
                around.owner = format!("{}{}::", of_trait.unwrap_or_default(), spell(&it.self_ty));
                for inner in &it.items {
                    match inner {
                        ImplItem::Fn(it) => {
                            self.function(&it.attrs, &it.vis, &it.sig, &it.block, &around)
                        }
                        other => self.item(other.to_token_stream(), &around),
                    };
                }
                self.item(quote!(end), &around);
            }
            syn::Item::Trait(it) if are_inert(&it.attrs) => {
                around.is_for_tests |= is_for_tests(&it.attrs);
                let header = syn::ItemTrait { items: Vec::new(), ..it.clone() };
                self.item(header.to_token_stream(), &around);
                around.owner = format!("{}::", it.ident);
                for inner in &it.items {
                    match inner {
                        TraitItem::Fn(it @ syn::TraitItemFn { default: Some(body), .. }) => {
                            self.function(&it.attrs, &Visibility::Inherited, &it.sig, body, &around)
                        }
                        other => self.item(other.to_token_stream(), &around),
                    };
                }
                self.item(quote!(end), &around);
            }
            other => _ = self.item(other.to_token_stream(), &around),
        }
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        visibility: &Visibility,
        signature: &Signature,
        block: &Block,
        around: &Around,
    ) -> &mut Item {
        let (name, piece) = (signature.ident.to_string(), self.piece(block.to_token_stream()));
        let path = format!("{}{}{name}", around.module, around.owner);
        let twins = self.keys.entry(path.clone()).and_modify(|it| *it += 1).or_default();
        let key = if *twins == 0 { path } else { format!("{path}#{twins}") };
        let line = self.lines.line(self.parsed.range(signature.fn_token.span).start);
        let bytes = self.parsed.range(block.brace_token.span.join());
        let (index, macros_before) = (self.outline.bodies.len(), self.macros_before);
        let is_for_tests = around.is_for_tests || is_for_tests(attributes);
        let around = Around { is_for_tests, ..around.clone() };
        let header = self.item(quote!(#(#attributes)* #visibility #signature), &around);
        let names = &header.piece.words.attributes;
        let is_exposed = signature.constness.is_some()
            || (signature.asyncness.is_some() && !names.contains("test"))
            || lex(&spell(&signature.output)).any(|token| token.text == "impl")
            || lex(&spell(signature)).any(|token| token.text == "{")
            || !names.iter().all(|it| known::is_inert_attribute(it))
            || attributes.iter().any(|it| matches!(it.style, syn::AttrStyle::Inner(_)));
        header.body = Some(index);
        self.outline.bodies.push(Body { key, name, line, bytes, piece, is_exposed, macros_before });
        self.outline.items.last_mut().expect("its signature")
    }
}

fn plain(name: &syn::Ident) -> String {
    name.to_string().trim_start_matches("r#").into()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|it| it.path().is_ident("cfg") && is_test_code(std::slice::from_ref(it)))
}

/// Whether no macro gets to see the item.
fn are_inert(attributes: &[Attribute]) -> bool {
    let piece = Piece::of(quote!(#(#attributes)*), &mut Finds::default());
    piece.words.attributes.iter().all(|it| known::is_inert_attribute(it))
}

fn is_leaf(items: &[syn::Item]) -> bool {
    items.iter().all(|item| match item {
        syn::Item::Mod(it) => it.content.as_ref().is_some_and(|(_, items)| is_leaf(items)),
        syn::Item::Macro(it) => it.ident.is_some(),
        _ => true,
    })
}

/// Whether code outside a module of these items can name none of them.
fn is_closed(items: &[syn::Item]) -> bool {
    items.iter().all(|item| match item {
        syn::Item::Fn(syn::ItemFn { vis, .. })
        | syn::Item::Use(syn::ItemUse { vis, .. })
        | syn::Item::Const(syn::ItemConst { vis, .. }) => matches!(vis, Visibility::Inherited),
        _ => false,
    })
}
