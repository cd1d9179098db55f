//! A file with its macros expanded: which bodies get a probe, and which items stand apart.
//!
//! A test, a private helper of tests and a module of nothing else stand apart from the other items.
//! They can still hide a name that a glob imports, so each counts for the code that holds its name.

use super::macros::{Expanded, Macros};
use super::piece::Piece;
use super::{Body, Digest, Item, NameKind, Outline};
use blake3::Hasher;
use std::collections::{HashMap, HashSet};

/// The tests and modules that other files could name, each with whether its file is test code.
pub struct Shared(HashMap<String, Vec<(NameKind, Digest, bool)>>);

pub struct Reading<'a> {
    outline: &'a Outline,
    shared: &'a Shared,
    items: Vec<Expanded>,
    bodies: Vec<Expanded>,
    /// The modules whose items concern nothing outside them.
    enclosed: HashSet<&'a str>,
    /// The items that stand apart, by name.
    apart: HashMap<&'a str, Vec<usize>>,
}

impl Shared {
    pub fn of<'a>(outlines: impl Iterator<Item = &'a Outline>) -> Shared {
        let mut all = HashMap::<_, Vec<_>>::new();
        for outline in outlines {
            for Item { name, piece, .. } in &outline.items {
                let Some(name) = name else { continue };
                if !name.is_local && name.kind != NameKind::Function {
                    let entry = (name.kind, piece.meaning, outline.is_test_code);
                    all.entry(name.text.clone()).or_default().push(entry);
                }
            }
        }
        Shared(all)
    }
}

impl<'a> Reading<'a> {
    pub fn new(outline: &'a Outline, macros: &Macros, shared: &'a Shared) -> Reading<'a> {
        let items = outline.items.iter().map(|it| macros.expand(&it.piece.words)).collect();
        let bodies = outline.bodies.iter().map(|it| macros.expand(&it.piece.words)).collect();
        let (enclosed, apart) = Default::default();
        let mut file = Reading { outline, shared, items, bodies, enclosed, apart };
        let all = || outline.items.iter().enumerate();
        let closed = all().filter(|(_, it)| it.is_enclosed && file.is_for_tests(it));
        file.enclosed = closed.map(|(_, it)| it.module.as_str()).collect();
        for (at, item) in all() {
            let acts = match item.body {
                Some(_) => file.probed_body(at).is_none(),
                None => item.name.is_none() && file.items[at].acts,
            };
            if acts || !item.is_enclosed {
                file.enclosed.remove(item.module.as_str());
            }
        }
        for (at, item) in all() {
            if let Some(name) = item.name.as_ref().filter(|_| file.is_apart(at)) {
                file.apart.entry(&name.text).or_default().push(at);
            }
        }
        file
    }

    fn is_for_tests(&self, item: &Item) -> bool {
        item.is_for_tests || self.outline.is_test_code
    }

    pub fn is_enclosed(&self, item: &Item) -> bool {
        self.enclosed.contains(item.module.as_str())
    }

    pub fn is_apart(&self, at: usize) -> bool {
        let item = &self.outline.items[at];
        item.name.as_ref().is_some_and(|name| match name.kind {
            NameKind::Module => self.is_enclosed(item),
            NameKind::Test => self.probed_body(at).is_some(),
            NameKind::Function => {
                name.is_local && self.is_for_tests(item) && self.probed_body(at).is_some()
            }
        })
    }

    /// The body of an item, if only the runs that enter it can notice it.
    pub fn probed_body(&self, at: usize) -> Option<&'a Body> {
        let index = self.outline.items[at].body?;
        Some(&self.outline.bodies[index]).filter(|it| !it.is_exposed && !self.bodies[index].acts)
    }

    /// Whether an item holds code that can learn where other code stands.
    pub fn locates(&self, at: usize) -> bool {
        let words = &self.items[at].words;
        let is_value = words.names.contains("const") || words.names.contains("static");
        match self.outline.items[at].body {
            Some(body) => self.bodies[body].words.locates,
            None => words.locates && (is_value || !words.macros.is_empty()),
        }
    }

    pub fn digest(&self, at: usize, with_body: bool) -> Digest {
        let (item, head, mut hasher) = (&self.outline.items[at], &self.items[at], Hasher::new());
        hasher.update(item.module.as_bytes());
        let body = item.body.filter(|_| with_body);
        let body = body.map(|it| (&self.outline.bodies[it].piece, &self.bodies[it]));
        for (piece, expanded) in [(&item.piece, head)].into_iter().chain(body) {
            // An attribute's macro sees the body too.
            add_as_seen(&mut hasher, piece, head);
            add_as_seen(&mut hasher, piece, expanded);
            for name in &expanded.words.names {
                self.add_named(&mut hasher, name, expanded, &item.module);
            }
        }
        hasher.finalize()
    }

    /// Adds the items that stand apart and that `name` could mean, as `user` uses it in `module`.
    fn add_named(&self, hasher: &mut Hasher, name: &str, user: &Expanded, module: &str) {
        let may_mean = |kind| match kind {
            NameKind::Function => true,
            NameKind::Test => user.words.values.contains(name),
            NameKind::Module => user.words.modules.contains(name),
        };
        for &at in self.apart.get(name).into_iter().flatten() {
            let item = &self.outline.items[at];
            let kind = item.name.as_ref().expect("what stands apart has a name").kind;
            if may_mean(kind) && (kind == NameKind::Module || module.starts_with(&item.module)) {
                add_as_seen(hasher, &item.piece, &self.items[at]);
            }
        }
        for (kind, digest, is_test_code) in self.shared.0.get(name).into_iter().flatten() {
            if may_mean(*kind) && (self.outline.is_test_code || !is_test_code) {
                hasher.update(digest.as_bytes());
            }
        }
    }
}

fn add_as_seen(hasher: &mut Hasher, piece: &Piece, by: &Expanded) {
    hasher.update(if by.sees_spelling { piece.spelling } else { piece.meaning }.as_bytes());
    hasher.update(if by.sees_place { piece.places.as_bytes() } else { &[] });
}
