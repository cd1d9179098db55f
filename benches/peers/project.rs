//! A throwaway project for one measurement.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub struct Project {
    scratch: TempDir,
}

impl Project {
    pub fn copy_of(folder: &Path) -> Result<Project> {
        let project = Project { scratch: TempDir::with_prefix("nsmut-bench-")? };
        copy_tree(folder, &project.root())?;
        Ok(project)
    }

    /// A package made of these paths and texts.
    pub fn package(dependencies: &str, files: &[(String, String)]) -> Result<Project> {
        let source = TempDir::new()?;
        let manifest = "[package]\nname = \"generated\"\nversion = \"0.1.0\"\nedition = \"2024\"";
        let manifest = format!("{manifest}\n[workspace]\n[dependencies]\n{dependencies}\n");
        fs::write(source.path().join("Cargo.toml"), manifest)?;
        fs::write(source.path().join(".gitignore"), "/target\n")?;
        fs::create_dir(source.path().join("src"))?;
        for (path, text) in files {
            fs::write(source.path().join(path), text)?;
        }
        let project = Project::copy_of(source.path())?;
        project.prepare()?;
        Ok(project)
    }

    pub fn root(&self) -> PathBuf {
        self.beside("project")
    }

    /// A path outside the project that goes away with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn edit(&self, file: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let path = self.root().join(file);
        Ok(fs::write(&path, change(&fs::read_to_string(&path)?)?)?)
    }

    /// Fetches the dependencies and commits everything, so that it is like a user's checkout.
    pub fn prepare(&self) -> Result<()> {
        output(Command::new("cargo").arg("fetch").current_dir(self.root()))?;
        self.git("init")?;
        self.git("add --all --force")?;
        self.git("-c user.name=bench -c user.email= commit --no-gpg-sign --no-verify -m Start")?;
        Ok(())
    }

    pub fn git(&self, arguments: &str) -> Result<String> {
        output(Command::new("git").args(arguments.split(' ')).current_dir(self.root()))
    }
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    output(Command::new("cp").arg("-R").args([from, to])).map(drop)
}

/// Runs a command that is not being measured, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
