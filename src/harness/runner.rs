//! Every run of a test passes through here.

use super::statics::Statics;
use super::{Program, ProgramKind, command_env, libtest, services};
use crate::board::{self, Reading, Setting};
use crate::cargo::{Built, Doctests, ProjectView, TargetDir};
use crate::config::Check;
use crate::judge::{Attempt, End, Excess, RunRequest, TestList};
use crate::model::{Event, Status, Stop};
use crate::progress::Progress;
use crate::sandbox::{Env, Exit, Job, View};
use crate::workers::{Resources, Worker};
use anyhow::Result;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An unmutated test gets this long before nsmut asks whether it can end at all.
pub const FIRST_WAIT: Duration = Duration::from_secs(30);

/// The tests of one build, ready to run.
#[derive(Clone)]
pub struct BuiltTests {
    pub view: View,
    pub project_view: ProjectView,
    /// One for each group of the [`TestList`].
    pub programs: Vec<Arc<Program>>,
    pub build: Arc<Built>,
    pub(super) statics: Arc<Statics>,
    service_env: Env,
}

/// Given a program and the names of its tests, says which of them take part.
pub type TestFilter = Arc<dyn Fn(&Program, Vec<String>) -> Vec<String> + Send + Sync>;

pub struct TestRunner {
    pub filter: Option<TestFilter>,
    pub resources: Resources,
    pub checks: Vec<Check>,
    pub pty: bool,
    /// Where services and checks run.
    pub root: PathBuf,
    pub started: Instant,
    /// Hears what tests print under a mutant.
    pub echo: Option<Progress>,
}

impl TestRunner {
    pub fn tests_of(
        &self,
        dir: &TargetDir,
        built: &Built,
        doctests: &[Doctests],
        project_view: ProjectView,
    ) -> BuiltTests {
        let (runner, env) = (&dir.builder.command.runner, command_env(&dir.builder, built));
        let mut programs = Program::of_build(built, runner);
        programs.extend(
            self.checks.iter().map(|it| Program::of_check(it, env.clone(), self.root.clone())),
        );
        programs.extend(doctests.iter().flat_map(|it| Program::of_doctests(it, runner)));
        let programs = programs.into_iter().map(Arc::new).collect();
        BuiltTests {
            view: dir.test_view(project_view),
            project_view,
            programs,
            build: built.clone().into(),
            statics: Statics::new(dir).into(),
            service_env: env,
        }
    }

    /// The same tests in another build, whose build scripts may have set other variables.
    pub fn moved(&self, tests: &BuiltTests, dir: &TargetDir, built: &Built) -> BuiltTests {
        let fresh = self.tests_of(dir, built, &[], tests.project_view);
        let renew = |old: &Arc<Program>| {
            let is_same = |new: &&Arc<Program>| new.label == old.label && new.kind == old.kind;
            fresh.programs.iter().find(is_same).unwrap_or(old).clone()
        };
        BuiltTests { programs: tests.programs.iter().map(renew).collect(), ..fresh.clone() }
    }

    /// The names of those tests of a program that take part.
    pub fn list(&self, worker: &mut Worker, view: &View, program: &Program) -> Result<Vec<String>> {
        let names = self.list_all(worker, view, program)?;
        Ok(match &self.filter {
            Some(filter) => filter(program, names),
            None => names,
        })
    }

    fn list_all(&self, worker: &mut Worker, view: &View, program: &Program) -> Result<Vec<String>> {
        let args = match &program.kind {
            ProgramKind::Libtest(args) => args,
            ProgramKind::Single { name, .. } => return Ok(vec![name.clone()]),
            ProgramKind::Rustdoc => return Ok(vec!["doctests".into()]),
        };
        let mut list = |extra: &[&str]| {
            let args = args.to_run(None).into_iter().chain(extra.iter().map(|it| it.to_string()));
            let limits = self.resources.for_baseline(FIRST_WAIT);
            let outcome = worker
                .sandbox
                .run(view, &Job { limits, ..program.job(args.collect(), 1 << 18) })?;
            if outcome.exit != Exit::Code(0) {
                let (label, stderr) = (&program.label, outcome.stderr.trim_end());
                let message =
                    format!("`{label}` cannot list its tests: {}\n{stderr}", outcome.exit);
                anyhow::bail!(
                    Stop::new(Status::BaselineFails, message)
                        .help("check the arguments after `--`")
                );
            }
            Ok(libtest::listed(&outcome.stdout))
        };
        let mut names = list(&["--list"])?;
        if !names.is_empty() && !args.runs_ignored() {
            let ignored: HashSet<_> = list(&["--list", "--ignored"])?.into_iter().collect();
            names.retain(|name| !ignored.contains(name));
        }
        Ok(names)
    }

    pub fn run(
        &self,
        worker: &mut Worker,
        tests: &BuiltTests,
        list: &TestList,
        request: RunRequest,
        setting: Setting,
    ) -> Result<(Attempt, Reading)> {
        board::set(worker.sandbox.board(), setting)?;
        let mut attempt =
            match services::provide(worker, &tests.view, &tests.service_env, &self.root)? {
                None => match self.run_batch(worker, tests, list, request)? {
                    Some(attempt) => attempt,
                    None => {
                        worker.unused_services = None;
                        return self.run(worker, tests, list, request, setting);
                    }
                },
                Some(failure) if !request.purpose.is_mutated() => {
                    return Err(failure.stop().into());
                }
                Some(failure) => Attempt {
                    end: End::Failed,
                    name: Some(format!("service {}", failure.name)),
                    message: format!("it {}\n{}", failure.reason, failure.output),
                    log: failure.output,
                    ..Attempt::default()
                },
            };
        if attempt.trace.footprint.used_service {
            worker.unused_services = None;
        }
        let mut reading = board::read(worker.sandbox.board())?;
        let trace = Arc::make_mut(&mut attempt.trace);
        (trace.entered, trace.has_gaps) =
            (std::mem::take(&mut reading.entered), reading.overflowed);
        trace.had_services = !worker.spec.services.is_empty();
        if let Setting::On { most_hits, .. } = setting {
            attempt.missed_mutant = reading.hits == 0;
            if reading.hits > most_hits {
                (attempt.end, attempt.failed) = (End::Over(Excess::Hits), Vec::new());
                attempt.message =
                    format!("it ran the mutated code more than {most_hits} times without ending");
            }
        }
        if let Some(echo) = self.echo.as_ref().filter(|_| request.purpose.is_mutated()) {
            echo.emit(Event::TestOutput(attempt.log.clone()));
        }
        Ok((Attempt { ended: self.started.elapsed(), ..attempt }, reading))
    }
}
