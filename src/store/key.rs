//! When two runs are the same run.

use crate::cargo::Builder;
use crate::plan::Candidate;
use crate::project::Project;
use crate::sandbox::{Env, Spec};
use crate::snapshot::{Snapshot, stamp};
use anyhow::Result;
use blake3::Hasher;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use walkdir::WalkDir;

/// Equal keys give equal verdicts: it covers all that a build or a test can see of the project.
pub fn of_verdicts(project: &Project, spec: &Spec, builder: &Builder) -> Result<String> {
    let mut hasher = Hasher::new();
    hasher.update(of_settings(project, spec)?.as_bytes());
    hasher.update(builder.source.snapshot.digest.as_bytes());
    // A build script or a test may ask git for the commit.
    let commit = project.git.as_ref().map(|git| &git.head);
    hasher.update(&serde_json::to_vec(&(&builder.command.packages, commit))?);
    for path in named_outside(project, spec, &builder.command.env) {
        hasher.update(stamp(&path).as_bytes());
    }
    Ok(hasher.finalize().to_string())
}

/// Covers what bears on verdicts and shows in no footprint.
pub fn of_settings(project: &Project, spec: &Spec) -> Result<String> {
    let (mut hasher, env) = (Hasher::new(), project.environment(spec));
    hasher.update(project.toolchain.version()?.as_bytes());
    // The two names of the program differ in their bytes, and are installed side by side.
    let twin = spec.program.with_file_name("nsmut");
    let has_twin = spec.program.ends_with("cargo-nsmut") && twin.exists();
    hasher.update_reader(File::open(if has_twin { &twin } else { &spec.program })?)?;
    let settings = project.settings.bearing_on_verdicts();
    hasher.update(&serde_json::to_vec(&(settings, &env, &project.workspace.manifest))?);
    for config in project.cargo_config.paths() {
        hasher.update(&std::fs::read(config)?);
    }
    // A test finds these in its home.
    let seeds = spec.seeds.iter().flat_map(|(_, it)| WalkDir::new(it).sort_by_file_name());
    for file in seeds.flatten() {
        let (mode, link) = (file.metadata()?.mode() & 0o700, file.path().read_link().ok());
        hasher.update(format!("{:?}", (file.path(), mode, link)).as_bytes());
        if let Some(Ok(opened)) = file.path().is_file().then(|| File::open(file.path())) {
            hasher.update_reader(opened)?;
        }
    }
    // What a service reads is not traced.
    for path in named_outside(project, spec, &env).iter().filter(|_| !spec.services.is_empty()) {
        hasher.update(stamp(path).as_bytes());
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
