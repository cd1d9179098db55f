//! One run, from the snapshot to the last verdict.

mod base;
mod tally;

pub use tally::Tally;

use crate::engine::{Engines, Lab};
use crate::journal::{self, Journal, Record, Stored, key};
use crate::model::{Engine, FORMAT, Finding, Report, Shard, Status, Stop, Verdict, Versions};
use crate::plan::{self, Candidate, Change, Pool};
use crate::project::Project;
use crate::snapshot::{Snapshot, Subject};
use anyhow::Result;
use base::Base;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use tally::State;

/// Takes the snapshot that a run builds from.
pub fn snapshot(project: &Project, subject: &Subject) -> Result<Snapshot> {
    let folder = project.build_folder();
    std::fs::create_dir_all(folder.join("source"))?;
    // Backups and git pass over a folder with these.
    std::fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")?;
    std::fs::write(folder.join(".gitignore"), "*\n")?;
    Snapshot::take(subject, &folder.join("source"))
}

/// Judges the mutants that the settings ask for. With `stores`, the journal is read and written.
pub fn run(project: &Project, tally: &Tally, stores: bool) -> Result<()> {
    let (options, workspace, watch) = (&project.settings.options, &project.workspace, &tally.watch);
    let known = options.known_misses.as_deref().map(journal::read_report).transpose()?;
    let path = project.output.join(journal::JOURNAL);
    let stored = Stored::read(&path)?;
    let subject = project.subject();
    let snapshot = watch.time("snapshot", || snapshot(project, &subject))?;
    let read = |path: &Path| snapshot.read(&workspace.root.join(path));
    let change = Change::of(project, &read)?;
    let Pool { mut candidates, unchecked, warnings } =
        watch.time("discover", || Pool::gather(project, workspace, &read, change.as_ref()))?;
    project.settings.warnings.iter().chain(&warnings).for_each(|warning| watch.warn(warning));

    // Mutants outside the change are tried too if a test that reached them has been edited.
    let is_touched = |it: &Candidate| change.as_ref().is_none_or(|change| change.touches(it));
    let untouched: BTreeSet<_> =
        candidates.iter().filter(|it| !is_touched(it)).map(|it| &it.mutant.id).collect();
    let weakening =
        change.as_ref().filter(|change| !change.tests.is_empty() && !untouched.is_empty());
    let no_hints = HashMap::new();
    let hints = if options.fresh { &no_hints } else { &stored.hints };
    let base = attempt_at_base(tally, || {
        weakening.map(|change| Base::open(project, &subject, change, &untouched)).transpose()
    })?
    .flatten();
    let base = base.filter(|base| !base.candidates.is_empty());
    let base_lab = base.as_ref().map(|base| base.lab(project, watch)).transpose()?;
    base.iter()
        .for_each(|_| watch.stage("Checking", "what the edited tests reached at the merge base"));
    let (base_graph, mut base_slots) =
        attempt_at_base(tally, || base_lab.as_ref().map(Lab::start).transpose())?
            .flatten()
            .unwrap_or_default();
    let history = base.as_ref().zip(base_lab.as_ref()).filter(|_| !base_slots.is_empty());
    let history = match history {
        Some((base, lab)) => attempt_at_base(tally, || {
            Engines::prepare(lab, &mut base_slots, &base_graph, &base.candidates)
        })?
        .map(|it| (base, it)),
        None => None,
    };
    let reached = history.iter().zip(weakening).flat_map(|((base, engines), change)| {
        engines
            .reached_by(&change.tests, hints)
            .into_iter()
            .map(|at| base.candidates[at].mutant.id.clone())
    });
    let on_probation: BTreeSet<_> = reached.collect();
    candidates.retain(|it| is_touched(it) || on_probation.contains(&it.mutant.id));

    let lab =
        Lab::new(project, &snapshot, plan::judges(project, workspace, candidates.iter())?, watch)?;
    plan::narrow(project, &mut candidates, stored.misses.as_ref())?;
    let shard = options.shard.map(|part| Shard {
        index: part.index,
        count: part.count,
        run: key::of_shards(&lab, &candidates),
    });
    let is_empty = candidates.is_empty();
    let candidates = Arc::new(plan::shard(candidates, options.shard));
    let mut stored =
        stored.under(watch.time("snapshot", || key::of_verdicts(&lab))?, options.fresh);
    stored.verdicts.retain(|_, _| stores);
    tally.begin(State {
        report: Report {
            unchecked,
            shard,
            tests: stored.tests.clone(),
            of_change: change.is_some(),
            ..blank_report(project)?
        },
        candidates: candidates.clone(),
        journal: stores.then(|| Journal::start(&path, &stored)).transpose()?,
        known: known.map(|report| report.misses()).unwrap_or_default(),
        on_probation,
        findings: HashMap::new(),
        waiting: HashMap::new(),
    });
    if is_empty && change.is_none() && !options.only_missed {
        let help = "check the filters, or see `nsmut list`";
        return Err(Stop::new(Status::NothingTested, "there is no mutant to test")
            .help(help)
            .into());
    }
    judge(&lab, tally, &candidates, &stored)?;

    if let Some((base, engines)) = &history {
        let waiting = tally.with(|state| {
            Ok((std::mem::take(&mut state.on_probation), std::mem::take(&mut state.waiting)).1)
        })?;
        let earlier = base.judge(
            engines,
            &mut base_slots,
            &waiting.keys().cloned().collect(),
            &stored.hints,
        )?;
        for (candidate, finding) in
            candidates.iter().filter_map(|it| Some((it, waiting.get(&it.mutant.id)?.clone())))
        {
            let then = &earlier[&candidate.mutant.id];
            tally.count(
                candidate,
                Finding {
                    known: !then.verdict.is_detected(),
                    lost_killers: then.killed_by.clone(),
                    ..finding
                },
            )?;
        }
    }
    Ok(())
}

