//! The digests of a file, given the macros and the names of the files around it.

use super::macros::Macros;
use super::reading::{Reading, Shared};
use super::{Digest, Outline};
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
    /// All code, with the examples in its doc comments.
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
}

/// What the files of a workspace say about each other.
pub struct Surroundings {
    macros: Macros,
    shared: Shared,
}

impl Surroundings {
    pub fn of<'a>(outlines: impl Iterator<Item = &'a Outline> + Clone) -> Surroundings {
        Surroundings { shared: Shared::of(outlines.clone()), macros: Macros::of(outlines) }
    }

    pub fn digests(&self, outline: &Outline) -> Digests {
        let file = Reading::new(outline, &self.macros, &self.shared);
        let [mut plain, mut for_tests, mut code, mut places] = [(); 4].map(|()| Hasher::new());
        let (mut modules, mut locates) = (HashMap::<_, Hasher>::new(), false);
        for (at, item) in outline.items.iter().enumerate() {
            if file.probed_body(at).is_none() {
                locates |= file.locates(at);
            }
            let own = file.digest(at, file.probed_body(at).is_none());
            code.update(own.as_bytes());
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
            functions.push(Function {
                key: body.key.clone(),
                name: body.name.clone(),
                line: body.line,
                bytes: body.bytes.clone(),
                digest: own.finalize(),
                places: body.piece.places,
                locates: file.locates(at),
            });
        }
        outline.examples.iter().for_each(|text| _ = code.update(text.as_bytes()));
        outline.pieces().for_each(|piece| _ = places.update(piece.places.as_bytes()));
        let [items, items_for_tests, code, places] =
            [plain, for_tests, code, places].map(|it| it.finalize());
        Digests { functions, items, items_for_tests, code, places, locates }
    }
}
