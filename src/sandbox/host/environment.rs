//! The environment that project code sees.

use super::tools::{cargo_home, rustup_home, toolchain};
use crate::sandbox::secrets::is_secret;
use crate::sandbox::{Env, HOME, NAME, SHARED, Spec};
use globset::{Glob, GlobSetBuilder};

/// Patterns of names, in any case.
const DROPPED: [&str; 6] = [
    // The way to the host's network and daemons.
    "*_PROXY CARGO_HTTP_* DOCKER_* CONTAINER_* DBUS_* DISPLAY WAYLAND_* XAUTHORITY SSH_* GPG_* PULSE_* \
     NOTIFY_SOCKET LISTEN_* *_ASKPASS KRB5* KUBERNETES_* SCCACHE_*",
    // Real config and real folders.
    "XDG_* TMPDIR TMP TEMP TEMPDIR KUBECONFIG GNUPGHOME NETRC ZDOTDIR ENV BASH_ENV MAIL HIST* *_CONFIG_FILE \
     *_CONFIG_DIR *_USERCONFIG AWS_*PROFILE AWS_*_FILE AWS_CONTAINER_* AWS_ENDPOINT_* AZURE_* CLOUDSDK_* GIT_CONFIG* GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX \
     GIT_SSH* OPENCODE_CONFIG* HF_HOME",
    // What would change a test's output, or tie it to a jobserver that is not there.
    "RUST_BACKTRACE RUST_LIB_BACKTRACE INSTA_* MAKEFLAGS MFLAGS MAKELEVEL MAKE_TERM* CARGO_MAKEFLAGS NSMUT_*",
    // What Cargo and rustup tell a program that they run.
    "CARGO CARGO_MANIFEST_* CARGO_PKG_* CARGO_BIN_* CARGO_CRATE_NAME CARGO_PRIMARY_PACKAGE CARGO_TARGET_TMPDIR \
     CARGO_TERM_* OUT_DIR RUST_RECURSION_COUNT RUSTUP_TOOLCHAIN_SOURCE NEXTEST*",
    // One terminal or login.
    "PWD OLDPWD SHLVL _ PS[0-4] PROMPT_COMMAND TERM_* TERMINAL_* TERMINATOR_* TERMCAP COLORTERM COLORFGBG COLUMNS LINES TTY \
     LS_COLORS WINDOW* TMUX* STY ZELLIJ* KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* KONSOLE_* ITERM_* GNOME_* VTE_* \
     VSCODE_* WT_* WSL_INTEROP NVIM* DESKTOP_* SESSION_MANAGER *_SESSION *_SESSION_ID *_PID DIRENV_* __MISE_* \
     FNM_MULTISHELL_PATH SUDO_* INVOCATION_ID JOURNAL_STREAM MEMORY_PRESSURE_* SYSTEMD_* HOST HOSTNAME NO_COLOR",
    // One job of a CI system or a cluster.
    "GITHUB_* RUNNER_* ACTIONS_* GITLAB_* CI_* SLURM* SRUN_* PMI_* PMIX_* PBS_* LSB_* SGE_* JOB_* BUILD_ID \
     BUILD_NUMBER BUILD_TAG BUILD_URL BUILD_DISPLAY_NAME BUILD_BUILD* SYSTEM_JOB* AGENT_ID AGENT_*NAME EXECUTOR_NUMBER NODE_NAME \
     RUN_*_URL BUILDKITE* CIRCLE_* TRAVIS_* DRONE_* BITBUCKET_* TEAMCITY_* POD_NAME POD_IP ImageVersion",
];

pub fn own_variables() -> Env {
    let variables = std::env::vars_os();
    variables
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect()
}

/// The names of the variables that `cargo test` would pass to a test, and that `env` lacks.
pub fn withheld(env: &Env) -> Vec<String> {
    let is_cargos =
        |name: &str| name.starts_with("CARGO") && !is_secret(name, "") || name == "OUT_DIR";
    own_variables().into_keys().filter(|name| !env.contains_key(name) && !is_cargos(name)).collect()
}

/// The environment that project code sees: nsmut's own, less secrets, proxies, pointers to real
/// config and the names of one job or terminal, with the scratch home and the pinned toolchain.
pub fn environment(spec: &Spec) -> Env {
    let mut dropped = GlobSetBuilder::new();
    for pattern in DROPPED.iter().flat_map(|group| group.split_whitespace()) {
        dropped.add(Glob::new(&pattern.to_ascii_uppercase()).expect("a fixed pattern"));
    }
    let dropped = dropped.build().expect("fixed patterns");
    let mut env = own_variables();
    env.retain(|name, value| {
        !dropped.is_match(name.to_ascii_uppercase()) && !is_secret(name, value)
    });
    let pinned = [
        ("HOME", HOME.into()),
        ("XDG_CONFIG_HOME", format!("{HOME}/.config")),
        ("XDG_CACHE_HOME", format!("{HOME}/.cache")),
        ("XDG_DATA_HOME", format!("{HOME}/.local/share")),
        ("XDG_STATE_HOME", format!("{HOME}/.local/state")),
        ("USER", NAME.into()),
        ("LOGNAME", NAME.into()),
        ("TERM", "xterm-256color".into()),
        ("CARGO_HOME", cargo_home().to_string_lossy().into()),
        ("CARGO_NET_OFFLINE", "true".into()),
        ("RUSTUP_HOME", rustup_home().to_string_lossy().into()),
        ("RUSTUP_TOOLCHAIN", toolchain(spec).to_string_lossy().into()),
        ("NSMUT_SHARED", SHARED.into()),
        ("INSTA_UPDATE", "no".into()),
        ("INSTA_FORCE_PASS", "0".into()),
    ];
    env.extend(pinned.map(|(name, value)| (name.to_string(), value)));
    env
}
