//! Builds the project with the new tests, and keeps those that pass on it and fail on their mutants.

use super::draft::Draft;
use super::patch::Patch;
use super::place::Place;
use super::write::Style;
use crate::board::{self, Setting};
use crate::cargo::{BuildFailure, BuildOptions, Builder, Built, ProjectView, TargetDir, shim};
use crate::engine::switch::{self, Weaving};
use crate::sandbox::{Exit, Job, Limits, View};
use crate::session::{Session, Variant};
use crate::workers::Worker;
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

/// The search has seen each result 32 times in one process. These runs vary addresses and seeds.
const REPEATS: usize = 5;
/// The original takes well under a million branches in a test, and this is for a mutant's site alone.
const MOST_HITS: u64 = 20_000_000;
const CPU: Duration = Duration::from_secs(5);

/// Leaves the drafts that are proved, each with the mutants that it is proved to kill.
pub fn prove(
    session: &mut Session,
    mut builder: Arc<Builder>,
    drafts: &mut Vec<Draft>,
) -> Result<Patch> {
    let mut has_rustfmt = true;
    let mut patch = |session: &mut Session, builder: &Builder, drafts: &[Draft]| {
        let worker = session.pool().first()?;
        Patch::new(drafts, &mut |place, text| {
            let formatted =
                if has_rustfmt { rustfmt(worker, builder, place, &text)? } else { None };
            if formatted.is_none() && std::mem::take(&mut has_rustfmt) {
                builder.progress.warn("rustfmt did not run, so the tests are not formatted");
            }
            Ok(formatted.unwrap_or(text))
        })
    };
    while !drafts.is_empty() {
        let tried = patch(session, &builder, drafts)?;
        let variant = session.variant(
            tried.files.iter().map(|(file, (_, new))| (file.clone(), new.clone())).collect(),
            &drafts.iter().flat_map(|it| it.kills.clone()).collect(),
            BTreeSet::from_iter(drafts.iter().map(|it| it.place.target.clone())),
        )?;
        // The earlier snapshot is gone.
        builder = variant.builder.clone();
        let dir = TargetDir::open(&builder, shim::Style::Lean, false)?;
        dir.seed(&variant.graph)?;
        dir.layer.show(&variant.builder.source.snapshot, [])?;
        let worker = session.pool().first()?;
        match dir.build(worker, BuildOptions::default())? {
            Ok(built) => {
                let plain = Tests::new(&dir, &built);
                keep(drafts, |draft| {
                    let runs = (0..REPEATS).map(|_| plain.passes(worker, draft, Setting::Off));
                    Ok(!runs.collect::<Result<Vec<_>>>()?.contains(&false))
                })?;
                keep_killers(session, &variant, drafts)?;
                break;
            }
            Err(failure) => mend(drafts, &tried, failure)?,
        }
    }
    patch(session, &builder, drafts)
}

/// A test that does not compile gets its types spelled out. If that does not help, it goes.
fn mend(drafts: &mut Vec<Draft>, patch: &Patch, failure: BuildFailure) -> Result<()> {
    let places: Vec<_> = failure.errors.iter().flat_map(|it| &it.primary).collect();
    let is_in_file = |at: usize| places.iter().any(|it| it.file == drafts[at].place.file);
    let is_in_test = |&at: &usize| {
        places
            .iter()
            .any(|it| it.file == drafts[at].place.file && patch.tests[at].1.contains(&it.line))
    };
    let mut blamed: Vec<_> = (0..drafts.len()).filter(is_in_test).collect();
    // Then it is an import.
    if blamed.is_empty() {
        blamed = (0..drafts.len()).filter(|&at| is_in_file(at)).collect();
    }
    if blamed.is_empty() {
        return Err(failure.stop().into());
    }
    for at in blamed.into_iter().rev() {
        if std::mem::replace(&mut drafts[at].style, Style::Typed) == Style::Typed {
            drafts.remove(at);
        }
    }
    Ok(())
}

