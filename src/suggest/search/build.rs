//! Compiles the search program: its own crate, the woven crate with the calls, and a `main`.

use super::code::{self, MODULE, Piece};
use super::plan;
use super::seeds::Seeds;
use crate::cargo::{CompileError, Launch, TargetDir, shim};
use crate::sandbox::{Exit, Outcome};
use crate::suggest::api::{Api, Scope};
use crate::suggest::subject::Subject;
use crate::workers::Worker;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../program/", $name)))),*] };
}

const SOURCES: [(&str, &str); 13] = sources!(
    "lib.rs",
    "edit.rs",
    "grammar.rs",
    "knowledge.rs",
    "literal.rs",
    "plan.rs",
    "probe.rs",
    "process.rs",
    "random.rs",
    "report.rs",
    "run.rs",
    "search.rs",
    "shrink.rs"
);
const TREE: (&str, &str) = ("tree.rs", include_str!("../program/tree.rs"));

/// In the target folder.
const FOLDER: &str = "nsmut-suggest";
/// LLVM's hooks at each branch and comparison, as `cargo fuzz` asks for them.
const COVERAGE: [&str; 4] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc-guard",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];
/// To optimise a crate with more functions than this takes longer than it saves.
const OPTIMISED: usize = 600;

/// What to add to a file, each with its offset.
type Items = Vec<(usize, String)>;

struct Compiler<'a> {
    worker: &'a mut Worker,
    dir: &'a TargetDir,
    /// The folder, on the host and in the sandbox.
    host: PathBuf,
    inside: String,
}

/// The path of the program in the sandbox, or rustc's errors.
pub fn program(
    worker: &mut Worker,
    dir: &TargetDir,
    subject: &Subject,
    share: f64,
) -> Result<Result<String, String>> {
    let (host, inside) =
        (dir.folder.join(FOLDER), dir.workspace().target_dir.join(FOLDER).display().to_string());
    fs::create_dir_all(&host)?;
    let mut compiler = Compiler { worker, dir, host, inside };
    let package = dir.workspace().members.iter().find(|it| it.name == subject.unit.package);
    let seeds = Seeds::of(&dir.builder.source, &package.context("a unit has no package")?.dir);
    fs::write(compiler.host.join("main.rs"), plan::main(subject, &seeds, share)?)?;
    let failure = match compiler.search()? {
        None => compiler.woven(subject)?,
        failure => failure,
    };
    let failure = match failure {
        None => compiler.main(subject)?,
        failure => failure,
    };
    Ok(failure.map_or(Ok(format!("{}/search", compiler.inside)), Err))
}

