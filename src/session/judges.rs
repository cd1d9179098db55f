//! Builds mutants with the tests that `cargo test` runs, and with as many others as leave that build
//! as it is.

use super::{RunMode, Session};
use crate::cargo::shim::Style;
use crate::cargo::{Builder, Source};
use crate::engine::Engines;
use crate::engine::rebuild::PlainBuild;
use crate::harness::TestFilter;
use crate::model::Status;
use crate::plan::{Candidate, Judges};
use crate::reuse::Reuse;
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::Arc;

type Packages = BTreeSet<String>;

/// What `--since` asks of the tests, beyond the usual.
#[derive(Clone, Default)]
pub struct Focus {
    /// Packages with edited tests. They take part as a mutated package does.
    pub packages: Packages,
    /// Only the tests that this keeps are run, and no package is built that has none of them.
    pub filter: Option<TestFilter>,
    /// Arguments that choose the targets of those tests, each after its package. None stands for all.
    pub targets: BTreeSet<(String, String)>,
}

pub struct Prepared {
    pub engines: Engines,
    /// The packages whose mutants this build is for.
    pub mutated: Packages,
    /// Each test that fails unmutated is one that `cargo test` would not have run.
    pub has_only_further_failures: bool,
}

impl Session {
    /// Builds `candidates`, or those of them that can share a build, and runs the baseline.
    pub(super) fn prepare(
        &mut self,
        source: &Arc<Source>,
        candidates: Vec<Candidate>,
        focus: &Focus,
        mode: RunMode,
    ) -> Result<Prepared> {
        let mutated = match &candidates[..] {
            [] => focus.packages.clone(),
            all => all.iter().map(|it| it.package.clone()).collect(),
        };
        self.prepare_for(source, mutated, candidates, focus, mode, None)
    }

    /// The same with the tests that judge `mutated`, though some of these packages have no candidate.
    pub(super) fn prepare_for(
        &mut self,
        source: &Arc<Source>,
        mut mutated: Packages,
        mut candidates: Vec<Candidate>,
        focus: &Focus,
        mode: RunMode,
        mut reuse: Option<&mut Reuse>,
    ) -> Result<Prepared> {
        let mut judges = self.judges(source, &mutated, focus)?;
        let required = self.builder_of(source, &judges.required)?;
        let graph = self.resolve(&required)?;
        if !mutated.is_disjoint(&judges.required) && !self.keeps(&required, &judges.changed)? {
            // The other mutants get a build of their own.
            mutated = &mutated & &judges.required;
            candidates.retain(|it| mutated.contains(&it.package));
            let inside = self.judges(source, &mutated, focus)?;
            let further = &inside.changed | &inside.further;
            judges = Judges { changed: Packages::new(), further, ..inside };
        }
        let core = self.builder_of(source, &(&judges.required | &judges.changed))?;
        if !self.keeps(&core, &judges.further)? {
            for name in judges.further.clone() {
                if judges.further.len() == 1 || !self.keeps(&core, &[name.clone()].into())? {
                    judges.further.remove(&name);
                    if focus.filter.is_none() {
                        self.progress.warn(format!(
                            "the tests of `{name}` do not judge, since building it would change features"
                        ));
                    }
                }
            }
        }

        let engines = loop {
            let mut builder = self.builder_of(source, &judges.all())?;
            let command = &mut Arc::get_mut(&mut builder).expect("just made").command;
            let targets =
                focus.targets.iter().filter(|(package, _)| command.packages.contains(package));
            command.options.cargo_arg.extend(BTreeSet::from_iter(targets.map(|it| it.1.clone())));
            let error = match self.engines(
                &builder,
                graph.clone(),
                candidates.clone(),
                focus.filter.clone(),
                mode,
                reuse.as_deref_mut(),
            ) {
                Err(error)
                    if Status::of(&error) == Some(Status::BaselineFails)
                        && focus.targets.is_empty() =>
                {
                    error
                }
                result => break result?,
            };
            let optional = &judges.changed | &judges.further;
            let mut builds = |added: Packages| -> Result<bool> {
                let builder = self.builder_of(source, &(&judges.required | &added))?;
                match PlainBuild::new(
                    &builder,
                    self.pool.first()?,
                    &graph,
                    Style::Lean,
                    &self.resources,
                ) {
                    Err(error) if Status::of(&error) != Some(Status::BaselineFails) => Err(error),
                    result => Ok(result.is_ok()),
                }
            };
            let mut unbuilt = Packages::new();
            if !optional.is_empty() && builds(Packages::new())? {
                for name in optional {
                    unbuilt.extend((!builds([name.clone()].into())?).then_some(name));
                }
            }
            if unbuilt.is_empty() {
                return Err(error);
            }
            for name in &unbuilt {
                self.progress.warn(format!(
                    "`cargo test -p {name}` does not build here, so that package is left out"
                ));
            }
            (judges.changed, judges.further) =
                (&judges.changed - &unbuilt, &judges.further - &unbuilt);
        };
        let baseline = &engines.baseline;
        let has_only_further_failures = baseline.broken.iter().all(|it| {
            let program = &baseline.built.programs[baseline.list.tests[it.test].group];
            program.package.as_ref().is_some_and(|it| judges.further.contains(it))
        });
        Ok(Prepared { engines, mutated, has_only_further_failures })
    }

    pub(super) fn judges(
        &self,
        source: &Source,
        mutated: &Packages,
        focus: &Focus,
    ) -> Result<Judges> {
        let mut judges =
            Judges::of(&source.workspace, &self.project.settings.options, mutated.clone())?;
        judges.changed.extend(judges.further.extract_if(.., |it| focus.packages.contains(it)));
        if focus.filter.is_some() {
            (judges.changed, judges.further) = (&judges.changed & &focus.packages, Packages::new());
        }
        Ok(judges)
    }

    fn builder_of(&self, source: &Arc<Source>, packages: &Packages) -> Result<Arc<Builder>> {
        Ok(self.builder(source.clone(), packages.clone(), self.output.build_folder()?))
    }

    /// Whether all that `builder` builds keeps its features when these packages join it.
    fn keeps(&mut self, builder: &Builder, added: &Packages) -> Result<bool> {
        if added.is_empty() {
            return Ok(true);
        }
        let (worker, packages) = (self.pool.first()?, &builder.command.packages);
        self.progress.time("resolve", || {
            let alone = builder.feature_tree(worker, packages)?;
            let together = builder.feature_tree(worker, &(packages | added))?;
            Ok(alone.zip(together).is_some_and(|(alone, together)| alone.is_kept_by(&together)))
        })
    }
}
