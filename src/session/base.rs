//! Judges mutants with the tests of the merge base, in an output folder of its own.

use super::judges::Focus;
use super::{RunMode, Session};
use crate::cargo::{self, Source, Workspace};
use crate::engine::Engines;
use crate::harness::Program;
use crate::judge::Judgement;
use crate::model::{Engine, Event, Finding, Status, Verdict, count};
use crate::plan::{self, Candidate, Change, Files, Pool, Suspects};
use crate::progress::Progress;
use crate::project::Project;
use crate::sandbox::{self, Spec};
use crate::schedule::{self, Sink};
use crate::snapshot::{Snapshot, Subject};
use crate::store::{Journal, Output, Record, Stored, key};
use crate::workers;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// Above this many mutants it pays to build once more, to learn which functions the tests enter.
const WORTH_PROBING: usize = 200;

/// The project with some files as they were at the merge base, and with the settings from then.
pub struct Base {
    session: Session,
    source: Arc<Source>,
    /// Before they are matched with those of the working tree.
    pub candidates: Vec<Candidate>,
}

/// What the suspect tests say, as far as it is known. A mutant is `unreached` only if no test
/// reaches it, not even one that fails.
pub struct Answers {
    pub findings: HashMap<String, Finding>,
    /// The tests that had a say.
    pub tests: Vec<String>,
    journal: Journal,
    progress: Progress,
    /// Of the mutants that are being judged, those that still lack a verdict; and how many they were.
    pending: HashSet<String>,
    total: usize,
}

impl Session {
    pub(super) fn open_base(&self, change: &Change, files: &Files) -> Result<Base> {
        let (now, output) =
            (&*self.project, Output::lock(&self.output.build_folder()?.join("base"))?);
        let subject = Subject { instead: files.clone(), ..now.subject() };
        let snapshot = Snapshot::take(&subject, &output.build_folder()?.join("source"))?;
        let folder = now.workspace.manifest.with_file_name("");
        let workspace = Workspace::load_with(&now.workspace.manifest, &now.toolchain, |line| {
            sandbox::on_host(&self.spec, &snapshot.binds(), &folder, line)
        })?;
        let read = |path: &Path| snapshot.read(&workspace.root.join(path));
        let candidates = Pool::gather(now, &workspace, &read, None)?.candidates;
        let project = Project {
            toolchain: now.toolchain.clone(),
            cargo_config: cargo::Config::of(&folder, &now.settings.options.cargo_arg),
            git: now.git.clone(),
            settings: change.settings_before(&now.settings, &workspace)?,
            workspace: workspace.clone(),
            target: now.target(),
            output: output.folder.clone(),
            only: Vec::new(),
        };
        let spec = Spec { cancel: self.spec.cancel.clone(), ..project.spec()? };
        let (progress, resources) = (self.progress.clone(), self.resources);
        let pool = workers::Pool::new(spec.clone(), &resources);
        let session = Session { project: project.into(), output, progress, resources, spec, pool };
        Ok(Base { session, source: Arc::new(Source { workspace, snapshot }), candidates })
    }
}

impl Base {
    /// What earlier runs have stored under this name.
    pub fn answers(&self, name: &str, suspects: &Suspects) -> Result<Answers> {
        let Session { project, spec, output, progress, .. } = &self.session;
        let builder =
            self.session.builder(self.source.clone(), Default::default(), output.build_folder()?);
        let key = key::of_verdicts(project, spec, &builder)?;
        let key = key::of_base(&key, &format!("{suspects:?}"), &[])?;
        let path = output.folder.join(name).with_extension("jsonl");
        let stored = Stored::read(&path)?.under(key, !project.settings.options.fresh);
        let (journal, progress) = (Journal::start(&path, &stored)?, progress.clone());
        let findings =
            stored.verdicts.into_iter().map(|(id, (finding, _))| (id, finding)).collect();
        Ok(Answers {
            findings,
            tests: stored.tests,
            journal,
            progress,
            pending: HashSet::new(),
            total: 0,
        })
    }

    /// Gives each of `wanted` an answer. `place` says for the user where.
    pub fn judge(
        &mut self,
        wanted: &[Candidate],
        suspects: &Arc<Suspects>,
        answers: &mut Answers,
        place: &str,
    ) -> Result<()> {
        if answers.open(wanted).len() > WORTH_PROBING {
            self.rule_out_unreached(wanted, suspects, answers)?;
        }
        while let open = answers.open(wanted)
            && !open.is_empty()
        {
            let engines = self.prepare(open, suspects)?;
            answers.tests.extend(engines.baseline.judging_tests());
            answers.journal.append(&Record::Tests(answers.tests.clone()))?;
            let (unreached, reached): (Vec<_>, Vec<_>) =
                schedule::random_order(&engines.candidates)
                    .into_iter()
                    .partition(|&at| is_unreached(&engines, at));
            let id = |at: &usize| &engines.candidates[*at].mutant.id;
            unreached.iter().try_for_each(|at| {
                answers.note(id(at), Finding::new(Verdict::Unreached, Engine::Switch))
            })?;
            (answers.pending, answers.total) =
                (reached.iter().map(id).cloned().collect(), reached.len());
            answers
                .progress
                .stage("Testing", format!("{} {place}", count(reached.len(), "mutant")));
            schedule::judge_all(
                &engines,
                &mut self.session.pool,
                reached,
                &HashMap::new(),
                answers,
            )?;
        }
        Ok(())
    }

