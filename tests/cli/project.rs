//! A scratch project, and what nsmut says about it.

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const NSMUT: &str = env!("CARGO_BIN_EXE_nsmut");

pub const MANIFEST: &str =
    "[package]\nname = 'subject'\nedition = '2021'\n[lib]\ndoctest = false\n";

/// Each function has the two mutants `true` and `false`, and nothing tests `is_old`.
pub const LIBRARY: &str = "\
pub fn is_even(n: u32) -> bool {
    n.is_multiple_of(2)
}

pub fn is_old(age: u32) -> bool {
    age.gt(&99)
}
";

pub const TEST: &str = "\
#[test]
fn parity() {
    assert!(subject::is_even(2));
    assert!(!subject::is_even(3));
}
";

pub const OLD_MISSES: [&str; 2] =
    ["replace is_old -> bool with true", "replace is_old -> bool with false"];
/// What only the second assertion of [`TEST`] detects.
pub const ALWAYS_EVEN: &str = "replace is_even -> bool with true";
pub const SECOND_ASSERTION: &str = "assert!(!subject::is_even(3));";

pub struct Project {
    pub root: PathBuf,
    _scratch: TempDir,
}

impl Project {
    /// The usual crate, with these files added or replaced.
    pub fn with(files: &[(&str, &str)]) -> Project {
        let usual = [("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY), ("tests/it.rs", TEST)];
        Project::of(&[&usual, files].concat())
    }

    pub fn of(files: &[(&str, &str)]) -> Project {
        let scratch = TempDir::new().unwrap();
        let project =
            Project { root: scratch.path().canonicalize().unwrap().join("p"), _scratch: scratch };
        project.write(".gitignore", "target\n");
        project.write("nsmut.toml", "mutators = 'classic'\njobs = 1\n");
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, &text.replacen(old, new, 1));
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, &(self.read(name) + text));
    }

    /// Makes it a repository, and tags what is there as `base`.
    pub fn committed(self) -> Project {
        self.sh("git init -qb main; git add .; git commit -qm base; git tag base").exits(0);
        self
    }

    /// Takes back every edit since `base`.
    pub fn reset(&self) {
        self.sh("git reset -q --hard base; git clean -qfd").exits(0);
    }

    /// A script that has `nsmut` on its `PATH`, and none of the user's git config.
    pub fn command(&self, script: &str) -> Command {
        let programs = Path::new(NSMUT).parent().unwrap().display();
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.root).stdin(Stdio::null());
        command.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        let foreign = "CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CLICOLOR_FORCE GITHUB_STEP_SUMMARY \
                       GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE";
        for name in foreign.split(' ') {
            command.env_remove(name);
        }
        command
    }

    pub fn sh(&self, script: &str) -> Said {
        let output = self.command(script).output().unwrap();
        let scratch = self.root.parent().unwrap().to_str().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(scratch, "/scratch");
        Said { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    /// Runs `nsmut run`, which must end with this status.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Report {
        self.sh(&format!("nsmut run {arguments}")).exits(status);
        self.report("target/nsmut")
    }

    pub fn report(&self, folder: &str) -> Report {
        Report(serde_json::from_str(&self.read(&format!("{folder}/report.json"))).unwrap())
    }

    /// The descriptions that `nsmut list` prints.
    #[track_caller]
    pub fn list(&self, arguments: &str) -> Vec<String> {
        let said = self.sh(&format!("nsmut list {arguments}")).exits(0);
        said.out.lines().map(|name| description(name).into()).collect()
    }
}

#[derive(Debug)]
pub struct Said {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Said {
    #[track_caller]
    pub fn exits(self, status: i32) -> Said {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Said {
        assert!(self.out.contains(text), "no `{text}` in:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Said {
        assert!(self.err.contains(text), "no `{text}` in:\n{}", self.err);
        self
    }
}

pub struct Report(pub Value);

impl Report {
    pub fn mutants(&self) -> &[Value] {
        self.0["mutants"].as_array().unwrap()
    }

    #[track_caller]
    pub fn mutant(&self, described: &str) -> &Value {
        let found = self.mutants().iter().find(|it| description(text(it, "name")) == described);
        found.unwrap_or_else(|| panic!("no `{described}` in {:#}", self.0))
    }

    pub fn id(&self, described: &str) -> &str {
        text(self.mutant(described), "id")
    }

    /// By name.
    pub fn verdicts(&self) -> BTreeMap<String, String> {
        let pair = |it| (text(it, "name").into(), text(it, "verdict").into());
        self.mutants().iter().map(pair).collect()
    }

    /// The descriptions of the misses that fail the run.
    pub fn misses(&self) -> Vec<&str> {
        let is_missed = |it: &&Value| ["survived", "unreached"].contains(&text(it, "verdict"));
        let misses = self.mutants().iter().filter(is_missed).filter(|it| it["known"] != true);
        misses.map(|it| description(text(it, "name"))).collect()
    }

    pub fn reused(&self) -> usize {
        self.mutants().iter().filter(|it| it["reused"] == true).count()
    }
}

fn text<'a>(mutant: &'a Value, field: &str) -> &'a str {
    mutant[field].as_str().unwrap()
}

fn description(name: &str) -> &str {
    name.split_once(": ").unwrap().1
}
