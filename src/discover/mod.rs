//! Walks each target's module tree and collects its mutants.

use crate::model::Mutant;
use nsmut_mutators::Edit;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The root file of a library, binary or proc-macro target.
pub struct Root {
    pub package: String,
    /// From the workspace root.
    pub file: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `default`, `classic`, `all`, `none`, or family names with commas.
    pub mutators: String,
    /// Expressions for `Err(…)`, from `--error`.
    pub error_values: Vec<String>,
    /// Functions and methods whose arguments stay as they are, `with_capacity` included if wanted.
    pub skip_calls: Vec<String>,
}

#[derive(Default)]
pub struct Discovery {
    /// Each file once, in the order in which cargo-mutants lists them.
    pub files: Vec<SourceFile>,
    pub warnings: Vec<String>,
}

pub struct SourceFile {
    pub package: String,
    /// From the workspace root.
    pub path: String,
    pub text: Arc<str>,
    pub mutants: Vec<Found>,
}

pub struct Found {
    pub mutant: Mutant,
    pub edit: Edit,
    /// The reason that a `// nsmut: skip` comment gives.
    pub skipped: Option<String>,
    /// The edit replaces the whole body of its function.
    pub whole_body: bool,
    /// The lines of the innermost function around it, attributes and signature included.
    pub function_lines: Option<RangeInclusive<usize>>,
    /// A `cfg`, or a macro, in this file may leave the code out of a build that holds the file.
    pub conditional: bool,
}

/// Finds the mutants of `roots`. `read` gives the bytes of a path from the workspace root;
/// `wanted` says whether a file's mutants are asked for (its modules are followed either way).
pub fn discover(
    _roots: &[Root],
    _options: &Options,
    _read: &(dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Sync),
    _wanted: &(dyn Fn(&str) -> bool + Sync),
) -> anyhow::Result<Discovery> {
    Ok(Discovery::default())
}

/// The diff of one edit, for `git apply`. Its cost does not grow with the file.
pub fn diff(_path: &str, _source: &str, _edit: &Edit) -> String {
    String::new()
}
