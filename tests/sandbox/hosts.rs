//! Other kinds of host: an ordinary user's, and a container's with its overlays and mounts.

use crate::rig::{self, PROGRAM_COPY, Rig, text, write};
use nix::mount::{MsFlags, mount};
use nsmut::sandbox::Mount;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
#[ignore = "needs root"]
fn as_root_all_holds_for_an_ordinary_user_too() {
    let copies = rig::scratch();
    let [program, tests, home] = ["nsmut", "tests", "home"].map(|name| copies.path().join(name));
    // A copy made by this process could still be open in a fork of it, and then not run.
    for (from, to) in [(rig::program(), &program), (env::current_exe().unwrap(), &tests)] {
        assert!(Command::new("cp").args([&from, to]).status().unwrap().success());
    }
    fs::create_dir(&home).unwrap();
    fs::set_permissions(&copies, PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = Command::new("setpriv");
    command.args(["--reuid=54321", "--regid=54321", "--clear-groups"]).arg(tests).current_dir("/");
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home).env(PROGRAM_COPY, program);
    // Root's toolchain and target folder are not this user's.
    let skipped = ["::cargo_", "commands::", "secrets::", "project_files::"];
    rig::passes(command.args(skipped.map(|name| ["--skip", name]).concat()));
}

fn mount_at(kind: &str, at: &Path, options: &str) {
    fs::create_dir_all(at).unwrap();
    mount(Some(kind), at, Some(kind), MsFlags::empty(), Some(options)).unwrap();
}

/// Reruns the test where it may mount. In that run, returns a folder to mount in.
fn with_own_mounts() -> Option<std::path::PathBuf> {
    if rig::is_rerun() {
        return Some(env::current_dir().unwrap());
    }
    let base = rig::scratch();
    rig::passes(rig::rerun(&["unshare", "-rm"]).current_dir(&base));
    None
}

#[test]
fn a_folder_with_mounts_below_it_shows_whole_and_lets_no_socket_through() {
    let Some(base) = with_own_mounts() else { return };
    let tree = base.join("tree");
    mount_at("tmpfs", &tree.join("deep/volume"), "");
    write(tree.join("deep/volume/file"), "volume ");
    write(tree.join("small"), "small ");
    write(tree.join("large"), &"x".repeat(100_000));
    std::os::unix::fs::symlink("small", tree.join("link")).unwrap();
    let sockets = ["socket", "deep/socket", "deep/volume/socket"].map(|name| tree.join(name));
    let _listeners = sockets.each_ref().map(|path| UnixListener::bind(path).unwrap());
    let mut rig = Rig::with(|spec, _| spec.read.push(tree.clone()));
    let look = format!("cd {}; cat deep/volume/file link; wc -c < large", text(&tree));

    assert_eq!(
        rig.ok(&format!(
            "{look}; for path in . small large deep deep/volume; do test ! -w $path; done"
        )),
        "volume small 100000\n"
    );
    sockets.iter().for_each(|socket| rig.assert_stops("socket", &text(socket)));

    rig.view.mounts.push(Mount::Throwaway { at: tree.clone(), layers: vec![tree.clone()] });
    for change in ["echo > large", "printf SMALL 1<> small", "rm deep/volume/file", "true"] {
        assert_eq!(rig.ok(&format!("{look}; {change}")), "volume small 100000\n");
    }
    sockets.iter().for_each(|socket| rig.assert_stops("socket", &text(socket)));
}

