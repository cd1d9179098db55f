//! The output folder: what a run stores, and what later runs and commands read of it.

mod grounds;
pub mod key;
mod log;
mod memory;
mod merge;

pub use grounds::{Fact, FactId, Ground, Grounds};
pub use log::{Journal, Record, Stored};
pub use memory::{Basis, KnownBuild, KnownTest, KnownUnit, Memory, Miss, Pass, Seen};
pub use merge::merge;

use crate::model::{FORMAT, Report, Run, Stop};
use crate::report::{self, Format};
use crate::snapshot::{OUTPUT_MARK, remove};
use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

const BUILD: &str = "build";
pub const HTML: &str = "report.html";
pub const JOURNAL: &str = "journal.jsonl";
/// The command line of the last run, for `replay`.
pub const REQUEST: &str = "request.json";
const REPORT: &str = "report.json";
const SOURCES: &str = "sources.json";

/// The right to write an output folder.
pub struct Output {
    pub folder: PathBuf,
    _lock: File,
}

impl Output {
    pub fn lock(folder: &Path) -> Result<Output> {
        let (mark, build) = (folder.join(OUTPUT_MARK), folder.join(BUILD));
        if build.exists() && !mark.exists() && !build.join("source").exists() {
            let message =
                format!("{} is not nsmut's, and nsmut would write into it", build.display());
            return Err(Stop::usage(message).help("give -o a folder of its own").into());
        }
        let lock =
            fs::create_dir_all(folder).and_then(|()| File::create(&mark)).map_err(|error| {
                Stop::usage(format!("cannot write to {}: {error}", folder.display()))
                    .help("pass -o with a folder that you can write to")
            })?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            let message = format!("another nsmut is running with {}", folder.display());
            return Err(Stop::usage(message)
                .help("wait for it, or pass another folder with -o")
                .into());
        }
        Ok(Output { folder: folder.into(), _lock: lock })
    }

    /// For snapshots and builds.
    pub fn build_folder(&self) -> Result<PathBuf> {
        let folder = self.folder.join(BUILD);
        let create = || {
            fs::create_dir_all(folder.join("source"))?;
            // Backups and git pass over a folder with these.
            fs::write(
                folder.join("CACHEDIR.TAG"),
                "Signature: 8a477f597d28d172789f06886806bc55\n",
            )?;
            fs::write(folder.join(".gitignore"), "*\n")
        };
        if !folder.join(".gitignore").exists() {
            create().with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        Ok(folder)
    }

    pub fn save(&self, run: &Run) -> Result<()> {
        // On a full disk this makes room, and no earlier report passes for that of this run.
        [HTML, SOURCES].iter().try_for_each(|name| remove(&self.folder.join(name)))?;
        let path = self.folder.join(REPORT);
        replace(&path, |out| report::write(Format::Json, run, out))
            .inspect_err(|_| _ = remove(&path))?;
        self.save_json(SOURCES, &run.sources)?;
        replace(&self.folder.join(HTML), |out| report::write(Format::Html, run, out))
    }

    pub fn save_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        write_json(&self.folder.join(name), value)
    }

    /// Removes what nsmut stored, and nothing else.
    pub fn clean(self) -> Result<()> {
        for name in [BUILD, HTML, JOURNAL, REQUEST, REPORT, SOURCES, OUTPUT_MARK] {
            for path in [self.folder.join(name), draft(&self.folder.join(name))] {
                remove(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        if self.folder.read_dir()?.next().is_none() {
            fs::remove_dir(&self.folder)?;
        }
        Ok(())
    }
}

/// The last run that was stored in `folder`.
pub fn last_run(folder: &Path) -> Result<Run, Stop> {
    if !folder.join(REPORT).exists() {
        return Err(Stop::usage(format!("{} holds no finished run", folder.display()))
            .help("`nsmut run` makes one"));
    }
    Ok(Run {
        report: read_report(&folder.join(REPORT))?,
        sources: read_json(&folder.join(SOURCES)).unwrap_or_default(),
    })
}

pub fn read_report(path: &Path) -> Result<Report, Stop> {
    #[derive(serde::Deserialize)]
    struct Head {
        format: u32,
    }
    match read_json(path)? {
        Head { format } if format > FORMAT => Err(too_new(path, format)),
        _ => read_json(path),
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Stop> {
    let text = crate::config::read_text(path)?;
    let parsed = serde_json::from_str(text.trim_start_matches('\u{feff}'));
    parsed.map_err(|error| {
        Stop::usage(format!("{} is not as nsmut writes it: {error}", path.display()))
    })
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    replace(path, |out| Ok(serde_json::to_writer(out, value)?))
}

fn too_new(path: &Path, format: u32) -> Stop {
    Stop::usage(format!("{} has format {format}, from a later nsmut", path.display()))
        .help("upgrade nsmut, or remove that file")
}

fn draft(path: &Path) -> PathBuf {
    path.with_added_extension("new")
}

/// Writes a file whole or not at all.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let mut out = BufWriter::new(File::create(draft(path))?);
        write(&mut out)?;
        out.flush()?;
        fs::rename(draft(path), path)
    };
    let written = attempt().inspect_err(|_| _ = remove(&draft(path)));
    written.with_context(|| format!("cannot write {}", path.display()))
}
