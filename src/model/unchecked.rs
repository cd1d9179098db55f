use serde::{Deserialize, Serialize};

/// Changed lines of code that no test was asked about: `first` to `last`, both included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lines {
    pub file: String,
    pub first: usize,
    pub last: usize,
    #[serde(default)]
    pub reason: Reason,
}

impl Lines {
    pub fn new(file: &str, first: usize, last: usize) -> Lines {
        Lines { file: file.into(), first, last, reason: Reason::default() }
    }
}

/// Why changed lines went unjudged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[default]
    NoMutant,
    Excluded,
    OtherPackage,
    OutsideWorkspace,
    NoModule,
    BuildScript,
    Skipped,
    NotCompiled,
    Unviable,
    NotTried,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Reason::NoMutant => "no mutant",
            Reason::Excluded => "excluded by a filter",
            Reason::OtherPackage => "in a package that -p leaves out",
            Reason::OutsideWorkspace => "outside the workspace",
            Reason::NoModule => "in no module of a library or program",
            Reason::BuildScript => "in a build script",
            Reason::Skipped => "skipped",
            Reason::NotCompiled => "not compiled for this target with these features",
            Reason::Unviable => "no mutant of it compiles",
            Reason::NotTried => "not tried in this run",
        }
    }
}
