//! Where the host keeps the programs that a build or a test may run.

use crate::sandbox::Spec;
use nix::unistd::{User, geteuid};
use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const SYSTEM: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/nix/store",
    "/gnu/store",
];
/// Folders that many programs share, and that are shown only if `read` names them.
const PUBLIC: [&str; 9] =
    ["/tmp", "/var/tmp", "/run/user", "/dev/shm", "/proc", "/sys", "/mnt", "/opt", "/media"];
/// What the programs in a `bin` or `shims` folder need from beside it.
const BESIDE: [&str; 13] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "conf",
    "pyvenv.cfg",
    "pyenv.d",
    "version",
    "versions",
    "installs",
    "plugins",
];
const LIBRARY_PATHS: [&str; 4] = ["LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH"];

pub fn cargo_home() -> PathBuf {
    tool_home("CARGO_HOME", ".cargo")
}

pub fn rustup_home() -> PathBuf {
    tool_home("RUSTUP_HOME", ".rustup")
}

fn tool_home(variable: &str, default: &str) -> PathBuf {
    let named = env::var_os(variable).and_then(|path| std::path::absolute(path).ok());
    named.unwrap_or_else(|| env::home_dir().unwrap_or("/".into()).join(default))
}

/// rustup takes the name of one of its own toolchains, or the path of any other.
pub fn toolchain(spec: &Spec) -> &OsStr {
    spec.sysroot.strip_prefix(rustup_home().join("toolchains")).unwrap_or(&spec.sysroot).as_os_str()
}

/// The user's home by `$HOME` and by the account, which may differ.
pub fn homes() -> Vec<PathBuf> {
    let of_account = User::from_uid(geteuid()).ok().flatten().map(|user| user.dir);
    let homes =
        env::home_dir().into_iter().chain(of_account).filter_map(|home| home.canonicalize().ok());
    // System accounts have homes such as `/` and `/usr/sbin`.
    let is_real = |home: &PathBuf| {
        !SYSTEM.iter().chain(&PUBLIC).any(|folder| Path::new(folder).starts_with(home))
            && !home.ends_with("bin")
            && !home.ends_with("sbin")
    };
    homes.filter(is_real).collect()
}

/// What `PATH` and the library paths name, and what those programs need. Never a folder that holds
/// more than tools.
pub fn on_search_paths(homes: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut private: Vec<PathBuf> = PUBLIC.iter().map(PathBuf::from).collect();
    private
        .extend([cargo_home(), env::temp_dir()].iter().filter_map(|path| path.canonicalize().ok()));
    private.extend(homes.iter().flat_map(|home| {
        [".local/share", ".config", ".cache", ".ssh"].map(|name| home.join(name))
    }));
    let is_for_tools = |path: &Path| {
        path.canonicalize().is_ok_and(|path| {
            !private.iter().any(|private| private.starts_with(&path))
                && !["/proc", "/sys", "/dev"].iter().any(|kernel| path.starts_with(kernel))
        })
    };
    let folders = |variable: &str| {
        let listed = env::var_os(variable).unwrap_or_default();
        env::split_paths(&listed)
            .filter(|folder| folder.is_absolute() && is_for_tools(folder))
            .collect::<BTreeSet<_>>()
    };
    let mut programs = folders("PATH");
    let mut found: BTreeSet<PathBuf> = LIBRARY_PATHS.into_iter().flat_map(folders).collect();
    for link in programs.clone().iter().flat_map(|folder| links_to_programs(folder)) {
        let folder =
            link.canonicalize().ok().and_then(|target| Some(target.parent()?.to_path_buf()));
        programs.extend(folder.filter(|folder| folder.ends_with("bin") && is_for_tools(folder)));
        found.insert(link);
    }
    for folder in programs {
        let is_installed = ["bin", "sbin", "shims"].iter().any(|name| folder.ends_with(name));
        if let Some(prefix) = folder.parent().filter(|prefix| is_installed && is_for_tools(prefix))
        {
            found.extend(
                BESIDE.iter().map(|name| prefix.join(name)).filter(|path| is_for_tools(path)),
            );
        }
        found.insert(folder);
    }
    found
}

/// The links in `folder` that lead out of it, to an executable file.
fn links_to_programs(folder: &Path) -> Vec<PathBuf> {
    // The distribution's own folders have thousands of entries, which stay within the system.
    let is_distribution =
        ["/usr/bin", "/usr/sbin", "/bin", "/sbin"].iter().any(|own| folder == Path::new(own));
    let entries =
        (!is_distribution).then(|| folder.read_dir()).into_iter().flatten().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .map(|entry| entry.path())
        .filter(|link| link.read_link().is_ok_and(|to| to.components().count() > 1))
        .filter(|link| {
            link.metadata()
                .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        })
        .collect()
}
