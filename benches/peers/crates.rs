//! The published crates.

use crate::project::{self, Project};
use anyhow::Result;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub struct Crate {
    pub name: &'static str,
    pub version: &'static str,
    pub shards: Shards,
}

/// A peer runs one of this many shards, which takes it about a minute or less on two cores.
pub struct Shards {
    /// A prime above 3, so that taking turns is not in step with an operator's two or three mutants.
    pub mutants: u32,
    pub gamma: u32,
    pub gamma_default: u32,
}

pub const fn published(name: &'static str, version: &'static str, shards: [u32; 3]) -> Crate {
    let [mutants, gamma, gamma_default] = shards;
    Crate { name, version, shards: Shards { mutants, gamma, gamma_default } }
}

pub const HEXYL: Crate = published("hexyl", "0.17.0", [13, 2, 7]);
pub const PULLDOWN_CMARK: Crate = published("pulldown-cmark", "0.13.6", [211, 5, 19]);

/// The smallest come first.
pub const CRATES: [Crate; 8] = [
    published("semver", "1.0.27", [5, 1, 5]),
    published("strsim", "0.11.1", [5, 1, 5]),
    published("humantime", "2.3.0", [7, 2, 7]),
    HEXYL,
    published("mini-redis", "0.4.1", [47, 5, 17]),
    published("async-channel", "2.5.0", [67, 13, 29]),
    published("indexmap", "2.12.0", [101, 5, 17]),
    PULLDOWN_CMARK,
];

impl Crate {
    pub fn title(&self) -> String {
        format!("{} {}", self.name, self.version)
    }

    /// A copy with its dependencies fetched and nothing built.
    pub fn copy(&self) -> Result<Project> {
        let kept = crate::home().join(format!("crates/{}-{}", self.name, self.version));
        if !kept.exists() {
            let project = Project::copy_of(&download(self.name, self.version)?)?;
            // Or Cargo would take the kept copy for a stray member of nsmut's workspace.
            project.edit("Cargo.toml", |manifest| Ok(format!("{manifest}\n[workspace]\n")))?;
            project.prepare()?;
            fs::create_dir_all(crate::home().join("crates"))?;
            project::copy_tree(&project.root(), &kept)?;
        }
        Project::copy_of(&kept)
    }
}

/// The folder of a published crate's files.
pub fn download(name: &str, version: &str) -> Result<PathBuf> {
    let folder = crate::home().join("published");
    fs::create_dir_all(&folder)?;
    let script = format!(
        ". {}/benches/published.sh; unpack \"$1\"; cp -R ./* \"$2\"",
        env!("CARGO_MANIFEST_DIR")
    );
    project::output(
        Command::new("bash").args(["-ec", &script, "-", &format!("{name}@{version}")]).arg(&folder),
    )?;
    Ok(folder.join(format!("{name}-{version}")))
}
