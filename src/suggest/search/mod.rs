//! Builds the search program for one crate, runs it in the sandbox, and reads what it found.

mod build;
mod code;
mod plan;
mod seeds;

use super::subject::Subject;
use super::tree::{Tree, Word};
use crate::cargo::{ProjectView, TargetDir};
use crate::sandbox::{Exit, Job, Limits};
use crate::workers::Worker;
use anyhow::Result;
use std::time::Duration;

#[derive(Default)]
pub struct Found {
    pub inputs: Vec<Input>,
    pub faults: Vec<Fault>,
    /// The misses whose code some input ran.
    pub reached: Vec<usize>,
}

/// An input on which some misses do something else than the original.
#[derive(Clone)]
pub struct Input {
    pub tree: Tree,
    /// The `Debug` form of what the original gives.
    pub value: String,
    /// How hard its test is to read.
    pub cost: u32,
    pub kills: Vec<usize>,
    /// The misses that hang or crash on it.
    pub ends: Vec<usize>,
}

/// An input on which the original panics or hangs.
pub struct Fault {
    pub tree: Tree,
    /// The place and the message.
    pub panic: Option<(String, String)>,
}

/// `share` is this crate's part of the whole search. The inner error says why there was none.
pub fn run(
    worker: &mut Worker,
    dir: &TargetDir,
    subject: &Subject,
    share: f64,
) -> Result<Result<Found, String>> {
    let program = match build::program(worker, dir, subject, share)? {
        Ok(program) => program,
        Err(why) => return Ok(Err(why)),
    };
    let job = Job {
        command: vec![program],
        env: subject.unit.rustc.env.clone(),
        cwd: subject.unit.rustc.cwd.clone(),
        limits: Limits {
            cpu: Some(Duration::from_secs_f64(plan::SECONDS * 4.0)),
            ..dir.builder.limits
        },
        keep_bytes: 32 << 20,
        ..Job::default()
    };
    let outcome = worker.sandbox.run(&dir.test_view(ProjectView::Overlay), &job)?;
    if outcome.exit != Exit::Code(0) {
        return Ok(Err(format!("{}\n{}", outcome.exit, outcome.stderr)));
    }
    let mut found = Found::default();
    // The project's code has run in that program, so nothing that it says is taken on trust.
    outcome.stdout.split('\n').for_each(|line| _ = read(subject, line, &mut found));
    Ok(Ok(found))
}

/// `program/report.rs` describes the lines.
fn read(subject: &Subject, line: &str, found: &mut Found) -> Option<()> {
    let mut words = line.split(' ');
    let misses = |list: &str| {
        list.split(',').flat_map(str::parse).filter(|it| *it < subject.misses.len()).collect()
    };
    let tree =
        |words: &mut std::str::Split<char>| Tree::read(words).filter(|it| subject.catalog.fits(it));
    match words.next()? {
        "test" => {
            let (cost, kills, ends) =
                (words.next()?.parse().ok()?, misses(words.next()?), misses(words.next()?));
            let value = Word::read(words.next()?)?;
            found.inputs.push(Input { tree: tree(&mut words)?, value, cost, kills, ends });
        }
        "fault" => {
            let panic = (Word::read(words.next()?)?, Word::read(words.next()?)?);
            found.faults.push(Fault {
                tree: tree(&mut words)?,
                panic: Some(panic).filter(|it| !it.0.is_empty()),
            });
        }
        "reached" => found.reached = misses(words.next()?),
        _ => {}
    }
    Some(())
}
