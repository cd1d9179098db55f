//! Doctests, compiled once. rustdoc would compile each of them for every run.
//!
//! rustdoc's extraction is not stable, so wherever it fails, rustdoc itself runs them.

mod compiler;
mod source;

use super::{
    BuildFailure, BuildOptions, Built, CargoTest, CompileError, Launch, ProjectView, TargetDir,
    shim,
};
use crate::sandbox::Exit;
use crate::workers::Worker;
use anyhow::Result;
use compiler::{compile, compiler};
use source::{Doctest, Extracted, Source};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Where a target folder's compiled doctests appear in the sandbox.
pub const FOLDER: &str = "/nsmut/doctests";

/// The doctests of one package.
#[derive(Clone)]
pub struct Doctests {
    pub package: String,
    /// rustdoc, as Cargo would start it.
    rustdoc: Launch,
    /// Each crate's file name, text and compiler.
    crates: Vec<(String, String, Launch)>,
    /// `None` where rustdoc runs them.
    pub compiled: Option<Vec<CompiledDoctest>>,
    /// Why some doctest does not compile.
    pub errors: Vec<CompileError>,
}

#[derive(Clone)]
pub struct CompiledDoctest {
    pub name: String,
    pub file: PathBuf,
    /// A hash of its code and attributes.
    pub text: String,
    pub launch: Launch,
    pub expected: Expected,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Success,
    Panic,
    /// The command is the compiler.
    CompileError,
}

impl Doctests {
    /// For each package with doctests; rustdoc runs them until [`Doctests::extract`] has succeeded.
    pub fn all(dir: &TargetDir, built: &Built) -> Vec<Doctests> {
        let command = &dir.builder.command;
        let is_rustdoc =
            |launch: &&Launch| launch.command[0].starts_with('-') && !command.options.no_doctests;
        let of = |launch: &Launch| {
            let package = launch.env.get("CARGO_PKG_NAME")?.clone();
            let mut rustdoc = launch.clone();
            rustdoc.command.insert(0, command.toolchain.rustdoc.clone());
            rustdoc.remove(&["--test-runtool", "--test-runtool-arg", "--color", "--error-format"]);
            // An exported macro puts its switches into the doctest that calls it.
            let runtime = dir.workspace().target_dir.join(shim::RUNTIME);
            let is_woven = dir.style == shim::Style::Woven;
            rustdoc.push(is_woven.then(|| format!("--extern=__nsmut={}", runtime.display())));
            Some(Doctests {
                package,
                rustdoc,
                crates: Vec::new(),
                compiled: None,
                errors: Vec::new(),
            })
        };
        built.launches.iter().filter(is_rustdoc).filter_map(of).collect()
    }

    pub fn left_to_rustdoc(&self) -> Doctests {
        Doctests { crates: Vec::new(), compiled: None, ..self.clone() }
    }

    /// The command with which rustdoc compiles and runs them all.
    pub fn rustdoc_test(&self, runner: &[String]) -> Launch {
        let mut launch = self.rustdoc.clone();
        let option = |at| if at == 0 { "--test-runtool" } else { "--test-runtool-arg" };
        launch.push(runner.iter().enumerate().map(|(at, word)| format!("{}={word}", option(at))));
        launch.push(["--cap-lints=allow"]);
        launch
    }

    /// The user's arguments for the test harness.
    pub fn test_args(&self) -> Vec<String> {
        let pairs = self.rustdoc.command.windows(2).filter(|pair| pair[0] == "--test-args");
        pairs.map(|pair| pair[1].clone()).collect()
    }

