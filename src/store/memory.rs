//! What the stored build, tests and verdicts rest on.

use super::grounds::{FactId, Facts, Grounds};
use crate::model::Finding;
use crate::sandbox::{Footprint, Usage};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub facts: Facts,
    pub build: Option<KnownBuild>,
    /// By an identity that moved lines do not change.
    pub tests: BTreeMap<String, KnownTest>,
    /// By id.
    pub bases: HashMap<String, Basis>,
}

/// The last build that tests ran on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownBuild {
    pub units: Vec<KnownUnit>,
    /// For each member, those whose libraries its tests are built with.
    pub dependencies: BTreeMap<String, BTreeSet<String>>,
    /// What its build scripts, macros and linkers looked at.
    pub inputs: Grounds,
    /// Of the bytes that went into it, and of their meaning.
    pub bytes: u64,
    pub code: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownUnit {
    /// The name of its output, which holds a hash of its features and dependencies.
    pub name: String,
    pub package: String,
    pub is_for_tests: bool,
    /// Other units of its package, and of its dependents, are built with it.
    pub is_shared: bool,
    pub executable: Option<PathBuf>,
    pub files: BTreeMap<PathBuf, Seen>,
}

/// How much of a file matters to all who run a unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    /// Its functions have probes.
    Items,
    Code,
    Bytes,
}

/// A test unmutated, or all tests of a program in one process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownTest {
    pub name: String,
    pub grounds: Grounds,
    /// The digest of its [`super::Ground::Test`] while the grounds stand.
    pub version: u64,
    /// Where the functions that it entered stood. A test can assert what a panic prints.
    pub places: u64,
    /// `None` unless it simply passed, and so need not run again.
    pub pass: Option<Pass>,
    pub is_flaky: bool,
    /// It is one test, and is not set aside.
    pub judges: bool,
}

/// What the judge needs of a run that passed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    pub usage: Usage,
    pub left_state: bool,
    /// Only the paths that another test could write to.
    pub footprint: Footprint,
}

/// What a verdict rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// Of the edit and its place in its function. An id can pass to a like mutant.
    pub edit: u64,
    pub grounds: Grounds,
    /// That the patch compiles. If only these fall, a switch that compiles shows it again.
    pub viability: Grounds,
    /// For a switched mutant that no test detected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub miss: Option<Miss>,
    /// The identity of each doctest that the finding names. Their names hold their lines.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub doctests: BTreeMap<String, String>,
    /// Where the code stood that the evidence cites.
    pub places: u64,
}

/// Its sets of tests are facts of [`super::Ground::Test`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// All tests that there were, and those that reached the mutant.
    pub suite: Grounds,
    pub covering: Grounds,
    /// The tests that passed alone, and did only what they do unmutated.
    pub passed_alone: Grounds,
    /// The other runs that passed: their tests, and what they did.
    pub passed: Vec<(Grounds, Grounds)>,
    /// Some run left files or changed its process, which tests that do not reach the mutant may notice.
    pub left_files: bool,
    pub left_state: bool,
}

impl Memory {
    fn each_grounds(&mut self, mut change: impl FnMut(&mut Grounds)) {
        self.build.iter_mut().for_each(|it| change(&mut it.inputs));
        self.tests.values_mut().for_each(|it| change(&mut it.grounds));
        for basis in self.bases.values_mut() {
            [&mut basis.grounds, &mut basis.viability].into_iter().for_each(&mut change);
            if let Some(Miss { suite, covering, passed_alone, passed, .. }) = &mut basis.miss {
                let runs = passed.iter_mut().flat_map(|(tests, grounds)| [tests, grounds]);
                [suite, covering, passed_alone].into_iter().chain(runs).for_each(&mut change);
            }
        }
    }

    /// Drops the facts that nothing rests on, and everything if a fact is missing.
    pub fn compact(&mut self) {
        let mut used = BTreeSet::new();
        self.each_grounds(|grounds| used.extend(grounds.iter()));
        if used.last().is_some_and(|last| *last as usize >= self.facts.all.len()) {
            *self = Memory::default();
        } else {
            let mut facts = Facts::default();
            self.renumber(used, &mut facts);
            self.facts = facts;
        }
    }

    fn renumber(&mut self, used: impl IntoIterator<Item = FactId>, into: &mut Facts) {
        let renumber = |id| (id, into.id(self.facts.all[id as usize].clone()));
        let numbers: HashMap<_, _> = used.into_iter().map(renumber).collect();
        self.each_grounds(|grounds| *grounds = grounds.iter().map(|id| numbers[&id]).collect());
    }

    /// Takes in what another shard knows. Its verdicts will stand as far as their grounds do.
    pub fn absorb(&mut self, mut other: Memory) {
        other.renumber(0..other.facts.all.len() as FactId, &mut self.facts);
        if self.build.is_none() {
            (self.build, self.tests) = (other.build, other.tests);
        }
        self.bases.extend(other.bases);
    }

    /// The test has failed unmutated, so its kills among `verdicts` are void.
    pub fn distrust(&mut self, test: &str, verdicts: &mut HashMap<String, (Finding, String)>) {
        let mut identities = Vec::new();
        for (identity, known) in self.tests.iter_mut().filter(|(_, it)| it.name == test) {
            known.is_flaky = true;
            identities.push(identity);
        }
        verdicts.retain(|id, (finding, _)| {
            let identity = |killer| self.bases.get(id)?.doctests.get(killer);
            let is_it =
                |killer| identity(killer).map_or(killer == test, |it| identities.contains(&it));
            !finding.killed_by.iter().any(is_it)
        });
        self.bases.retain(|id, _| verdicts.contains_key(id));
    }
}
