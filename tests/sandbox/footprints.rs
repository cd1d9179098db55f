//! What a job looked at and left, and jobs that go on where another ended.

use crate::rig::{Rig, write};
use nsmut::sandbox::{Exit, Footprint, Job};
use std::collections::BTreeSet;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

impl Rig {
    #[track_caller]
    pub fn footprint(&mut self, job: Job) -> Footprint {
        let outcome = self.run(&job);
        assert_eq!(outcome.exit, Exit::Code(0), "{outcome:?}");
        outcome.footprint
    }

    pub fn traced(&self, script: &str) -> Job {
        Job { trace: true, ..self.shell(script) }
    }

    fn names_in_project(&self, paths: &BTreeSet<PathBuf>) -> String {
        let names = paths.iter().filter_map(|path| path.strip_prefix(&self.project).ok()?.to_str());
        names.collect::<Vec<_>>().join(" ").trim().into()
    }
}

#[test]
fn a_traced_job_names_all_that_it_looked_at() {
    let mut rig = Rig::new();
    for name in ["asked", "behind/link", "folder/entry", "unused", "up"] {
        write(rig.project.join(name), "");
    }
    symlink("behind", rig.project.join("link")).unwrap();
    symlink("/bin/sh", rig.project.join("shell")).unwrap();
    write(rig.project.join("script"), "#!./shell\n");
    std::fs::set_permissions(rig.project.join("script"), PermissionsExt::from_mode(0o755)).unwrap();
    let script = "test -r asked; test ! -e absent; cat file link/link; ./script; echo folder/*; \
        (cd behind; cat ../up /proc/self/cwd/nowhere /dev/null || true)";
    let footprint = rig.footprint(rig.traced(script));
    let opened = "behind/link behind/nowhere file folder link link/link script shell up";
    assert_eq!(rig.names_in_project(&footprint.opened), opened);
    let only_looked = &footprint.looked - &footprint.opened;
    assert_eq!(rig.names_in_project(&only_looked), "absent asked behind");
    assert_eq!(footprint.listed, [rig.project.join("folder")].into());
    assert!(footprint.looked.iter().any(|path| path.ends_with("bin/cat")));
    assert!(!footprint.looked.iter().any(|it| it.starts_with("/proc") || it.starts_with("/dev")));
    assert!(footprint.is_complete && !footprint.used_service);

    let sees = |name| footprint.sees([rig.project.join(name)]);
    assert_eq!(["absent", "folder/new", "behind", "unused"].map(sees), [true, true, true, false]);
    let untraced = rig.footprint(rig.shell(script));
    assert!(untraced.looked.is_empty() && untraced.sees([rig.project.join("unused")]));
}

#[test]
fn the_first_process_can_be_left_out() {
    let mut rig = Rig::new();
    let job = Job { only_children: true, ..rig.traced("test ! -e own; cat file; true") };
    let footprint = rig.footprint(job);
    assert_eq!(rig.names_in_project(&footprint.looked), "file");
}

#[test]
fn a_trace_with_gaps_says_so() {
    let mut rig = Rig::new();
    for script in ["test ! -e $(printf '\\377')", "for n in $(seq 20001); do test ! -e $n; done"] {
        assert!(!rig.footprint(rig.traced(script)).is_complete, "{script}");
    }
}

#[test]
fn any_job_names_what_it_left() {
    let mut rig = Rig::new();
    write(rig.project.join("a/b/old"), "");
    for (script, left) in [
        ("cat file; touch /tmp/a ~/a $NSMUT_SHARED/a; rm /tmp/a ~/a $NSMUT_SHARED/a", ""),
        ("echo > file", "file"),
        ("rm a/b/old", "a/b/old"),
        ("chmod 700 a/b", "a/b"),
        ("mkdir a/new; touch a/new/file", "a/new a/new/file"),
        ("touch /tmp/a ~/b /dev/shm/c", "/dev/shm/c /nsmut/home/b /tmp/a"),
        ("touch $NSMUT_SHARED/a", "/nsmut/shared/a"),
    ] {
        let expected = left.split_whitespace().map(|name| rig.project.join(name)).collect();
        assert_eq!(rig.footprint(rig.shell(script)).left, expected, "{script}");
    }
}

#[test]
fn a_job_may_continue_the_last() {
    let mut rig = Rig::new();
    rig.ok("printf one > file; printf two > /tmp/a; printf three > $NSMUT_SHARED/a");
    let look = Job { continues: true, ..rig.shell("cat file /tmp/a $NSMUT_SHARED/a; rm /tmp/a") };
    let outcome = rig.run(&look);
    assert_eq!(outcome.stdout, "onetwothree");
    assert_eq!(outcome.footprint.left, ["/tmp/a".into()].into());
    assert_eq!(rig.run(&look).stdout, "onethree");
    assert_eq!(rig.ok("cat file; ls $NSMUT_SHARED"), "pristine");
}
