//! What an edit of a source file can affect.
//!
//! Most function bodies matter only to the runs that enter them, so each gets a digest of its own
//! and a probe. All other code can change what a name means, and goes into one digest for the file.
//! Comments and layout are in no digest, except where the code can see them.

mod digests;
mod known;
mod macros;
mod piece;
mod probes;
mod reading;
#[cfg(test)]
mod tests;
mod walk;

pub use digests::{Digests, Function, Surroundings};
pub use probes::{Probed, insert_probes};

use piece::Piece;
use std::collections::BTreeSet;
use std::ops::Range;

pub type Digest = blake3::Hash;

/// One file, as far as it can be known without the others.
#[derive(Debug, Default)]
pub struct Outline {
    /// In source order. A function's signature is one, and its body is not.
    items: Vec<Item>,
    bodies: Vec<Body>,
    /// Each `macro_rules!`, wherever it stands.
    macros: Vec<(String, piece::Words)>,
    /// The doc comments that may hold an example.
    examples: Vec<String>,
    /// It may `include_str!` Rust source, and then sees comments and all.
    pub includes_source: bool,
    /// It is part of no library or program, and so holds no mutant. The caller says so.
    pub is_test_code: bool,
}

#[derive(Debug)]
struct Item {
    piece: Piece,
    /// The inline modules around it, each followed by `::`.
    module: String,
    /// It lies under `#[cfg(test)]`.
    is_for_tests: bool,
    /// It is the signature of this body.
    body: Option<usize>,
    /// Only code that holds this name can notice it: a test, a helper of tests, or their module.
    name: Option<Name>,
    /// It lies in a module of nothing but private functions and imports, which concern only that module.
    is_enclosed: bool,
}

#[derive(Debug)]
struct Name {
    text: String,
    kind: NameKind,
    /// No other file can name it.
    is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NameKind {
    Test,
    Function,
    Module,
}

#[derive(Debug)]
struct Body {
    key: String,
    name: String,
    /// The line of its `fn`.
    line: usize,
    /// Between its braces, both included.
    bytes: Range<usize>,
    piece: Piece,
    /// Its signature or an attribute lets it act without being entered, or keeps a probe out.
    is_exposed: bool,
    /// How many macros the file has brought into scope before it. They are found by position.
    macros_before: usize,
}

impl Outline {
    /// `None` if `source` is no file of Rust items. The thread needs [`crate::syntax::STACK_BYTES`].
    pub fn of(source: &str) -> Option<Outline> {
        let parsed = crate::syntax::parse(source).ok()?;
        Some(walk::outline(source, &parsed))
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.items.iter().map(|it| &it.piece).chain(self.bodies.iter().map(|it| &it.piece))
    }
}

type Names = BTreeSet<String>;
