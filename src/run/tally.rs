//! Collects the verdicts of a run. At any moment it can give the report so far.

use crate::engine::{Sink, Watch};
use crate::journal::{Journal, Record};
use crate::judge::Judgement;
use crate::model::{Event, Finding, Judged, Report, Run, Score};
use crate::plan::{self, Candidate};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

/// All logs together stay near this size, however many mutants there are.
const LOG_BYTES: usize = 4 << 20;
const EVIDENCE_BYTES: usize = 1000;

pub struct Tally {
    pub watch: Watch,
    started: Instant,
    state: Mutex<Option<State>>,
}

pub struct State {
    /// Without its mutants.
    pub report: Report,
    pub candidates: Arc<Vec<Candidate>>,
    /// `None` where nothing is to be stored.
    pub journal: Option<Journal>,
    /// The misses that `--known-misses` holds.
    pub known: BTreeSet<String>,
    /// Mutants outside the change, whose misses wait for a verdict at the merge base.
    pub on_probation: BTreeSet<String>,
    pub findings: HashMap<String, Finding>,
    pub waiting: HashMap<String, Finding>,
}

impl Tally {
    pub fn new(watch: Watch, started: Instant) -> Tally {
        Tally { watch, started, state: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn begin(&self, state: State) {
        self.watch.tell(Event::Planned { mutants: state.candidates.len() });
        *self.lock() = Some(state);
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        work(self.lock().as_mut().ok_or(anyhow::anyhow!("the run has ended"))?)
    }

    /// Counts a verdict that needs no storing.
    pub fn count(&self, candidate: &Candidate, mut finding: Finding) -> Result<()> {
        self.with(|state| {
            let id = &candidate.mutant.id;
            if finding.verdict.is_missed() && state.on_probation.contains(id) {
                state.findings.remove(id);
                state.waiting.insert(id.clone(), finding);
                return Ok(());
            }
            state.waiting.remove(id);
            finding.known |= finding.verdict.is_missed() && state.known.contains(id);
            finding.fault = plan::fault(candidate, &finding);
            state.findings.insert(id.clone(), finding.clone());
            let judged = Box::new(Judged { mutant: candidate.mutant.clone(), finding });
            self.watch.tell(Event::Judged { judged, source: candidate.source.clone() });
            Ok(())
        })
    }

    /// Ends the run; `None` if it never had a plan. Workers that still run can add nothing more.
    pub fn end(&self, complete: bool) -> Option<(Run, Result<()>)> {
        let mut state = self.lock().take()?;
        let mut run = Run { report: std::mem::take(&mut state.report), ..Run::default() };
        for candidate in state.candidates.iter() {
            if let Some(finding) = state.findings.remove(&candidate.mutant.id) {
                run.sources
                    .entry(candidate.mutant.file.clone())
                    .or_insert_with(|| candidate.source.to_string());
                run.report.mutants.push(Judged { mutant: candidate.mutant.clone(), finding });
            }
        }
        let report = &mut run.report;
        report.summary = Score::of(report.mutants.iter().map(|it| it.finding.verdict));
        (report.complete, report.seconds, report.timings) =
            (complete, self.started.elapsed().as_secs_f64(), self.watch.timings());
        // A run that failed before its first test leaves the last misses for `--only-missed`.
        let has_tested = complete || report.summary.score.is_some();
        let stored =
            if has_tested { state.store(&Record::Misses(report.misses())) } else { Ok(()) };
        Some((run, stored))
    }
}

impl State {
    pub fn store(&mut self, record: &Record) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(record))
    }
}

impl Sink for Tally {
    fn judged(
        &self,
        candidate: &Candidate,
        Judgement { mut finding, log, .. }: Judgement,
    ) -> Result<()> {
        finding.evidence = finding.evidence.map(|it| shorten(&it, EVIDENCE_BYTES));
        self.with(|state| {
            let log = shorten(&log, (LOG_BYTES / state.candidates.len()).clamp(256, 16 << 10));
            state.store(&Record::Verdict {
                id: candidate.mutant.id.clone(),
                finding: Box::new(finding.clone()),
                log,
            })
        })?;
        self.count(candidate, finding)
    }

    fn flaky(&self, test: &str) -> Result<()> {
        self.with(|state| {
            state
                .findings
                .retain(|_, finding| !finding.killed_by.iter().any(|killer| killer == test));
            state.store(&Record::Flaky(test.into()))
        })
    }
}

/// Keeps the start and the end.
fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) =
        (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n[…]\n{}", &text[..head], &text[tail..])
}
