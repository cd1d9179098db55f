//! Keeps what the baselines saw of each test's reach, so that reused verdicts get their advice too.

use crate::advice::Adviser;
use crate::cargo::Source;
use crate::engine::{Engines, Route};
use crate::judge::Reliability;
use crate::model::{Coverage, Finding, Run};
use crate::plan::Candidate;
use crate::store;
use anyhow::Result;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Mutants that this run lacks may be filtered out or gone. They are kept up to this number.
const MOST_MUTANTS: usize = 50_000;

#[derive(Default)]
pub struct Advice {
    adviser: Adviser,
    root: PathBuf,
    path: PathBuf,
}

impl Advice {
    /// Begins with what earlier runs left in `folder`.
    pub fn new(source: Arc<Source>, folder: &Path, planned: &[Candidate]) -> Advice {
        let (root, path) = (source.workspace.root.clone(), folder.join("coverage.json"));
        let mut adviser = Adviser::reading(move |file| {
            String::from_utf8(source.snapshot.read(&source.workspace.root.join(file)).ok()?).ok()
        });
        adviser.learn(
            store::read_json(&path).unwrap_or_default(),
            planned.iter().map(|it| &it.mutant),
        );
        Advice { adviser, root, path }
    }

    /// `whole` says for each mutant of the build whether all tests that may reach it have run.
    pub fn learn(
        &mut self,
        engines: &Engines,
        whole: &[bool],
        planned: &[Candidate],
    ) -> Result<()> {
        let surveyed = engines.candidates.iter().zip(whole).filter(|(_, is_whole)| **is_whole);
        let (surveyed, present) =
            (HashSet::<&str>::from_iter(surveyed.map(|(it, _)| &*it.mutant.id)), ids(planned));
        let has_room = self.adviser.coverage.mutants.len() < MOST_MUTANTS;
        let keeps = |id: &str| !surveyed.contains(id) && (has_room || present.contains(id));
        let coverage = self.coverage(engines, &surveyed).or(&self.adviser.coverage, keeps);
        store::write_json(&self.path, &coverage)?;
        self.adviser.learn(coverage, planned.iter().map(|it| &it.mutant));
        Ok(())
    }

    fn coverage(
        &self,
        Engines { candidates, routes, baseline, .. }: &Engines,
        surveyed: &HashSet<&str>,
    ) -> Coverage {
        let list = &baseline.list;
        let reached = candidates.iter().zip(routes).filter_map(|(candidate, route)| {
            let Route::Switch { switch, .. } = route else { return None };
            surveyed.get(&*candidate.mutant.id)?;
            let (tests, groups) = baseline.reach.of(switch.site, list);
            let judges = |test: &usize| baseline.history.reliability(*test) != Reliability::Broken;
            Some((
                candidate.mutant.id.clone(),
                list.with_groups(&tests, &groups).filter(judges).collect(),
            ))
        });
        let mut coverage =
            Coverage::new(list.tests.iter().map(|it| it.name.clone()).collect(), reached);
        for program in baseline.built.programs.iter().filter(|it| !it.is_doctest) {
            let files =
                program.files.iter().filter_map(|it| it.strip_prefix(&self.root).ok()?.to_str());
            let files = || files.filter(|it| it.ends_with(".rs")).map(String::from).collect();
            coverage.files.entry(program.label.clone()).or_insert_with(files);
        }
        coverage
    }

    pub fn give(&mut self, candidate: &Candidate, finding: &mut Finding) {
        self.adviser.advise(&candidate.mutant, &candidate.source, finding);
    }

    /// Advises again, since later baselines may have told more.
    pub fn conclude(&mut self, Run { report, sources }: &mut Run) {
        for judged in &mut report.mutants {
            self.adviser.advise(&judged.mutant, &sources[&judged.mutant.file], &mut judged.finding);
        }
        let judged: HashSet<_> = report.mutants.iter().map(|it| &*it.mutant.id).collect();
        report.coverage = Coverage::default().or(&self.adviser.coverage, |id| judged.contains(id));
    }
}

fn ids(candidates: &[Candidate]) -> HashSet<&str> {
    candidates.iter().map(|it| &*it.mutant.id).collect()
}
