//! Collects the verdicts of a run, stores them, and makes the report.

use super::advice::Advice;
use super::bounds;
use super::early_end::EarlyEnd;
use super::lost_kills::Killers;
use super::needed_features::NeededFeatures;
use super::set_verdicts::SetVerdicts;
use crate::judge::Judgement;
use crate::model::{
    Estimate, Event, FORMAT, Finding, Judged, Report, Run, Score, Verdict, Versions,
};
use crate::plan::{self, Candidate, ChangedCode};
use crate::progress::Progress;
use crate::project::Project;
use crate::schedule::{self, Sink};
use crate::store::{Journal, Record};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub struct Tally {
    /// Without its mutants.
    pub report: Report,
    pub candidates: Arc<[Candidate]>,
    /// `None` where nothing is to be stored.
    pub journal: Option<Journal>,
    /// The misses that `--known-misses` holds.
    pub known: BTreeSet<String>,
    pub changed_code: ChangedCode,
    pub advice: Advice,
    /// Those of the last run.
    pub earlier_misses: BTreeSet<String>,
    /// The tests that have failed unmutated.
    pub flaky: BTreeSet<String>,
    /// No candidate without a verdict is unreached.
    pub knows_unreached: bool,
    pub sets: SetVerdicts,
    needed_features: NeededFeatures,
    findings: HashMap<String, Finding>,
    killers_at_base: Killers,
    /// Lost kills, while it is open whether the tests are to blame. `None` if they are.
    withheld: Option<HashMap<String, Finding>>,
    fails_fast: bool,
    early_end: EarlyEnd,
    progress: Progress,
}

impl Tally {
    pub fn new(project: &Arc<Project>, progress: Progress, early_end: EarlyEnd) -> Result<Tally> {
        let (candidates, journal, known, killers_at_base, earlier_misses, findings) =
            Default::default();
        let report = blank_report(project)?;
        Ok(Tally {
            report,
            candidates,
            journal,
            known,
            killers_at_base,
            withheld: None,
            advice: Advice::default(),
            changed_code: ChangedCode::default(),
            earlier_misses,
            flaky: BTreeSet::new(),
            knows_unreached: false,
            findings,
            sets: SetVerdicts::new(project.settings.options.feature_set.len()),
            needed_features: NeededFeatures::new(project.clone()),
            fails_fast: project.settings.options.fail_fast,
            early_end,
            progress,
        })
    }