/// A merge base that does not build is no fault of the change.
fn attempt_at_base<T>(tally: &Tally, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    match work() {
        Err(error)
            if error
                .downcast_ref::<Stop>()
                .is_some_and(|it| matches!(it.status, Status::BaselineFails | Status::Usage)) =>
        {
            tally.watch.warn(format!("edited tests go unchecked, since at the merge base {error}"));
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Gives each candidate a verdict: a stored one, or a new one.
fn judge(lab: &Lab, tally: &Tally, candidates: &[Candidate], stored: &Stored) -> Result<()> {
    let mut open = Vec::new();
    for candidate in candidates {
        let untried = |verdict, why: &String| Finding {
            evidence: Some(why.clone()),
            ..Finding::new(verdict, Engine::Rebuild)
        };
        let skipped = candidate.skipped.as_ref().map(|reason| untried(Verdict::Skipped, reason));
        let stale = || candidate.stale().map(|why| untried(Verdict::Unviable, why));
        let reused = || {
            stored
                .verdicts
                .get(&candidate.mutant.id)
                .map(|(finding, _)| Finding { reused: true, ..finding.clone() })
        };
        match skipped.or_else(stale).or_else(reused) {
            Some(finding) => tally.count(candidate, finding)?,
            None => open.push(candidate.clone()),
        }
    }
    if open.is_empty() {
        return Ok(());
    }
    let (graph, mut slots) = lab.start()?;
    // A test that turns out flaky voids its stored kills too, so those may need a second round.
    while !open.is_empty() {
        let engines = Engines::prepare(lab, &mut slots, &graph, &open)?;
        tally.with(|state| {
            state.report.tests = engines.tests();
            state.store(&Record::Tests(engines.tests()))
        })?;
        lab.watch.stage("Testing", format!("{} mutants", open.len()));
        engines.judge_all(&mut slots, (0..open.len()).collect(), &stored.hints, tally)?;
        drop(engines);
        open = tally.with(|state| {
            let is_open = |it: &&Candidate| {
                !state.findings.contains_key(&it.mutant.id)
                    && !state.waiting.contains_key(&it.mutant.id)
            };
            Ok(candidates.iter().filter(is_open).cloned().collect())
        })?;
    }
    Ok(())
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
        only_missed: options.only_missed,
        min_score: options.min_score,
        ..Report::default()
    })
}
