//! The stored baseline: which tests stand, and what each of the others rests on.

use super::{Reuse, digest};
use crate::baseline::Baseline;
use crate::harness::BuiltTests;
use crate::judge::{Batch, Reliability, TestId, TestList, Trace};
use crate::sandbox::Footprint;
use crate::store::{FactId, Ground, Grounds, KnownTest, Pass, Record};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

/// A test that uses more paths than this runs again, which keeps the journal small.
const MOST_PATHS: usize = 200;

/// The tests of the build that is being judged.
#[derive(Default)]
pub struct Suite {
    /// Its target folder, on the host.
    pub folder: PathBuf,
    /// The identity of each test and of each group.
    pub identities: Vec<String>,
    pub group_identities: Vec<String>,
    /// The fact of each test and of each group, and all of them. A group that is one test has that test's.
    pub tests: Vec<FactId>,
    pub groups: Vec<FactId>,
    pub all: Grounds,
    /// The way back from a test's fact.
    pub numbers: HashMap<FactId, TestId>,
}

impl Reuse {
    pub(super) fn tests_stand(&mut self) -> bool {
        self.memory
            .tests
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .iter()
            .all(|it| self.standing_test(it).is_some())
    }

    pub(super) fn standing_test(&mut self, identity: &str) -> Option<KnownTest> {
        let known = self.memory.tests.get(identity)?.clone();
        self.first_fallen(&known.grounds).is_none().then_some(known)
    }

    pub(super) fn places(&self, grounds: &Grounds) -> u64 {
        let place = |fact| match self.ground(fact) {
            Ground::Function(path, key) => Some(digest(&self.outlines.function(path, key)?.places)),
            _ => None,
        };
        // Compacting the journal may change their order.
        grounds.iter().filter_map(place).fold(0, u64::wrapping_add)
    }

    pub(super) fn enter(&mut self, built: &BuiltTests, list: &TestList) {
        self.adopt_build(&built.build);
        let mut seen = HashMap::new();
        let mut unique = |identity: String| match *seen
            .entry(identity.clone())
            .and_modify(|it| *it += 1)
            .or_insert(0)
        {
            0 => identity,
            twins => format!("{identity} #{twins}"),
        };
        let mut identities = Vec::new();
        for test in &list.tests {
            identities.push(unique(match &built.programs[test.group].text {
                Some(text) => {
                    format!("{} {text}", test.name.rsplit_once("(line ").map_or("", |it| it.0))
                }
                None => test.name.clone(),
            }));
        }
        let groups = built.programs.iter().map(|program| unique(program.label.clone()));
        let (group_identities, folder) = (groups.collect(), built.build.folder.clone());
        self.suite = Suite { folder, identities, group_identities, ..Suite::default() };
    }

    /// Takes this build and its tests for the current ones.
    pub fn adopt(&mut self, baseline: &Baseline) {
        let Baseline { built, list, history, .. } = baseline;
        self.enter(built, list);
        let (mut tests, recalled) = (BTreeMap::new(), std::mem::take(&mut self.left_out));
        let mut note = |reuse: &mut Reuse, identity: String, batch: &Batch, members| {
            let mut known = reuse.known_test(baseline, &identity, batch, members);
            if let ([test], true) = (&batch.tests[..], batch.is_solo()) {
                known.name.clone_from(&list.tests[*test].name);
                known.is_flaky |= history.reliability(*test) == Reliability::Flaky;
                known.judges = history.reliability(*test) != Reliability::Broken;
            }
            let is_left_out = recalled.contains(&identity) && !baseline.traces.contains_key(batch);
            reuse.left_out.extend(is_left_out.then(|| identity.clone()));
            let fact = reuse.memory.facts.id((Ground::Test(identity.clone()), known.version));
            tests.insert(identity, known);
            fact
        };
        for (test, identity) in self.suite.identities.clone().into_iter().enumerate() {
            let fact = note(self, identity, &Batch::of(list, test), Grounds::default());
            self.suite.tests.push(fact);
        }
        for (at, group) in list.groups.iter().enumerate() {
            let batch = Batch {
                group: at,
                tests: group.tests.clone().collect(),
                after: group.after.clone(),
            };
            let members = list
                .with_groups(&batch.tests, &batch.after)
                .map(|it| self.suite.tests[it])
                .collect();
            let fact = match batch.is_solo() {
                true => self.suite.tests[group.tests.start],
                false => note(self, self.suite.group_identities[at].clone(), &batch, members),
            };
            self.suite.groups.push(fact);
        }
        self.suite.numbers = self.suite.tests.iter().copied().zip(0..).collect();
        self.suite.all = self.suite.tests.iter().chain(&self.suite.groups).copied().collect();
        (self.memory.tests, self.is_current) = (tests, true);
        self.wanted.clear();
        self.forget_digests();
        let (build, tests) = (self.memory.build.clone(), self.memory.tests.clone());
        self.unwritten.push(Record::Baseline { build, tests });
    }

