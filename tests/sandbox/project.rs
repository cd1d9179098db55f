//! A scratch crate for the real binary.

use crate::rig::{self, text, write};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

pub struct Project {
    pub root: PathBuf,
    pub outside: TempDir,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let outside = rig::scratch();
        let root = outside.path().join("project");
        write(root.join("Cargo.toml"), "[package]\nname = 'subject'\nedition = '2021'");
        write(root.join("src/lib.rs"), "");
        files.iter().for_each(|(name, content)| write(root.join(name), content));
        Project { root, outside }
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.root).env_remove("CARGO_TARGET_DIR");
        command.stdin(Stdio::null());
        command
    }

    pub fn nsmut(&self, arguments: &[&str]) -> Command {
        self.command(&[&[&*text(rig::program())], arguments].concat())
    }

    /// The mutants of a run that must miss none.
    #[track_caller]
    pub fn run(&self, mut command: Command) -> Vec<Value> {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{}", said(&output));
        let report = fs::read(self.root.join("target/nsmut/report.json")).unwrap();
        serde_json::from_slice::<Value>(&report).unwrap()["mutants"].as_array().unwrap().clone()
    }
}

pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}
