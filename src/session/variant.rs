//! The project with some files changed, for a client that builds and runs it by itself.

use super::Session;
use crate::cargo::{self, Builder, Graph};
use crate::plan::{self, Candidate};
use crate::workers::Pool;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Variant {
    pub builder: Arc<Builder>,
    pub graph: Graph,
    pub candidates: Vec<Candidate>,
}

impl Session {
    pub fn pool(&mut self) -> &mut Pool {
        &mut self.pool
    }

    /// The working tree with these `files`, and those of its mutants that have these `ids`. Only
    /// `targets` are built, which are options such as `--lib`. It replaces any earlier snapshot.
    pub fn variant(
        &mut self,
        files: BTreeMap<PathBuf, String>,
        ids: &BTreeSet<String>,
        targets: BTreeSet<String>,
    ) -> Result<Variant> {
        let (project, mut subject) = (self.project.clone(), self.project.subject());
        subject.instead.extend(files.into_iter().map(|(file, text)| (file, Some(text.into()))));
        let (source, workspace) = (self.snapshot(&subject)?, &project.workspace);
        let read = |path: &Path| source.snapshot.read(&workspace.root.join(path));
        let mut candidates = plan::Pool::gather(&project, workspace, &read, None)?.candidates;
        candidates.retain(|it| ids.contains(&it.mutant.id));
        let packages = candidates.iter().map(|it| it.package.clone()).collect();
        let mut builder = self.builder(source, packages, self.output.build_folder()?);
        let options =
            &mut Arc::get_mut(&mut builder).context("a builder is in use")?.command.options;
        let how = cargo::for_any_build(&options.cargo_arg).into_iter().cloned();
        (options.cargo_arg, options.test_args) = (how.chain(targets).collect(), Vec::new());
        Ok(Variant { graph: self.resolve(&builder)?, builder, candidates })
    }
}
