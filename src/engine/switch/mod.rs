//! The switch engine: all mutants in one build, and a word on the board to choose among them.

mod constants;
mod constness;
mod executor;
mod file;
mod follow_up;
mod optimised;
mod plain_patches;
mod probes;
mod sources;

pub use executor::SwitchedMutant;
pub use optimised::Optimised;
pub use sources::Weaving;

use crate::cargo::shim::Style;
use crate::cargo::{BuildOptions, Builder, Built, Doctests, Graph, Outlines, TargetDir};
use crate::model::count;
use crate::plan::Candidate;
use crate::workers::{Pool, Worker};
use anyhow::Result;
use nsmut_mutators::weave::values::Observed;
use sources::WovenSources;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// After this many errors that point at no mutant, rebuilding is the quicker way.
const SEARCHES: usize = 4;

/// The build that holds the switches.
pub struct WovenBuild {
    pub dir: TargetDir,
    pub built: Built,
    pub doctests: Vec<Doctests>,
    /// One for each candidate.
    pub outcomes: Vec<Weaving>,
    pub not_compiled: Vec<usize>,
    /// The mutants that a compiler could run.
    pub evaluable: BTreeSet<usize>,
    /// The mutants whose values a recording tells about.
    pub observed: HashMap<usize, Observed>,
}

/// `None` if no mutant can be switched, and the probes alone are not wanted.
pub fn build(
    builder: &Arc<Builder>,
    pool: &mut Pool,
    graph: &Graph,
    candidates: &[Candidate],
    incremental: bool,
    wants_probes: bool,
) -> Result<Option<WovenBuild>> {
    let (source, progress) = (&builder.source, &builder.progress);
    let outlines = progress.time("weave", || Outlines::of(source));
    let mut sources =
        progress.time("weave", || WovenSources::new(source, &outlines, graph, candidates));
    if sources.woven().is_empty() && !wants_probes {
        return Ok(None);
    }
    match sources.woven().len() {
        0 => progress.stage("Building", "the tests"),
        woven => progress.stage("Building", format!("{} at once", count(woven, "mutant"))),
    }
    let dir = TargetDir::open(builder, Style::Woven, incremental)?;
    progress.time("dependencies", || dir.seed(graph))?;
    if let Err(errors) = progress.time("build", || dir.compile_runtime(pool.first()?))? {
        progress.warn(format!("the switches do not compile, so every mutant is rebuilt\n{errors}"));
        return Ok(None);
    }
    while let Some(built) =
        progress.time("build", || converge(pool.first()?, &dir, &mut sources))?
    {
        sources.spare_build_time(source, &built.units);
        let (doctests, not_compiled) =
            follow_up::ask(pool, &dir, &built, candidates, &mut sources.outcomes)?;
        let errors: Vec<_> = doctests.iter().flat_map(|it| it.errors.clone()).collect();
        // A doctest may name a constant in a way that was not foreseen.
        let is_blamed =
            sources.take_blame(&errors) || (!errors.is_empty() && sources.give_up_constants());
        if !(is_blamed | sources.readmit()) {
            let (evaluable, observed) = (sources.evaluable(), sources.observed());
            return Ok(Some(WovenBuild {
                dir,
                built,
                doctests,
                outcomes: sources.outcomes,
                observed,
                not_compiled,
                evaluable,
            }));
        }
    }
    Ok(None)
}

/// Builds until no mutant is left that keeps the build from succeeding. `None` if weaving as such
/// does, or the project itself.
fn converge(
    worker: &mut Worker,
    dir: &TargetDir,
    sources: &mut WovenSources,
) -> Result<Option<Built>> {
    let project = &dir.builder.source;
    let mut attempt = |sources: &mut WovenSources, held_back: &BTreeSet<usize>| loop {
        dir.layer.show(&project.snapshot, sources.weave(project, held_back)?)?;
        let options =
            BuildOptions { stops_long_eval: sources.has_constants(), ..BuildOptions::default() };
        match dir.build(worker, options)? {
            Ok(built) => {
                return anyhow::Ok(Some(Built { probed: sources.probes.files(), ..built }));
            }
            Err(failure) if sources.probes.take_blame(&failure.errors) => {}
            Err(failure) if sources.take_blame(&failure.errors) => {}
            _ if sources.give_up_constants() => {}
            _ => return Ok(None),
        }
    };
    for _ in 0..SEARCHES {
        if let Some(built) = attempt(sources, &BTreeSet::new())? {
            return Ok(Some(built));
        }
        let mut suspects = sources.woven();
        if attempt(sources, &suspects.iter().copied().collect())?.is_none() {
            break;
        }
        // Halve: all before `suspects` builds, and all after is held back with its second half.
        let mut later = BTreeSet::new();
        while suspects.len() > 1 {
            let second = suspects.split_off(suspects.len() / 2);
            let held_back = later.iter().chain(&second).copied().collect();
            match attempt(sources, &held_back)? {
                Some(_) => suspects = second,
                None => later = held_back,
            }
        }
        sources.hand_over(suspects);
    }
    Ok(None)
}
