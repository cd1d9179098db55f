//! Why a build did not succeed.

use crate::cargo::CompileError;
use crate::model::{Blocked, BlockedKind, Status, Stop};
use crate::sandbox::{Exit, Outcome};
use anyhow::Result;
use nix::sys::statvfs::statvfs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// A linker asks for all of its output at once, and leaves nothing when that is refused.
const LEAST_ROOM: u64 = 16 << 20;
/// No compiler clears away more than this when it fails.
const MOST_ROOM: u64 = 256 << 20;

pub struct BuildFailure {
    /// [`Exit::Stopped`] where the evaluation of a constant does not end.
    pub exit: Exit,
    pub errors: Vec<CompileError>,
    /// For a person.
    pub output: String,
    /// What the sandbox kept from a traced build.
    pub blocked: Vec<Blocked>,
}

impl BuildFailure {
    pub fn of(outcome: &Outcome, errors: Vec<CompileError>) -> Result<Option<BuildFailure>> {
        let Outcome { exit, stderr, .. } = outcome;
        let rendered: String = errors.iter().take(5).map(|error| error.rendered.as_str()).collect();
        let output = match exit {
            Exit::Code(0) => return Ok(None),
            Exit::NotStarted(why) => anyhow::bail!("in the sandbox: {why}"),
            Exit::Over(_) => exit.to_string(),
            _ => rendered + stderr.find("error").map_or(stderr, |at| &stderr[at..]),
        };
        let mut blocked = outcome.blocked.clone();
        // Tools look for many a file that they can do without, and name the one that they cannot.
        let named = outcome.footprint.hidden.iter().map(|path| path.display().to_string());
        let named = named.filter(|path| output.contains(path));
        blocked.extend(named.map(|target| Blocked { kind: BlockedKind::File, target }));
        blocked.sort();
        blocked.dedup();
        Ok(Some(BuildFailure { exit: exit.clone(), errors, output, blocked }))
    }

    /// For the unmutated project, which must build.
    pub fn stop(self) -> Stop {
        let mut message =
            format!("the project does not build before any mutation\n{}", self.output.trim_end());
        for Blocked { target, .. } in self.blocked.iter().take(5) {
            message += &format!("\nthe build tried to reach {target}, which the sandbox withholds");
        }
        let help = if self.blocked.iter().any(|it| it.kind != BlockedKind::File) {
            "a build has no network and none of the host's sockets; make `cargo test` build without them"
        } else if !self.blocked.is_empty() {
            "name it in `read` under [sandbox] in nsmut.toml"
        } else {
            "`cargo test` must build with the same arguments"
        };
        Stop::new(Status::BaselineFails, message).help(help)
    }
}

/// An error if a failed tool found no room in `folder`. What it printed is no guide: that may quote
/// the source.
pub fn check_room(folder: &Path, outcome: &Outcome) -> io::Result<()> {
    // Within a string of the JSON, these quotes would be escaped.
    let blames_code = |json: &String| json.contains(r#""is_primary":true"#);
    if matches!(outcome.exit, Exit::Code(0) | Exit::Stopped)
        || [&outcome.stdout, &outcome.stderr].into_iter().any(blames_code)
    {
        return Ok(());
    }
    let disk = statvfs(folder)?;
    let free = disk.blocks_available() as u64 * disk.fragment_size() as u64;
    if disk.blocks() > 0 && free < LEAST_ROOM + outcome.usage.disk.min(MOST_ROOM) {
        return Err(io::Error::from_raw_os_error(libc::ENOSPC));
    }
    // A quota, or a lack of inodes, shows only to one who writes.
    let written = tempfile::tempfile_in(folder).and_then(|mut it| it.write_all(&vec![1; 1 << 20]));
    written.or_else(|error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Err(error),
        _ => Ok(()),
    })
}
