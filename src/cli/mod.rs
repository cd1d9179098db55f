//! From the command line to an exit status.

mod args;
mod exec;
mod run;
mod saves;
mod stored;
mod suggest;
mod supervise;
mod watch;

use crate::model::{Run, Status, Stop};
use crate::report::{self, Format};
use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use nsmut_mutators::syntax::STACK_BYTES;
use std::io::{self, Write};

pub fn main() -> u8 {
    let mut args: Vec<_> = std::env::args_os().collect();
    // Cargo repeats the name of its subcommand.
    if args.get(1).is_some_and(|arg| arg == "nsmut") {
        args.remove(1);
    }
    let command = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command,
        Err(error) => {
            // There is nowhere to tell of a failure to print this.
            let _ = error.print();
            return if error.use_stderr() { Status::Usage } else { Status::Passed } as u8;
        }
    };
    // Deeply nested source needs a deep stack.
    let result = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || dispatch(command))
        .map(|thread| thread.join().unwrap_or(Ok(Status::Internal as u8)));
    result
        .unwrap_or_else(|error| Err(error.into()))
        .unwrap_or_else(|error| report::error(&with_remedy(error)) as u8)
}

fn dispatch(command: Command) -> Result<u8> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()?;
    let status = match command {
        Command::Run(request) => run::run(request)?,
        Command::Watch(request) => watch::watch(request)?,
        Command::List { json, request } => stored::list(&request, json)?,
        Command::Show { id, place } => stored::show(&id, &place)?,
        Command::Replay { id, shell: false, place } => run::replay(run::again(id, place)?)?,
        Command::Replay { id, shell: true, place } => {
            return exec::shell(run::again(id, place)?);
        }
        Command::Suggest { ids, place } => suggest::suggest(&ids, place)?,
        Command::Exec { place, command } => return exec::exec(place, command),
        Command::Report { format, place } => {
            print(format, &crate::store::last_run(&place.output()?)?)?;
            Status::Passed
        }
        Command::Merge { output, shards } => stored::merge(&output, &shards)?,
        Command::Doctor => exec::doctor()?,
        Command::Clean(place) => stored::clean(&place)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nsmut", &mut script);
            io::stdout().write_all(&script)?;
            Status::Passed
        }
    };
    Ok(status as u8)
}

fn print(format: Format, run: &Run) -> Result<()> {
    Ok(report::write(format, run, &mut io::stdout().lock())?)
}

/// A full disk can show at any write, and has one remedy.
fn with_remedy(error: anyhow::Error) -> anyhow::Error {
    let mut kinds =
        error.chain().filter_map(|cause| Some(cause.downcast_ref::<io::Error>()?.kind()));
    if kinds.any(|kind| matches!(kind, io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)) {
        let help = "the disk is full: free some space, or pass -o DIR; finished verdicts are kept";
        return Stop::new(Status::Internal, format!("{error:#}")).help(help).into();
    }
    let text = format!("{error:#}");
    match crate::sandbox::limit_to_blame(&text) {
        Some(help) => {
            Stop::new(Status::of(&error).unwrap_or(Status::Internal), text).help(help).into()
        }
        None => error,
    }
}