    fn rule_out_unreached(
        &mut self,
        wanted: &[Candidate],
        suspects: &Arc<Suspects>,
        answers: &mut Answers,
    ) -> Result<()> {
        let (mut probes, mut members) = (Vec::new(), HashMap::new());
        for (probe, ids) in plan::probes(&answers.open(wanted)) {
            members.insert(probe.mutant.id.clone(), ids);
            probes.push(probe);
        }
        while !probes.is_empty() {
            let engines = self.prepare(probes.clone(), suspects)?;
            for (at, probe) in engines.candidates.iter().enumerate() {
                let ids = members.remove(&probe.mutant.id).filter(|_| is_unreached(&engines, at));
                for id in ids.iter().flatten() {
                    answers.note(id, Finding::new(Verdict::Unreached, Engine::Switch))?;
                }
            }
            probes.retain(|it| members.contains_key(&it.mutant.id));
        }
        Ok(())
    }

    /// Builds, and runs the baseline of the suspect tests alone.
    fn prepare(&mut self, candidates: Vec<Candidate>, suspects: &Arc<Suspects>) -> Result<Engines> {
        let Source { workspace, snapshot } = &*self.source;
        let mut targets =
            suspects.targets(workspace, &|path| snapshot.read(&workspace.root.join(path)))?;
        // The user's own arguments may choose targets.
        targets.retain(|_| self.session.project.settings.options.cargo_arg.is_empty());
        let mut prepare = |whole_programs: bool, targets| {
            let (packages, suspects) = (suspects.edits.packages(), suspects.clone());
            let filter = move |program: &Program, names: Vec<String>| {
                let Program { label, package, is_doctest, files, .. } = program;
                let kept = suspects.among(label, package.as_deref(), *is_doctest, files, &names);
                if whole_programs && !kept.is_empty() { names } else { kept }
            };
            let focus = Focus { packages, filter: Some(Arc::new(filter)), targets };
            self.session
                .prepare(&self.source, candidates.clone(), &focus, RunMode::Stored)
                .map(|it| it.engines)
        };
        let is_narrowed = !targets.is_empty();
        // A test may pass only after others, or need a program that another target makes Cargo build.
        // And a target that is asked for by name fails without its required features.
        match prepare(false, targets) {
            Ok(engines) if engines.baseline.broken.is_empty() => Ok(engines),
            Err(error) if !is_narrowed || Status::of(&error) != Some(Status::BaselineFails) => {
                Err(error)
            }
            _ => prepare(true, Default::default()),
        }
    }
}

fn is_unreached(engines: &Engines, at: usize) -> bool {
    let verdict = engines.without_tests(at).map(|it| it.finding.verdict);
    engines.baseline.list.tests.is_empty()
        || matches!(verdict, Some(Verdict::Unreached | Verdict::NotCompiled))
}

impl Answers {
    pub fn open(&self, wanted: &[Candidate]) -> Vec<Candidate> {
        wanted.iter().filter(|it| !self.findings.contains_key(&it.mutant.id)).cloned().collect()
    }

    fn note(&mut self, id: &str, finding: Finding) -> Result<()> {
        self.findings.insert(id.into(), finding.clone());
        self.journal.append(&Record::Verdict {
            id: id.into(),
            finding: finding.into(),
            log: String::new(),
        })
    }
}

impl Sink for Answers {
    fn judged(
        &mut self,
        candidate: &Candidate,
        Judgement { finding, .. }: Judgement,
    ) -> Result<()> {
        let verdict = if finding.verdict.is_missed() { Verdict::Survived } else { finding.verdict };
        self.pending.remove(&candidate.mutant.id);
        self.progress
            .emit(Event::Progress { done: self.total - self.pending.len(), total: self.total });
        self.note(
            &candidate.mutant.id,
            Finding { killed_by: finding.killed_by, ..Finding::new(verdict, finding.engine) },
        )
    }

    fn flaky(&mut self, test: &str) -> Result<()> {
        self.findings.retain(|_, finding| !finding.killed_by.iter().any(|killer| killer == test));
        self.journal.append(&Record::Flaky(test.into()))
    }
}
