//! When two runs are the same run.

use crate::cargo::Builder;
use crate::plan::Candidate;
use crate::project::Project;
use crate::sandbox::{Env, Spec};
use crate::snapshot::{Snapshot, stamp};
use anyhow::Result;
use blake3::Hasher;
use std::fs::File;
use std::path::PathBuf;

/// Equal keys give equal verdicts: it covers all that a build or a test can see of the project.
pub fn of_verdicts(project: &Project, spec: &Spec, builder: &Builder) -> Result<String> {
    let mut hasher = Hasher::new();
    hasher.update(builder.source.snapshot.digest.as_bytes());
    hasher.update(project.toolchain.version()?.as_bytes());
    // The two names of the program differ in their bytes, and are installed side by side.
    let twin = spec.program.with_file_name("nsmut");
    let has_twin = spec.program.ends_with("cargo-nsmut") && twin.exists();
    hasher.update_reader(File::open(if has_twin { &twin } else { &spec.program })?)?;
    hasher.update(&serde_json::to_vec(&(
        project.settings.bearing_on_verdicts(),
        &builder.command.env,
        &builder.command.packages,
        &project.workspace.manifest,
        // A build script or a test may ask git for the commit.
        project.git.as_ref().map(|git| &git.head),
    ))?);
    for config in project.cargo_config.paths() {
        hasher.update(&std::fs::read(config)?);
    }
    for path in named_outside(project, spec, &builder.command.env) {
        hasher.update(stamp(&path).as_bytes());
    }
    Ok(hasher.finalize().to_string())
}

/// What `read`, `seed`, services and checks name outside the project.
fn named_outside(project: &Project, spec: &Spec, env: &Env) -> Vec<PathBuf> {
    let tables = &project.settings.tables;
    let mut paths = spec.read.clone();
    paths.extend(spec.seeds.iter().map(|(_, source)| source.clone()));
    let is_file = |path: &PathBuf| path.is_absolute() && path.is_file();
    let checks = tables.check.iter().map(|it| &it.command);
    for command in tables.service.iter().map(|it| &it.command).chain(checks) {
        let folders = env.get("PATH").into_iter().flat_map(std::env::split_paths);
        paths.extend(folders.map(|folder| folder.join(&command[0])).find(is_file));
        paths.extend(command.iter().map(PathBuf::from).filter(is_file));
    }
    paths.retain(|path| !path.starts_with(&project.workspace.root));
    paths
}

/// Equal keys give equal findings at the merge base `commit`, for these mutants.
pub fn of_base(of_verdicts: &str, commit: &str, candidates: &[&Candidate]) -> Result<String> {
    let ids: Vec<_> = candidates.iter().map(|it| &it.mutant.id).collect();
    Ok(blake3::hash(&serde_json::to_vec(&(of_verdicts, commit, ids))?).to_string())
}

/// Equal in the shards of one run, whichever machines they run on.
pub fn of_shards(project: &Project, snapshot: &Snapshot, ids: &[String]) -> String {
    let settings = &project.settings;
    let commit = project.git.as_ref().map(|git| &git.head);
    let run = serde_json::json!([
        env!("CARGO_PKG_VERSION"),
        settings.bearing_on_verdicts(),
        settings.options.min_score,
        commit,
        ids
    ]);
    Hasher::new()
        .update(snapshot.code_digest.as_bytes())
        .update(run.to_string().as_bytes())
        .finalize()
        .to_hex()[..32]
        .into()
}
