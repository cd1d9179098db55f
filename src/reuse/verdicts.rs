//! Whether a stored verdict stands.

use super::causes::Cause;
use super::{Reuse, digest};
use crate::engine::{Engines, Route};
use crate::judge::{Batch, TestList};
use crate::model::{Engine, Finding, Verdict};
use crate::plan::Candidate;
use crate::store::{Basis, FactId, Ground, Grounds, Miss, Seen};

/// A candidate's number in the build that has just been made.
pub type InBuild<'a> = Option<(&'a Engines, usize)>;

impl Reuse {
    /// The function with a probe that holds a mutant, and the digest of the edit.
    pub(super) fn place_of(&self, candidate: &Candidate) -> (Option<Ground>, u64) {
        let Some(generated) = candidate.generated() else {
            return (None, digest(&(candidate.patched(), candidate.killers())));
        };
        let (path, edit) = (self.path_of(candidate), &generated.edit);
        let units = self.memory.build.iter().flat_map(|it| &it.units);
        let has_probes =
            units.filter_map(|it| it.files.get(&path)).all(|seen| *seen == Seen::Items);
        let function = self.outlines.around(&path, &edit.range);
        let offset = function.map(|it| it.words_before(&candidate.source, edit.range.start));
        let ground =
            function.filter(|_| has_probes).map(|it| Ground::Function(path, it.key.clone()));
        (ground, digest(&(function.map(|it| &it.key), offset)))
    }

    pub(super) fn path_of(&self, candidate: &Candidate) -> std::path::PathBuf {
        let source = &self.source;
        source.snapshot.resolve(&source.workspace.root.join(&candidate.mutant.file))
    }

    /// The basis of a stored verdict, if all that it needs in any case stands.
    pub(super) fn basis(&mut self, candidate: &Candidate) -> Result<Basis, Cause> {
        let (finding, _) = self.verdicts.get(&candidate.mutant.id).ok_or(Cause::New)?;
        let basis = self
            .memory
            .bases
            .get(&candidate.mutant.id)
            .filter(|_| finding.verdict != Verdict::Error);
        let basis = basis.ok_or(Cause::New)?.clone();
        if let Some(fallen) = self.first_fallen(&basis.grounds) {
            return Err(self.cause(fallen));
        }
        if basis.edit == self.place_of(candidate).1 { Ok(basis) } else { Err(Cause::New) }
    }

    /// Whether the next build must hold the candidate: to judge it, or to see that its verdict stands.
    pub fn must_build(&mut self, candidate: &Candidate) -> bool {
        let basis = match self.basis(candidate) {
            Ok(basis) => basis,
            Err(cause) => {
                if cause == Cause::New || self.around.kill_matrix {
                    self.want_reach(candidate);
                }
                self.causes.note(candidate, cause);
                return true;
            }
        };
        let mut doubts = vec![&basis.viability];
        if let Some(miss) = &basis.miss {
            doubts.extend([&miss.covering].into_iter().chain(miss.passed.iter().map(|it| &it.1)));
        }
        if let Some(fallen) = doubts.into_iter().find_map(|it| self.first_fallen(it)) {
            let cause = self.cause(fallen);
            self.causes.note(candidate, cause);
            return true;
        }
        basis.miss.is_some_and(|it| !(self.has_same_tests(&it) && self.code_stands()))
    }

    /// Whether the candidate is new, or its own function has changed.
    pub fn is_edited(&mut self, candidate: &Candidate) -> bool {
        let function = self.function_of(candidate);
        let basis = self.memory.bases.get(&candidate.mutant.id);
        basis.is_none_or(|it| function.is_some_and(|function| !it.grounds.contains(function)))
    }

    fn has_same_tests(&mut self, miss: &Miss) -> bool {
        miss.suite.iter().count() == self.memory.tests.len()
            && self.first_fallen(&miss.suite).is_none()
    }

    /// The stored verdict, if it is sure to be that of a fresh run.
    pub fn verdict(&mut self, candidate: &Candidate, built: InBuild) -> Option<Finding> {
        let old = self.basis(candidate).ok().filter(|_| self.is_current)?;
        let id = &candidate.mutant.id;
        let (mut basis, mut finding) = (old.clone(), self.verdicts[id].0.clone());
        let route = built.map(|(engines, at)| &engines.routes[at]);
        if self.first_fallen(&basis.viability).is_some() {
            let has_compiled = finding.verdict.is_detected() || finding.verdict.is_missed();
            let is_switched = has_compiled
                && finding.engine == Engine::Switch
                && matches!(route, Some(Route::Switch { .. }));
            basis.viability = is_switched.then(|| self.viability(candidate))?;
        }
        if let Some(miss) = &mut basis.miss {
            let is_same = self.has_same_tests(miss);
            if is_same {
                miss.passed
                    .iter()
                    .all(|(_, grounds)| self.first_fallen(grounds).is_none())
                    .then_some(())?;
            } else {
                self.first_fallen(&miss.covering).is_none().then_some(())?;
                let (passed, has_all) = self.still_passed(miss);
                (has_all
                    && !self.meets_changed_tests(miss, built?)
                    && !self.lacks_reach_since(candidate, &miss.suite))
                .then_some(())?;
                *miss = Miss { suite: self.suite.all.clone(), ..passed };
            }
        }
        self.bring_up_to_date(&mut finding, &basis);
        if basis != old {
            self.note_basis(id, basis);
        }
        Some(Finding { reused: true, ..finding })
    }

