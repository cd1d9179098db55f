//! nsmut as Cargo's helper inside the sandbox: it stands before rustc, rustdoc and each test.

use super::Launch;
use crate::board;
use crate::sandbox::{BIN, BOARD};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

/// Stands before rustc in a build.
pub const COMPILE: &str = "nsmut-compile";
/// Stands for rustdoc and before each test: prints the command, and does not run it.
pub const CAPTURE: &str = "nsmut-capture";
/// Stands before rustc where a test calls Cargo, and notes on the board that it did.
pub const NOTICE: &str = "nsmut-notice";
pub const ALIASES: [&str; 3] = [COMPILE, CAPTURE, NOTICE];

/// The variable that holds the [`ShimSettings`].
pub const SETTINGS: &str = "NSMUT_SHIM";
/// Set where nextest starts [`CAPTURE`]. It holds the project's runner.
pub const UNDER_NEXTEST: &str = "NSMUT_NEXTEST";
/// In the target folder: the commands that were captured under nextest.
pub const LAUNCHES: &str = "nsmut-launches.jsonl";
/// What starts the line of a captured command.
pub const CAPTURED: &str = "nsmut-captured ";
/// The project stands again under this folder, with woven files in place of the pristine ones.
pub const MIRROR: &str = "/nsmut/mirror";
/// In the target folder: the command of each [`super::Unit`], by its [`unit_name`].
pub const RECORDS: &str = "nsmut-units";
/// In the target folder: the files that build scripts wrote into their packages, by absolute path.
pub const GENERATED: &str = "nsmut-generated";
/// In the target folder: the incremental cache of each unit, by its [`unit_name`].
pub const INCREMENTAL: &str = "nsmut-incremental";
/// In the target folder: the crate that woven code calls.
pub const RUNTIME: &str = "libnsmut_runtime.rlib";

/// Capped, that one lint would let a mutated loop in a constant run for ever, unseen.
pub const CAP_LINTS: [&str; 2] = ["--cap-lints=allow", "--force-warn=long_running_const_eval"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// From the mirror, with the runtime and without debug info.
    Woven,
    /// Without debug info.
    Lean,
    /// As Cargo asks.
    Plain,
}

impl Style {
    pub const ALL: [Style; 3] = [Style::Woven, Style::Lean, Style::Plain];

    pub fn folder_name(self) -> &'static str {
        ["woven", "lean", "plain"][self as usize]
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ShimSettings {
    pub style: Style,
    pub incremental: bool,
    pub optimised: bool,
    /// A moment before the build, by the clock that stamps files.
    pub began: SystemTime,
    pub members: Vec<PathBuf>,
    pub target_dir: PathBuf,
    /// The project's rustc wrapper, whose place the shim has taken.
    pub wrapper: Option<String>,
    /// The files and folders of the project that build scripts write.
    pub written: BTreeSet<PathBuf>,
}

pub fn path(alias: &str) -> String {
    format!("{BIN}/{alias}")
}

pub fn mirrored(path: &Path) -> PathBuf {
    Path::new(MIRROR).join(path.strip_prefix("/").unwrap_or(path))
}

pub fn unmirrored(path: &Path) -> PathBuf {
    Path::new("/").join(path.strip_prefix(MIRROR).unwrap_or(path))
}

/// Does a shim's work, if the process was started as one.
pub fn serve() -> Option<Result<()>> {
    let name = std::env::args_os().next()?;
    let work = match Path::new(&name).file_name()?.to_str()? {
        COMPILE => compile,
        CAPTURE => capture,
        NOTICE => notice,
        _ => return None,
    };
    Some(own_launch().and_then(work))
}

fn own_launch() -> Result<Launch> {
    // The jobserver's descriptors mean nothing to a later process.
    let env = std::env::vars().filter(|(name, _)| name != "CARGO_MAKEFLAGS").collect();
    Ok(Launch { command: std::env::args().skip(1).collect(), env, cwd: std::env::current_dir()? })
}

fn capture(mut launch: Launch) -> Result<()> {
    let line = serde_json::to_string(&launch)? + "\n";
    let Some(runner) = launch.env.get(UNDER_NEXTEST) else {
        print!("\n{CAPTURED}{line}");
        return Ok(());
    };
    // nextest lists tests through the runner too, and keeps to itself what they print.
    if launch.has("--list") {
        launch.command.splice(0..0, serde_json::from_str::<Vec<String>>(runner)?);
        return exec(&launch);
    }
    let path = settings(&launch)?.target_dir.join(LAUNCHES);
    Ok(fs::File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())?)
}

fn settings(launch: &Launch) -> Result<ShimSettings> {
    Ok(serde_json::from_str(launch.env.get(SETTINGS).context("no settings")?)?)
}

/// Cargo also asks rustc questions, and build scripts try things out on it.
fn is_compilation(launch: &Launch) -> bool {
    let name = launch.env.get("CARGO_CRATE_NAME");
    name.is_some_and(|name| launch.value("--crate-name") == Some(name))
}

fn is_of_member(launch: &Launch, settings: &ShimSettings) -> bool {
    launch.env.get("CARGO_MANIFEST_DIR").is_some_and(|dir| settings.members.contains(&dir.into()))
}

/// `CRATE-HASH`. Newer Cargo names some outputs without the hash, in the folder `HASH/out`.
pub fn unit_name(rustc: &Launch) -> Result<String> {
    let stem = rustc.stem().context("no crate name")?;
    Ok(name_in(Path::new(rustc.value("--out-dir").context("no --out-dir")?), &stem))
}