fn keep_killers(session: &mut Session, variant: &Variant, drafts: &mut Vec<Draft>) -> Result<()> {
    let Variant { builder, graph, candidates } = variant;
    let Some(woven) = switch::build(builder, session.pool(), graph, candidates, false, false)?
    else {
        drafts.clear();
        return Ok(());
    };
    let (tests, worker) = (Tests::new(&woven.dir, &woven.built), session.pool().first()?);
    keep(drafts, |draft| {
        if !tests.passes(worker, draft, Setting::Off)? {
            return Ok(false);
        }
        let mut killed = Vec::new();
        for (candidate, outcome) in candidates.iter().zip(&woven.outcomes) {
            if let (Weaving::Woven(switch), true) =
                (outcome, draft.kills.contains(&candidate.mutant.id))
            {
                let setting =
                    Setting::On { site: switch.site, arm: switch.arm, most_hits: MOST_HITS };
                if !tests.passes(worker, draft, setting)?
                    && board::read(worker.sandbox.board())?.hits > 0
                {
                    killed.push(candidate.mutant.id.clone());
                }
            }
        }
        draft.kills = killed;
        Ok(!draft.kills.is_empty())
    })
}

fn keep(
    drafts: &mut Vec<Draft>,
    mut is_good: impl FnMut(&mut Draft) -> Result<bool>,
) -> Result<()> {
    for mut draft in std::mem::take(drafts) {
        if is_good(&mut draft)? {
            drafts.push(draft);
        }
    }
    Ok(())
}

/// The test programs of one build.
struct Tests<'a> {
    built: &'a Built,
    view: View,
    limits: Limits,
}

impl<'a> Tests<'a> {
    fn new(dir: &TargetDir, built: &'a Built) -> Tests<'a> {
        let limits = Limits { cpu: Some(CPU), idle: Some(CPU), ..dir.builder.limits };
        Tests { built, view: dir.test_view(ProjectView::Overlay), limits }
    }

    fn passes(&self, worker: &mut Worker, draft: &Draft, setting: Setting) -> Result<bool> {
        let units =
            self.built.units.iter().filter(|it| it.is_test && it.label == draft.place.program);
        let Some(program) = units.filter_map(|it| it.executable.as_ref()).next() else {
            return Ok(false);
        };
        let Some(launch) =
            self.built.launches.iter().find(|it| it.cwd.join(&it.command[0]) == *program)
        else {
            return Ok(false);
        };
        let job = Job {
            command: vec![
                launch.command[0].clone(),
                "--exact".into(),
                format!("{}{}", draft.place.prefix, draft.name),
            ],
            env: launch.env.clone(),
            cwd: launch.cwd.clone(),
            limits: self.limits,
            keep_bytes: 1 << 16,
            ..Job::default()
        };
        board::set(worker.sandbox.board(), setting)?;
        let outcome = worker.sandbox.run(&self.view, &job)?;
        Ok(outcome.exit == Exit::Code(0) && outcome.stdout.contains(" 1 passed;"))
    }
}

/// By the `rustfmt.toml` that holds for the place.
fn rustfmt(
    worker: &mut Worker,
    builder: &Builder,
    place: &Place,
    text: &str,
) -> Result<Option<String>> {
    // An argument has a limit of its own, far below that of all together.
    let mut command =
        ["sh", "-c", r#"edition=$1; shift; printf '%s\n' "$@" | "$0" --edition "$edition""#]
            .map(String::from)
            .to_vec();
    command.extend([builder.command.toolchain.tool("rustfmt"), place.edition.clone()]);
    command.extend(text.lines().map(String::from));
    let (env, cwd) = (builder.command.env.clone(), place.file.with_file_name(""));
    let job =
        Job { command, env, cwd, limits: builder.limits, keep_bytes: 32 << 20, ..Job::default() };
    let outcome = worker.sandbox.run(&View::new(builder.source.snapshot.mounts(None)), &job)?;
    Ok((outcome.exit == Exit::Code(0)).then_some(outcome.stdout))
}
