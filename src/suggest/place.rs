//! Where a test goes: beside the tests that the project has.

use super::api::{Api, Module, PUBLIC, ROOT, Scope, Target};
use super::subject::{Subject, externs};
use crate::cargo::Source;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A module that takes new tests.
#[derive(Clone)]
pub struct Place {
    pub file: PathBuf,
    /// The file as it is.
    pub text: String,
    /// Where new imports and new tests go, each at the start of a line.
    pub imports_at: usize,
    pub tests_at: usize,
    /// How many modules of the file stand around the tests.
    pub depth: usize,
    /// The name of the module, if it is yet to be made.
    pub new_module: Option<String>,
    /// The label of the test program, Cargo's option for it, and what its tests' names begin with.
    pub program: String,
    pub target: String,
    pub prefix: String,
    pub edition: String,
    /// Each name in scope, with the paths that it stands for.
    pub names: BTreeMap<String, Vec<String>>,
    /// Other names are in scope that only rustc knows.
    pub has_unknown_names: bool,
    /// What it calls the beginning of a path: `crate` may be `semver`, and `crate::a` may be `super`.
    pub alias: (String, String),
    pub is_no_std: bool,
}

impl Place {
    /// For a test that needs `scope`, of code in `module`. `words` are those that the test holds.
    pub fn choose(
        source: &Source,
        subject: &Subject,
        outside: &[Place],
        scope: Scope,
        module: Scope,
        words: &[&str],
    ) -> Option<Place> {
        let api = &subject.api;
        let module = if api.sees(module, scope) { module } else { scope };
        let tests_of = |module: Scope| {
            let is_it = |&it: &Scope| {
                let Module { parent, is_test, attributes, file, .. } = &api.modules[it];
                let has_tests = || source.text(file).is_some_and(|it| it.contains("#[test]"));
                *is_test
                    && *parent == module
                    && *attributes == api.modules[module].attributes
                    && has_tests()
            };
            Place::inside(source, subject, (ROOT..api.modules.len()).find(is_it)?, false)
        };
        let beside = || tests_of(module);
        let around = std::iter::successors(Some(module), |&it| Some(api.modules[it].parent));
        let above =
            || around.take_while(|&it| it != PUBLIC && api.sees(it, scope)).find_map(tests_of);
        // The one that speaks most of the same things.
        let likeness = |it: &&Place| {
            (
                words.iter().map(|word| (it.text.matches(word).count() + 1).ilog2()).sum::<u32>(),
                it.text.len(),
            )
        };
        let outside = || outside.iter().max_by_key(likeness).filter(|_| scope == PUBLIC).cloned();
        // A test may need what `no_std` takes away.
        let first = if api.is_no_std { outside() } else { None };
        first
            .or_else(beside)
            .or_else(outside)
            .or_else(above)
            .or_else(|| Place::inside(source, subject, module, true))
    }

    fn inside(source: &Source, subject: &Subject, module: Scope, is_new: bool) -> Option<Place> {
        let Subject { api, unit, .. } = subject;
        let member = source.workspace.members.iter().find(|it| it.name == unit.package)?;
        let target = member.targets.iter().find(|it| it.src_path == subject.root && it.test)?;
        let mut place = Place::in_module(source, api, module)?;
        let mut path = api.module_path(module);
        let parent =
            if is_new { path.clone() } else { api.module_path(api.modules[module].parent) };
        if is_new {
            let names = ["tests", "more_tests"]
                .map(String::from)
                .into_iter()
                .chain((2..).map(|it| format!("more_tests_{it}")));
            place.new_module = names.into_iter().find(|it| !place.names.contains_key(it));
            path = format!("{path}::{}", place.new_module.as_ref()?);
            (place.depth, place.names, place.has_unknown_names) =
                (place.depth + 1, BTreeMap::new(), false);
        }
        Some(Place {
            program: unit.label.clone(),
            target: if target.is_bin() { format!("--bin={}", target.name) } else { "--lib".into() },
            prefix: format!("{}::", path.strip_prefix("crate::")?),
            edition: target.edition.as_str().into(),
            alias: (parent, "super".into()),
            ..place
        })
    }

