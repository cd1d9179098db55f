//! What the sandbox costs. docs/sandbox.md has the command and the figures.

use crate::rig::{self, Rig};
use nsmut::sandbox::{Exit, Job, Sandbox};
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 100;

#[test]
#[ignore = "a measurement"]
fn costs() {
    let (mut rig, spec) = (Rig::new(), rig::spec());
    let tidy = rig.job(&["/bin/true"]);
    let traced = Job { trace: true, ..tidy.clone() };
    let messy = rig.job(&["/bin/mkdir", "/tmp/litter"]);
    let mut times = [const { Vec::new() }; 5];
    // In turns, so that other load falls on all alike.
    for _ in 0..ROUNDS {
        let mut time = |index: usize, work: &mut dyn FnMut()| {
            let started = Instant::now();
            work();
            times[index].push(started.elapsed());
        };
        let mut run = |job| assert_eq!(rig.run(job).exit, Exit::Code(0));
        (0..3).for_each(|_| {
            time(0, &mut || {
                assert!(
                    Command::new("/bin/true")
                        .env_clear()
                        .envs(&tidy.env)
                        .output()
                        .unwrap()
                        .status
                        .success()
                )
            })
        });
        time(3, &mut || run(&messy));
        run(&traced);
        (0..3).for_each(|_| time(1, &mut || run(&tidy)));
        (0..3).for_each(|_| time(2, &mut || run(&traced)));
        run(&messy);
        let mut started = None;
        time(4, &mut || started = Some(Sandbox::start(&spec).unwrap()));
    }
    let names =
        ["no sandbox", "a job", "a traced job", "a job that needs a new cell", "starting a worker"];
    for (name, mut times) in names.into_iter().zip(times) {
        times.sort();
        let [fast, median] = [10, 2].map(|part| times[times.len() / part]);
        println!("{name}: median {median:.2?}, fastest tenth {fast:.2?}");
    }
}
