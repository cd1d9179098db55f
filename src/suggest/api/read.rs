//! Reads a crate's modules.

use super::names::Import;
use super::{Api, Def, Function, Impl, Kind, Module, Owner, PUBLIC, ROOT, Scope, Target};
use crate::snapshot::normal;
use nsmut_mutators::syntax::{self, Parsed, is_test_code};
use quote::ToTokens;
use std::path::Path;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item, TraitItem, Visibility};

struct Reader<'a> {
    api: Api,
    read: &'a dyn Fn(&Path) -> Option<String>,
    is_library: bool,
}

impl Api {
    /// `externs` names the crates that this one depends on.
    pub fn read(
        root: &Path,
        is_library: bool,
        externs: &[String],
        read: &dyn Fn(&Path) -> Option<String>,
    ) -> Api {
        let modules = vec![Module::default(), Module { file: root.into(), ..Module::default() }];
        let mut reader = Reader { api: Api { modules, ..Api::default() }, read, is_library };
        reader.file(ROOT, &root.with_file_name(""));
        let mut api = reader.api;
        api.resolve_imports(externs);
        api.find_paths(if is_library { PUBLIC } else { ROOT });
        api
    }
}

impl Reader<'_> {
    /// `folder` holds the files of the modules that it declares.
    fn file(&mut self, module: Scope, folder: &Path) -> Option<()> {
        let parsed = syntax::parse(&(self.read)(&self.api.modules[module].file)?).ok()?;
        self.api.is_no_std |= parsed.file.attrs.iter().any(|it| spell(it).contains("no_std"));
        self.api.modules[module].is_test |= is_test_code(&parsed.file.attrs);
        self.items(module, &parsed, &parsed.file.items, folder);
        Some(())
    }

    fn items(&mut self, module: Scope, parsed: &Parsed, items: &[Item], folder: &Path) {
        let is_import = |it: &&Item| {
            matches!(
                it,
                Item::Use(_) | Item::ExternCrate(_) | Item::Mod(syn::ItemMod { content: None, .. })
            )
        };
        let range = |it: &Item| parsed.range(it.span());
        self.api.modules[module].imports_end =
            items.iter().take_while(is_import).last().map(|it| range(it).end);
        self.api.modules[module].last_item = items.last().map(|it| range(it).start);
        for item in items {
            let mut define =
                |name, visibility, attrs, kind| self.define(module, name, visibility, attrs, kind);
            match item {
                Item::Struct(it) => {
                    _ = define(&it.ident, &it.vis, &it.attrs, Kind::Struct(it.clone()))
                }
                Item::Enum(it) => _ = define(&it.ident, &it.vis, &it.attrs, Kind::Enum(it.clone())),
                Item::Type(it) => {
                    _ = define(&it.ident, &it.vis, &it.attrs, Kind::Alias(it.clone()))
                }
                Item::Const(syn::ItemConst { ident, vis, attrs, ty, .. })
                | Item::Static(syn::ItemStatic { ident, vis, attrs, ty, .. }) => {
                    let def = define(ident, vis, attrs, Kind::Constant((**ty).clone()));
                    self.function(module, Owner::Free(def), (ident, None), vis, attrs, item);
                }
                Item::Fn(it) => {
                    let def = define(&it.sig.ident, &it.vis, &it.attrs, Kind::Function);
                    self.function(
                        module,
                        Owner::Free(def),
                        (&it.sig.ident, Some(&it.sig)),
                        &it.vis,
                        &it.attrs,
                        it,
                    );
                }
                Item::Trait(it) => {
                    let owner = Owner::Trait(define(&it.ident, &it.vis, &it.attrs, Kind::Trait));
                    for member in &it.items {
                        if let TraitItem::Fn(
                            method @ syn::TraitItemFn { default: Some(_), sig, attrs, .. },
                        ) = member
                        {
                            self.function(
                                module,
                                owner,
                                (&sig.ident, Some(sig)),
                                &it.vis,
                                attrs,
                                method,
                            );
                        }
                    }
                }
                Item::Impl(it) => self.implementation(module, it),
                Item::Mod(it) => _ = self.module(module, parsed, it, folder),
                Item::Use(it) => {
                    let scope = self.visible(module, &it.vis, &it.attrs);
                    Import::collect(
                        &it.tree,
                        Vec::new(),
                        scope,
                        &mut self.api.modules[module].imports,
                    );
                }
                Item::ExternCrate(it) => {
                    let name = it.rename.as_ref().map_or(&it.ident, |it| &it.1).to_string();
                    let target = (Target::foreign(&it.ident.to_string()), module);
                    self.api.modules[module].names.entry(name).or_default().push(target);
                }
                _ => {}
            }
        }
    }

    fn implementation(&mut self, module: Scope, item: &syn::ItemImpl) {
        let (owner, public) =
            (Owner::Impl(self.api.impls.len()), Visibility::Public(Default::default()));
        for member in &item.items {
            let (name, vis, attrs) = match member {
                ImplItem::Fn(it) => ((&it.sig.ident, Some(&it.sig)), &it.vis, &it.attrs),
                ImplItem::Const(it) => ((&it.ident, None), &it.vis, &it.attrs),
                _ => continue,
            };
            let vis = if item.trait_.is_some() { &public } else { vis };
            self.function(module, owner, name, vis, &[&item.attrs[..], attrs].concat(), member);
        }
        if !self.api.modules[module].is_test && !is_test_code(&item.attrs) {
            self.api.impls.push(Impl { module, item: item.clone() });
        }
    }

    fn module(
        &mut self,
        parent: Scope,
        parsed: &Parsed,
        item: &syn::ItemMod,
        folder: &Path,
    ) -> Option<()> {
        let (outer, name) = (&self.api.modules[parent], item.ident.to_string());
        let path = item.attrs.iter().find(|it| it.path().is_ident("path")).and_then(text_of);
        let mut folder = folder.join(name.trim_start_matches("r#"));
        let file = match (&item.content, path) {
            (Some(_), _) => outer.file.clone(),
            (None, Some(path)) => {
                let base = if outer.body.is_some() { &folder } else { &outer.file };
                folder = normal(&base.with_file_name(&path).with_file_name(""));
                folder.join(Path::new(&path).file_name()?)
            }
            (None, None) => {
                let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                files.into_iter().find(|it| (self.read)(it).is_some())?
            }
        };
        // A file that is compiled twice can take tests only once.
        if item.content.is_none() && self.api.modules.iter().any(|it| it.file == file) {
            return None;
        }
        let braces = item.content.as_ref().map(|it| parsed.range(it.0.span.join()));
        let module = Module {
            body: braces.map(|it| it.start + 1..it.end - 1),
            is_test: outer.is_test || is_test_code(&item.attrs),
            attributes: self.attributes(parent, &item.attrs),
            parent,
            name,
            file,
            ..Module::default()
        };
        let index = self.api.modules.len();
        self.api.modules.push(module);
        self.define(parent, &item.ident, &item.vis, &item.attrs, Kind::Module(index));
        match &item.content {
            Some((_, items)) => self.items(index, parsed, items, &folder),
            None => self.file(index, &folder)?,
        }
        Some(())
    }

    fn define(
        &mut self,
        module: Scope,
        name: &syn::Ident,
        vis: &Visibility,
        attrs: &[Attribute],
        kind: Kind,
    ) -> usize {
        let (def, name) = (self.api.defs.len(), name.to_string());
        let entry = (Target::Def(def), self.visible(module, vis, attrs));
        self.api.modules[module].names.entry(name.clone()).or_default().push(entry);
        let derives = attrs.iter().filter(|it| it.path().is_ident("derive"));
        let derives = derives.flat_map(|it| words(&spell(it)).collect::<Vec<_>>()).collect();
        let attributes = self.attributes(module, attrs);
        self.api.defs.push(Def { module, name, kind, access: None, attributes, derives });
        def
    }

    fn function(
        &mut self,
        module: Scope,
        owner: Owner,
        (name, signature): (&syn::Ident, Option<&syn::Signature>),
        vis: &Visibility,
        attrs: &[Attribute],
        item: &dyn ToTokens,
    ) {
        if self.api.modules[module].is_test || is_test_code(attrs) {
            return;
        }
        let docs: String =
            attrs.iter().filter(|it| it.path().is_ident("doc")).filter_map(text_of).collect();
        let text = spell(item);
        // Documentation names functions that the code does not call.
        let code = text.split_once(&format!(" fn {name}")).map_or(&text[..], |it| it.1);
        self.api.functions.push(Function {
            name: name.to_string(),
            signature: signature.cloned(),
            visible: self.visible(module, vis, attrs),
            lines: name.span().start().line..=item.span().end().line,
            mentions: words(code).collect(),
            attributes: self.attributes(module, attrs),
            documents_panic: docs.to_lowercase().contains("panic"),
            module,
            owner,
        });
    }

    /// What is hidden from the documentation is no part of the public API.
    fn visible(&self, module: Scope, vis: &Visibility, attrs: &[Attribute]) -> Scope {
        let is_hidden = attrs.iter().any(|it| spell(&it.meta) == "doc (hidden)");
        self.api.scope(module, vis).max(if is_hidden || !self.is_library { ROOT } else { PUBLIC })
    }

    fn attributes(&self, module: Scope, attrs: &[Attribute]) -> Vec<String> {
        let own = attrs.iter().filter_map(|it| match spell(&it.meta) {
            text if it.path().is_ident("cfg") && text.contains("feature") => {
                Some(format!("#[{text}]"))
            }
            _ => it.path().is_ident("deprecated").then(|| "#[allow(deprecated)]".into()),
        });
        self.api.modules[module].attributes.iter().cloned().chain(own).collect()
    }
}

fn spell(tokens: &(impl ToTokens + ?Sized)) -> String {
    tokens.to_token_stream().to_string()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
        .filter(|it| !it.is_empty())
        .map(String::from)
}

/// The text of `#[name = "text"]`.
fn text_of(attribute: &Attribute) -> Option<String> {
    let value = attribute.meta.require_name_value().ok()?.value.to_token_stream();
    Some(syn::parse2::<syn::LitStr>(value).ok()?.value())
}
