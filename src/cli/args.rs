//! The command line.

use crate::config::Options;
use crate::project::Project;
use crate::report::Format;
use anyhow::Result;
use clap::{Arg, Args, Parser, Subcommand};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  nsmut run                      test the mutants of the project here
  nsmut run --since origin/main  only what this branch changed
  nsmut run --only-missed        after writing a test, try the misses again
  nsmut show 9f3c                what became of one mutant";

const RUN_HELP: &str = "\
As in Cargo: --features, --all-features, --no-default-features, --profile, --locked, --offline
Example: nsmut run --since origin/main -- --skip slow";

/// `list` accepts every option of `run`, and shows those that choose mutants.
fn hide_if_only_for_run(arg: Arg) -> Arg {
    const SHOWN: &str = "json dir manifest_path package workspace file exclude re exclude_re \
                         mutators error since in_diff only_missed shard mutant config";
    let is_shown = SHOWN.split(' ').any(|id| arg.get_id() == id);
    arg.hide(!is_shown)
}

#[derive(Parser)]
#[command(name = "nsmut", version, about, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Test the mutants of a Cargo project
    #[command(after_help = RUN_HELP)]
    Run(Request),
    /// Run, and run again after each save
    Watch(Request),
    /// Print the mutants that a run would try, without building
    #[command(mut_args = hide_if_only_for_run)]
    List {
        /// With ids, positions and diffs
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        request: Request,
    },
    /// Print the diff, verdict and evidence of one mutant of the last run
    Show {
        /// A unique prefix is enough
        id: String,
        #[command(flatten)]
        place: Place,
    },
    /// Run one mutant again, with the tests' output on screen
    Replay {
        /// A unique prefix is enough
        id: String,
        /// Open a shell in the sandbox, with the mutant applied
        #[arg(long)]
        shell: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Print a patch of new tests that kill misses of the last run
    #[command(after_help = "Example: nsmut suggest > tests.patch && git apply tests.patch")]
    Suggest {
        /// Only these mutants; a unique prefix is enough
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Run any command in the sandbox that tests get
    Exec {
        #[command(flatten)]
        place: Place,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Print the last run in another format
    Report {
        /// What to print
        #[arg(long)]
        format: Format,
        #[command(flatten)]
        place: Place,
    },
    /// Join the shards of a run
    Merge {
        /// Where the whole run goes
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// The output folder of each shard
        #[arg(required = true, value_name = "SHARD_DIR")]
        shards: Vec<PathBuf>,
    },
    /// Prove the sandbox on this machine, or say what to change
    Doctor,
    /// Remove what nsmut has stored
    Clean(Place),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// What `run` and `list` are asked for.
#[derive(Args, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    #[command(flatten)]
    pub options: Options,
    /// Only this mutant
    #[arg(long, value_name = "ID")]
    #[serde(skip)]
    pub mutant: Vec<String>,
    /// Read this file in place of nsmut.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// Which project, and which output folder.
#[derive(Args, Clone)]
pub struct Place {
    /// The project's folder
    #[arg(short, long, conflicts_with = "manifest_path")]
    dir: Option<PathBuf>,
    /// The project's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Where the results are [default: target/nsmut]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Read this file in place of nsmut.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Request {
    /// With every path absolute, so that it means the same later and elsewhere.
    pub fn anchored(self) -> Result<Request> {
        let here = std::env::current_dir()?;
        Ok(Request {
            options: self.options.anchored(&here),
            config: self.config.map(|it| here.join(it)),
            ..self
        })
    }

    /// As `replay` needs it, wherever that is started.
    pub fn for_project(mut self, project: &Project) -> Request {
        self.options.dir = None;
        self.options.manifest_path = Some(project.workspace.manifest.clone());
        self
    }

    pub fn open(&self) -> Result<Project> {
        let Request { options, config, mutant } = self.clone().anchored()?;
        Ok(Project { only: mutant, ..Project::open(&options, config.as_deref())? })
    }
}

impl Place {
    pub fn request(self) -> Request {
        let Place { dir, manifest_path, output, config } = self;
        Request {
            options: Options { dir, manifest_path, output, ..Options::default() },
            config,
            mutant: Vec::new(),
        }
    }

    /// With `-o`, no project is needed.
    pub fn output(&self) -> Result<PathBuf> {
        self.output.clone().map_or_else(|| Ok(self.clone().request().open()?.output), Ok)
    }
}
