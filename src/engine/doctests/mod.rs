//! Doctests, compiled once. rustdoc would compile each of them for every run.
//!
//! rustdoc's extraction is not stable, so wherever it fails, rustdoc itself runs them.

mod source;

use super::build::{Built, Failure, Terms};
use super::libtest::HarnessArgs;
use super::program::{Kind, Program};
use super::tree::Tree;
use super::{Lab, Slot};
use crate::cargo::{CompileError, Launch, shim};
use crate::sandbox::Exit;
use anyhow::Result;
use source::{Doctest, Extracted, Source};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Where a tree's compiled doctests appear in the sandbox.
pub const FOLDER: &str = "/nsmut/doctests";

/// The doctests of one package.
#[derive(Clone)]
pub struct Doctests {
    pub package: String,
    /// rustdoc, as Cargo would start it.
    rustdoc: Launch,
    /// Each crate's file name, text and compiler.
    crates: Vec<(String, String, Launch)>,
    pub programs: Vec<Program>,
    /// Why some doctest does not compile.
    pub errors: Vec<CompileError>,
}

impl Doctests {
    /// For each package with doctests; rustdoc runs them until [`Doctests::extract`] has succeeded.
    pub fn all(lab: &Lab, built: &Built) -> Vec<Doctests> {
        let is_rustdoc = |launch: &&Launch| {
            launch.command[0].starts_with('-') && !lab.project.settings.options.no_doctests
        };
        let of = |launch: &Launch| {
            let package = launch.env.get("CARGO_PKG_NAME")?.clone();
            let mut rustdoc = launch.clone();
            rustdoc.command.insert(0, lab.project.toolchain.tool("rustdoc"));
            rustdoc.remove(&["--test-runtool", "--test-runtool-arg", "--color", "--error-format"]);
            let doctests = Doctests {
                package,
                rustdoc,
                crates: Vec::new(),
                programs: Vec::new(),
                errors: Vec::new(),
            };
            Some(doctests.by_rustdoc(lab))
        };
        built.launches.iter().filter(is_rustdoc).filter_map(of).collect()
    }

    pub fn by_rustdoc(&self, lab: &Lab) -> Doctests {
        let mut launch = self.rustdoc.clone();
        let option = |at| if at == 0 { "--test-runtool" } else { "--test-runtool-arg" };
        launch.push(
            lab.project
                .runner()
                .iter()
                .enumerate()
                .map(|(at, word)| format!("{}={word}", option(at))),
        );
        launch.push(["--cap-lints=allow"]);
        Doctests {
            crates: Vec::new(),
            programs: vec![self.program(launch, Kind::Rustdoc, None)],
            ..self.clone()
        }
    }

    fn program(&self, launch: Launch, kind: Kind, file: Option<PathBuf>) -> Program {
        let (label, package) = (format!("{}/doc", self.package), Some(self.package.clone()));
        Program {
            label,
            package,
            launch,
            kind,
            is_doctest: true,
            files: file.into_iter().collect(),
        }
    }

    /// Extracts and compiles the doctests, or leaves them to rustdoc.
    pub fn extract(&self, lab: &Lab, slot: &mut Slot, tree: &Tree) -> Result<Doctests> {
        let Some(doctests) = self.ask_rustdoc(lab, slot, tree)? else {
            return Ok(self.by_rustdoc(lab));
        };
        let edition = self.rustdoc.value("--edition").unwrap_or("2015");
        let library = self.rustdoc.value("--crate-name").unwrap_or_default();
        let mut done = Doctests {
            crates: Vec::new(),
            programs: Vec::new(),
            errors: Vec::new(),
            ..self.clone()
        };
        let (mut merging, mut alone): (BTreeSet<_>, BTreeSet<_>) =
            (0..doctests.len()).partition(|&at| doctests[at].can_merge());
        while let Some(source) =
            source::merge(merging.iter().map(|&at| (at, &doctests[at])), edition, library).pop()
        {
            let members = source.members.iter().map(|(at, _)| *at);
            let errors = done.add(lab, slot, tree, &source, &doctests)?;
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
                done.add(lab, slot, tree, &doctests[at].alone(at, edition), &doctests)?
            {
                return Ok(Doctests { errors, ..self.by_rustdoc(lab) });
            }
        }
        done.programs.sort_by_cached_key(|program| format!("{:?}", program.kind));
        Ok(done)
    }