    /// Each file of a library's integration tests that holds tests, and is always built.
    pub fn outside(source: &Source, subject: &Subject) -> Vec<Place> {
        let (Some(library), unit) = (&subject.library, subject.unit) else { return Vec::new() };
        let members = source.workspace.members.iter().filter(|it| it.name == unit.package);
        let targets = members.flat_map(|it| &it.targets);
        let (externs, mut places) = ([externs(unit), vec![library.clone()]].concat(), Vec::new());
        for target in
            targets.filter(|it| it.is_test() && it.test && it.required_features.is_empty())
        {
            let api =
                Api::read(target.src_path.as_ref(), false, &externs, &|path| source.text(path));
            let is_file = |&it: &Scope| {
                api.modules[it].body.is_none() && api.modules[it].attributes.is_empty()
            };
            for module in (ROOT..api.modules.len()).filter(is_file) {
                let Some(mut place) = Place::in_module(source, &api, module) else { continue };
                if place.text.contains("#![cfg(") {
                    break;
                }
                for path in place.names.values_mut().flatten() {
                    *path = match path.split_once("::") {
                        Some((first, rest)) if first == library => format!("crate::{rest}"),
                        Some(("crate", _)) => String::new(),
                        _ => path.clone(),
                    };
                }
                places.push(Place {
                    program: format!("{}/{}", unit.package, target.name),
                    target: format!("--test={}", target.name),
                    prefix: (api.module_path(module) + "::").replacen("crate::", "", 1),
                    edition: target.edition.as_str().into(),
                    alias: ("crate".into(), library.clone()),
                    ..place
                });
            }
        }
        // A file that several programs share would have to suit them all.
        let is_shared = |file: &PathBuf| places.iter().filter(|it| it.file == *file).count() > 1;
        places
            .iter()
            .filter(|it| it.text.contains("#[test]") && !is_shared(&it.file))
            .cloned()
            .collect()
    }

    /// `None` if lines cannot be added to the module without changing one.
    fn in_module(source: &Source, api: &Api, module: Scope) -> Option<Place> {
        let Module { file, body, imports_end, last_item, names, .. } = &api.modules[module];
        let text = source.text(file)?;
        let line_start = |at: usize| {
            Some(text[..at].rfind('\n')? + 1).filter(|&start| text[start..at].trim().is_empty())
        };
        let tests_at = match body {
            Some(body) => line_start(body.end)?,
            None if text.ends_with('\n') => text.len(),
            None => line_start((*last_item)?)?,
        };
        let after_imports = imports_end.and_then(|end| Some(end + text[end..].find('\n')? + 1));
        let path = |(target, _): &(Target, Scope)| match target {
            Target::Def(def) => api.defs[*def].access.clone().map(|it| it.1).unwrap_or_default(),
            Target::Foreign(path) => path.clone(),
        };
        let around = std::iter::successors(Some(module), |&it| Some(api.modules[it].parent));
        Some(Place {
            file: source.snapshot.resolve(file),
            imports_at: after_imports.unwrap_or(tests_at).min(tests_at),
            depth: around.take_while(|&it| api.modules[it].body.is_some()).count(),
            names: names
                .iter()
                .map(|(name, targets)| (name.clone(), targets.iter().map(path).collect()))
                .collect(),
            has_unknown_names: api.has_foreign_glob(module),
            is_no_std: api.is_no_std,
            new_module: None,
            program: String::new(),
            target: String::new(),
            prefix: String::new(),
            edition: String::new(),
            alias: Default::default(),
            tests_at,
            text,
        })
    }

    /// A path of the crate under test, as it is written here.
    pub fn spell(&self, path: &str) -> String {
        let (from, to) = &self.alias;
        match path.strip_prefix(from).filter(|it| it.starts_with("::")) {
            Some(rest) if to != "super" || rest.matches("::").count() == 1 => format!("{to}{rest}"),
            _ => path.into(),
        }
    }
}
