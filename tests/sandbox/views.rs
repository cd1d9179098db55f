//! How the project appears.

use crate::rig::{self, Rig, text, write};
use nsmut::model::{Status, Stop};
use nsmut::sandbox::{Exit, Mount, Sandbox, Spec};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

#[test]
fn mounts_nest_repeat_and_make_their_own_mount_points() {
    let mut rig = Rig::new();
    let [top, built, tmp] = ["to:p", "bu,ilt", "t mp"].map(|name| rig.outside.path().join(name));
    write(top.join("file"), "top ");
    write(rig.project.join("below"), "below ");
    write(built.join("old"), "");
    write(tmp.join("old"), "");
    let mirror = Path::new("/nsmut/mirror").join(rig.project.strip_prefix("/").unwrap());
    for at in
        [rig.project.clone(), mirror, "/usr/lib/no/such/place".into(), "/etc/no-such-place".into()]
    {
        rig.view.mounts.extend([
            Mount::Throwaway { at: at.clone(), layers: vec![top.clone(), rig.project.clone()] },
            Mount::Writable { at: at.join("deep/target"), folder: built.clone() },
            Mount::Throwaway { at: at.join("deep/target/tmp"), layers: vec![tmp.clone()] },
            Mount::ReadOnly { at: at.join("fixed"), source: top.clone() },
            Mount::ReadOnly { at: at.join("fixed/new/file"), source: top.join("file") },
        ]);
        let script = "cat file below fixed/new/file; test ! -w fixed; test ! -w fixed/new/file; test ! -w /usr/lib; \
            echo > file; touch deep/target/kept deep/target/tmp/lost";
        let outcome = rig.run(&nsmut::sandbox::Job { cwd: at, ..rig.shell(script) });
        assert_eq!(
            (outcome.exit, &*outcome.stdout, &*outcome.stderr),
            (Exit::Code(0), "top below top ", "")
        );
        fs::remove_file(built.join("kept")).unwrap();
        assert!(
            !tmp.join("lost").exists()
                && !rig.project.join("deep").exists()
                && !top.join("new").exists()
        );
    }
}

#[test]
fn a_layer_and_a_writable_folder_may_lie_within_another_layer() {
    let mut rig = Rig::new();
    let [snapshot, built] = ["target/snapshot", "target/built"].map(|name| rig.project.join(name));
    write(snapshot.join("file"), "snapshot ");
    write(snapshot.join("src/a"), "a ");
    write(rig.project.join("src/b"), "b ");
    write(built.join("c"), "c");
    rig.view.mounts = vec![
        Mount::Throwaway { at: rig.project.clone(), layers: vec![snapshot, rig.project.clone()] },
        Mount::Writable { at: rig.project.join("target"), folder: built },
    ];
    for _ in 0..2 {
        assert_eq!(
            rig.ok("cat file src/a src/b target/c; echo > file; rm src/b"),
            "snapshot a b c"
        );
    }
}

#[test]
fn a_link_in_the_project_steers_no_mount_onto_the_host() {
    let mut rig = Rig::new();
    let [elsewhere, built] = ["elsewhere", "built"].map(|name| rig.outside.path().join(name));
    write(built.join("file"), "built");
    symlink(&elsewhere, rig.project.join("target")).unwrap();
    rig.view.mounts.push(Mount::Writable { at: rig.project.join("target/debug"), folder: built });
    assert_eq!(rig.ok("cat target/debug/file"), "built");
    assert!(!elsewhere.exists());
}

#[test]
fn a_missing_source_is_named_and_the_worker_goes_on() {
    let mut rig = Rig::new();
    let later = rig.outside.path().join("later");
    rig.view.mounts.push(Mount::ReadOnly { at: "/nsmut/later".into(), source: later.clone() });
    let error = rig.sandbox.run(&rig.view, &rig.shell("true")).unwrap_err();
    assert!(error.to_string().contains(&text(&later)), "{error}");
    write(later, "now");
    assert_eq!(rig.ok("cat /nsmut/later"), "now");
}

#[test]
fn bad_settings_are_the_users_to_mend() {
    let outside = rig::scratch();
    let socket = outside.path().join("socket");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    let read = |path: &Path| Spec { read: vec![path.into()], ..rig::spec() };
    let seed = |name: &str, source: &Path| Spec {
        seeds: vec![(name.into(), source.into())],
        ..rig::spec()
    };
    for (spec, cause) in [
        (read(&outside.path().join("none")), "No such file"),
        (read(&socket), "a socket"),
        (read(Path::new("/")), "of its own"),
        (read(Path::new("/sys")), "holds devices"),
        (read(Path::new("/sys/bus")), "holds devices"),
        (seed("../up", outside.path()), "leaves the home"),
        (seed("fine", &socket), "no file or folder"),
    ] {
        let stop: Stop = Sandbox::start(&spec).err().unwrap().downcast().unwrap();
        assert!(stop.status == Status::Usage && stop.message.contains(cause), "{stop:?}");
    }
}
