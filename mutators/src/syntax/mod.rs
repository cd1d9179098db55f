//! Parses Rust, and maps what it finds back to bytes of the file as it is saved.

mod attributes;
mod defined;
mod depth;
mod edition2015;
pub(crate) mod lexer;
mod lines;
mod macro_code;
mod macros;
mod spell;
mod template;
#[cfg(test)]
mod tests;

pub use attributes::{Attributed, is_skipped, is_test, is_test_code};
pub(crate) use attributes::{condition, entries};
pub(crate) use defined::defined_functions;
pub use lines::Lines;
pub(crate) use macro_code::macro_items;
pub(crate) use macro_code::{MacroCode, Piece, is_definition, is_for_tests};
pub(crate) use macros::Json;
pub use macros::macro_exprs;
pub(crate) use spell::spell;
pub(crate) use template::with_dollars;

use proc_macro2::{Span, TokenStream};
use std::fmt;
use std::ops::Range;

/// The stack that a thread needs to parse, walk and drop any file that [`parse`] accepts.
pub const STACK_BYTES: usize = 512 << 20;

/// A syntax tree. Its spans mean something only on the thread that parsed it.
pub struct Parsed {
    pub file: syn::File,
    /// The length of the byte order mark and the shebang, which the parser never sees.
    skipped: usize,
}

/// Why a file is not Rust. The line and the column count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Parses a file of any edition.
pub fn parse(source: &str) -> Result<Parsed, Error> {
    parse_as(source, |tokens| tokens)
}

/// Parses a file that `include!` takes as one expression, as the value of a constant.
pub(crate) fn parse_expression(source: &str) -> Result<Parsed, Error> {
    parse_as(source, |tokens| quote::quote!(const _: _ = #tokens;))
}

fn parse_as(source: &str, frame: fn(TokenStream) -> TokenStream) -> Result<Parsed, Error> {
    if let Some(offset) = depth::excess(source) {
        let (line, column) = Lines::new(source).position(offset);
        let message = format!(
            "nested too deeply: the limit is {} brackets, or {} operators in one expression",
            depth::LIMIT / depth::BRACKETS,
            depth::LIMIT
        );
        return Err(Error { line, column, message });
    }
    let skipped = preamble(source);
    let tokens = || {
        source[skipped..].parse().map(frame).map_err(|error: proc_macro2::LexError| {
            syn::Error::new(error.span(), "an unmatched bracket or quote, or a stray character")
        })
    };
    let file = syn::parse2(tokens()?).or_else(|modern| {
        // The reading that gets further is of the right edition.
        syn::parse2(edition2015::modernize(tokens()?))
            .map_err(|old| if old.span().start() > modern.span().start() { old } else { modern })
    })?;
    Ok(Parsed { file, skipped })
}

/// Frees the copy of every parsed text that this thread keeps until it ends. No [`Parsed`] of this
/// thread may be used afterwards.
pub fn forget_spans() {
    proc_macro2::extra::invalidate_current_thread_spans();
}

/// The last segment of a path: `min` for `std::cmp::min`.
pub(crate) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Whether `expr` is `a = b`, `a += b` or the like.
pub(crate) fn is_assignment(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Assign(_) => true,
        syn::Expr::Binary(binary) => {
            let operator = spell(&binary.op);
            operator.ends_with('=') && !["==", "!=", "<=", ">="].contains(&operator.as_str())
        }
        _ => false,
    }
}

/// Whether a condition holds a `let`, whose bindings the code after it needs.
pub(crate) fn binds(condition: &syn::Expr) -> bool {
    match condition {
        syn::Expr::Let(_) => true,
        syn::Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            binds(&both.right) || binds(&both.left)
        }
        _ => false,
    }
}

/// The name of the function or method that `expr` calls.
pub(crate) fn callee(expr: &syn::Expr) -> Option<&syn::Ident> {
    match expr {
        syn::Expr::MethodCall(call) => Some(&call.method),
        syn::Expr::Call(call) => match &*call.func {
            syn::Expr::Path(function) => Some(&function.path.segments.last()?.ident),
            _ => None,
        },
        _ => None,
    }
}

impl Parsed {
    /// The bytes of the saved file that `span` covers.
    pub fn range(&self, span: Span) -> Range<usize> {
        let range = span.byte_range();
        range.start + self.skipped..range.end + self.skipped
    }
}

/// The length of the byte order mark and the shebang. The shebang's newline stays, to keep lines.
fn preamble(source: &str) -> usize {
    let text = source.strip_prefix('\u{feff}').unwrap_or(source);
    let shebang = match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => text.find('\n').unwrap_or(text.len()),
        _ => 0,
    };
    source.len() - text.len() + shebang
}

impl From<syn::Error> for Error {
    fn from(error: syn::Error) -> Error {
        let start = error.span().start();
        Error { line: start.line, column: start.column + 1, message: error.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}
