//! Finds the mutants and the module declarations of one file.

mod classic;
mod identity;
#[cfg(test)]
mod macro_tests;
mod macros;
mod modules;
mod place;
mod skip;
#[cfg(test)]
mod tests;
mod visit;
mod walk;

pub use modules::{Include, Module, Segment};
pub use place::Place;
pub use skip::Skip;

use crate::family::{FAMILIES, Family};
use crate::syntax::lexer::{Kind, lex};
use crate::syntax::{self, Lines, spell};
use crate::{Edit, Selection, junk};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub selection: Selection,
    /// Expressions for `Err(…)`, as [`error_value`] spells them.
    pub error_values: Vec<String>,
    /// Functions and methods whose calls are not looked into.
    pub skip_calls: Vec<String>,
}

/// Checks that `code` is an expression, and spells it as names do.
pub fn error_value(code: &str) -> Result<String, syntax::Error> {
    Ok(spell(&syn::parse_str::<syn::Expr>(code)?))
}

#[derive(Default)]
pub struct Scan {
    pub mutations: Vec<Mutation>,
    /// The `mod name;` declarations, in source order.
    pub modules: Vec<Module>,
    pub includes: Vec<Include>,
    /// Where each function stands.
    pub functions: Vec<Place>,
    /// Each with its line.
    pub warnings: Vec<(usize, String)>,
}

pub struct Mutation {
    pub family: &'static Family,
    pub edit: Edit,
    /// The name without its position.
    pub description: String,
    /// The new text, without the spaces that keep it apart from its neighbours.
    pub replacement: String,
    pub function: Option<Arc<Function>>,
    /// Unique in its file, whatever the layout, the selection and the code elsewhere.
    pub key: [u8; 32],
    /// The reason that a skip comment gives.
    pub skipped: Option<String>,
    /// A `cfg` or a macro may leave this code out of a build.
    pub conditional: bool,
    /// The predicates of the `cfg` attributes around it.
    pub conditions: Vec<String>,
    pub place: Place,
    /// Another edit that would do the same.
    pub(crate) same_as: Option<Edit>,
    /// The names of the items around it.
    scope: Arc<str>,
}

impl Mutation {
    pub(crate) fn is_classic(&self) -> bool {
        self.place.tier(self.family) == Some(crate::Set::Classic)
    }
}

pub struct Function {
    /// With the modules, the `impl` and the functions around it.
    pub name: String,
    /// With its attributes and signature.
    pub range: Range<usize>,
}

/// Scans a file. `place` is that of its `mod` declaration, or the default for a crate root.
pub fn scan(source: &str, place: Place, settings: &Settings) -> Result<Scan, syntax::Error> {
    // An included file may be one expression.
    let (parsed, is_expression) = match syntax::parse(source) {
        Err(error) if place.in_macro => (syntax::parse_expression(source).or(Err(error))?, true),
        parsed => (parsed?, false),
    };
    let (comments, tokens): (Vec<_>, Vec<_>) = lex(source).partition(|t| t.kind == Kind::Comment);
    let lines = Lines::new(source);
    let directives = skip::directives(&comments);

    // Whether a comment suppresses anything must not depend on the selection.
    let everything = !directives.is_empty();
    let needed = |family: &Family, place| everything || settings.selection.holds(family, place);
    let families = &FAMILIES.iter().filter(|f| needed(f, Place::OPEN)).collect::<Vec<_>>();
    let beyond_classic = families.iter().any(|family| needed(family, Place::BEYOND_CLASSIC));
    let input = walk::Input { source, parsed: &parsed, families, settings, beyond_classic };
    let mut scan = walk::walk(&input, place, is_expression);

    identity::assign(&mut scan.mutations, &tokens);
    skip::apply(&mut scan, &directives, &parsed, &tokens, &lines);
    scan.mutations.retain(|mutation| settings.selection.holds(mutation.family, mutation.place));
    junk::drop_repeats(&mut scan.mutations);
    Ok(scan)
}

/// Whether a text, which need not parse, has a function with a name.
pub fn has_functions(source: &str) -> bool {
    let tokens = Vec::from_iter(lex(source).filter(|token| token.kind != Kind::Comment));
    tokens.windows(2).any(|pair| pair[0].text == "fn" && pair[1].kind != Kind::Open)
}

/// What one family makes of `source`, with the noise and the repeats left in.
#[cfg(test)]
pub(crate) fn unfiltered(source: &str, family: Family) -> Vec<Mutation> {
    let families = &[FAMILIES.iter().find(|known| known.name == family.name).expect("registered")];
    let (parsed, settings) = (&syntax::parse(source).unwrap(), &Settings::default());
    let input = walk::Input { source, parsed, families, settings, beyond_classic: true };
    walk::walk(&input, Place::default(), false).mutations
}
