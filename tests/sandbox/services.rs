//! Services beside the jobs.

use crate::probe;
use crate::rig::{self, Rig, eventually};
use nsmut::model::{Status, Stop};
use nsmut::sandbox::{Exit, Job, Sandbox, Service, Services, Spec};

impl Rig {
    pub fn restart(&mut self) -> Services {
        self.sandbox.restart_services(&self.view, &self.env, &self.project).unwrap()
    }
}

fn service(command: Vec<String>, ready: Option<&str>) -> Service {
    Service { name: "provider".into(), command, prepare: vec![], ready: ready.map(String::from) }
}

fn with_script(script: &str, ready: Option<&str>) -> Rig {
    Rig::with(|spec, _| {
        spec.services = vec![service(["sh", "-c", script].map(String::from).into(), ready)]
    })
}

pub fn serving(address: &str) -> Rig {
    let provider =
        service(probe::command("serve", address), Some(&format!("http://{address}/health")));
    let mut rig = Rig::with(|spec, _| spec.services = vec![provider]);
    let started = rig.restart();
    let own = std::env::current_exe().unwrap();
    assert!(
        matches!(&started, Services::Ready { executables } if *executables == [own]),
        "{started:?}"
    );
    rig
}

#[test]
fn a_service_shares_a_network_and_a_folder_with_jobs_and_no_more() {
    let mut rig = serving("127.0.0.1:8080");
    let mut ask = rig.shell(r#"ls $NSMUT_SHARED; "$0" "$@" > /dev/null; until [ -s $NSMUT_SHARED/last ]; do sleep .01; done; cat $NSMUT_SHARED/last"#);
    ask.command.extend(probe::command("tcp", "127.0.0.1:8080"));
    // It was polled until its third answer.
    assert_eq!(rig.run(&ask).stdout, "3");
    assert_eq!(rig.ok("cd /proc; set -- [0-9]*; echo $#; touch /tmp/litter"), "2\n");
    let outcome = rig.run(&Job { trace: true, ..ask.clone() });
    assert_eq!((&*outcome.stdout, outcome.blocked), ("4", vec![]));
    assert!(matches!(rig.restart(), Services::Ready { .. }));
    let outcome = rig.run(&ask);
    assert_eq!(outcome.stdout, "3");
}

#[test]
fn a_service_that_dies_at_the_start_is_named_with_its_output() {
    let started = with_script("echo no model >&2; exit 9", Some("tcp://localhost:8080")).restart();
    let Services::Failed { name, reason, output } = started else { panic!("{started:?}") };
    assert_eq!((&*name, &*reason, &*output), ("provider", "exited with status 9", "no model\n"));

    let started =
        Rig::with(|spec, _| spec.services = vec![service(vec!["no-such-program".into()], None)])
            .restart();
    assert!(
        matches!(&started, Services::Failed { reason, .. } if reason.contains("no-such-program")),
        "{started:?}"
    );
}

#[test]
fn a_service_that_dies_later_is_named_by_the_next_failing_job() {
    let mut rig = with_script(
        "until [ -e $NSMUT_SHARED/die ]; do sleep .01; done; echo last words; exit 9",
        None,
    );
    assert!(matches!(rig.restart(), Services::Ready { .. }));
    assert!(rig.sandbox.dead_service().unwrap().is_none());
    rig.ok("touch $NSMUT_SHARED/die");
    eventually(|| rig.sandbox.dead_service().unwrap().is_some());
    let outcome = rig.sh("false");
    assert_eq!(
        (outcome.exit, &*outcome.stderr),
        (Exit::Code(1), "\nservice `provider` exited with status 9\nlast words\n")
    );
}

#[test]
#[ignore = "waits out the 30 s that a service has"]
fn a_service_that_never_gets_ready_is_named_with_its_output() {
    let started = with_script("echo loading; sleep 600", Some("tcp://127.0.0.1:8080")).restart();
    let Services::Failed { reason, output, .. } = started else { panic!("{started:?}") };
    assert_eq!((&*reason, &*output), ("was not ready after 30 s", "loading\n"));
}

#[test]
fn a_ready_address_must_be_on_loopback() {
    let start = |url| {
        Sandbox::start(&Spec {
            services: vec![service(vec!["true".into()], Some(url))],
            ..rig::spec()
        })
    };
    for url in [
        "http://host.invalid/",
        "tcp://192.0.2.7:80",
        "tcp://127.0.0.1",
        "https://localhost:1/",
        "8080",
    ] {
        let stop: Stop = start(url).err().unwrap().downcast().unwrap();
        assert!(stop.status == Status::Usage && stop.message.contains(url), "{stop:?}");
    }
    for url in ["http://localhost", "http://[::1]/a?b=c:d", "tcp://[::1]:80"] {
        assert!(start(url).is_ok(), "{url}");
    }
}

#[test]
fn only_a_job_that_may_have_talked_to_a_service_has_used_it() {
    let mut rig = serving("127.0.0.1:8080");
    let calls = Job { trace: true, ..rig.probe("tcp", "127.0.0.1:8080") };
    let jobs = [calls, rig.traced("ls $NSMUT_SHARED"), rig.shell("true"), rig.traced("cat file")];
    assert_eq!(jobs.map(|job| rig.footprint(job).used_service), [true, true, true, false]);
}

fn prepared_by(prepare: &str, script: &str) -> Rig {
    let shell = |script: &str| ["sh", "-ec", script].map(String::from).to_vec();
    let service = service(shell(&format!("{script}; echo up; exec sleep 600")), Some("output:up"));
    Rig::with(|spec, _| spec.services = vec![Service { prepare: shell(prepare), ..service }])
}

/// What the service writes to `$NSMUT_SHARED/said` when it starts.
fn said_at_start(rig: &mut Rig) -> String {
    assert!(matches!(rig.restart(), Services::Ready { .. }));
    rig.run(&Job { continues: true, ..rig.shell("cat $NSMUT_SHARED/said") }).stdout
}

#[test]
fn each_start_begins_with_what_prepare_made_once() {
    let mut rig = prepared_by(
        "date +%N > ~/when; mkdir /tmp/db; cp file /tmp/db/rows; rm file; printf made > made",
        "test ! -e file; cat /tmp/db/rows made ~/when > $NSMUT_SHARED/said; echo row >> /tmp/db/rows; rm made",
    );
    let first = said_at_start(&mut rig);
    assert!(first.starts_with("pristinemade"), "{first}");
    rig::write(rig.project.join("unread"), "");
    rig.view.generation += 1;
    assert_eq!(said_at_start(&mut rig), first);
    assert_eq!(rig.ok("cat file; test ! -e /tmp/db"), "pristine");

    rig::write(rig.project.join("file"), "changed");
    rig.view.generation += 1;
    assert!(said_at_start(&mut rig).starts_with("changedmade"));
}

#[test]
fn a_prepare_that_may_run_a_mutant_runs_for_each_start() {
    let mut rig =
        prepared_by(": < /nsmut/board; date +%N > ~/when", "cp ~/when $NSMUT_SHARED/said");
    assert_ne!(said_at_start(&mut rig), said_at_start(&mut rig));
}

#[test]
fn a_prepare_that_fails_is_named_with_its_output() {
    let started = prepared_by("echo no disk; exit 4", "true").restart();
    let Services::Failed { reason, output, .. } = started else { panic!("{started:?}") };
    assert_eq!((&*reason, &*output), ("has a `prepare` that exited with status 4", "no disk\n"));
}
