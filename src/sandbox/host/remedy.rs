//! Says what to change on a system where no sandbox can be made.

use crate::model::{Status, Stop};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use std::path::Path;

const PODMAN: &str = "start the container with `--security-opt unmask=ALL`; with SELinux, add `--security-opt label=disable`";
const DOCKER: &str = "start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
    --security-opt systempaths=unconfined`";
const KUBERNETES: &str = "give the container `seccompProfile` and `appArmorProfile` of type `Unconfined` and \
    `procMount: Unmasked` (which needs `hostUsers: false`), or run it privileged";
const APPARMOR: &str = "AppArmor restricts user namespaces here, as on Ubuntu 24.04 and GitHub's runners: on the host, run \
    `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, or give nsmut a profile with `userns,` (see docs/sandbox.md)";
const NONE_ALLOWED: &str =
    "user namespaces are turned off: run `sudo sysctl -w user.max_user_namespaces=15000`";
const ROOT_ONLY: &str =
    "only root may make user namespaces: run `sudo sysctl -w kernel.unprivileged_userns_clone=1`";
const SETFCAP: &str = "root needs the capability CAP_SETFCAP to make a user namespace: grant it (`--cap-add SETFCAP` \
    for a container), or run nsmut as an ordinary user";
const GVISOR: &str = "this is gVisor, which lacks the mounts and seccomp calls that nsmut needs: use another \
    runtime, such as runc, or a virtual machine";
const GENERAL: &str = "nsmut needs Linux 5.12 or later with user namespaces, overlayfs and seccomp, outside any chroot; \
    see docs/sandbox.md";

const CAP_SETFCAP: u32 = 31;
/// gVisor gives this date for its kernel, on any machine.
const GVISOR_VERSION: &str = "#1 SMP Sun Jan 10 15:06:54 PST 2016";

/// The limit of this process that may have caused an error with this text, and how to raise it.
pub fn limit_to_blame(error: &str) -> Option<String> {
    let limit =
        |resource| getrlimit(resource).ok().map(|it| it.0).filter(|it| *it != RLIM_INFINITY);
    let says = |signs: &[&str]| signs.iter().any(|sign| error.contains(sign));
    if says(&["Too many open files"]) {
        let files = limit(Resource::RLIMIT_NOFILE)?;
        return Some(format!(
            "a process may open only {files} files here: raise that with `ulimit -n`"
        ));
    }
    let signs = [
        "Resource temporarily unavailable",
        "Cannot allocate",
        "memory allocation",
        "out of memory",
    ];
    let mebibytes = limit(Resource::RLIMIT_AS).filter(|_| says(&signs))? >> 20;
    Some(format!(
        "a process may have only {mebibytes} MiB of address space here, and nsmut reserves far more \
         than it uses: lift that with `ulimit -v unlimited`, and limit tests with --memory"
    ))
}

pub fn no_sandbox(error: &anyhow::Error) -> Stop {
    let setting = |name: &str, value: &str| {
        std::fs::read_to_string(Path::new("/proc/sys").join(name))
            .is_ok_and(|text| text.trim() == value)
    };
    let in_podman = Path::new("/run/.containerenv").exists();
    let status = procfs::process::Process::myself().and_then(|own| own.status());
    let lacks_setfcap = status.is_ok_and(|it| it.euid == 0 && it.capeff & 1 << CAP_SETFCAP == 0);
    let is_gvisor =
        std::fs::read_to_string("/proc/version").is_ok_and(|it| it.contains(GVISOR_VERSION));
    let causes = [
        (lacks_setfcap, SETFCAP),
        (setting("user/max_user_namespaces", "0"), NONE_ALLOWED),
        (setting("kernel/unprivileged_userns_clone", "0"), ROOT_ONLY),
        (in_podman, PODMAN),
        (!in_podman && Path::new("/.dockerenv").exists(), DOCKER),
        (std::env::var_os("KUBERNETES_SERVICE_HOST").is_some(), KUBERNETES),
        (setting("kernel/apparmor_restrict_unprivileged_userns", "1"), APPARMOR),
    ];
    let remedies: Vec<&str> =
        causes.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect();
    let help = match remedies.len() {
        _ if is_gvisor => GVISOR.into(),
        0 => GENERAL.into(),
        1 => remedies.concat(),
        _ => format!("each of these is needed:\n{}", remedies.join("\n")),
    };
    Stop::new(
        Status::NoSandbox,
        format!("no sandbox can be made here, so no project code has run\n{error:#}"),
    )
    .help(help)
}
