use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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

    /// Joins the lines that follow each other in one file, for one reason.
    pub fn spans<'a>(lines: impl Iterator<Item = (&'a str, usize, Reason)>) -> Vec<Lines> {
        let mut spans: Vec<Lines> = Vec::new();
        for (file, line, reason) in lines {
            match spans.last_mut() {
                Some(it) if (it.file.as_str(), it.last + 1, it.reason) == (file, line, reason) => {
                    it.last = line
                }
                _ => spans.push(Lines { reason, ..Lines::new(file, line, line) }),
            }
        }
        spans
    }

    /// The lines that neither of two shards judged. A shard that tried no mutant of a line knows least.
    pub fn in_both(ours: &[Lines], theirs: &[Lines]) -> Vec<Lines> {
        fn each(spans: &[Lines]) -> BTreeMap<(&str, usize), Reason> {
            let lines =
                spans.iter().flat_map(|it| (it.first..=it.last).map(move |line| (it, line)));
            lines.map(|(it, line)| ((it.file.as_str(), line), it.reason)).collect()
        }
        let theirs = each(theirs);
        Lines::spans(each(ours).into_iter().filter_map(|(place, reason)| {
            Some((place.0, place.1, reason.min(*theirs.get(&place)?)))
        }))
    }
}

/// A source file that has functions and got no mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub file: String,
    pub reason: Reason,
}

/// Why changed lines, or a whole file, went unjudged.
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
    TestCode,
    Unreadable,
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
            Reason::TestCode => "test code",
            Reason::Unreadable => "cannot be read as Rust",
        }
    }
}
