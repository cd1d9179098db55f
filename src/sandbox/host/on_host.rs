//! The one command that runs with the host's network and files.

use super::tools::toolchain;
use crate::model::Status;
use crate::sandbox::mounts::{bind, by_descriptor, seal};
use crate::sandbox::{Spec, worker};
use anyhow::{Context, Result, bail};
use nix::sys::{prctl, signal::Signal};
use nix::unistd::{getegid, geteuid};
use std::convert::Infallible;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const ARG0: &str = "nsmut-on-host";

/// A command for `cargo fetch`, the one step with the host's network and files. It sees each
/// `(folder, at)` of `binds` in place of `at`, so that the user's tree is not written. What
/// stands in its own place is read-only.
pub fn on_host(
    spec: &Spec,
    binds: &[(PathBuf, PathBuf)],
    cwd: &Path,
    command: &[String],
) -> Command {
    let mut outer = Command::new(&spec.program);
    outer
        .arg0(ARG0)
        .args(binds.iter().flat_map(|(folder, at)| [folder, at]))
        .arg("--")
        .arg(cwd)
        .args(command);
    // These beat the project's config, which could name a program of the project's for each.
    outer.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
    outer.env("RUSTC", spec.sysroot.join("bin/rustc")).env("RUSTUP_TOOLCHAIN", toolchain(spec));
    outer
}

pub fn main() -> ! {
    let Err(error) = exec(&std::env::args_os().skip(1).collect::<Vec<_>>());
    eprintln!("error: {error:#}");
    std::process::exit(Status::NoSandbox as i32)
}

fn exec(arguments: &[OsString]) -> Result<Infallible> {
    let mut halves = arguments.splitn(2, |argument| argument == "--");
    let (Some(binds), Some([cwd, program, arguments @ ..])) = (halves.next(), halves.next()) else {
        bail!("there is no command to run");
    };
    worker::enter_as(geteuid().as_raw(), getegid().as_raw())?;
    // A folder may lie under an earlier one's `at`.
    let folders: Vec<_> =
        binds.iter().step_by(2).map(|folder| by_descriptor(folder.as_ref())).collect();
    for (folder, pair) in folders.into_iter().zip(binds.chunks_exact(2)) {
        let context = || format!("cannot show {} at {}", pair[0].display(), pair[1].display());
        let (_open, name) = folder.with_context(context)?;
        bind(name.as_ref(), pair[1].as_ref()).with_context(context)?;
        if pair[0] == pair[1] {
            seal(pair[1].as_ref()).with_context(context)?;
        }
    }
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    let error = Command::new(program).args(arguments).current_dir(cwd).exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}
