//! Parses Rust, and maps what it finds back to bytes of the file as it is saved.

mod macros;

pub use macros::macro_exprs;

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

pub fn parse(source: &str) -> Result<Parsed, Error> {
    let skipped = preamble(source);
    let tokens: TokenStream = source[skipped..].parse().map_err(syn::Error::from)?;
    Ok(Parsed { file: syn::parse2(tokens)?, skipped })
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
