//! What a path stands for, and by which path a test can name an item.

use super::{Api, Kind, PUBLIC, ROOT, Scope};
use syn::UseTree;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Def(usize),
    /// The path of something in another crate.
    Foreign(String),
}

impl Target {
    pub(super) fn foreign(name: &str) -> Target {
        Target::Foreign(if matches!(name, "core" | "alloc") { "std" } else { name }.into())
    }
}

#[derive(Clone)]
pub struct Import {
    path: Vec<String>,
    /// `None` for `*`.
    name: Option<String>,
    scope: Scope,
}

impl Import {
    pub fn collect(tree: &UseTree, mut path: Vec<String>, scope: Scope, all: &mut Vec<Import>) {
        let (ident, rename) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return Import::collect(&it.tree, path, scope, all);
            }
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|it| Import::collect(it, path.clone(), scope, all));
            }
            UseTree::Glob(_) => return all.push(Import { path, name: None, scope }),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        all.push(Import { name: rename.or(path.last().cloned()), path, scope });
    }
}

impl Api {
    pub fn resolve(&self, module: Scope, path: &syn::Path) -> Vec<Target> {
        let words: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
        self.follow(module, &words)
    }

    /// What the first word stands for is looked up in `module`, among the crates, and, as the
    /// edition of 2015 does, in the root.
    pub fn follow(&self, module: Scope, path: &[String]) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else { return Vec::new() };
        let named = |module: Scope, name: &str| -> Vec<Target> {
            self.modules[module]
                .names
                .get(name)
                .into_iter()
                .flatten()
                .map(|it| it.0.clone())
                .collect()
        };
        let inside = |module: Scope, path: &[String]| match path {
            [] => self.def_of(module).map(Target::Def).into_iter().collect(),
            _ => self.follow(module, path),
        };
        let mut found = match first.as_str() {
            "crate" => return inside(ROOT, rest),
            "self" => return inside(module, rest),
            "super" => return inside(self.modules[module].parent.max(ROOT), rest),
            _ => named(module, first),
        };
        for outer in [PUBLIC, ROOT].into_iter().filter(|_| !rest.is_empty()) {
            if found
                .iter()
                .all(|it| matches!(it, Target::Def(def) if self.module_of(*def).is_none()))
            {
                found = named(outer, first);
            }
        }
        for word in rest {
            let step = |target: &Target| match target {
                Target::Foreign(path) => vec![Target::Foreign(format!("{path}::{word}"))],
                Target::Def(def) => self.module_of(*def).map_or(Vec::new(), |it| named(it, word)),
            };
            found = found.iter().flat_map(step).collect();
        }
        found
    }

    /// Whether `module` imports all of another crate's module, whose names are not known.
    pub fn has_foreign_glob(&self, module: Scope) -> bool {
        let globs = self.modules[module].imports.iter().filter(|it| it.name.is_none());
        globs
            .flat_map(|it| {
                self.follow(module, &it.path).into_iter().chain(self.follow(PUBLIC, &it.path))
            })
            .any(|it| matches!(it, Target::Foreign(_)))
    }

    fn module_of(&self, def: usize) -> Option<Scope> {
        if let Kind::Module(module) = self.defs[def].kind { Some(module) } else { None }
    }

    fn def_of(&self, module: Scope) -> Option<usize> {
        (0..self.defs.len()).find(|&def| self.module_of(def) == Some(module))
    }

    /// Adds imported names to each module, until no import brings another.
    pub(super) fn resolve_imports(&mut self, externs: &[String]) {
        for name in externs.iter().map(String::as_str).chain(["std", "core", "alloc"]) {
            self.modules[PUBLIC].names.insert(name.into(), vec![(Target::foreign(name), PUBLIC)]);
        }
        // The root is an item too, for `use super::*`.
        let (name, kind) = ("crate".into(), Kind::Module(ROOT));
        self.defs.push(super::Def {
            module: PUBLIC,
            name,
            kind,
            access: None,
            attributes: Vec::new(),
            derives: Vec::new(),
        });
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for module in ROOT..self.modules.len() {
                for import in self.modules[module].imports.clone() {
                    for (name, entry) in self.imported(module, &import) {
                        let entries = self.modules[module].names.entry(name).or_default();
                        // `use a::a` must not go on to `a::a::a`.
                        let is_foreign = |it: &(Target, Scope)| matches!(it.0, Target::Foreign(_));
                        if !(entries.contains(&entry)
                            || is_foreign(&entry) && entries.iter().any(is_foreign))
                        {
                            entries.push(entry);
                            has_changed = true;
                        }
                    }
                }
            }
        }
    }

    fn imported(&self, module: Scope, import: &Import) -> Vec<(String, (Target, Scope))> {
        let mut targets = self.follow(module, &import.path);
        if targets.is_empty() && import.path.len() == 1 {
            targets = [self.follow(PUBLIC, &import.path), self.follow(ROOT, &import.path)].concat();
        }
        if let Some(name) = &import.name {
            return targets.into_iter().map(|it| (name.clone(), (it, import.scope))).collect();
        }
        let here = &self.modules[module];
        let is_shadowed = |name: &String| {
            here.imports.iter().any(|it| it.name.as_ref() == Some(name))
                || here.names.get(name).is_some_and(|entries| {
                    let is_own = |def: usize| {
                        self.defs[def].module == module && self.module_of(def).is_none()
                    };
                    entries.iter().any(|it| matches!(it.0, Target::Def(def) if is_own(def)))
                })
        };
        let sources = targets
            .iter()
            .filter_map(|it| if let Target::Def(def) = it { self.module_of(*def) } else { None });
        let names = sources.flat_map(|it| &self.modules[it].names).filter(|it| !is_shadowed(it.0));
        let entries = names.flat_map(|(name, entries)| entries.iter().map(move |it| (name, it)));
        let visible = entries.filter(|it| self.sees(module, it.1.1));
        visible
            .map(|(name, it)| (name.clone(), (it.0.clone(), self.innermost([it.1, import.scope]))))
            .collect()
    }

    /// Gives each item the path with the widest scope, and of those the shortest.
    pub(super) fn find_paths(&mut self, widest: Scope) {
        let mut pending = std::collections::VecDeque::from([(ROOT, widest, "crate".to_owned())]);
        while let Some((module, outer, path)) = pending.pop_front() {
            for (name, entries) in self.modules[module].names.clone() {
                for (target, scope) in entries {
                    let Target::Def(def) = target else { continue };
                    // A private import is no way to name an item.
                    let is_private_import = scope == module && self.defs[def].module != module;
                    let (scope, path) = (self.innermost([outer, scope]), format!("{path}::{name}"));
                    let is_better = self.defs[def]
                        .access
                        .as_ref()
                        .is_none_or(|(old, _)| scope != *old && self.sees(*old, scope));
                    if is_better
                        && !is_private_import
                        && name != "_"
                        && !self.modules[module].is_test
                    {
                        pending
                            .extend(self.module_of(def).map(|inner| (inner, scope, path.clone())));
                        self.defs[def].access = Some((scope, path));
                    }
                }
            }
        }
    }
}
