//! ripgrep's workspace, put together from its published crates.

use crate::crates::download;
use crate::project::{Project, copy_tree};
use anyhow::{Context, Result};
use toml::{Table, Value};

pub const TITLE: &str = "ripgrep 14.1.1";
/// As its lock file has them. grep-pcre2 is optional, and stays a dependency.
const MEMBERS: [(&str, &str); 8] = [
    ("globset", "0.4.15"),
    ("grep", "0.3.2"),
    ("grep-cli", "0.1.11"),
    ("grep-matcher", "0.1.7"),
    ("grep-printer", "0.2.2"),
    ("grep-regex", "0.1.13"),
    ("grep-searcher", "0.1.14"),
    ("ignore", "0.4.23"),
];

pub fn workspace() -> Result<Project> {
    let project = Project::copy_of(&download("ripgrep", "14.1.1")?)?;
    for (name, version) in MEMBERS {
        copy_tree(&download(name, version)?, &project.root().join("crates").join(name))?;
        project.edit(&format!("crates/{name}/Cargo.toml"), |text| with_paths(text, ".."))?;
    }
    let members = Value::from(MEMBERS.map(|(name, _)| format!("crates/{name}")).to_vec());
    project.edit("Cargo.toml", |text| {
        Ok(format!("{}\n[workspace]\nmembers = {members}\n", with_paths(text, "crates")?))
    })?;
    project.prepare()?;
    Ok(project)
}

/// Points a manifest's dependencies on members at their folders.
fn with_paths(manifest: &str, folder: &str) -> Result<String> {
    let mut manifest: Table = manifest.parse()?;
    for (_, section) in manifest.iter_mut().filter(|(key, _)| key.ends_with("dependencies")) {
        for (name, _) in MEMBERS {
            if let Some(dependency) = section.get_mut(name) {
                let dependency = dependency.as_table_mut().context("a dependency is no table")?;
                dependency.insert("path".into(), format!("{folder}/{name}").into());
            }
        }
    }
    Ok(manifest.to_string())
}