/// The [`unit_name`] of an output with this stem in this folder.
pub fn name_in(folder: &Path, stem: &str) -> String {
    match folder.parent().and_then(Path::file_name) {
        Some(hash) if folder.ends_with("out") && !stem.contains('-') => {
            format!("{stem}-{}", hash.display())
        }
        _ => stem.into(),
    }
}

fn compile(mut launch: Launch) -> Result<()> {
    let settings = settings(&launch)?;
    launch.command.splice(0..0, settings.wrapper.clone());
    if !is_compilation(&launch) {
        return exec(&launch);
    }
    if settings.style != Style::Plain {
        launch.remove(&["-C debuginfo", "-C split-debuginfo"]);
        if launch.value("-C strip").is_none() {
            launch.push(["-Cstrip=debuginfo"]);
        }
    }
    if is_of_member(&launch, &settings) {
        let stem = launch.stem().context("no crate name")?;
        let records = settings.target_dir.join(RECORDS);
        // Cargo turns it off for a release profile, and where CI is thought to build only once.
        launch.remove(&["-C incremental"]);
        if settings.incremental {
            let cache = settings.target_dir.join(INCREMENTAL).join(unit_name(&launch)?);
            launch.push(["-C".into(), format!("incremental={}", cache.display())]);
        }
        launch.push(CAP_LINTS);
        fs::create_dir_all(&records)?;
        fs::write(records.join(unit_name(&launch)?), serde_json::to_vec(&launch)?)?;
        keep_generated(&settings)?;
        if settings.style == Style::Woven && !stem.starts_with("build_script_") {
            if settings.optimised && launch.value("-C opt-level").is_none() {
                // The level would turn the checks off. What the project says comes later, and holds.
                let at = launch.root_index().context("no crate root")? + 1;
                let flags = ["-Copt-level=1", "-Cdebug-assertions=on"];
                launch.command.splice(at..at, flags.map(String::from));
            }
            read_from_mirror(&mut launch, &settings.target_dir.join(RUNTIME))?;
        }
    }
    if settings.style == Style::Woven {
        // Each unit has a cost of its own, which only more cores or later builds pay back.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let is_incremental = launch.value("-C incremental").is_some();
        let units = if is_incremental { 16 } else { (2 * cores).min(16) };
        // Of two such options the later holds, and the project's flags come last.
        let at = launch.root_index().context("no crate root")?;
        launch.command.insert(at + 1, format!("-Ccodegen-units={units}"));
    }
    exec(&launch)
}

/// Keeps what this build's scripts have written into the project, and shows it in the mirror too.
fn keep_generated(settings: &ShimSettings) -> Result<()> {
    let files = settings.written.iter().flat_map(walkdir::WalkDir::new).flatten();
    for file in files.filter(|it| it.file_type().is_file()) {
        if file.metadata()?.modified()? <= settings.began {
            continue;
        }
        let kept = settings.target_dir.join(GENERATED).join(file.path().strip_prefix("/")?);
        let shown = (settings.style == Style::Woven).then(|| mirrored(file.path()));
        for copy in shown.into_iter().chain([kept]) {
            // Other compilers do the same at the same time.
            fs::create_dir_all(copy.with_file_name(""))?;
            let draft = tempfile::NamedTempFile::new_in(copy.with_file_name(""))?;
            fs::copy(file.path(), &draft)?;
            draft.as_file().set_modified(UNIX_EPOCH)?;
            draft.persist(copy)?;
        }
    }
    Ok(())
}

fn read_from_mirror(launch: &mut Launch, runtime: &Path) -> Result<()> {
    let at = launch.root_index().context("no crate root")?;
    let root = PathBuf::from(&launch.command[at]);
    launch.command[at] = mirrored(&launch.cwd.join(&root)).display().to_string();
    // `file!()` and panics keep the paths that Cargo gave.
    let (from, to) =
        if root.is_relative() { (mirrored(&launch.cwd), "") } else { (MIRROR.into(), "/") };
    launch.push([format!("--remap-path-prefix={}={to}", from.display())]);
    // A test starts thousands of times, and would relocate its table of tests each time.
    let is_dynamic = launch.has("proc_macro")
        || launch
            .command
            .iter()
            .any(|it| it.contains("prefer-dynamic") || it.contains("relocation-model"));
    launch.push((launch.has("--test") && !is_dynamic).then_some("-Crelocation-model=static"));
    launch.push([format!("--extern=__nsmut={}", runtime.display())]);
    // Whatever links this crate looks for the runtime beside it.
    let beside = Path::new(launch.value("--out-dir").context("no --out-dir")?).join(RUNTIME);
    match std::os::unix::fs::symlink(runtime, beside) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(()),
    }
}

fn notice(mut launch: Launch) -> Result<()> {
    let Ok(settings) = settings(&launch) else { return exec(&launch) };
    // A test may build a project of its own, far from the config that names the wrapper.
    let is_own = |dir: &PathBuf| launch.cwd.starts_with(dir) || dir.starts_with(&launch.cwd);
    if settings.members.iter().any(is_own) {
        launch.command.splice(0..0, settings.wrapper.clone());
    }
    if is_compilation(&launch) && is_of_member(&launch, &settings) {
        let only_checks = !launch.value("--emit").is_some_and(|kinds| kinds.contains("link"));
        let file = fs::OpenOptions::new().write(true).open(BOARD)?;
        board::raise_flag(&file, if only_checks { board::CHECKS } else { board::BUILDS })?;
    }
    exec(&launch)
}

fn exec(launch: &Launch) -> Result<()> {
    let (program, args) = launch.command.split_first().context("no command")?;
    Err(Command::new(program).args(args).exec()).context(format!("cannot run {program}"))
}
