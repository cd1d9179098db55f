//! `exec`, `replay --shell` and `doctor`: the sandbox without the judge.

use super::args::Place;
use crate::cargo::{Toolchain, Workspace};
use crate::model::{Event, Status, Stop};
use crate::progress::Progress;
use crate::project::{Project, bare_spec};
use crate::report::Console;
use crate::sandbox::{self, Exit, Job, Mount};
use crate::session::{self, Session};
use crate::snapshot::Snapshot;
use anyhow::Result;
use std::path::Path;

pub fn doctor() -> Result<Status> {
    sandbox::doctor(&bare_spec(&Toolchain::of(Path::new("."))?)?, &mut std::io::stdout())?;
    Ok(Status::Passed)
}

pub fn exec(place: Place, command: Vec<String>) -> Result<u8> {
    let request = place.request();
    let (options, here) = (&request.options, std::env::current_dir()?);
    if options.dir.is_none()
        && options.manifest_path.is_none()
        && Workspace::find_manifest(options).is_err()
    {
        let spec = bare_spec(&Toolchain::of(&here)?)?;
        let job =
            Job { command, env: sandbox::environment(&spec), cwd: "/tmp".into(), ..Job::default() };
        return session::attach_live(&spec, Vec::new(), &job.cwd, &job).map(status);
    }
    let project = request.open()?;
    let (spec, workspace) = (project.spec()?, &project.workspace);
    let cwd = if here.starts_with(&workspace.root) {
        here
    } else {
        workspace.manifest.with_file_name("")
    };
    let job = Job {
        command,
        env: project.environment(&spec),
        cwd,
        pty: project.settings.tables.sandbox.pty,
        ..Job::default()
    };
    // A service may be one of the project's binaries.
    if !spec.services.is_empty()
        && workspace.members.iter().flat_map(|it| &it.targets).any(|it| it.is_bin())
    {
        return built(project, &job);
    }
    let mut mounts = Snapshot::live(&project.subject());
    if workspace.target_dir.is_dir() && !workspace.target_dir.starts_with(&workspace.root) {
        mounts.push(Mount::Throwaway {
            at: workspace.target_dir.clone(),
            layers: vec![workspace.target_dir.clone()],
        });
    }
    session::attach_live(&spec, mounts, &workspace.root, &job).map(status)
}

pub fn shell(project: Project) -> Result<u8> {
    let command = vec![std::env::var("SHELL").unwrap_or("sh".into())];
    let job = Job { command, cwd: project.workspace.root.clone(), ..Job::default() };
    built(project, &job)
}

/// Runs `job` beside a build of the project, with the mutant that it names, if any.
fn built(project: Project, job: &Job) -> Result<u8> {
    let progress = Progress::new(|event| {
        if let Event::Warning(_) = event {
            Console::default().event(&event);
        }
    });
    Session::open(project, progress)?.attach(job).map(status)
}

/// As a shell would give it.
fn status(exit: Exit) -> u8 {
    match exit {
        Exit::Code(code) => code as u8,
        Exit::Signal(signal) => 128 + signal as u8,
        Exit::Over(_) | Exit::Stopped => 137,
        Exit::NotStarted(why) => {
            let help =
                "the sandbox shows the system's folders; name others in `read` under [sandbox]";
            crate::report::error(&Stop::usage(why).help(help).into());
            127
        }
    }
}
