//! Decides which stored verdicts and tests still stand, and notes the grounds of new ones.
//!
//! A result stands while each of its grounds has the digest that it had. Before a build, the units
//! of the last one stand in for those to come. That only chooses what to build: a verdict counts
//! once the build and the tests are known to be current.

mod build;
mod causes;
mod files;
mod present;
mod recall;
mod remember;
mod runs;
mod suite;
mod verdicts;

pub use present::Surroundings;

use crate::cargo::{Outlines, Source};
use crate::model::Finding;
use crate::store::{Basis, FactId, Ground, Grounds, Memory, Record};
use files::Files;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

pub struct Reuse {
    memory: Memory,
    /// The verdicts that may be reused, by id.
    verdicts: HashMap<String, (Finding, String)>,
    source: Arc<Source>,
    outlines: Arc<Outlines>,
    around: Surroundings,
    files: Files,
    /// The digest that each ground has now, and whether each fact stands.
    digests: HashMap<Ground, u64>,
    standing: HashMap<FactId, bool>,
    /// What all units of a package rest on, by its name in the ground that says how deep.
    packages: HashMap<Ground, Grounds>,
    /// The digest of what cannot be known. It holds for this run alone.
    unknown: u64,
    /// Says which packages the next build is asked to hold.
    request: String,
    /// The stored build and tests are those of the source as it is, and of the request.
    is_current: bool,
    /// For the next build.
    dependencies: BTreeMap<String, BTreeSet<String>>,
    /// The packages whose doctests may be compiled from any file.
    examples_include: BTreeSet<String>,
    suite: suite::Suite,
    /// The identities of the tests that the last baseline did not run.
    left_out: HashSet<String>,
    /// The next baseline must run each test that enters one of these functions. `None` stands for
    /// code outside functions with probes, which any test may run.
    wanted: HashSet<Option<FactId>>,
    causes: causes::Causes,
    /// What the journal does not hold yet.
    unwritten: Vec<Record>,
    written_facts: usize,
}

impl Reuse {
    /// The journal must hold the facts of `memory`, and no others.
    pub fn new(
        mut memory: Memory,
        mut verdicts: HashMap<String, (Finding, String)>,
        source: Arc<Source>,
        around: Surroundings,
    ) -> Reuse {
        if around.is_fresh {
            (memory.tests, memory.bases, verdicts) = Default::default();
        }
        let (digests, standing, suite, causes, unwritten, wanted, request) = Default::default();
        Reuse {
            files: Files::new(source.clone(), &around),
            outlines: Outlines::of(&source).into(),
            written_facts: memory.facts.all.len(),
            unknown: fastrand::u64(..),
            is_current: false,
            examples_include: BTreeSet::new(),
            packages: HashMap::new(),
            left_out: HashSet::new(),
            dependencies: BTreeMap::new(),
            memory,
            verdicts,
            source,
            around,
            digests,
            standing,
            suite,
            causes,
            unwritten,
            wanted,
            request,
        }
    }

    /// Says which packages' tests judge from now on.
    pub fn ask_for(&mut self, request: String) {
        if request != self.request {
            self.request = request;
            self.is_current =
                !self.memory.tests.is_empty() && self.build_stands() && self.tests_stand();
        }
    }

    /// The tests that judge, if no build is needed to tell.
    pub fn judging_tests(&self) -> Vec<String> {
        let tests = self.memory.tests.values().filter(|it| it.judges && self.is_current);
        tests.map(|it| it.name.clone()).collect()
    }

    /// Whether a function has changed that a verdict rests on.
    pub fn is_outdated(&mut self, basis: &Basis) -> bool {
        basis
            .grounds
            .iter()
            .any(|fact| matches!(self.ground(fact), Ground::Function(..)) && !self.stands(fact))
    }

    /// Whether a file of the host that some run looked at is newer than the workers.
    pub fn has_host_changed(&self) -> bool {
        let mut paths = self.memory.facts.all.iter().filter_map(|(ground, _)| ground.path());
        paths.any(|path| path.is_file() && !self.files.is_steady(path))
    }

    /// Whether this is not the first run, so that more are likely to follow.
    pub fn has_verdicts(&self) -> bool {
        !self.verdicts.is_empty()
    }

    /// The records to append to the journal.
    pub fn take_records(&mut self) -> Vec<Record> {
        let all = &self.memory.facts.all;
        let facts = all[std::mem::replace(&mut self.written_facts, all.len())..].to_vec();
        let facts = (!facts.is_empty()).then_some(Record::Facts(facts));
        facts.into_iter().chain(self.unwritten.drain(..)).collect()
    }

    /// The fact that a ground is as it is now.
    fn fact(&mut self, ground: Ground) -> FactId {
        let digest = self.digest(&ground);
        self.memory.facts.id((ground, digest))
    }

    fn facts(&mut self, grounds: impl IntoIterator<Item = Ground>) -> Grounds {
        grounds.into_iter().map(|ground| self.fact(ground)).collect()
    }

    fn ground(&self, fact: FactId) -> &Ground {
        &self.memory.facts.all[fact as usize].0
    }

    fn stands(&mut self, fact: FactId) -> bool {
        if let Some(&stands) = self.standing.get(&fact) {
            return stands;
        }
        let (ground, digest) = self.memory.facts.all[fact as usize].clone();
        let stands = self.digest(&ground) == digest;
        self.standing.insert(fact, stands);
        stands
    }

    fn first_fallen(&mut self, grounds: &Grounds) -> Option<FactId> {
        grounds.iter().find(|&fact| !self.stands(fact))
    }

    /// For when the stored build or tests have been replaced.
    fn forget_digests(&mut self) {
        // Cargo may have written the lock file.
        self.digests.retain(
            |ground, _| matches!(ground, Ground::File(path) if !path.ends_with("Cargo.lock")),
        );
        self.standing.clear();
        self.packages.clear();
    }
}

/// Equal on every machine with this very nsmut, which is itself a ground of everything.
fn digest(value: &impl Hash) -> u64 {
    struct Blake(blake3::Hasher);
    impl std::hash::Hasher for Blake {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }
        fn finish(&self) -> u64 {
            u64::from_le_bytes(*self.0.finalize().as_bytes().first_chunk().expect("32 bytes"))
        }
    }
    let mut hasher = Blake(blake3::Hasher::new());
    value.hash(&mut hasher);
    std::hash::Hasher::finish(&hasher)
}