impl Compiler<'_> {
    fn search(&mut self) -> Result<Option<String>> {
        let command = &self.dir.builder.command;
        let runtime = self.dir.folder.join(shim::RUNTIME).metadata()?.modified()?;
        let stamp = blake3::hash(format!("{SOURCES:?} {TREE:?} {runtime:?}").as_bytes());
        let built_from = self.host.join("built-from");
        if fs::read(&built_from).is_ok_and(|old| old == stamp.as_bytes()) {
            return Ok(None);
        }
        SOURCES
            .iter()
            .chain([&TREE])
            .try_for_each(|(name, text)| fs::write(self.host.join(name), text))?;
        let mut rustc = Launch {
            command: vec![command.toolchain.tool("rustc")],
            env: command.env.clone(),
            cwd: self.inside.clone().into(),
        };
        rustc.push([
            "lib.rs",
            "--crate-name=nsmut_search",
            "--crate-type=rlib",
            "--edition=2021",
            "-Copt-level=2",
        ]);
        rustc.push(["--error-format=json", "--cap-lints=allow", "--target", &command.target]);
        rustc.push([format!("--extern=nsmut_runtime=../{}", shim::RUNTIME)]);
        let failure = failure(&self.dir.compile(self.worker, rustc, &[])?);
        fs::write(built_from, if failure.is_none() { &stamp.as_bytes()[..] } else { &[] })?;
        Ok(failure)
    }

    /// Leaves out the calls that rustc rejects, until it rejects none.
    fn woven(&mut self, subject: &Subject) -> Result<Option<String>> {
        let mut pieces = code::pieces(subject);
        let instead = self.declare(subject, &pieces)?;
        let mut rustc = self.rustc(subject)?;
        rustc.push(COVERAGE);
        rustc.push(["--crate-type=rlib".into(), format!("-o{}/libwoven.rlib", self.inside)]);
        // Cargo names no level where it is 0, and then debug assertions are on unless it says so.
        if rustc.value("-C opt-level").is_none() && subject.api.functions.len() < OPTIMISED {
            let checks =
                rustc.value("-C debug-assertions").is_none().then_some("-Cdebug-assertions=on");
            rustc.push(checks.into_iter().chain(["-Copt-level=1"]));
        }
        loop {
            for (module, pieces) in &pieces {
                fs::write(self.host.join(file_name(*module)), code::file(pieces))?;
            }
            let outcome = self.dir.compile(self.worker, rustc.clone(), &instead)?;
            let (errors, mut has_rejected) =
                (CompileError::all_in(&outcome.stderr, &rustc.cwd), false);
            for (module, pieces) in &mut pieces {
                let places = errors.iter().flat_map(|it| it.primary.iter().chain(&it.related));
                let own = places.filter(|it| it.file.ends_with(file_name(*module)));
                let rejected: BTreeSet<_> =
                    own.filter_map(|it| code::piece_at(it.line, pieces.len())).collect();
                has_rejected |= !rejected.is_empty();
                rejected.into_iter().rev().for_each(|at| _ = pieces.remove(at));
            }
            if !has_rejected {
                return Ok(failure(&outcome));
            }
        }
    }

    /// Writes the woven files anew, with the `mod` items that bring in the calls.
    fn declare(
        &self,
        subject: &Subject,
        pieces: &BTreeMap<Scope, Vec<Piece>>,
    ) -> Result<Vec<(PathBuf, PathBuf)>> {
        // Weaving has moved the ends of inline modules.
        let woven = Api::read(&subject.root, false, &[], &|path| self.dir.compiled_text(path));
        let mut items: BTreeMap<&PathBuf, Items> = BTreeMap::new();
        for &module in pieces.keys() {
            let (file, path) = (&subject.api.modules[module].file, subject.api.module_path(module));
            let is_same =
                |&it: &Scope| woven.modules[it].file == *file && woven.module_path(it) == path;
            let rank = (1..module)
                .filter(|&it| {
                    subject.api.modules[it].file == *file && subject.api.module_path(it) == path
                })
                .count();
            let Some(same) = (1..woven.modules.len()).filter(is_same).nth(rank) else { continue };
            let item = format!(
                "\n#[path = {:?}] pub mod {MODULE};\n",
                format!("{}/{}", self.inside, file_name(module))
            );
            items
                .entry(file)
                .or_default()
                .push((woven.modules[same].body.as_ref().map_or(usize::MAX, |it| it.end), item));
        }
        let write = |(index, (file, mut items)): (usize, (&PathBuf, Items))| {
            let mut text = self.dir.compiled_text(file).context("a woven file is gone")?;
            items.sort();
            items.iter().rev().for_each(|(at, item)| text.insert_str(text.len().min(*at), item));
            let copy = self.host.join(format!("woven_{index}.rs"));
            fs::write(&copy, text)?;
            Ok((self.dir.builder.source.snapshot.resolve(file), copy))
        };
        items.into_iter().enumerate().map(write).collect()
    }

    fn main(&mut self, subject: &Subject) -> Result<Option<String>> {
        let mut rustc = self.rustc(subject)?;
        let at = rustc.root_index().context("no crate root")?;
        rustc.command[at] = format!("{}/main.rs", self.inside);
        rustc.remove(&["--crate-name", "--edition"]);
        rustc.push(["--crate-name=nsmut_main".into(), format!("-o{}/search", self.inside)]);
        rustc.push([format!("--extern=woven={}/libwoven.rlib", self.inside)]);
        Ok(failure(&self.dir.compile(self.worker, rustc, &[])?))
    }

    fn rustc(&self, subject: &Subject) -> Result<Launch> {
        let mut rustc = subject.unit.woven_rustc()?;
        rustc.push([format!("--extern=__nsmut={}/libnsmut_search.rlib", self.inside)]);
        rustc.push([format!("-Ldependency={}", self.dir.workspace().target_dir.display())]);
        Ok(rustc)
    }
}

fn file_name(module: Scope) -> String {
    format!("module_{module}_calls.rs")
}

fn failure(outcome: &Outcome) -> Option<String> {
    let first = CompileError::all_in(&outcome.stderr, "/".as_ref()).into_iter().next();
    (outcome.exit != Exit::Code(0)).then(|| {
        first.map_or_else(|| format!("rustc: {}\n{}", outcome.exit, outcome.stderr), |it| it.brief)
    })
}