    fn ask_rustdoc(&self, lab: &Lab, slot: &mut Slot, tree: &Tree) -> Result<Option<Vec<Doctest>>> {
        let mut rustdoc = self.rustdoc.clone();
        let args = rustdoc
            .command
            .windows(2)
            .filter(|pair| pair[0] == "--test-args")
            .map(|pair| pair[1].clone());
        let harness = HarnessArgs::parse(&args.collect::<Vec<_>>());
        rustdoc.remove(&["--test-args", "--test-run-directory"]);
        rustdoc.command.retain(|word| word != "--test");
        rustdoc.push(["-Zunstable-options", "--output-format=doctest", "--cap-lints=allow"]);
        rustdoc.env.insert("RUSTC_BOOTSTRAP".into(), "1".into());
        let outcome = lab.run_tool(
            slot,
            &tree.test_view(lab),
            &lab.tool_job(rustdoc, lab.budget.for_build()),
        )?;
        let extracted = serde_json::from_str::<Extracted>(&outcome.stdout).ok();
        let target = lab.project.target();
        Ok(extracted.filter(|it| it.format_version == 2 && outcome.exit == Exit::Code(0)).map(
            |mut extracted| {
                extracted
                    .doctests
                    .retain(|it| !it.is_ignored(&target) && harness.chooses(&it.name));
                extracted.doctests
            },
        ))
    }

    /// Compiles one crate and takes up its doctests, or returns the errors.
    fn add(
        &mut self,
        lab: &Lab,
        slot: &mut Slot,
        tree: &Tree,
        source: &Source,
        doctests: &[Doctest],
    ) -> Result<Option<Vec<CompileError>>> {
        let (first, _) = source.members[0];
        let name = format!("{}-{first}", self.package);
        let executable = format!("{FOLDER}/{name}");
        let mut rustc = self.rustdoc.clone();
        rustc.command.remove(rustc.root_index().unwrap_or(0));
        rustc.command.retain(|word| word != "--test");
        rustc.remove(&[
            "--edition",
            "--crate-type",
            "--crate-name",
            "--test-args",
            "--test-run-directory",
            "--check-cfg",
        ]);
        rustc.command[0] = lab.project.toolchain.tool("rustc");
        rustc.push([format!("{executable}.rs"), format!("--edition={}", source.edition)]);
        rustc.push(
            ["--crate-name=rust_out", "-Cstrip=debuginfo"]
                .into_iter()
                .chain(doctests[first].is.test_harness.then_some("--test")),
        );
        let file = |doctest: &Doctest| {
            Some(crate::snapshot::normal(&self.rustdoc.cwd.join(&doctest.file)))
        };
        let mut programs = Vec::new();
        if doctests[first].is.compile_fail {
            std::fs::write(tree.doctests.join(format!("{name}.rs")), &source.text)?;
            let mut launch = rustc.clone();
            launch.push(["-o/tmp/rust_out"]);
            programs.push(self.program(
                launch,
                Kind::Refusal { name: doctests[first].name.clone() },
                file(&doctests[first]),
            ));
            rustc.command.clear();
        } else {
            rustc.push([format!("-o{executable}"), "--error-format=json".into()]);
            rustc.push(shim::CAP_LINTS);
        }
        let made = (name, source.text.clone(), rustc);
        if let Some(failure) = compile(lab, slot, tree, &made, Terms::unmutated(lab))? {
            return Ok(Some(failure.errors));
        }
        for (at, doctest) in source.members.iter().map(|(at, _)| (at, &doctests[*at])) {
            let cwd = self
                .rustdoc
                .value("--test-run-directory")
                .map_or(self.rustdoc.cwd.clone(), PathBuf::from);
            let mut launch =
                Launch { command: lab.project.runner(), env: self.rustdoc.env.clone(), cwd };
            launch.push([&executable]);
            launch.env.insert(source::WHICH.into(), at.to_string());
            let kind =
                Kind::Whole { name: doctest.name.clone(), must_fail: doctest.is.should_panic };
            programs.extend(
                (!doctest.is.no_run && !doctest.is.compile_fail)
                    .then(|| self.program(launch, kind, file(doctest))),
            );
        }
        self.programs.extend(programs);
        self.crates.push(made);
        Ok(None)
    }

    /// Compiles the same crates against another build. Returns the failure, if there is one.
    pub fn compile_again(
        &self,
        lab: &Lab,
        slot: &mut Slot,
        tree: &Tree,
        terms: Terms,
    ) -> Result<Option<Failure>> {
        self.crates
            .iter()
            .find_map(|made| compile(lab, slot, tree, made, terms).transpose())
            .transpose()
    }
}

fn compile(
    lab: &Lab,
    slot: &mut Slot,
    tree: &Tree,
    (name, text, rustc): &(String, String, Launch),
    terms: Terms,
) -> Result<Option<Failure>> {
    std::fs::write(tree.doctests.join(format!("{name}.rs")), text)?;
    if rustc.command.is_empty() {
        return Ok(None);
    }
    let mut job = terms.job(lab, rustc.clone());
    job.command
        .extend(tree.incremental.then(|| format!("-Cincremental={FOLDER}/{name}.incremental")));
    let outcome = lab.run_tool(slot, &tree.build_view(lab), &job)?;
    Failure::of(outcome.exit, CompileError::all_in(&outcome.stderr, &job.cwd), "")
}
