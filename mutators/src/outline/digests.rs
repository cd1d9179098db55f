//! The digests of a file, given the macros and the names of the files around it.

use super::macros::Macros;
use super::reading::{Reading, Shared};
use super::{Digest, Item, NameKind, Names, Outline};
use crate::syntax::lexer::{Kind, lex};
use blake3::Hasher;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Digests {
    /// The functions that matter only to the runs that enter them.
    pub functions: Vec<Function>,
    /// All other code, as a build without `cfg(test)` sees it, and as one with it does.
    pub items: Digest,
    pub items_for_tests: Digest,
    /// All code but lone tests; and all code, with the examples in its doc comments.
    pub shared_code: Digest,
    pub code: Digest,
    /// Where all code stands.
    pub places: Digest,
    /// Some of the other code can learn where code elsewhere stands.
    pub locates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its path within the file.
    pub key: String,
    pub name: String,
    /// The line of its `fn`.
    pub line: usize,
    /// Of its body.
    pub bytes: Range<usize>,
    pub digest: Digest,
    /// Where its tokens stand. A panic tells.
    pub places: Digest,
    /// It can learn where code elsewhere stands, as with `Location::caller`.
    pub locates: bool,
    /// It is a test that no code names, so that only the harness calls it.
    pub is_lone_test: bool,
}

impl Function {
    /// Where `offset` lies in the body, in a measure that comments and layout do not change.
    pub fn words_before(&self, source: &str, offset: usize) -> usize {
        let tokens = lex(&source[self.bytes.start..offset]);
        tokens.filter(|it| matches!(it.kind, Kind::Word | Kind::Literal)).count()
    }
}

/// What the files of a workspace say about each other.
pub struct Surroundings {
    macros: Macros,
    shared: Shared,
    /// Every name that could mean a function without arguments.
    values: Names,
}

impl Surroundings {
    pub fn of<'a>(outlines: impl Iterator<Item = &'a Outline> + Clone) -> Surroundings {
        let in_macros = outlines.clone().flat_map(|it| &it.macros).map(|(_, words)| words);
        let words = outlines.clone().flat_map(Outline::pieces).map(|it| &it.words).chain(in_macros);
        let values = words.flat_map(|it| &it.values).cloned().collect();
        Surroundings { shared: Shared::of(outlines.clone()), macros: Macros::of(outlines), values }
    }

    pub fn digests(&self, outline: &Outline) -> Digests {
        let file = Reading::new(outline, &self.macros, &self.shared);
        let is_lone_test = |item: &Item| {
            let name = item.name.as_ref().filter(|it| it.kind == NameKind::Test);
            name.is_some_and(|it| !self.values.contains(&it.text))
        };
        let [mut plain, mut for_tests, mut shared, mut code, mut places] =
            [(); 5].map(|()| Hasher::new());
        let (mut modules, mut locates) = (HashMap::<_, Hasher>::new(), false);
        for (at, item) in outline.items.iter().enumerate() {
            if file.probed_body(at).is_none() {
                locates |= file.locates(at);
            }
            let own = file.digest(at, file.probed_body(at).is_none());
            code.update(own.as_bytes());
            shared.update(if is_lone_test(item) && file.is_apart(at) {
                &[]
            } else {
                own.as_bytes()
            });
            if file.is_enclosed(item) && item.body.is_none() {
                modules.entry(&item.module).or_default().update(own.as_bytes());
            } else if !file.is_apart(at) {
                for_tests.update(own.as_bytes());
                plain.update(if item.is_for_tests { &[] } else { own.as_bytes() });
            }
        }
        let mut functions = Vec::new();
        for (at, item) in outline.items.iter().enumerate() {
            let Some(body) = file.probed_body(at) else { continue };
            let mut own = modules.get(&item.module).cloned().unwrap_or_default();
            own.update(file.digest(at, true).as_bytes()).update(&body.macros_before.to_le_bytes());
            code.update(own.finalize().as_bytes());
            if !is_lone_test(item) {
                shared.update(own.finalize().as_bytes());
            }
            functions.push(Function {
                key: body.key.clone(),
                name: body.name.clone(),
                line: body.line,
                bytes: body.bytes.clone(),
                digest: own.finalize(),
                places: body.piece.places,
                locates: file.locates(at),
                is_lone_test: is_lone_test(item),
            });
        }
        outline.examples.iter().for_each(|text| _ = code.update(text.as_bytes()));
        outline.pieces().for_each(|piece| _ = places.update(piece.places.as_bytes()));
        let [items, items_for_tests, shared_code, code, places] =
            [plain, for_tests, shared, code, places].map(|it| it.finalize());
        Digests { functions, items, items_for_tests, shared_code, code, places, locates }
    }
}
