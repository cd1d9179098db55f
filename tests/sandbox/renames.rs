//! Renames and links that work on the host work inside, at the second try.

use crate::rig::{Rig, write};
use nsmut::model::{Blocked, BlockedKind};
use nsmut::sandbox::{Exit, Mount};

fn with_target() -> Rig {
    let mut rig = Rig::new();
    let built = rig.outside.path().join("built");
    write(built.join("debug/program"), "built");
    write(rig.project.join("folder/inner/file"), "inner");
    rig.view.mounts.push(Mount::Throwaway { at: rig.project.join("target"), layers: vec![built] });
    rig
}

#[test]
fn a_job_that_met_the_edge_of_a_mount_is_repeated_without_it() {
    // `mv` would copy where it cannot rename, so the numbers of the files tell.
    let moved = |from: &str, to: &str| {
        format!("was=$(stat -c %i {from}); mv {from} {to}; test $was = $(stat -c %i {to})")
    };
    for script in [
        format!("mkdir target/$$; {}", moved("file", "target/$$/file")),
        format!("touch /tmp/$$; {}", moved("/tmp/$$", "folder/inner/new")),
        moved("folder", "moved") + "; test -s moved/inner/file",
        "ln target/debug/program /tmp/program".into(),
    ] {
        let mut rig = with_target();
        let first = rig.sh(&script);
        assert!(first.must_repeat && first.exit != Exit::Code(0), "{script}: {first:?}");
        for _ in 0..2 {
            let again = rig.sh(&script);
            assert!(!again.must_repeat && again.exit == Exit::Code(0), "{script}: {again:?}");
        }
        assert_eq!(rig.ok("cat file folder/inner/file target/debug/program"), "pristineinnerbuilt");
    }
}

#[test]
fn a_rename_that_works_or_would_fail_anyway_is_not_repeated() {
    let mut rig = with_target();
    for script in
        ["mv file other", "mkdir new; mv new folder/new", "ln file /dev/shm/file", "ln none /tmp/a"]
    {
        assert!(!rig.sh(script).must_repeat, "{script}");
    }
}

#[test]
fn joined_paths_leave_the_walls_and_the_footprint_as_they_were() {
    let mut rig = with_target();
    assert!(rig.sh("ln file /tmp/file").must_repeat);
    rig.ok("for path in / /usr /etc /var /nsmut; do test ! -w $path; done");
    let outcome = rig.run(&rig.traced("touch /var/new folder/new new ~/new"));
    assert_eq!(outcome.blocked, [Blocked { kind: BlockedKind::File, target: "/var/new".into() }]);
    let left = ["/nsmut/home/new", "folder/new", "new"].map(|name| rig.project.join(name));
    assert_eq!(outcome.footprint.left, left.into());
}
