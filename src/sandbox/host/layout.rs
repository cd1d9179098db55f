//! Decides what a sandbox shows of the host.

use super::cargo_config::clean_cargo_config;
use super::tools::{self, SYSTEM};
use crate::model::Stop;
use crate::sandbox::mounts::{Step, What, follow};
use crate::sandbox::wire::Layout;
use crate::sandbox::{HOME, Spec};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// `read` shows nothing in or above these.
const CLOSED_IN_SYS: [&str; 12] = [
    "/sys/bus",
    "/sys/class/accel",
    "/sys/class/drm",
    "/sys/class/kfd",
    "/sys/devices/virtual/drm",
    "/sys/devices/virtual/kfd",
    "/sys/firmware",
    "/sys/fs/bpf",
    "/sys/fs/pstore",
    "/sys/kernel/debug",
    "/sys/kernel/security",
    "/sys/kernel/tracing",
];

pub fn layout(spec: &Spec) -> Result<Layout> {
    let (cargo, rustup, homes) = (tools::cargo_home(), tools::rustup_home(), tools::homes());
    let mut shown = Shown::default();
    for home in &homes {
        shown.0.insert(home.clone(), What::Empty);
    }
    let toolchain = [
        spec.sysroot.clone(),
        rustup.join("toolchains"),
        rustup.join("settings.toml"),
        cargo.join("bin"),
    ];
    let mut needed: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).chain(toolchain).collect();
    let mut in_sys = Vec::new();
    for path in &spec.read {
        let path = readable(path)?;
        if path.starts_with("/sys") { &mut in_sys } else { &mut needed }.push(path);
    }
    let needed: Vec<PathBuf> = needed.iter().filter_map(|path| shown.add(path)).collect();
    let dispensable =
        tools::on_search_paths(&homes).into_iter().filter_map(|path| shown.add(&path));
    let dispensable =
        dispensable.filter(|tool| !needed.iter().any(|path| path.starts_with(tool))).collect();
    // Paths into Cargo's home must lead where they do on the host.
    let cargo = shown.reach(&cargo).unwrap_or(cargo);
    let mut fresh = Vec::new();
    for cache in ["registry", "git"].map(|name| cargo.join(name)) {
        fresh.push(Step::new(&cache, What::ReadOnly(vec![cache.clone()])));
    }
    let mut redacted = Vec::new();
    let configs = ["config", "config.toml"].map(|name| cargo.join(name));
    for config in configs.iter().chain(&spec.cargo_configs) {
        if let Some(text) = clean_cargo_config(config) {
            fresh.push(Step::new(config, What::Text(text.clone())));
            redacted.push((config.clone(), text));
        }
    }
    redacted
        .extend(["credentials", "credentials.toml"].map(|name| (cargo.join(name), String::new())));
    for (name, source) in &spec.seeds {
        fresh.push(seed(name, source)?);
    }
    let (program, aliases) = (std::path::absolute(&spec.program)?, spec.aliases.clone());
    Ok(Layout {
        program,
        aliases,
        lasting: shown.into_steps(),
        fresh,
        in_sys,
        redacted,
        dispensable,
    })
}

/// By real path, and so with each folder before what it holds.
#[derive(Default)]
struct Shown(BTreeMap<PathBuf, What>);

impl Shown {
    /// Returns the real path, unless there is no file or folder to show.
    fn add(&mut self, path: &Path) -> Option<PathBuf> {
        path.metadata()
            .ok()
            .filter(|file| path.is_absolute() && (file.is_dir() || file.is_file()))?;
        let real = self.reach(path).filter(|real| real.parent().is_some())?;
        self.0.insert(real.clone(), What::ReadOnly(vec![real.clone()]));
        Some(real)
    }

    /// Shows the links on the way to `path`, and returns where they lead.
    fn reach(&mut self, path: &Path) -> Option<PathBuf> {
        let mut links = Vec::new();
        let real = follow(Path::new("/"), path, &mut links).ok()?;
        real.to_str()?;
        self.0.extend(links.into_iter().map(|link| (link.at, link.what)));
        Some(real)
    }

    /// Leaves out what a folder above already shows, and covers only what one would show.
    fn into_steps(self) -> Vec<Step> {
        let is_shown = |at: &Path| {
            matches!(
                at.ancestors().skip(1).find_map(|above| self.0.get(above)),
                Some(What::ReadOnly(_))
            )
        };
        let needed = self.0.iter().filter(|(at, what)| is_shown(at) == (**what == What::Empty));
        needed.map(|(at, what)| Step::new(at, what.clone())).collect()
    }
}

fn readable(path: &Path) -> Result<PathBuf, Stop> {
    let refuse = |why: &str| {
        Stop::usage(format!("the sandbox cannot show {}: {why}", path.display()))
            .help("`read` under [sandbox] in nsmut.toml takes regular files and folders that exist")
    };
    let real = path.canonicalize().map_err(|error| refuse(&error.to_string()))?;
    let is_own =
        real.starts_with("/proc") || real.starts_with("/dev") && !real.starts_with("/dev/shm");
    if is_own || ["/tmp", "/var/tmp"].iter().any(|own| Path::new(own).starts_with(&real)) {
        return Err(refuse("it has a folder of its own there"));
    }
    let is_near = |closed: &&str| real.starts_with(closed) || Path::new(closed).starts_with(&real);
    let is_on_a_bus = real.starts_with("/sys/devices")
        && !is_near(&"/sys/devices/system")
        && !is_near(&"/sys/devices/virtual");
    if is_on_a_bus || CLOSED_IN_SYS.iter().any(is_near) {
        return Err(refuse("it holds devices, or controls of the machine"));
    }
    if !real.is_dir() && !real.is_file() {
        return Err(refuse("it is a socket, a FIFO or a device"));
    }
    std::path::absolute(path).map_err(|error| refuse(&error.to_string()))
}

fn seed(name: &Path, source: &Path) -> Result<Step, Stop> {
    let refuse = |why: String| {
        Stop::usage(format!("cannot seed `{}`: {why}", name.display())).help(
            "`seed` under [sandbox] in nsmut.toml maps a path under the home to a file or folder",
        )
    };
    if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(refuse("the path leaves the home".into()));
    }
    match source.canonicalize() {
        Ok(real) if real.is_dir() || real.is_file() => {
            Ok(Step::new(Path::new(HOME).join(name), What::Throwaway(vec![real])))
        }
        _ => Err(refuse(format!("there is no file or folder {}", source.display()))),
    }
}
