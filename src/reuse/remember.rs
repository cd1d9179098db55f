//! Notes what a new verdict rests on.

use super::Reuse;
use crate::engine::{Engines, Route};
use crate::judge::{End, Judgement, MutatedRun};
use crate::model::{Engine, Finding, Verdict};
use crate::plan::Candidate;
use crate::store::{Basis, Ground, Grounds, Miss, Record};
use std::path::Path;

/// How the evidence of a kill ends.
const PANIC_PLACE: &str = "\n(panicked at ";

impl Reuse {
    pub fn remember(&mut self, engines: &Engines, at: usize, judgement: &Judgement) {
        let (candidate, finding) = (&engines.candidates[at], &judgement.finding);
        let (function, edit) = self.place_of(candidate);
        let mut basis = Basis {
            grounds: self.facts(function.into_iter().chain([Ground::Settings])),
            viability: self.viability(candidate),
            places: self.digest(&Ground::Places),
            edit,
            ..Basis::default()
        };
        let is_switched = finding.engine == Engine::Switch;
        match (&engines.routes[at], finding.verdict) {
            // Only items hold a `cfg` that leaves a whole function out.
            (_, Verdict::NotCompiled) => {
                basis.viability = self.package_facts(&candidate.package, Ground::Items);
                basis.viability.add([self.fact(Ground::Readers(self.path_of(candidate)))]);
            }
            (Route::Decided(..), _) => {}
            (_, Verdict::Survived | Verdict::Unreached) if is_switched => {
                basis.miss = Some(self.miss(engines, at, &judgement.runs.tests));
            }
            _ => basis.grounds.add(self.deciding_grounds(engines, at, judgement).iter()),
        }
        if let Some(inputs) = &judgement.runs.build {
            let units = || self.memory.build.iter().flat_map(|it| &it.units);
            let is_source = |path: &Path| units().any(|it| it.files.contains_key(path));
            let inputs = self
                .outside_grounds(inputs)
                .into_iter()
                .filter(|it| !it.path().is_some_and(is_source));
            let inputs: Vec<_> = inputs.collect();
            basis.grounds.add(self.facts(inputs).iter());
        }
        let (list, programs) = (&engines.baseline.list, &engines.baseline.built.programs);
        let is_named = |name| finding.killed_by.contains(name) || finding.covered_by.contains(name);
        let tests = list.tests.iter().zip(&self.suite.identities);
        let doctests =
            tests.filter(|(it, _)| programs[it.group].text.is_some() && is_named(&it.name));
        basis.doctests =
            doctests.map(|(it, identity)| (it.name.clone(), identity.clone())).collect();
        self.verdicts.insert(candidate.mutant.id.clone(), (finding.clone(), String::new()));
        self.memory.bases.insert(candidate.mutant.id.clone(), basis.clone());
        self.unwritten.push(Record::NextBasis(basis.into()));
    }

    pub(super) fn note_basis(&mut self, id: &str, basis: Basis) {
        self.memory.bases.insert(id.into(), basis.clone());
        self.unwritten.push(Record::Basis(id.into(), basis.into()));
    }

    /// Keeps the runs of a miss that is not final, since tests may reach it that did not run.
    pub fn remember_runs(&mut self, engines: &Engines, at: usize, judgement: &Judgement) {
        let candidate = &engines.candidates[at];
        if let Ok(basis @ Basis { miss: Some(_), .. }) = self.basis(candidate)
            && judgement.finding.engine == Engine::Switch
        {
            let never = self.memory.facts.id((Ground::Unknown, !self.unknown));
            let miss = Miss {
                suite: [never].into_iter().collect(),
                covering: [never].into_iter().collect(),
                ..self.miss(engines, at, &judgement.runs.tests)
            };
            self.memory
                .bases
                .insert(candidate.mutant.id.clone(), Basis { miss: Some(miss), ..basis });
        }
    }

    /// A patch within a function with a probe compiles or not whatever other such functions hold.
    pub(super) fn viability(&mut self, candidate: &Candidate) -> Grounds {
        let grounds = match (self.place_of(candidate).0, candidate.generated()) {
            (Some(_), _) => vec![Ground::Readers(self.path_of(candidate))],
            (None, Some(_)) => vec![Ground::Users(candidate.package.clone())],
            (None, None) => self.source.workspace.names().into_iter().map(Ground::Users).collect(),
        };
        let mut facts = self.package_facts(&candidate.package, Ground::Items);
        facts.add(self.facts(grounds).iter());
        facts
    }

