use crate::cargo::Workspace;
use crate::model::Mutant;
use nsmut_mutators::Edit;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

/// A mutant, with all that an engine needs to try it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub mutant: Mutant,
    pub package: String,
    /// The text of its file.
    pub source: Arc<str>,
    pub origin: Origin,
    /// The reason that a skip comment gives.
    pub skipped: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Generated(Generated),
    HandWritten {
        /// Each changed file with its new text, or why the mutant no longer applies.
        files: Result<Vec<(String, String)>, String>,
        killed_by: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub edit: Edit,
    pub whole_body: bool,
    pub function_lines: Option<RangeInclusive<usize>>,
    /// A `cfg` or a macro may leave its code out.
    pub conditional: bool,
    /// The predicate of each `cfg` on the way to it.
    #[allow(dead_code)]
    pub conditions: Vec<String>,
}

impl Candidate {
    pub fn generated(&self) -> Option<&Generated> {
        match &self.origin {
            Origin::Generated(generated) => Some(generated),
            Origin::HandWritten { .. } => None,
        }
    }

    /// The tests that must kill it.
    pub fn killers(&self) -> &[String] {
        match &self.origin {
            Origin::Generated(_) => &[],
            Origin::HandWritten { killed_by, .. } => killed_by,
        }
    }

    pub fn stale(&self) -> Option<&String> {
        match &self.origin {
            Origin::Generated(_) => None,
            Origin::HandWritten { files, .. } => files.as_ref().err(),
        }
    }

    /// Each file that it changes, from the workspace root, with the new text.
    pub fn patched(&self) -> Vec<(String, String)> {
        match &self.origin {
            Origin::Generated(it) => vec![(self.mutant.file.clone(), it.edit.apply(&self.source))],
            Origin::HandWritten { files, .. } => files.clone().unwrap_or_default(),
        }
    }
}

/// The generated mutants among `which`, by the absolute path of their file.
pub fn by_file(
    workspace: &Workspace,
    candidates: &[Candidate],
    which: &[usize],
) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut files: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for &at in which.iter().filter(|&&at| candidates[at].generated().is_some()) {
        files.entry(&candidates[at].mutant.file).or_default().push(at);
    }
    files
        .into_iter()
        .map(|(file, members)| (crate::snapshot::normal(&workspace.root.join(file)), members))
        .collect()
}