#[test]
fn a_project_may_lie_on_one_overlay_or_on_two() {
    let Some(base) = with_own_mounts() else { return };
    mount_at("tmpfs", &base, "");
    let mut lower = base.join("image");
    write(lower.join("src/file"), "pristine");
    for depth in ["one", "two"] {
        let [upper, work, merged] =
            ["upper", "work", "merged"].map(|name| base.join(depth).join(name));
        [&upper, &work].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let options = format!(
            "userxattr,lowerdir={},upperdir={},workdir={}",
            text(&lower),
            text(upper),
            text(work)
        );
        mount_at("overlay", &merged, &options);
        let _listener = UnixListener::bind(merged.join(depth)).unwrap();
        let mut rig = Rig::with(|spec, _| spec.read.push(merged.clone()));
        rig.view.mounts =
            vec![Mount::Throwaway { at: rig.project.clone(), layers: vec![merged.clone()] }];
        for _ in 0..2 {
            assert_eq!(
                rig.ok(&format!("cat src/file {}/src/file; echo > src/file", text(&merged))),
                "pristinepristine"
            );
        }
        rig.assert_stops("socket", &text(merged.join(depth)));
        lower = merged;
    }
}

#[test]
fn a_home_within_a_system_folder_is_hidden() {
    let Some(_) = with_own_mounts() else { return };
    if env::var_os("HOME").is_none_or(|home| home != "/usr/local/home") {
        mount_at("tmpfs", Path::new("/usr/local"), "");
        rig::passes(
            rig::rerun(&[])
                .env("HOME", "/usr/local/home")
                .env("PATH", "/usr/local/home/bin:/usr/bin:/bin"),
        );
        return;
    }
    ["home/private", "home/bin/tool", "public"]
        .iter()
        .for_each(|name| write(Path::new("/usr/local").join(name), ""));
    let mut rig = Rig::new();
    rig.assert_stops("read", "/usr/local/home/private");
    rig.ok("cat /usr/local/home/bin/tool /usr/local/public");
}

#[test]
fn with_a_masked_proc_nothing_starts() {
    let Some(_) = with_own_mounts() else { return };
    // As a container's runtime does.
    mount_at("tmpfs", Path::new("/proc/fs"), "");
    let stop: nsmut::model::Stop =
        nsmut::sandbox::Sandbox::start(&rig::spec()).err().unwrap().downcast().unwrap();
    assert!(
        stop.status == nsmut::model::Status::NoSandbox && stop.message.contains("/proc"),
        "{stop:?}"
    );
}

#[test]
fn jobs_see_the_limits_of_nsmuts_cgroup_and_no_other() {
    let Some(_) = with_own_mounts() else { return };
    mount_at("tmpfs", Path::new("/sys/fs/cgroup"), "");
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap();
    let (_, own) = groups.lines().last().unwrap().split_once(':').unwrap();
    let (controllers, group) = own.split_once(':').unwrap();
    let top = Path::new("/sys/fs/cgroup").join(controllers);
    let own = format!("{}{group}", text(&top));
    write(format!("{own}/cpu.max"), "100000 100000");
    write(format!("{own}/cgroup.procs"), "1");
    write(format!("{own}/memory.high"), "max\n");
    write(top.join("memory.max"), "123456789\n");
    write(top.join("other/memory.max"), "1\n");
    assert_eq!(nsmut::sandbox::memory_limit(), Some(123_456_789));
    let script =
        format!("cat {own}/cpu.max; test ! -w {own}/cpu.max; test ! -e {own}/cgroup.procs");
    let script = format!("{script}; test ! -e {}/other", text(top));
    assert_eq!(Rig::new().ok(&script), "100000 100000");
}

#[test]
#[ignore = "needs root"]
fn as_root_proc_may_keep_any_access_times() {
    for times in ["noatime", "strictatime,nodiratime"] {
        let script = format!("mount -o remount,bind,{times} /proc && exec $0 exec -- true");
        let mut command = Command::new("unshare");
        command.args(["-m", "sh", "-c", &script]).arg(rig::program()).current_dir("/");
        assert!(command.status().unwrap().success(), "{times}");
    }
}

#[test]
#[ignore = "needs root"]
fn as_root_the_lack_of_a_capability_is_named() {
    let mut command = Command::new("setpriv");
    let output = command.arg("--bounding-set=-setfcap").arg(rig::program()).arg("doctor").output();
    let said = crate::project::said(&output.unwrap());
    assert!(said.contains("CAP_SETFCAP"), "{said}");
}
