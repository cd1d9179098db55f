//! Runs a piece of a test in a process of its own, with real streams and its own environment.

use nsmut::model::{Event, Run};
use nsmut::report::Console;
use std::process::Command;
use std::sync::Arc;

const IS_CHILD: &str = "NSMUT_REPORT_TEST_CHILD";
const START: &str = "-- the test's own output --";

/// A command that runs `body`, which it finds by running the current test again.
pub fn child(body: impl FnOnce()) -> Command {
    if std::env::var_os(IS_CHILD).is_some() {
        println!("{START}");
        body();
        std::process::exit(0);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    command.env_clear().env(IS_CHILD, "1");
    command
}

/// Standard output and standard error.
pub fn output(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{err}");
    (out.split_once(&format!("{START}\n")).unwrap().1.to_owned(), err)
}

/// Tells a console of a whole run.
pub fn watch(run: &Run) {
    tell(&mut Console::default(), run);
}

pub fn tell(console: &mut Console, run: &Run) {
    console.event(&Event::Stage { verb: "Testing", detail: "shop".into() });
    console.event(&Event::Planned { mutants: run.report.mutants.len() });
    for judged in &run.report.mutants {
        let source = Arc::from(&*run.sources[&judged.mutant.file]);
        console.event(&Event::Judged { judged: Box::new(judged.clone()), source });
        console.tick();
    }
    console.summary(run, "target/nsmut/report.html".as_ref(), true);
}