    /// Whether a test that is new or changed since a miss could notice its mutant.
    fn meets_changed_tests(&self, miss: &Miss, (engines, at): (&Engines, usize)) -> bool {
        let Route::Switch { switch, rebuild_a_miss: false } = engines.routes[at] else {
            return true;
        };
        let (list, reach) = (&engines.baseline.list, &engines.baseline.reach);
        let is_changed = |fact: FactId| !miss.suite.contains(fact);
        let (tests, groups) = reach.of(switch.site, list);
        let meets = |at: usize| {
            let group = &list.groups[at];
            let was_reached =
                group.tests.clone().any(|test| miss.covering.contains(self.suite.tests[test]));
            // Only the tests that have just run are in the reach, so the others may be what hits it.
            let is_reached_anew = groups.contains(&at) && !was_reached;
            let uses_files =
                |test: usize| is_changed(self.suite.tests[test]) && self.may_find_files(test);
            let may_share = (miss.left_files && group.tests.clone().any(uses_files))
                || (was_reached && (miss.left_state || group.has_state || group.together));
            is_changed(self.suite.groups[at]) && (is_reached_anew || may_share)
        };
        tests.iter().any(|&test| is_changed(self.suite.tests[test]))
            || (0..list.groups.len()).any(meets)
    }

    /// Whether a test looks at anything but its own program where another could have written.
    fn may_find_files(&self, test: usize) -> bool {
        let units = || self.memory.build.iter().flat_map(|it| &it.units);
        let is_program = |path| units().any(|it| it.executable.as_ref() == Some(path));
        let pass = self.memory.tests[&self.suite.identities[test]].pass.as_ref();
        pass.is_none_or(|it| {
            !it.footprint.listed.is_empty() || !it.footprint.looked.iter().all(is_program)
        })
    }

    /// The runs of a miss that would pass again, less their changed tests; and whether that is all.
    fn still_passed(&mut self, miss: &Miss) -> (Miss, bool) {
        let mut kept = Miss { passed: Vec::new(), ..miss.clone() };
        kept.passed_alone.retain(|&test| self.stands(test));
        for (mut tests, mut grounds) in miss.passed.iter().cloned() {
            // The function of a test that only the harness calls is no ground of its neighbours.
            grounds.retain(|&fact| self.stands(fact) || !self.is_of_lone_test(fact, &tests));
            tests.retain(|&test| self.stands(test));
            if self.first_fallen(&grounds).is_none() {
                kept.passed.push((tests, grounds));
            }
        }
        let has_all = kept.passed.len() == miss.passed.len();
        (kept, has_all)
    }

    /// Whether `fact` is the function of one of `tests`, and nothing else calls that.
    fn is_of_lone_test(&self, fact: FactId, tests: &Grounds) -> bool {
        let Ground::Function(path, key) = self.ground(fact) else { return false };
        let is_named =
            |test| matches!(self.ground(test), Ground::Test(name) if name.ends_with(key));
        let function = self.outlines.function(path, key);
        function.is_some_and(|it| it.is_lone_test) && tests.iter().any(is_named)
    }

    /// What still holds of a candidate's stored miss.
    pub(super) fn earlier_miss(&mut self, candidate: &Candidate) -> Option<Miss> {
        let miss =
            self.basis(candidate).ok()?.miss.filter(|it| !it.left_files && !it.left_state)?;
        Some(self.still_passed(&miss).0)
    }

    /// The tests that have passed on a candidate, and would again.
    pub fn passed(&mut self, candidate: &Candidate, list: &TestList) -> Vec<Batch> {
        let Some(Miss { passed_alone, passed, .. }) = self.earlier_miss(candidate) else {
            return Vec::new();
        };
        let batch = |facts: Grounds| {
            let mut tests: Vec<_> =
                facts.iter().filter_map(|it| self.suite.numbers.get(&it).copied()).collect();
            tests.sort_unstable();
            let group = list.tests[*tests.first()?].group;
            // Only a real run tells the judge which others must then run too.
            let is_alone = !list.groups[group].has_state && !list.groups[group].together;
            is_alone.then_some(Batch { group, tests, after: Vec::new() })
        };
        let alone = passed_alone.iter().map(|test| Grounds::from_iter([test]));
        alone.chain(passed.into_iter().map(|it| it.0)).filter_map(batch).collect()
    }
}
