//! The toolchain that Cargo would use in a folder.

use super::Config;
use crate::model::Stop;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Wrappers that only keep what rustc made. Their caches and servers lie outside the sandbox.
const CACHES: [&str; 5] = ["sccache", "cachepot", "buildcache", "kache", "ccache"];

#[derive(Clone, Debug)]
pub struct Toolchain {
    pub sysroot: PathBuf,
    /// The host's target triple.
    pub host: String,
    /// What a build runs. A project may have named these, so they run only in the sandbox.
    pub rustc: String,
    pub rustdoc: String,
    pub wrapper: Option<String>,
    pub workspace_wrapper: Option<String>,
    /// The compiler that the user's own `RUSTC` names, and its sysroot.
    users_rustc: Option<(String, PathBuf)>,
    version: OnceLock<String>,
}

impl Toolchain {
    pub fn of(folder: &Path) -> Result<Toolchain> {
        refuse_own_toolchain(folder)?;
        let mut rustc = Command::new("rustc");
        rustc.args(["--print=sysroot", "--print=target-libdir"]).current_dir(folder);
        let text = output(&mut rustc)?;
        let (sysroot, libraries) = text.split_once('\n').unwrap_or_default();
        let sysroot = PathBuf::from(sysroot);
        Ok(Toolchain {
            // That folder is `rustlib/HOST/lib`.
            host: libraries.rsplit('/').nth(1).unwrap_or_default().into(),
            rustc: tool(&sysroot, "rustc"),
            rustdoc: tool(&sysroot, "rustdoc"),
            wrapper: None,
            workspace_wrapper: None,
            users_rustc: None,
            version: OnceLock::new(),
            sysroot,
        })
    }

    /// With the programs that Cargo is told to use.
    pub fn configured(self, config: &Config) -> Result<Toolchain> {
        let is_cache = |program: &str| CACHES.iter().any(|it| Path::new(program).ends_with(it));
        let wrapper = |name| config.tool(name).filter(|it| !is_cache(it));
        let mut users_rustc = None;
        if let Some(rustc) = std::env::var_os("RUSTC").and(config.tool("rustc")) {
            let mut ask = self.pinned(&rustc);
            users_rustc = Some((rustc, output(ask.arg("--print=sysroot"))?.trim_end().into()));
        }
        Ok(Toolchain {
            rustc: config.tool("rustc").unwrap_or(self.rustc),
            rustdoc: config.tool("rustdoc").unwrap_or(self.rustdoc),
            wrapper: wrapper("rustc-wrapper"),
            workspace_wrapper: wrapper("rustc-workspace-wrapper"),
            users_rustc,
            version: OnceLock::new(),
            ..self
        })
    }

    /// A program of the toolchain itself, without rustup's proxy before it.
    pub fn tool(&self, name: &str) -> String {
        tool(&self.sysroot, name)
    }

    /// `program` may be rustup's proxy, which must choose as it does under Cargo.
    fn pinned(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("RUSTUP_TOOLCHAIN", &self.sysroot);
        command
    }

    /// The programs that stand in for the toolchain's own, or before them.
    pub fn replacements(&self) -> impl Iterator<Item = &String> {
        let own = ["rustc", "rustdoc"].map(|name| self.tool(name));
        let all = [&self.rustc, &self.rustdoc].into_iter();
        all.chain(&self.wrapper).chain(&self.workspace_wrapper).filter(move |it| !own.contains(it))
    }

    /// That of the compiler which `RUSTC` names.
    pub fn second_sysroot(&self) -> Option<PathBuf> {
        self.users_rustc.as_ref().map(|(_, sysroot)| sysroot.clone())
    }

    /// What `rustc -vV` prints, and a line for each replacement. Equal versions build alike.
    pub fn version(&self) -> Result<String> {
        if let Some(known) = self.version.get() {
            return Ok(known.clone());
        }
        let rustc = self.users_rustc.clone().map_or(self.tool("rustc"), |(rustc, _)| rustc);
        let mut version = output(self.pinned(&rustc).arg("-vV"))?;
        for program in self.replacements() {
            let file = Some(Path::new(program)).filter(|it| it.is_absolute() && it.is_file());
            let bytes = file.and_then(|it| std::fs::read(it).ok()).unwrap_or_default();
            version += &format!("{program}: {}\n", blake3::hash(&bytes));
        }
        Ok(self.version.get_or_init(|| version).clone())
    }

    /// A target's `cfg`s, one to a line. None for a target that rustc does not know by name.
    pub fn cfgs(&self, target: &str) -> String {
        let mut rustc = Command::new(self.tool("rustc"));
        output(rustc.args(["--print=cfg", "--target", target])).unwrap_or_default()
    }

    /// Keeps a Cargo outside the sandbox from running a compiler that the project's config names.
    pub fn disarm(&self, cargo: &mut Command) {
        cargo.env("RUSTC", self.tool("rustc"));
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
    }
}

fn tool(sysroot: &Path, name: &str) -> String {
    let path = sysroot.join("bin").join(name);
    if path.exists() { path.display().to_string() } else { name.to_owned() }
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
