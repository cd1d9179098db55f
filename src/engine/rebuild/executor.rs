//! Runs tests on the build of one patch, and on the plain build beside it.

use super::{PlainBuild, verdict_of};
use crate::board::Setting;
use crate::cargo::{BuildOptions, Doctests, TargetDir};
use crate::harness::{BuiltTests, TestRunner};
use crate::judge::{Attempt, End, Executor, Judgement, RunRequest, TestList};
use crate::workers::Worker;
use anyhow::Result;
use std::collections::BTreeSet;

pub struct RebuiltMutant<'a> {
    pub runner: &'a TestRunner,
    pub worker: &'a mut Worker,
    pub list: &'a TestList,
    pub doctests: &'a [Doctests],
    pub plain: &'a PlainBuild,
    pub unmutated: BuiltTests,
    pub dir: &'a TargetDir,
    pub mutated: BuiltTests,
    /// The packages whose doctests are compiled with the mutant.
    pub documented: BTreeSet<String>,
    /// The verdict, if they do not compile.
    pub unbuilt: Option<Judgement>,
}

impl RebuiltMutant<'_> {
    /// Compiles a package's doctests with the mutant, once.
    pub fn document(&mut self, doctests: &Doctests) -> Result<()> {
        if self.unbuilt.is_none() && self.documented.insert(doctests.package.clone()) {
            self.unbuilt =
                doctests.compile_again(self.worker, self.dir, self.plain.options)?.map(verdict_of);
            self.mutated.view = self.dir.test_view(self.mutated.project_view);
        }
        Ok(())
    }

    fn document_plain(&mut self, doctests: &Doctests) -> Result<()> {
        let mut documented = self.plain.documented.lock().expect("no worker panics");
        if documented.insert(doctests.package.clone()) {
            doctests.compile_again(self.worker, &self.plain.dir, BuildOptions::default())?;
        }
        // The mutant's view was renewed for the same doctests just before.
        if self.unmutated.view.generation < self.mutated.view.generation {
            self.unmutated.view = self.plain.dir.test_view(self.unmutated.project_view);
        }
        Ok(())
    }
}

impl Executor for RebuiltMutant<'_> {
    fn run(&mut self, request: RunRequest) -> Result<Attempt> {
        let (program, is_mutated) =
            (&self.mutated.programs[request.batch.group], request.purpose.is_mutated());
        let is_of_program =
            |it: &&Doctests| program.is_doctest && program.package.as_ref() == Some(&it.package);
        match self.doctests.iter().find(is_of_program) {
            Some(doctests) if is_mutated => self.document(doctests)?,
            Some(doctests) => self.document_plain(doctests)?,
            None => {}
        }
        if is_mutated && self.unbuilt.is_some() {
            return Ok(Attempt { end: End::Unbuildable, ..Attempt::default() });
        }
        let built = if is_mutated { &self.mutated } else { &self.unmutated };
        Ok(self.runner.run(self.worker, built, self.list, request, Setting::Off)?.0)
    }
}
