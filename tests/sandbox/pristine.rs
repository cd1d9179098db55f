//! No job notices the one before it, and a tidy job costs no new cell.

use crate::rig::{Rig, write};

/// Prints all that a job could have changed.
const LOOK: &str = "find . ~ /tmp /var/tmp /dev/shm /dev/mqueue $NSMUT_SHARED -printf '%p %m %y\n' | sort; \
    cat file folder/file ~/.seed ~/.config/seed/file /proc/sysvipc/* /proc/self/limits /proc/self/oom_score_adj; \
    stat -c %Y file ~/.seed; stat -c %a /dev/pts/ptmx; nice; umask";

fn seeded() -> Rig {
    let rig = Rig::with(|spec, outside| {
        write(outside.join("seed/file"), "seeded");
        spec.seeds = vec![
            (".seed".into(), outside.join("seed/file")),
            (".config/seed".into(), outside.join("seed")),
        ];
    });
    write(rig.project.join("folder/file"), "pristine");
    rig
}

#[test]
fn nothing_that_a_job_leaves_reaches_the_next() {
    let mut rig = seeded();
    let before = rig.ok(LOOK);
    assert!(before.contains("pristinepristineseededseeded"), "{before}");
    for mess in [
        "echo more >> file",
        "rm file",
        "mv file moved",
        "rm -r folder; mkdir folder",
        "chmod 600 folder/file",
        "touch -d @1 file",
        "chmod 700 .",
        "mkfifo fifo",
        "touch /tmp/a",
        "ln -s a /var/tmp/a",
        "mkdir /dev/shm/a",
        "touch /dev/mqueue/a",
        "chmod 700 /tmp",
        "chmod 755 ~",
        "chmod 600 /dev/pts/ptmx",
        "printf SEEDED 1<> ~/.seed",
        "mv ~/.seed ~/.moved",
        "mv ~/.config ~/.moved",
        "rm ~/.config/seed/file",
        "mkdir -p $NSMUT_SHARED/a/b; chmod 0 $NSMUT_SHARED/a $NSMUT_SHARED",
        "ipcmk -M 4096",
        "ipcmk -Q",
        "ipcmk -S 1",
        "prlimit --pid 1 --nofile=64:64; ulimit -n 64",
    ] {
        assert_ne!(
            rig.ok(&format!(
                "({LOOK}) > /dev/null; {{ {mess}; }} > /dev/null; set +e; {LOOK}; true"
            )),
            before,
            "{mess}"
        );
        assert_eq!(rig.ok(LOOK), before, "{mess}");
    }
}

#[test]
fn a_cell_serves_tidy_jobs_until_the_view_changes() {
    let mut rig = seeded();
    // Process numbers start again in a new cell.
    let pid = |rig: &mut Rig, script: &str| {
        rig.ok(&format!("{script}; echo $$")).trim().parse::<u32>().unwrap()
    };
    let first = pid(&mut rig, "true");
    assert!(pid(&mut rig, "cat file ~/.seed > /tmp/a; rm /tmp/a; sleep 600 & true") > first);
    assert!(pid(&mut rig, "touch /tmp/a") > first);
    assert_eq!(pid(&mut rig, "true"), first);
    rig.view.generation += 1;
    assert_eq!(pid(&mut rig, "true"), first);
}
