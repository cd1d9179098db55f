//! The rebuild engine: applies a mutant's patch and builds. It is the reference.

mod copies;
mod executor;

pub use executor::RebuiltMutant;

use crate::cargo::shim::Style;
use crate::cargo::{BuildFailure, BuildOptions, Builder, Built, Graph, TargetDir};
use crate::judge::Judgement;
use crate::model::{Engine, Verdict};
use crate::plan::Candidate;
use crate::sandbox::{Exit, Limit, Usage};
use crate::workers::{Resources, Worker};
use anyhow::Result;
use copies::Copies;
use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, Mutex};

/// The unmutated project, built without switches. Mutants are built in copies of its folder.
pub struct PlainBuild {
    pub dir: TargetDir,
    pub built: Built,
    /// For the build of a mutant.
    pub options: BuildOptions,
    pub copies: Copies,
    /// The packages whose doctests are compiled.
    documented: Mutex<BTreeSet<String>>,
}

impl PlainBuild {
    pub fn new(
        builder: &Arc<Builder>,
        worker: &mut Worker,
        graph: &Graph,
        style: Style,
        resources: &Resources,
    ) -> Result<PlainBuild> {
        let dir = TargetDir::open(builder, style, true)?;
        builder.progress.time("dependencies", || dir.seed(graph))?;
        let built =
            builder.progress.time("plain build", || dir.build(worker, BuildOptions::default()))?;
        let built = built.map_err(BuildFailure::stop)?;
        // A build that was fresh says nothing of how long one takes.
        let record = dir.folder.join("nsmut-cost");
        let earlier: Usage =
            serde_json::from_slice(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
        let usage = Usage {
            wall: built.usage.wall.max(earlier.wall),
            memory: built.usage.memory.max(earlier.memory),
            disk: built.usage.disk.max(earlier.disk),
            ..earlier
        };
        fs::write(record, serde_json::to_vec(&usage)?)?;
        let options = BuildOptions {
            limits: Some(resources.for_rebuild(usage)),
            stops_long_eval: !built.has_long_eval,
            cores: Some((2 * resources.cores / resources.jobs).clamp(1, resources.cores)),
            ..BuildOptions::default()
        };
        Ok(PlainBuild {
            dir,
            built,
            options,
            copies: Copies::new(resources.jobs),
            documented: Mutex::default(),
        })
    }

    /// Builds a mutant in a copy of the folder, or gives the verdict of a build that fails.
    pub fn mutate(
        &self,
        worker: &mut Worker,
        copy: &TargetDir,
        candidate: &Candidate,
        notes_inputs: bool,
    ) -> Result<Result<Built, Judgement>> {
        let root = &copy.workspace().root;
        let patch = Vec::from_iter(
            candidate
                .patched()
                .into_iter()
                .map(|(file, text)| (root.join(file), text.into_bytes())),
        );
        let mut build = |files: &[_]| {
            copy.layer.show(&copy.builder.source.snapshot, files.to_vec())?;
            copy.build(worker, BuildOptions { notes_inputs, ..self.options })
        };
        let failed = match build(&patch)?.map_err(verdict_of) {
            Err(failed) if failed.finding.verdict == Verdict::Error => failed,
            settled => return Ok(settled),
        };
        // No diagnostic says why: a build script failed, or a proc macro crashed, or the machine
        // did. It is the mutant's doing if the build works without it, and then fails with it again.
        if build(&[])?.is_err() {
            return Ok(Err(failed));
        }
        Ok(build(&patch)?.map_err(|failure| {
            let mut failed = verdict_of(failure);
            if failed.finding.verdict == Verdict::Error {
                failed.finding.verdict = Verdict::Unviable;
            }
            failed
        }))
    }
}

fn verdict_of(BuildFailure { exit, errors, output, .. }: BuildFailure) -> Judgement {
    let (verdict, evidence) = match (exit, errors.iter().find(|error| error.is_about_code())) {
        (Exit::Stopped, _) => (
            Verdict::Unviable,
            "error: constant evaluation is taking a long time (long_running_const_eval)".into(),
        ),
        (_, Some(error)) => (Verdict::Unviable, error.brief.clone()),
        (Exit::Over(Limit::Wall | Limit::Cpu), _) => {
            (Verdict::Timeout, "the build did not end".into())
        }
        (Exit::Over(_), _) => (Verdict::OutOfMemory, format!("in the build, {output}")),
        _ => (Verdict::Error, output.clone()),
    };
    Judgement { log: output, ..Judgement::untried(verdict, Engine::Rebuild, Some(evidence)) }
}