    /// `members` holds the tests of a batch that has several.
    fn known_test(
        &mut self,
        baseline: &Baseline,
        identity: &str,
        batch: &Batch,
        members: Grounds,
    ) -> KnownTest {
        let Baseline { list, history, traces, .. } = baseline;
        let traces = traces.get(batch).map_or(&[][..], Vec::as_slice);
        let broken =
            batch.tests.iter().map(|&test| history.reliability(test) == Reliability::Broken);
        let manner = (list.groups[batch.group].together, Vec::from_iter(broken));
        let version = |reuse: &Reuse, grounds: &Grounds| {
            let facts = grounds.iter().map(|fact| digest(&reuse.memory.facts.all[fact as usize]));
            digest(&(facts.fold(0, u64::wrapping_add), &manner))
        };
        // A test that does not do the same each time must not count as changed each time.
        let old = self.standing_test(identity).filter(|it| {
            let tests = it.grounds.iter().filter(|&it| matches!(self.ground(it), Ground::Test(_)));
            tests.eq(members.iter()) && version(self, &it.grounds) == it.version
        });
        let pass = self.pass(baseline, batch, traces, old.as_ref().and_then(|it| it.pass.clone()));
        if let Some(old) = old {
            return KnownTest { places: self.places(&old.grounds), pass, ..old };
        }
        // Tests that leave nothing behind need no run together, but each needs one alone.
        let mut grounds = members;
        grounds.add((traces.is_empty() && batch.is_solo()).then(|| self.fact(Ground::Unknown)));
        for trace in traces {
            grounds.add(self.run_grounds(baseline, batch, trace, Ground::Items).iter());
        }
        let (version, places) = (version(self, &grounds), self.places(&grounds));
        KnownTest {
            name: identity.into(),
            grounds,
            version,
            places,
            pass,
            is_flaky: false,
            judges: false,
        }
    }

    /// `None` if a baseline would learn more from the batch than a [`Pass`] and its reach.
    fn pass(
        &self,
        baseline: &Baseline,
        batch: &Batch,
        traces: &[Arc<Trace>],
        old: Option<Pass>,
    ) -> Option<Pass> {
        let Baseline { list, history, reach, .. } = baseline;
        let is_noted = [&reach.unknown, &reach.building, &reach.checking]
            .iter()
            .any(|it| it.contains(&batch.group));
        let is_steady =
            batch.tests.iter().all(|&test| history.reliability(test) == Reliability::Steady);
        let group = &list.groups[batch.group];
        (is_steady && !is_noted && !group.together && batch.after.is_empty()).then_some(())?;
        let Some(trace) = traces.last() else { return old };
        let mut footprint = Footprint { opened: BTreeSet::new(), ..trace.footprint.clone() };
        let sets = [&mut footprint.looked, &mut footprint.listed, &mut footprint.left];
        let is_storable = sets.map(|paths| {
            paths.retain(|it| self.files.is_writable(it));
            paths.len() <= MOST_PATHS && paths.iter().all(|it| it.to_str().is_some())
        });
        let usage = if batch.is_solo() { list.tests[batch.tests[0]].usage } else { group.usage };
        let is_plain = is_storable == [true; 3] && !trace.had_services && !trace.was_blocked;
        is_plain.then_some(Pass { usage, left_state: trace.left_state, footprint })
    }
}