    /// Extracts and compiles those whose name `is_chosen`, or leaves them to rustdoc.
    pub fn extract(
        &self,
        worker: &mut Worker,
        dir: &TargetDir,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<Doctests> {
        let Some(mut doctests) = self.ask_rustdoc(worker, dir)? else {
            return Ok(self.left_to_rustdoc());
        };
        let CargoTest { target, toolchain, .. } = &dir.builder.command;
        // What becomes of an ignored doctest that is asked for depends on rustdoc's own merging.
        let runs_ignored = self.test_args().iter().any(|it| it.ends_with("-ignored"));
        // Only a nightly rustdoc compares error codes.
        let is_nightly = toolchain.version()?.contains("-nightly");
        let needs_rustdoc = |it: &Doctest| match it.is_ignored(target) {
            true => runs_ignored,
            false => is_nightly && !it.is.error_codes.is_empty(),
        };
        if doctests.iter().any(needs_rustdoc) {
            return Ok(self.left_to_rustdoc());
        }
        doctests.retain(|it| !it.is_ignored(target) && is_chosen(&it.name));
        let edition = self.rustdoc.value("--edition").unwrap_or("2015");
        let library = self.rustdoc.value("--crate-name").unwrap_or_default();
        let mut done = Doctests { compiled: Some(Vec::new()), ..self.left_to_rustdoc() };
        let (mut merging, mut alone): (BTreeSet<_>, BTreeSet<_>) =
            (0..doctests.len()).partition(|&at| doctests[at].can_merge());
        while let Some(source) =
            source::merge(merging.iter().map(|&at| (at, &doctests[at])), edition, library).pop()
        {
            let members = source.members.iter().map(|(at, _)| *at);
            let errors = done.add(worker, dir, &source, &doctests)?;
            let holds_error = |(_, bytes): &&(usize, std::ops::Range<usize>)| {
                let mut places = errors.iter().flatten().flat_map(|error| &error.primary);
                places.any(|place| {
                    place.file.starts_with(FOLDER) && bytes.contains(&place.bytes.start)
                })
            };
            let blamed: Vec<_> =
                source.members.iter().filter(holds_error).map(|(at, _)| *at).collect();
            let leaving = if blamed.is_empty() { members.collect() } else { blamed };
            merging.retain(|at| !leaving.contains(at));
            alone.extend(leaving.into_iter().filter(|_| errors.is_some()));
        }
        for at in alone {
            if let Some(errors) =
                done.add(worker, dir, &doctests[at].alone(at, edition), &doctests)?
            {
                return Ok(Doctests { errors, ..self.left_to_rustdoc() });
            }
        }
        done.compiled.iter_mut().for_each(|all| all.sort_by_key(|it| it.name.clone()));
        Ok(done)
    }

    fn ask_rustdoc(&self, worker: &mut Worker, dir: &TargetDir) -> Result<Option<Vec<Doctest>>> {
        let mut rustdoc = self.rustdoc.clone();
        rustdoc.remove(&["--test-args", "--test-run-directory"]);
        rustdoc.command.retain(|word| word != "--test");
        rustdoc.push(["-Zunstable-options", "--output-format=doctest", "--cap-lints=allow"]);
        rustdoc.env.insert("RUSTC_BOOTSTRAP".into(), "1".into());
        let view = dir.test_view(ProjectView::Overlay);
        let outcome = dir.builder.run(worker, &view, rustdoc, BuildOptions::default())?;
        let extracted = serde_json::from_str::<Extracted>(&outcome.stdout).ok();
        let is_understood =
            |it: &Extracted| it.format_version == 2 && outcome.exit == Exit::Code(0);
        Ok(extracted.filter(is_understood).map(|it| it.doctests))
    }

    /// Compiles one crate and takes up its doctests, or returns the errors.
    fn add(
        &mut self,
        worker: &mut Worker,
        dir: &TargetDir,
        source: &Source,
        doctests: &[Doctest],
    ) -> Result<Option<Vec<CompileError>>> {
        let (first, _) = source.members[0];
        let name = format!("{}-{first}", self.package);
        let executable = format!("{FOLDER}/{name}");
        let mut rustc = compiler(&self.rustdoc, &dir.builder.command.toolchain.rustc);
        rustc.push([format!("{executable}.rs"), format!("--edition={}", source.edition)]);
        rustc.push(
            ["--crate-name=rust_out", "-Cstrip=debuginfo"]
                .into_iter()
                .chain(doctests[first].is.test_harness.then_some("--test")),
        );
        let compiled = |doctest: &Doctest, launch, expected| CompiledDoctest {
            name: doctest.name.clone(),
            text: doctest.digest(),
            file: crate::snapshot::normal(&self.rustdoc.cwd.join(&doctest.file)),
            launch,
            expected,
        };
        let mut programs = Vec::new();
        if doctests[first].is.compile_fail {
            let mut launch = rustc.clone();
            launch.push(["-o/tmp/rust_out"]);
            programs.push(compiled(&doctests[first], launch, Expected::CompileError));
            rustc.command.clear();
        } else {
            rustc.push([format!("-o{executable}"), "--error-format=json".into()]);
            rustc.push(shim::CAP_LINTS);
        }
        let made = (name, source.text.clone(), rustc);
        if let Some(failure) = compile(worker, dir, &made, BuildOptions::default())? {
            return Ok(Some(failure.errors));
        }
        for (at, doctest) in source.members.iter().map(|(at, _)| (at, &doctests[*at])) {
            let cwd = self
                .rustdoc
                .value("--test-run-directory")
                .map_or(self.rustdoc.cwd.clone(), PathBuf::from);
            let mut launch = Launch {
                command: dir.builder.command.runner.clone(),
                env: self.rustdoc.env.clone(),
                cwd,
            };
            launch.push([&executable]);
            launch.env.insert(source::WHICH.into(), at.to_string());
            let expected =
                if doctest.is.should_panic { Expected::Panic } else { Expected::Success };
            programs.extend(
                (!doctest.is.no_run && !doctest.is.compile_fail)
                    .then(|| compiled(doctest, launch, expected)),
            );
        }
        self.compiled.get_or_insert_default().extend(programs);
        self.crates.push(made);
        Ok(None)
    }

    /// Compiles the same crates against another build. Returns the failure, if there is one.
    pub fn compile_again(
        &self,
        worker: &mut Worker,
        dir: &TargetDir,
        options: BuildOptions,
    ) -> Result<Option<BuildFailure>> {
        self.crates
            .iter()
            .find_map(|made| compile(worker, dir, made, options).transpose())
            .transpose()
    }
}
