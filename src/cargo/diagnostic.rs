//! rustc's errors.

use crate::snapshot::normal;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct CompileError {
    pub code: Option<String>,
    pub message: String,
    /// The error without its source lines, which may be woven.
    pub brief: String,
    pub rendered: String,
    /// Its primary spans, each followed by the macro calls that it came from.
    pub primary: Vec<Place>,
    /// Its other spans, and those of its notes.
    pub related: Vec<Place>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
    pub bytes: Range<usize>,
}

impl CompileError {
    /// `None` for a warning, a note or the closing count. Paths start from `cwd`.
    pub fn of(diagnostic: &Diagnostic, cwd: &Path) -> Option<CompileError> {
        // The shim makes a warning of this one error, so that it is reported at all.
        let is_endless =
            diagnostic.code.as_ref().is_some_and(|it| it.code == "long_running_const_eval");
        if (diagnostic.level != DiagnosticLevel::Error && !is_endless)
            || diagnostic.message.starts_with("aborting due to")
        {
            return None;
        }
        let code = diagnostic.code.as_ref().map(|code| code.code.clone());
        let mut brief = match &code {
            Some(code) => format!("error[{code}]: {}", diagnostic.message),
            None => format!("error: {}", diagnostic.message),
        };
        let primary = diagnostic.spans.iter().filter(|span| span.is_primary);
        let notes = diagnostic.children.iter().filter(|child| child.level == DiagnosticLevel::Note);
        let labels = primary.clone().filter_map(|span| span.label.as_ref());
        for line in labels.chain(notes.clone().map(|note| &note.message)) {
            brief = format!("{brief}\n  {line}");
        }
        let others = diagnostic.spans.iter().filter(|span| !span.is_primary);
        Some(CompileError {
            rendered: diagnostic.rendered.clone().unwrap_or(brief.clone()),
            message: diagnostic.message.clone(),
            primary: places(primary, cwd),
            related: places(others.chain(notes.flat_map(|note| &note.spans)), cwd),
            code,
            brief,
        })
    }

    /// The errors in what `rustc --error-format=json` wrote.
    pub fn all_in(stderr: &str, cwd: &Path) -> Vec<CompileError> {
        stderr
            .lines()
            .filter_map(|line| CompileError::of(&serde_json::from_str(line).ok()?, cwd))
            .collect()
    }

    /// False where a tool or the machine failed: the linker, the disk, a file that cannot be made.
    pub fn is_about_code(&self) -> bool {
        !self.primary.is_empty() || self.code.is_some() || self.brief.contains("undefined symbol")
    }
}

fn places<'a>(spans: impl Iterator<Item = &'a DiagnosticSpan>, cwd: &Path) -> Vec<Place> {
    let outward = |span| {
        std::iter::successors(Some(span), |it: &&DiagnosticSpan| Some(&it.expansion.as_ref()?.span))
    };
    let place = |span: &DiagnosticSpan| Place {
        file: super::shim::unmirrored(&normal(&cwd.join(&span.file_name))),
        line: span.line_start,
        bytes: span.byte_start as usize..span.byte_end as usize,
    };
    spans.flat_map(outward).map(place).collect()
}
