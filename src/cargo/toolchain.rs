//! The toolchain that Cargo would use in a folder.

use crate::model::Stop;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub sysroot: PathBuf,
    /// The host's target triple.
    pub host: String,
    /// The host's `cfg`s, one to a line.
    pub cfgs: String,
    version: OnceLock<String>,
}

impl Toolchain {
    pub fn of(folder: &Path) -> Result<Toolchain> {
        refuse_own_toolchain(folder)?;
        let mut rustc = Command::new("rustc");
        rustc.args(["--print=sysroot", "--print=target-libdir", "--print=cfg"]).current_dir(folder);
        let text = output(&mut rustc)?;
        let mut lines = text.splitn(3, '\n').map(str::to_owned);
        let mut next = || lines.next().unwrap_or_default();
        Ok(Toolchain {
            sysroot: next().into(),
            // That folder is `rustlib/HOST/lib`.
            host: next().rsplit('/').nth(1).unwrap_or_default().into(),
            cfgs: next(),
            version: OnceLock::new(),
        })
    }

    /// The real program, without rustup's proxy before it.
    pub fn tool(&self, name: &str) -> String {
        let path = self.sysroot.join("bin").join(name);
        if path.exists() { path.display().to_string() } else { name.to_owned() }
    }

    /// What `rustc -vV` prints.
    pub fn version(&self) -> Result<String> {
        if let Some(known) = self.version.get() {
            return Ok(known.clone());
        }
        let version = output(Command::new(self.tool("rustc")).arg("-vV"))?;
        Ok(self.version.get_or_init(|| version).clone())
    }

    /// Keeps a Cargo outside the sandbox from running a compiler that the project's config names.
    pub fn disarm(&self, cargo: &mut Command) {
        cargo.env("RUSTC", self.tool("rustc"));
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
    }
}

/// A toolchain file with a `path` makes rustup run the project's own programs, outside the sandbox.
fn refuse_own_toolchain(folder: &Path) -> Result<(), Stop> {
    let names = ["rust-toolchain", "rust-toolchain.toml"];
    let file =
        folder.ancestors().flat_map(|up| names.map(|name| up.join(name))).find(|f| f.exists());
    let Some(file) = file.filter(|_| std::env::var_os("RUSTUP_TOOLCHAIN").is_none()) else {
        return Ok(());
    };
    let text = std::fs::read_to_string(&file).unwrap_or_default();
    let table: toml::Table = text.parse().unwrap_or_default();
    if text.trim().starts_with('/')
        || table.get("toolchain").is_some_and(|t| t.get("path").is_some())
    {
        let message = format!("{} names a toolchain by its path", file.display());
        return Err(Stop::usage(message).help("if you trust it, set RUSTUP_TOOLCHAIN to that path"));
    }
    Ok(())
}

/// The standard output of a tool that must succeed.
pub(super) fn output(command: &mut Command) -> Result<String, Stop> {
    let name =
        Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = command.output().map_err(|error| {
        Stop::usage(format!("cannot run {name}: {error}")).help("install Rust, and put it on PATH")
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Stop::usage(said.trim().trim_start_matches("error: ")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
