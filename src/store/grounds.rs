//! What a stored result rests on.
//!
//! A ground is something that can change, and a fact is a ground with the digest that it had. Facts
//! are stored once and numbered, and a result names them by number.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub type FactId = u32;
pub type Fact = (Ground, u64);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// nsmut, the toolchain, the options and the environment.
    Settings,
    /// The body of a function, by its file and its key.
    Function(PathBuf, String),
    /// Where all code stands.
    Places,
    /// What a unit compiles outside the bodies that have probes; and all of it but its tests.
    Items(String),
    Code(String),
    /// The items of the units that compile a file.
    Readers(PathBuf),
    /// All code that is compiled together with that of a package.
    Users(String),
    /// Which libraries and programs the build makes.
    Targets,
    /// The commits of git dependencies. A unit's name covers the versions of all others.
    GitSources,
    /// What is at a path, if anything; its kind, mode and size; and the names in a folder.
    File(PathBuf),
    Metadata(PathBuf),
    Listing(PathBuf),
    /// A test, or the tests of a program in one process, with all that it rests on unmutated.
    Test(String),
    /// All tests.
    Suite,
    /// All files of the project, and the commit.
    Everything,
    /// Something that could not be observed. It never stands.
    Unknown,
}

/// Sorted numbers of facts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Grounds(Vec<FactId>);

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub all: Vec<Fact>,
    ids: HashMap<Fact, FactId>,
}

impl Ground {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Ground::File(path) | Ground::Metadata(path) | Ground::Listing(path) => Some(path),
            _ => None,
        }
    }
}

impl Facts {
    pub fn id(&mut self, fact: Fact) -> FactId {
        *self.ids.entry(fact).or_insert_with_key(|fact| {
            self.all.push(fact.clone());
            self.all.len() as FactId - 1
        })
    }
}

impl Grounds {
    pub fn iter(&self) -> impl Iterator<Item = FactId> + '_ {
        self.0.iter().copied()
    }

    pub fn contains(&self, fact: FactId) -> bool {
        self.0.binary_search(&fact).is_ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, facts: impl IntoIterator<Item = FactId>) {
        self.0.extend(facts);
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn retain(&mut self, keeps: impl FnMut(&FactId) -> bool) {
        self.0.retain(keeps);
    }
}

impl FromIterator<FactId> for Grounds {
    fn from_iter<T: IntoIterator<Item = FactId>>(facts: T) -> Grounds {
        let mut grounds = Grounds::default();
        grounds.add(facts);
        grounds
    }
}

/// Facts that are needed together get their numbers together, so `3-40 45` is short.
impl From<Grounds> for String {
    fn from(grounds: Grounds) -> String {
        let spell = |run: &[FactId]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        grounds.0.chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(" ")
    }
}

impl TryFrom<String> for Grounds {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Grounds, &'static str> {
        /// A damaged number must not fill the memory.
        const MOST: FactId = 1 << 24;
        let number = |word: &str| word.parse().ok().filter(|it| *it < MOST).ok_or("not a fact");
        let run = |word: &str| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            Ok(number(first)?..=number(last)?)
        };
        let runs: Result<Vec<_>, &str> = text.split_whitespace().map(run).collect();
        Ok(runs?.into_iter().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_spelled_as_a_range() {
        let grounds = Grounds::from_iter([9, 3, 4, 5, 0, 4]);
        assert_eq!(String::from(grounds.clone()), "0 3-5 9");
        assert_eq!(Grounds::try_from("0 3-5 9".to_owned()), Ok(grounds));
        assert!(Grounds::try_from("0-4000000000".to_owned()).is_err());
    }
}
