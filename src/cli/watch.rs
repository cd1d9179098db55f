//! `watch`: one run after each save.

use super::args::Request;
use super::run::{console_for, round};
use super::saves::Saves;
use super::supervise::Supervisor;
use crate::model::{Event, Status};
use crate::report;
use crate::session::{RunMode, Session};
use anyhow::Result;
use std::time::Instant;

pub fn watch(request: Request) -> Result<Status> {
    let request = request.anchored()?;
    let project = request.open()?;
    let request = request.for_project(&project);
    let (mut supervisor, progress) = Supervisor::new(console_for(&project), |_| true)?;
    let saves = Saves::watch(&project.subject())?;
    let mut session = Session::open(project, progress)?;
    for is_first in [true].into_iter().chain(std::iter::repeat(false)) {
        let started = Instant::now();
        saves.begin_round();
        // A save may have changed a manifest or the settings.
        let reopened =
            if is_first { Ok(()) } else { request.open().and_then(|it| session.reopen(it)) };
        let status = reopened.and_then(|()| {
            saves.outdate(&session.project.subject(), session.canceller());
            round(&mut session, &mut supervisor, &request, RunMode::Watch, started)
        });
        saves.end_round();
        supervisor.console.finish(&status);
        status.as_ref().err().map(report::error);
        if !supervisor.was_interrupted && !saves.are_pending() {
            let detail = "for the next save; Ctrl-C ends it".into();
            supervisor.console.event(&Event::Stage { verb: "Watching", detail });
            let cancel = Default::default();
            supervisor.run(&cancel, || saves.wait(&cancel))?;
        }
        if supervisor.was_interrupted {
            break;
        }
    }
    Ok(Status::Interrupted)
}
