//! The constants and `const fn`s of a file, and the places that name one.

use crate::syntax::lexer::{Kind, lex};
use crate::syntax::{self, Parsed, macro_exprs};
use quote::ToTokens;
use std::collections::HashMap;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Item};

#[derive(Default)]
pub struct Survey {
    pub definitions: Vec<Definition>,
    /// By name, the words and format strings that hold it.
    pub mentions: HashMap<String, Vec<Mention>>,
}

/// A `const` or `const fn` in a module or a block.
#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub range: Range<usize>,
    /// The module or block that holds it.
    pub scope: Range<usize>,
    pub is_local: bool,
    pub has_cfg: bool,
    /// Of a constant: its visibility and type.
    pub signature: Option<(String, String)>,
}

#[derive(Clone)]
pub struct Mention {
    pub range: Range<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Definition,
    Import,
    /// An expression that is evaluated at run time.
    Runtime,
    /// An expression, without a path before it, directly in this definition.
    Within(usize),
    /// It belongs to a type, and so is something else of the same name.
    Foreign,
    /// A pattern, a length, a `static`, tokens of a macro, a format string, a doctest.
    Other,
}

impl Survey {
    /// Mentions are kept only of the names that `matters` accepts, and of those defined here.
    pub fn of(source: &str, matters: &dyn Fn(&str) -> bool) -> Survey {
        let mut survey = Survey::default();
        let mut roles = HashMap::new();
        if let Ok(parsed) = syntax::parse(source) {
            let scope = (0..source.len(), false);
            let mut walk =
                Walk { parsed: &parsed, scope, role: Role::Other, roles, definitions: Vec::new() };
            walk.visit_file(&parsed.file);
            (roles, survey.definitions) = (walk.roles, walk.definitions);
        }
        survey
            .definitions
            .iter()
            .for_each(|it| _ = survey.mentions.insert(it.name.clone(), Vec::new()));
        let mut in_doctest = false;
        for token in lex(source) {
            let words: Vec<&str> = match token.kind {
                Kind::Word => vec![token.text],
                Kind::Literal if token.text.contains(['{', '`']) => words(token.text).collect(),
                Kind::Comment => {
                    in_doctest ^= token.text.matches("```").count() % 2 == 1;
                    let is_code = in_doctest || token.text.contains("    ");
                    words(token.text)
                        .filter(|_| is_code && token.text[2..].starts_with(['/', '!', '*']))
                        .collect()
                }
                _ => continue,
            };
            for word in words {
                if matters(word) || survey.mentions.contains_key(word) {
                    let role = roles.get(&token.start).copied().unwrap_or(Role::Other);
                    survey
                        .mentions
                        .entry(word.to_owned())
                        .or_default()
                        .push(Mention { range: token.range(), role });
                }
            }
        }
        survey
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Whether a path segment names a type, and no module.
pub fn is_type(segment: &str) -> bool {
    let is_number = segment
        .strip_prefix(['i', 'u', 'f'])
        .is_some_and(|rest| rest == "size" || rest.parse::<u8>().is_ok());
    is_number || segment == "char" || segment.starts_with(char::is_uppercase)
}

struct Walk<'a> {
    parsed: &'a Parsed,
    scope: (Range<usize>, bool),
    /// That of an expression here.
    role: Role,
    /// By the offset of a word.
    roles: HashMap<usize, Role>,
    definitions: Vec<Definition>,
}

impl Walk<'_> {
    fn note(&mut self, name: &syn::Ident, role: Role) {
        self.roles.insert(self.parsed.range(name.span()).start, role);
    }

    fn with(&mut self, role: Role, visit: impl FnOnce(&mut Self)) {
        let around = std::mem::replace(&mut self.role, role);
        visit(self);
        self.role = around;
    }

    /// Code that the compiler evaluates. Within a definition, it is copied with the rest.
    fn at_compile_time(&mut self, visit: impl FnOnce(&mut Self)) {
        self.with(if self.role == Role::Runtime { Role::Other } else { self.role }, visit);
    }

    fn scoped(&mut self, span: proc_macro2::Span, is_local: bool, visit: impl FnOnce(&mut Self)) {
        let around = std::mem::replace(&mut self.scope, (self.parsed.range(span), is_local));
        visit(self);
        self.scope = around;
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_item(&mut self, item: &Item) {
        let spell = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
        let (name, attributes, signature) = match item {
            _ if matches!(self.role, Role::Within(_)) => return visit::visit_item(self, item),
            Item::Const(it) => (&it.ident, &it.attrs, Some((spell(&it.vis), spell(&it.ty)))),
            Item::Fn(it) if it.sig.constness.is_some() => (&it.sig.ident, &it.attrs, None),
            Item::Fn(_) => return self.with(Role::Runtime, |walk| visit::visit_item(walk, item)),
            Item::Mod(it) => {
                return self.scoped(it.span(), false, |walk| {
                    walk.with(Role::Other, |walk| visit::visit_item(walk, item))
                });
            }
            _ => return self.with(Role::Other, |walk| visit::visit_item(walk, item)),
        };
        self.note(name, Role::Definition);
        let has_cfg = attributes.iter().any(|it| it.path().is_ident("cfg"));
        let ((scope, is_local), range) = (self.scope.clone(), self.parsed.range(item.span()));
        self.definitions.push(Definition {
            name: name.to_string(),
            range,
            scope,
            is_local,
            has_cfg,
            signature,
        });
        self.with(Role::Within(self.definitions.len() - 1), |walk| visit::visit_item(walk, item));
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        let role = if item.sig.constness.is_some() { Role::Other } else { Role::Runtime };
        self.with(role, |walk| visit::visit_impl_item_fn(walk, item));
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        self.with(Role::Runtime, |walk| visit::visit_trait_item_fn(walk, item));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(block.brace_token.span.join(), true, |walk| visit::visit_block(walk, block));
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.note(&name.ident, Role::Import);
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.with(Role::Other, |walk| visit::visit_type(walk, ty));
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.at_compile_time(|walk| visit::visit_generic_argument(walk, argument));
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        self.with(Role::Other, |walk| visit::visit_pat(walk, pattern));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if !["stringify", "concat"].contains(&syntax::last_name(&call.path).as_str()) {
            macro_exprs(call).iter().for_each(|expr| self.visit_expr(expr));
        }
    }

    /// `Point { X }` has no room for a call.
    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if field.colon_token.is_some() {
            self.visit_expr(&field.expr);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(it) => {
                let mut names = it.path.segments.iter().rev().map(|segment| &segment.ident);
                let role = match (names.next(), names.next()) {
                    (Some(name), before)
                        if it.qself.is_some()
                            || before.is_some_and(|it| is_type(&it.to_string())) =>
                    {
                        (name, Role::Foreign)
                    }
                    (Some(name), Some(_)) if self.role != Role::Runtime => (name, Role::Other),
                    (Some(name), _) => (name, self.role),
                    (None, _) => return,
                };
                self.note(role.0, role.1);
            }
            Expr::MethodCall(call) => self.note(&call.method, Role::Foreign),
            Expr::Const(_) => return self.at_compile_time(|walk| visit::visit_expr(walk, expr)),
            Expr::Repeat(array) => {
                self.visit_expr(&array.expr);
                return self.at_compile_time(|walk| walk.visit_expr(&array.len));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