    /// For a verdict that tests or a build of the patch decided, and that is no switched miss.
    fn deciding_grounds(&mut self, engines: &Engines, at: usize, judgement: &Judgement) -> Grounds {
        let (candidate, Judgement { finding, runs, credited, .. }) =
            (&engines.candidates[at], judgement);
        let runs = &runs.tests;
        let is_deciding = |run: &&MutatedRun| {
            run.end != End::Passed && credited.iter().any(|it| run.batch.tests.contains(it))
        };
        let last = runs.iter().rfind(is_deciding).filter(|_| finding.verdict.is_detected());
        let wants_all = self.around.kill_matrix || !candidate.killers().is_empty();

        let of_unit = if finding.engine == Engine::Switch { Ground::Items } else { Ground::Code };
        let (mut grounds, last) = (Grounds::default(), last.filter(|_| !wants_all));
        for run in runs.iter().filter(|it| last.is_none_or(|last| it.batch == last.batch)) {
            grounds
                .add(self.run_grounds(&engines.baseline, &run.batch, &run.trace, of_unit).iter());
        }
        match last.map(|it| &it.batch) {
            Some(batch) if batch.is_solo() => {
                self.leave_out_usual(&mut grounds, batch.tests[0]);
                grounds.add([self.suite.tests[batch.tests[0]]]);
            }
            Some(batch) => grounds
                .add(batch.after.iter().chain([&batch.group]).map(|&it| self.suite.groups[it])),
            None => {
                let users = (finding.engine == Engine::Rebuild)
                    .then(|| Ground::Users(candidate.package.clone()));
                grounds.add(self.facts(users.into_iter().chain([Ground::Suite])).iter());
                // These were left out, since they had passed before.
                let earlier = self.earlier_miss(candidate).into_iter().flat_map(|it| it.passed);
                earlier.for_each(|(_, done)| grounds.add(done.iter()));
            }
        }
        grounds
    }

    /// The fact of a test stands for all that it does unmutated.
    fn leave_out_usual(&self, grounds: &mut Grounds, test: usize) {
        let usual = &self.memory.tests[&self.suite.identities[test]].grounds;
        grounds.retain(|&fact| !usual.contains(fact));
    }

    fn miss(&mut self, engines: &Engines, at: usize, runs: &[MutatedRun]) -> Miss {
        let (baseline, earlier) = (&engines.baseline, self.earlier_miss(&engines.candidates[at]));
        let Route::Switch { switch, .. } = engines.routes[at] else {
            unreachable!("the miss was switched")
        };
        let (tests, groups) = baseline.reach.of(switch.site, &baseline.list);
        let in_groups =
            baseline.list.with_groups(&tests, &groups).map(|test| self.suite.tests[test]);
        let covering =
            in_groups.chain(groups.iter().map(|&group| self.suite.groups[group])).collect();
        let mut miss =
            Miss { suite: self.suite.all.clone(), covering, ..earlier.unwrap_or_default() };
        for run in runs {
            let mut grounds = self.run_grounds(baseline, &run.batch, &run.trace, Ground::Items);
            let tests = run.batch.tests.iter().map(|&test| self.suite.tests[test]);
            let tests: Grounds = tests.filter(|_| run.end == End::Passed).collect();
            miss.left_files |= !run.trace.footprint.left.is_empty();
            miss.left_state |= run.trace.left_state;
            grounds.add(run.batch.after.iter().map(|&it| self.suite.groups[it]));
            if run.batch.is_solo() {
                self.leave_out_usual(&mut grounds, run.batch.tests[0]);
                if grounds.is_empty() && !tests.is_empty() {
                    miss.passed_alone.add(tests.iter());
                    continue;
                }
            }
            if run.end != End::Passed {
                // It cleared no test, and may not do so again after any of them has changed.
                grounds.add(run.batch.tests.iter().map(|&test| self.suite.tests[test]));
            }
            if !miss.passed.iter().any(|it| (&it.0, &it.1) == (&tests, &grounds)) {
                miss.passed.push((tests, grounds));
            }
        }
        miss
    }

    /// The test has failed unmutated.
    pub fn distrust(&mut self, test: &str) {
        self.memory.distrust(test, &mut self.verdicts);
    }

    /// Lines move, and a finding cites them.
    pub(super) fn bring_up_to_date(&mut self, finding: &mut Finding, basis: &Basis) {
        for name in finding.killed_by.iter_mut().chain(&mut finding.covered_by) {
            let known = basis.doctests.get(name).and_then(|it| self.memory.tests.get(it));
            known.inspect(|known| name.clone_from(&known.name));
        }
        if basis.places != self.digest(&Ground::Places)
            && let Some(evidence) = &mut finding.evidence
            && let Some(at) = evidence.rfind(PANIC_PLACE)
        {
            evidence.truncate(at);
        }
    }
}
