//! Collects the verdicts of a run. At any moment it can give the report so far.

use super::base::Killers;
use super::bounds;
use crate::engine::{Sink, Watch};
use crate::journal::{Journal, Record};
use crate::judge::Judgement;
use crate::model::{Event, FORMAT, Finding, Judged, Report, Run, Score, Versions};
use crate::plan::{self, Candidate};
use crate::project::Project;
use anyhow::{Context, Result};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

pub struct Tally {
    pub watch: Watch,
    started: Instant,
    /// `None` once the run has ended.
    state: Mutex<Option<State>>,
}

#[derive(Default)]
pub struct Plan {
    pub candidates: Arc<Vec<Candidate>>,
    /// `None` where nothing is to be stored.
    pub journal: Option<Journal>,
    /// The misses that `--known-misses` holds.
    pub known: BTreeSet<String>,
    pub killers_at_base: Killers,
    /// Those of the last run.
    pub earlier_misses: BTreeSet<String>,
}

#[derive(Default)]
struct State {
    /// Without its mutants.
    report: Report,
    plan: Plan,
    findings: HashMap<String, Finding>,
}

impl Tally {
    pub fn new(project: &Project, watch: Watch, started: Instant) -> Result<Tally> {
        let state = State { report: blank_report(project)?, ..State::default() };
        Ok(Tally { watch, started, state: Mutex::new(Some(state)) })
    }

    fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> Result<T> {
        self.lock().as_mut().map(work).context("the run has ended")
    }

    pub(super) fn begin(&self, plan: Plan) -> Result<()> {
        self.watch.tell(Event::Planned { mutants: plan.candidates.len() });
        self.with(|state| state.plan = plan)
    }

    pub(super) fn amend(&self, change: impl FnOnce(&mut Report)) -> Result<()> {
        self.with(|state| change(&mut state.report))
    }

    pub(super) fn store(&self, record: &Record) -> Result<()> {
        self.with(|state| state.plan.store(record))?
    }

    /// The candidates that have no verdict.
    pub(super) fn open(&self) -> Result<Vec<Candidate>> {
        self.with(|State { plan, findings, .. }| {
            let open = plan.candidates.iter().filter(|it| !findings.contains_key(&it.mutant.id));
            open.cloned().collect()
        })
    }

    /// Counts a verdict that needs no storing.
    pub(super) fn count(&self, candidate: &Candidate, mut finding: Finding) -> Result<()> {
        self.with(|State { plan, findings, .. }| {
            let id = &candidate.mutant.id;
            if finding.verdict.is_missed() {
                let lost = plan.killers_at_base.get(id);
                finding.known = lost.is_none() && plan.known.contains(id);
                finding.lost_killers = lost.cloned().unwrap_or_default();
            }
            finding.fault = plan::fault(candidate, &finding);
            findings.insert(id.clone(), finding.clone());
            let judged = Box::new(Judged { mutant: candidate.mutant.clone(), finding });
            self.watch.tell(Event::Judged { judged, source: candidate.source.clone() });
        })
    }

    /// Ends the run, and says whether its end was stored. Workers that still run can add nothing.
    pub fn end(&self, complete: bool) -> (Run, Result<()>) {
        let State { report, mut plan, mut findings } = self.lock().take().unwrap_or_default();
        // What an unfinished run did not get to is still missed, for `--only-missed`.
        let mut misses = std::mem::take(&mut plan.earlier_misses);
        misses.retain(|id| !complete && !findings.contains_key(id));
        let mut run = Run { report, ..Run::default() };
        for Candidate { mutant, source, .. } in plan.candidates.iter() {
            if let Some(finding) = findings.remove(&mutant.id) {
                run.sources.entry(mutant.file.clone()).or_insert_with(|| source.to_string());
                run.report.mutants.push(Judged { mutant: mutant.clone(), finding });
            }
        }
        let report = &mut run.report;
        report.summary = Score::of(report.mutants.iter().map(|it| it.finding.verdict));
        (report.complete, report.timings) = (complete, self.watch.timings());
        report.seconds = self.started.elapsed().as_secs_f64();
        misses.extend(report.misses());
        let has_tested = report.summary.score.is_some() || (complete && report.only_missed);
        let stored = if has_tested { plan.store(&Record::Misses(misses)) } else { Ok(()) };
        (run, stored)
    }
}

impl Plan {
    fn store(&mut self, record: &Record) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(record))
    }
}

impl Sink for Tally {
    fn judged(&self, candidate: &Candidate, mut judgement: Judgement) -> Result<()> {
        bounds::apply(&mut judgement, self.with(|state| state.plan.candidates.len())?);
        let (id, Judgement { finding, log, .. }) = (candidate.mutant.id.clone(), judgement);
        self.store(&Record::Verdict { id, finding: Box::new(finding.clone()), log })?;
        self.count(candidate, finding)
    }

    fn flaky(&self, test: &str) -> Result<()> {
        let stands = |finding: &Finding| !finding.killed_by.iter().any(|killer| killer == test);
        self.with(|state| state.findings.retain(|_, finding| stands(finding)))?;
        self.store(&Record::Flaky(test.into()))
    }
}

fn blank_report(project: &Project) -> Result<Report> {
    let (options, rustc) = (&project.settings.options, project.toolchain.version()?);
    let prefix = project.workspace.root.strip_prefix(project.checkout()).unwrap_or(Path::new(""));
    Ok(Report {
        format: FORMAT,
        versions: Versions {
            nsmut: env!("CARGO_PKG_VERSION").into(),
            rustc: rustc.split_whitespace().nth(1).unwrap_or_default().into(),
            commit: project.git.as_ref().and_then(|git| git.head.clone()),
        },
        git_prefix: prefix.iter().map(|part| format!("{}/", part.display())).collect(),
        kill_matrix: options.kill_matrix,
        of_change: options.since.is_some() || options.in_diff.is_some(),
        only_missed: options.only_missed,
        min_score: options.min_score,
        ..Report::default()
    })
}
