//! The real home, the tools beneath it, and the environment.

use crate::rig::{self, Rig, text, write};
use nsmut::sandbox::{Exit, Mount, environment};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn script(path: PathBuf, body: &str) {
    write(&path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// Reruns the test with a stand-in for the home. In that run, returns the stand-in.
fn in_stand_in_home(prepare: impl FnOnce(&Path, &mut Command)) -> Option<PathBuf> {
    if rig::is_rerun() {
        return env::home_dir();
    }
    let home = rig::scratch();
    let mut command = rig::rerun(&[]);
    command
        .env("HOME", home.path())
        .env_remove("CARGO_HOME")
        .env_remove("RUSTUP_HOME")
        .env("PATH", "/usr/bin:/bin");
    prepare(home.path(), command.current_dir(&home));
    rig::passes(&mut command);
    None
}

#[test]
fn tools_beneath_the_home_run_and_the_rest_is_hidden() {
    let private = [
        ".ssh/key",
        ".local/share/keyring",
        ".pyenv/notes",
        "lib/notes",
        ".cargo/credentials.toml",
    ];
    let Some(home) = in_stand_in_home(|home, command| {
        private.iter().for_each(|name| write(home.join(name), "private"));
        script(
            home.join(".pyenv/shims/shimmed"),
            &format!("exec {}/.pyenv/versions/3/bin/real", text(home)),
        );
        script(home.join(".pyenv/versions/3/bin/real"), "echo shimmed");
        script(
            home.join(".local/share/pipx/tool/bin/linked"),
            "cat $(dirname $(readlink -f $0))/../lib/text",
        );
        write(home.join(".local/share/pipx/tool/lib/text"), "linked\n");
        script(home.join("bin/plain"), "echo plain");
        fs::create_dir(home.join(".local/bin")).unwrap();
        symlink("../share/pipx/tool/bin/linked", home.join(".local/bin/linked")).unwrap();
        symlink(home, home.join("again")).unwrap();
        let path = "~/.pyenv/shims:~/.local/bin:~/bin:~:~/bin/..:~/again:~/.cargo:/:/tmp:.::.ssh:/usr/bin:/bin";
        command.env("PATH", path.replace('~', &text(home)));
    }) else {
        return;
    };
    let _listener = UnixListener::bind(home.join("bin/socket")).unwrap();
    let mut rig = Rig::new();
    assert_eq!(rig.ok("shimmed; linked; plain"), "shimmed\nlinked\nplain\n");
    rig.assert_stops("socket", &text(home.join("bin/socket")));
    for name in private {
        rig.assert_stops("read", &text(home.join(name)));
    }
}

#[test]
fn cargos_secrets_stay_outside() {
    let Some(home) = in_stand_in_home(|home, _| {
        let config = "\u{feff}[build]\r\njobs = 1\r\n[registry]\ntoken = 'hunter2'\n[registries.own]\nindex = 'sparse+http://own.invalid/'\n\
            token = 'hunter2'\n[env]\nAPI_TOKEN = { value = 'hunter2' }\n[http]\nproxy = 'me:hunter2@proxy.invalid'";
        write(home.join(".cargo/config.toml"), config);
        write(home.join("work/.cargo/config.toml"), config);
        write(home.join(".cargo/credentials.toml"), "token = 'hunter2'");
    }) else {
        return;
    };
    let mut rig =
        Rig::with(|spec, _| spec.cargo_configs = vec![home.join("work/.cargo/config.toml")]);
    let shown = rig.ok(&format!("cat $CARGO_HOME/* {}/work/.cargo/*", text(&home)));
    assert!(!shown.contains("hunter2"), "{shown}");
    assert_eq!(
        (shown.matches("jobs = 1").count(), shown.matches("own.invalid").count()),
        (2, 2),
        "{shown}"
    );
    assert_ne!(rig.sh("echo >> $CARGO_HOME/config.toml").exit, Exit::Code(0));

    // Some CI systems keep Cargo's home in the project.
    for at in [home.clone(), "/nsmut/mirror".into()] {
        rig.view.mounts.push(Mount::Throwaway { at, layers: vec![home.clone()] });
    }
    let shown = rig.ok("cat $CARGO_HOME/* /nsmut/mirror/.cargo/* /nsmut/mirror/work/.cargo/*");
    assert!(!shown.contains("hunter2") && shown.matches("jobs = 1").count() == 3, "{shown}");
}

#[test]
fn a_crate_fetched_after_the_start_shows() {
    let Some(home) = in_stand_in_home(|_, _| {}) else { return };
    let mut rig = Rig::new();
    rig.ok("test ! -e $CARGO_HOME/registry/crate");
    write(home.join(".cargo/registry/crate"), "fetched");
    rig.view.generation += 1;
    assert_eq!(rig.ok("cat $CARGO_HOME/registry/crate"), "fetched");
}

#[test]
fn secret_variables_stay_outside() {
    let secrets = [
        ("GH_TOKEN", "hunter2"),
        ("PGPASSWORD", "hunter2"),
        ("DB", "postgres://me:hunter2@db.invalid/"),
    ];
    if in_stand_in_home(|_, command| _ = command.envs(secrets).env("KEPT", "plain")).is_none() {
        return;
    }
    let dump = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline || true";
    let own = Command::new("env").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&own).contains("hunter2"));
    let seen = Rig::new().ok(dump);
    assert!(!seen.contains("hunter2") && seen.contains("KEPT=plain"), "{seen}");
}

#[test]
fn two_terminals_or_ci_jobs_give_one_environment() {
    if rig::is_rerun() {
        return println!("\nenvironment {:?}", environment(&rig::spec()));
    }
    let passing = "PWD OLDPWD SHLVL _ TERM TERM_SESSION_ID TMUX_PANE GITHUB_RUN_ID SLURM_JOB_ID CI_JOB_ID HOSTNAME \
        JOB_COMPLETION_INDEX SSH_AUTH_SOCK XDG_RUNTIME_DIR https_proxy RUST_BACKTRACE MAKEFLAGS INSTA_UPDATE";
    let seen = |value: &str, flags: &str| {
        let mut command = rig::rerun(&[]);
        command
            .envs(passing.split(' ').map(|name| (name, value)))
            .env("CI", "true")
            .env("RUSTFLAGS", flags);
        rig::passes(&mut command)
            .lines()
            .find(|line| line.starts_with("environment "))
            .unwrap()
            .to_string()
    };
    assert_eq!(seen("1", "-O"), seen("2", "-O"));
    assert_ne!(seen("1", "-O"), seen("1", "-g"));
    assert!(seen("1", "").contains(r#""CI": "true""#));
}
