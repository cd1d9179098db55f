//! Keeps the output folder smaller than the project's own build, by removing what has gone unused
//! for the longest time. What the present run used always stays.

use super::{TargetDir, layout};
use crate::cargo::{Unit, Workspace, shim};
use crate::snapshot::remove;
use anyhow::Result;
use regex::Regex;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};
use walkdir::WalkDir;

/// In a target folder: when a build last used each unit, by Cargo's hash of it.
const USED: &str = "nsmut-used.json";
static HASH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[-/]([0-9a-f]{16})(?-u:\b)").expect("a valid pattern"));

fn last_uses(folder: &Path) -> HashMap<String, SystemTime> {
    serde_json::from_slice(&fs::read(folder.join(USED)).unwrap_or_default()).unwrap_or_default()
}

impl TargetDir {
    /// `messages` are Cargo's, which name the files of every unit but for a member's programs.
    pub(super) fn note_use(&self, messages: &str, units: &[Unit]) -> Result<()> {
        let names: Vec<_> = units.iter().flat_map(|it| shim::unit_name(&it.rustc)).collect();
        let texts = names.iter().map(String::as_str).chain([messages]);
        let hashes = texts.flat_map(|text| HASH.captures_iter(text)).map(|it| it[1].to_owned());
        let (mut uses, now) = (last_uses(&self.folder), SystemTime::now());
        uses.extend(hashes.map(|hash| (hash, now)));
        Ok(fs::write(self.folder.join(USED), serde_json::to_vec(&uses)?)?)
    }
}

/// Each of `builds` holds target folders, and lies in `output`. The run began at `began`.
pub fn sweep(
    output: &Path,
    builds: &[PathBuf],
    workspace: &Workspace,
    began: SystemTime,
) -> Result<()> {
    let mut items = Vec::new();
    for folder in builds.iter().flat_map(|it| layout::entries(it)) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        // Each run makes these anew.
        if name.starts_with("worker-") {
            remove(&folder)?;
        } else if shim::Style::ALL.iter().any(|it| it.folder_name() == name) {
            items.extend(removable(&folder));
        }
    }
    items.sort();
    let (stale, live) = items.split_at(items.partition_point(|(used, _)| *used < began));
    if stale.is_empty() || live.is_empty() {
        return Ok(());
    }
    let own = [&workspace.target_dir, &workspace.build_dir].map(|it| it.join("debug"));
    // The reports are yet to be written.
    let room = match size(&own) / 10 * 9 {
        0 => 2 * size(live.iter().flat_map(|(_, paths)| paths)),
        room => room,
    };
    let mut excess = size([&output.into()]).saturating_sub(room);
    for (_, paths) in stale {
        if excess == 0 {
            break;
        }
        let freed =
            files(paths).filter(|it| it.is_dir() || it.nlink() == 1).map(|it| 512 * it.blocks());
        excess = excess.saturating_sub(freed.sum());
        paths.iter().try_for_each(|path| remove(path))?;
    }
    Ok(())
}

/// What belongs together, with the time of its last use.
fn removable(folder: &Path) -> Vec<(SystemTime, Vec<PathBuf>)> {
    let (uses, mut units) = (last_uses(folder), HashMap::<_, Vec<_>>::new());
    for unit in layout::profiles(folder).iter().flat_map(|it| layout::units(it)) {
        // The fingerprint goes first, so that Cargo trusts nothing that a cut removal left.
        units
            .entry(unit.hash)
            .or_default()
            .extend([unit.fingerprint].into_iter().chain(unit.outputs));
    }
    for path in
        [shim::RECORDS, shim::INCREMENTAL].iter().flat_map(|it| layout::entries(&folder.join(it)))
    {
        let hash = layout::name_and_hash(&path).map(|(_, hash)| hash.to_owned());
        hash.into_iter().for_each(|hash| units.entry(hash).or_default().push(path.clone()));
    }
    let units =
        units.into_iter().map(|(hash, paths)| (*uses.get(&hash).unwrap_or(&UNIX_EPOCH), paths));
    // Doctests are compiled by each run that needs them.
    let doctests = layout::entries(Path::new(&format!("{}-doctests", folder.display())));
    let written = |path: &PathBuf| files([path]).flat_map(|it| it.modified()).max();
    units.chain(doctests.map(|path| (written(&path).unwrap_or(UNIX_EPOCH), vec![path]))).collect()
}

fn files<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> impl Iterator<Item = fs::Metadata> {
    paths.into_iter().flat_map(WalkDir::new).flatten().flat_map(|entry| entry.metadata())
}

/// As `du` counts.
fn size<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
    let mut seen = HashSet::new();
    files(paths).filter(|it| seen.insert(it.ino())).map(|it| 512 * it.blocks()).sum()
}
