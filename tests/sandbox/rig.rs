//! A sandbox around a scratch project.

use nsmut::sandbox::{self, Env, Exit, Job, Limits, Mount, Outcome, Sandbox, Spec, View};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs};
use tempfile::TempDir;

/// The ordinary user gets copies, since the originals may lie in root's home.
pub const PROGRAM_COPY: &str = "SANDBOX_TEST_PROGRAM";
const RERUN: &str = "SANDBOX_TEST_RERUN";
/// Runs the words that follow. The setting belongs to the user namespace that `unshare` makes.
pub const WITHOUT_USER_NAMESPACES: [&str; 6] = [
    "unshare",
    "-r",
    "sh",
    "-c",
    "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$@\"",
    "sh",
];

static SYSROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output();
    output.map_or("/usr".into(), |output| String::from_utf8(output.stdout).unwrap().trim().into())
});

pub fn program() -> PathBuf {
    env::var_os(PROGRAM_COPY).map_or(env!("CARGO_BIN_EXE_nsmut").into(), PathBuf::from)
}

pub fn spec() -> Spec {
    let read = vec![env::current_exe().unwrap()];
    Spec { program: program(), sysroot: SYSROOT.clone(), read, ..Spec::default() }
}

pub struct Rig {
    pub sandbox: Sandbox,
    pub view: View,
    pub env: Env,
    pub project: PathBuf,
    /// Holds the project, and is otherwise hidden.
    pub outside: TempDir,
}

impl Rig {
    pub fn new() -> Rig {
        Rig::with(|_, _| {})
    }

    pub fn with(change: impl FnOnce(&mut Spec, &Path)) -> Rig {
        let outside = scratch();
        let project = outside.path().join("a project, with: odd\\name");
        write(project.join("file"), "pristine");
        let mut spec = spec();
        change(&mut spec, outside.path());
        let mounts = vec![Mount::Throwaway { at: project.clone(), layers: vec![project.clone()] }];
        let (sandbox, env) = (Sandbox::start(&spec).unwrap(), sandbox::environment(&spec));
        Rig { sandbox, view: View { mounts, generation: 0 }, env, project, outside }
    }

    pub fn job(&self, command: &[impl AsRef<str>]) -> Job {
        Job {
            command: command.iter().map(|word| word.as_ref().into()).collect(),
            env: self.env.clone(),
            cwd: self.project.clone(),
            limits: Limits { wall: Some(Duration::from_secs(120)), ..Limits::default() },
            keep_bytes: 1 << 16,
            ..Job::default()
        }
    }

    pub fn shell(&self, script: &str) -> Job {
        self.job(&["sh", "-ec", script])
    }

    pub fn run(&mut self, job: &Job) -> Outcome {
        self.sandbox.run(&self.view, job).unwrap()
    }

    pub fn sh(&mut self, script: &str) -> Outcome {
        self.run(&self.shell(script))
    }

    /// The output of a script that must succeed.
    #[track_caller]
    pub fn ok(&mut self, script: &str) -> String {
        let outcome = self.sh(script);
        assert_eq!(outcome.exit, Exit::Code(0), "{script}\n{}{}", outcome.stdout, outcome.stderr);
        outcome.stdout
    }
}

pub fn scratch() -> TempDir {
    tempfile::tempdir_in("/tmp").unwrap()
}

pub fn write(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_str().unwrap().into()
}

/// Whether this process was started by [`rerun`].
pub fn is_rerun() -> bool {
    env::var_os(RERUN).is_some()
}

/// The calling test again, in a process of its own, after the words of `launcher`.
pub fn rerun(launcher: &[&str]) -> Command {
    let test = std::thread::current().name().unwrap().to_string();
    let mut command = Command::new("env");
    command.args(launcher).arg(env::current_exe().unwrap()).args(["--exact", "--nocapture", &test]);
    command.env(RERUN, "1");
    command
}

/// Runs tests in another process, and returns what they printed.
#[track_caller]
pub fn passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("ok. 0 passed"), "{said}");
    said.into()
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never came true");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// How many of the machine's processes have `word` in their command line.
pub fn processes_with(word: &str) -> usize {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.filter(|line| String::from_utf8_lossy(line).contains(word)).count()
}