    pub fn store(&mut self, record: &Record) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), |journal| journal.append(record))
    }

    /// Notes tests that judge. Another round may have had others.
    pub fn add_tests(&mut self, tests: Vec<String>) -> Result<()> {
        let known: HashSet<_> = self.report.tests.iter().cloned().collect();
        self.report.tests.extend(tests.into_iter().filter(|it| !known.contains(it)));
        self.store(&Record::Tests(self.report.tests.clone()))
    }

    /// Adds mutants outside the change that these tests detected at the merge base.
    pub fn add_suspects(&mut self, suspects: &[Candidate], killers: Killers, withholds: bool) {
        self.progress.emit(Event::Planned { mutants: suspects.len() });
        self.candidates = [&self.candidates, suspects].concat().into();
        (self.killers_at_base, self.withheld) = (killers, withholds.then(HashMap::new));
    }

    pub fn is_withheld(&self, candidate: &Candidate) -> bool {
        self.withheld.as_ref().is_some_and(|it| it.contains_key(&candidate.mutant.id))
    }

    /// Counts the withheld misses, and takes those that are `excused` out of the run.
    pub fn release(&mut self, excused: &HashSet<String>) {
        let mut withheld = self.withheld.take().unwrap_or_default();
        self.candidates =
            self.candidates.iter().filter(|it| !excused.contains(&it.mutant.id)).cloned().collect();
        for candidate in self.candidates.clone().iter() {
            withheld
                .remove(&candidate.mutant.id)
                .into_iter()
                .for_each(|it| self.count(candidate, it));
        }
    }

    /// The candidates that have no verdict.
    pub fn open(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|it| self.is_open(it))
    }

    pub fn is_open(&self, candidate: &Candidate) -> bool {
        self.lacks_verdict(candidate) && !self.sets.passes_over(&candidate.mutant.id)
    }

    /// Chooses the mutants that go through the feature sets next. False if none is left.
    pub fn begin_sample(&mut self) -> bool {
        let lacking = self.candidates.iter().filter(|it| self.lacks_verdict(it));
        let mut sample: Vec<_> = lacking.cloned().collect();
        self.sample(&mut sample);
        let end = sample.into_iter().map(|it| it.mutant.id).max();
        self.sets.finished_end = std::mem::replace(&mut self.sets.sample_end, end);
        self.sets.sample_end.is_some()
    }

    fn lacks_verdict(&self, candidate: &Candidate) -> bool {
        !self.findings.contains_key(&candidate.mutant.id) && !self.is_withheld(candidate)
    }

    /// Keeps those to build next: all, or a random sample that fits the budget.
    pub fn sample(&self, open: &mut Vec<Candidate>) {
        let mut ids: Vec<_> = open.iter().map(|it| it.mutant.id.clone()).collect();
        let judged = self.findings.values().filter(|it| !it.reused).count();
        ids.sort();
        ids.truncate(self.early_end.next_sample(ids.len(), judged));
        open.retain(|it| Some(&it.mutant.id) <= ids.last());
    }

    /// Counts a verdict that needs no storing.
    pub fn count(&mut self, candidate: &Candidate, finding: Finding) {
        let id = &candidate.mutant.id;
        let Some(mut finding) = self.sets.settle(id, finding) else {
            self.findings.remove(id);
            return;
        };
        if finding.verdict == Verdict::NotCompiled {
            finding.evidence = self.needed_features.of(candidate);
        }
        if finding.verdict.is_missed() {
            let lost = self.killers_at_base.get(id);
            if let Some(withheld) = self.withheld.as_mut().filter(|_| lost.is_some()) {
                withheld.insert(id.clone(), finding);
                self.findings.remove(id);
                return;
            }
            finding.known = lost.is_none() && self.known.contains(id);
            finding.lost_killers = lost.cloned().unwrap_or_default();
        }
        self.advice.give(candidate, &mut finding);
        finding.fault = plan::fault(candidate, &finding);
        self.findings.insert(id.clone(), finding.clone());
        if self.fails_fast && self.is_lost(&finding) {
            self.early_end.end_now();
        }
        let judged = Box::new(Judged { mutant: candidate.mutant.clone(), finding });
        self.progress.emit(Event::Judged { judged, source: candidate.source.clone() });
    }

    /// Whether the run fails with this finding, whatever becomes of the open mutants.
    fn is_lost(&self, finding: &Finding) -> bool {
        let best_score = || {
            let lacking = self.candidates.iter().filter(|it| self.lacks_verdict(it));
            let verdicts = self.findings.values().map(|it| it.verdict);
            Score::of(verdicts.chain(lacking.map(|_| Verdict::Killed))).score
        };
        finding.fault.is_some()
            || (finding.is_new_miss()
                && self.report.min_score.is_none_or(|least| best_score() < Some(least)))
    }

    fn estimate(&self) -> Option<(f64, Estimate)> {
        let verdict = |at: usize| {
            let id = Some(&self.candidates[at].mutant.id).filter(|id| self.sets.is_fair(id))?;
            Some(self.findings.get(id)?.verdict)
        };
        let verdicts: Vec<_> =
            schedule::random_order(&self.candidates).into_iter().map(verdict).collect();
        schedule::estimate(&verdicts, self.knows_unreached && self.sets.count < 2)
    }

    /// Ends the run, and says whether its end was stored.
    pub fn end(mut self, complete: bool, started: Instant) -> (Run, Result<()>) {
        // What an unfinished run did not get to is still missed, for `--only-missed`.
        let mut misses = std::mem::take(&mut self.earlier_misses);
        misses.retain(|id| !complete && !self.findings.contains_key(id));
        let estimate = (!complete).then(|| self.estimate()).flatten();
        self.report.unchecked =
            self.changed_code.unchecked(|id| Some(self.findings.get(id)?.verdict));
        let mut run = Run { report: std::mem::take(&mut self.report), ..Run::default() };
        for Candidate { mutant, source, .. } in self.candidates.iter() {
            if let Some(finding) = self.findings.remove(&mutant.id) {
                run.sources.entry(mutant.file.clone()).or_insert_with(|| source.to_string());
                run.report.mutants.push(Judged { mutant: mutant.clone(), finding });
            }
        }
        self.advice.conclude(&mut run);
        let report = &mut run.report;
        report.summary = Score::of(report.mutants.iter().map(|it| it.finding.verdict));
        if let Some((score, interval)) = estimate {
            (report.summary.score, report.summary.estimate) = (Some(score), Some(interval));
        } else if !complete && self.sets.count > 1 {
            // The kills of the first sets alone would pass for a perfect score.
            report.summary.score = None;
        }
        (report.complete, report.timings) = (complete, self.progress.take_timings());
        (report.planned, report.seconds) = (self.candidates.len(), started.elapsed().as_secs_f64());
        misses.extend(report.misses());
        let has_tested = report.summary.score.is_some() || (complete && report.only_missed);
        let stored = if has_tested { self.store(&Record::Misses(misses)) } else { Ok(()) };
        (run, stored)
    }
}

impl Sink for Tally {
    fn judged(&mut self, candidate: &Candidate, mut judgement: Judgement) -> Result<()> {
        bounds::apply(&mut judgement, self.candidates.len());
        let (id, Judgement { finding, log, .. }) = (candidate.mutant.id.clone(), judgement);
        self.store(&Record::Verdict { id, finding: Box::new(finding.clone()), log })?;
        self.count(candidate, finding);
        Ok(())
    }

    fn flaky(&mut self, test: &str) -> Result<()> {
        self.findings.retain(|_, finding| !finding.killed_by.iter().any(|killer| killer == test));
        self.flaky.insert(test.into());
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
