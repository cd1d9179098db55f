//! Says what to change on a system where no sandbox can be made.

use crate::model::{Status, Stop};
use std::path::Path;

const PODMAN: &str = "start the container with `--security-opt unmask=ALL`; with SELinux, add `--security-opt label=disable`";
const DOCKER: &str = "start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined \
    --security-opt systempaths=unconfined`";
const KUBERNETES: &str = "give the container `seccompProfile` and `appArmorProfile` of type `Unconfined` and \
    `procMount: Unmasked` (which needs `hostUsers: false`), or run it privileged";
const APPARMOR: &str = "AppArmor restricts user namespaces here, as on Ubuntu 24.04 and GitHub's runners: run \
    `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, or give nsmut a profile with `userns,` (see docs/sandbox.md)";
const NONE_ALLOWED: &str =
    "user namespaces are turned off: run `sudo sysctl -w user.max_user_namespaces=15000`";
const ROOT_ONLY: &str =
    "only root may make user namespaces: run `sudo sysctl -w kernel.unprivileged_userns_clone=1`";
const GENERAL: &str = "nsmut needs Linux 5.12 or later with user namespaces, overlayfs and seccomp, outside any chroot; \
    see docs/sandbox.md";

pub fn no_sandbox(error: &anyhow::Error) -> Stop {
    let setting = |name: &str, value: &str| {
        std::fs::read_to_string(Path::new("/proc/sys").join(name))
            .is_ok_and(|text| text.trim() == value)
    };
    let in_podman = Path::new("/run/.containerenv").exists();
    let causes = [
        (setting("user/max_user_namespaces", "0"), NONE_ALLOWED),
        (setting("kernel/unprivileged_userns_clone", "0"), ROOT_ONLY),
        (in_podman, PODMAN),
        (!in_podman && Path::new("/.dockerenv").exists(), DOCKER),
        (std::env::var_os("KUBERNETES_SERVICE_HOST").is_some(), KUBERNETES),
        (setting("kernel/apparmor_restrict_unprivileged_userns", "1"), APPARMOR),
    ];
    let remedies: Vec<&str> =
        causes.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect();
    let help = if remedies.is_empty() { GENERAL.into() } else { remedies.join("\n") };
    Stop::new(
        Status::NoSandbox,
        format!("no sandbox can be made here, so no project code has run\n{error:#}"),
    )
    .help(help)
}
