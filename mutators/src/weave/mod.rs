//! Weaves many edits of one file into one text, in which a run-time switch chooses among them.
//!
//! The woven text calls `__nsmut::on(SITE)`, a safe `fn(u32) -> u32` of a crate passed with
//! `--extern`. It returns 0 for the original code, or the number of the arm to run.

use crate::Edit;

/// How much the compiler's word on a woven arm says about the plain patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch {
    /// The argument of `on`.
    pub site: u32,
    /// What `on` must return to choose this edit; at least 1.
    pub arm: u32,
    /// The arm may compile where the plain patch does not, so the patch needs its own check.
    pub check_plain: bool,
}

/// What a compiler error in woven text points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The arm of this edit. With `certain`, the plain patch fails in the same way.
    Arm { edit: usize, certain: bool },
    /// Original code or glue: the edits of the innermost site around it, or else of its function.
    Near(Vec<usize>),
    /// Nothing that the weave did.
    Nothing,
}

/// The plan for one file: which edits a switch can express, and where.
pub struct Loom {}

/// The text for the compiler, and the way back from its errors.
pub struct Woven {
    pub text: String,
}

impl Loom {
    /// Plans `edits`, numbering sites from `first_site`; there are at most as many sites as edits.
    pub fn new(_source: &str, _edits: &[Edit], _first_site: u32) -> Loom {
        Loom {}
    }

    /// The switch of an edit, or `None` if only a rebuild can judge it.
    pub fn switch(&self, _edit: usize) -> Option<Switch> {
        None
    }

    /// The `const fn`s (names, and byte ranges in the source) that hold switches. Each loses its
    /// `const` in woven text for as long as one of its edits is kept.
    pub fn const_fns(&self) -> Vec<ConstFn> {
        Vec::new()
    }

    /// Weaves the edits for which `keep` holds. Numbers do not depend on `keep`. Every line of the
    /// source keeps its number, and with nothing kept the text is the source.
    pub fn weave(&self, _keep: &dyn Fn(usize) -> bool) -> Woven {
        Woven { text: String::new() }
    }
}

/// A `const fn` with switches inside.
pub struct ConstFn {
    pub name: String,
    pub range: std::ops::Range<usize>,
    /// The edits inside it.
    pub edits: Vec<usize>,
    /// The last path segments of all that it calls, methods included.
    pub calls: Vec<String>,
}

impl Woven {
    /// Maps an error's code (`E0308`) and its primary span, in bytes of `text`, to its cause.
    pub fn blame(&self, _code: Option<&str>, _span: std::ops::Range<usize>) -> Blame {
        Blame::Nothing
    }
}

/// The source with `option_env!("NSMUT_<n>")` placed so that it is expanded exactly when the code
/// of the edit paired with `n` is compiled. The text must parse and expand, but need not type-check.
pub fn mark(source: &str, _edits: &[(usize, Edit)]) -> String {
    source.to_owned()
}

/// The last path segments of all that `source` calls where the compiler evaluates it: initialisers
/// of constants and statics, array lengths, discriminants, const blocks and const arguments.
pub fn called_at_compile_time(_source: &str) -> Vec<String> {
    Vec::new()
}
