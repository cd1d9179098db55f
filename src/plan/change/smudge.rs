//! Checks out files that are under a git filter, inside the sandbox.

use crate::git::{Filters, Git};
use crate::project::Project;
use crate::sandbox::{Job, Limits, Mount, Sandbox, View};
use crate::snapshot::Snapshot;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// A filter may wait for a network that is not there.
const MOST_IDLE: Duration = Duration::from_secs(20);
const SCRIPT: &str = r#"out=$1 commit=$2; shift 2
export GIT_INDEX_FILE=$out/index
git "$@" read-tree "$commit" && git "$@" checkout-index -z --stdin --prefix="$out/tree/" < "$out/paths""#;

/// The files at `paths` as a checkout of `commit` has them, but for those whose filter fails.
pub fn files(
    project: &Project,
    git: &Git,
    filters: &Filters,
    commit: &str,
    paths: &BTreeSet<PathBuf>,
) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let scratch = tempfile::tempdir()?;
    let out = scratch.path().canonicalize()?;
    let names: Vec<_> = paths.iter().filter_map(|it| it.strip_prefix(&git.root).ok()).collect();
    let list = names.iter().flat_map(|name| [name.as_os_str().as_encoded_bytes(), &[0]]);
    fs::write(out.join("paths"), list.collect::<Vec<_>>().concat())?;

    let mut spec = project.spec()?;
    spec.services.clear();
    let mut mounts = Snapshot::live(&project.subject());
    mounts.push(Mount::Writable { at: out.clone(), folder: out.clone() });
    let command = ["sh", "-c", SCRIPT, "sh", &out.to_string_lossy(), commit].map(String::from);
    let job = Job {
        command: command.into_iter().chain(filters.turned_on()).collect(),
        env: project.environment(&spec),
        cwd: git.root.clone(),
        limits: Limits { idle: Some(MOST_IDLE), ..Limits::default() },
        ..Job::default()
    };
    Sandbox::start(&spec)?.run(&View { mounts, ..View::default() }, &job)?;

    let checked_out = |name| {
        let copy = out.join("tree").join(name);
        // A link that the filter left would be followed outside the sandbox.
        let is_plain = copy.canonicalize().ok()? == copy && copy.is_file();
        Some((git.root.join(name), is_plain.then(|| fs::read(copy).ok())??))
    };
    Ok(names.into_iter().filter_map(checked_out).collect())
}
