//! Runs nsmut, with each engine, on the small projects in `cases/`, whose right verdicts are known.

use libtest_mimic::{Arguments, Trial};
use nsmut::model::{Engine, Judged, Report, Verdict};
use regex::Regex;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

/// `case.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The right behaviour, in one sentence.
    about: String,
    /// Shell commands, run first in a copy of the folder.
    setup: Option<String>,
    /// A shell command. Where it fails, the case shows as ignored.
    needs: Option<String>,
    /// For the setup and for nsmut.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// The subfolder to run in.
    dir: Option<PathBuf>,
    #[serde(default)]
    args: Vec<String>,
    /// The classic set unless given.
    mutators: Option<String>,
    exit: i32,
    stderr: Option<String>,
    /// How many mutants the report holds, skipped ones aside.
    count: Option<usize>,
    /// Each mutant goes to the first entry whose `name` is found in its own, and each entry gets one.
    #[serde(default)]
    expect: Vec<Expectation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expectation {
    name: String,
    verdict: Vec<Verdict>,
    killed_by: Option<String>,
    evidence: Option<String>,
    /// The engine that `--engine auto` must choose.
    engine: Option<Engine>,
}

fn main() {
    let mut trials = Vec::new();
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let folder = folder.unwrap().path();
        let works = |it| Command::new("sh").args(["-c", it]).output().unwrap().status.success();
        let is_ignored = !read(&folder).needs.as_deref().is_none_or(works);
        for engine in ["auto", "rebuild"] {
            let (name, folder) =
                (folder.file_name().unwrap().display().to_string(), folder.clone());
            trials.push(
                Trial::test(format!("{name}::{engine}"), move || {
                    check(&folder, engine);
                    Ok(())
                })
                .with_ignored_flag(is_ignored),
            );
        }
    }
    trials.sort_by_key(|trial| trial.name().to_owned());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn read(folder: &Path) -> Case {
    toml::from_str(&fs::read_to_string(folder.join("case.toml")).unwrap()).unwrap()
}

fn check(folder: &Path, engine: &str) {
    let case = read(folder);
    let scratch = tempfile::tempdir().unwrap();
    let (project, output) = (scratch.path().join("project"), scratch.path().join("out"));
    assert!(Command::new("cp").arg("-a").args([folder, &project]).status().unwrap().success());
    let setup = in_clean_environment("sh")
        .args(["-ec", case.setup.as_deref().unwrap_or("")])
        .envs(&case.env)
        .current_dir(&project)
        .status();
    assert!(setup.unwrap().success());
    let before = files(&project);

    let mut nsmut = in_clean_environment(env!("CARGO_BIN_EXE_nsmut"));
    nsmut.args([
        "run",
        "--engine",
        engine,
        "--mutators",
        case.mutators.as_deref().unwrap_or("classic"),
        "-o",
    ]);
    let run = nsmut
        .arg(&output)
        .args(&case.args)
        .envs(&case.env)
        .current_dir(project.join(case.dir.clone().unwrap_or_default()))
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&run.stderr);
    let said = format!("{}\n{stderr}{}", case.about, String::from_utf8_lossy(&run.stdout));
    assert_eq!(run.status.code(), Some(case.exit), "{said}");
    assert!(finds(&case.stderr, &stderr), "{said}");
    assert!(before == files(&project), "the project was changed");
    if !case.expect.is_empty() {
        let report: Report =
            serde_json::from_slice(&fs::read(output.join("report.json")).unwrap()).unwrap();
        check_verdicts(&case, &report.mutants, engine == "auto");
    }
}

fn check_verdicts(case: &Case, mutants: &[Judged], is_auto: bool) {
    let mut used = vec![false; case.expect.len()];
    for Judged { mutant, finding } in mutants {
        let about = format!("{}\n{}: {finding:#?}", case.about, mutant.name);
        let Some(at) =
            case.expect.iter().position(|it| Regex::new(&it.name).unwrap().is_match(&mutant.name))
        else {
            assert_eq!(finding.verdict, Verdict::Skipped, "{about}");
            continue;
        };
        let expected = &case.expect[at];
        used[at] = true;
        // A rebuild has no probes.
        let is_blind = finding.engine == Engine::Rebuild && finding.verdict == Verdict::Survived;
        assert!(
            expected.verdict.contains(&finding.verdict)
                || (is_blind && expected.verdict.contains(&Verdict::Unreached)),
            "{about}"
        );
        assert!(finds(&expected.killed_by, &finding.killed_by.join("\n")), "{about}");
        assert!(finds(&expected.evidence, finding.evidence.as_deref().unwrap_or("")), "{about}");
        assert!(
            !is_auto || expected.engine.is_none_or(|engine| engine == finding.engine),
            "{about}"
        );
    }
    let unused = case.expect.iter().zip(used).find(|(_, used)| !used);
    assert_eq!(unused.map(|(it, _)| &it.name), None, "no mutant has this name");
    let count = mutants.iter().filter(|it| it.finding.verdict != Verdict::Skipped).count();
    assert_eq!(count, case.count.unwrap_or(count));
}

fn finds(pattern: &Option<String>, text: &str) -> bool {
    pattern.as_ref().is_none_or(|pattern| Regex::new(pattern).unwrap().is_match(text))
}

fn in_clean_environment(program: &str) -> Command {
    let mut command = Command::new(program);
    let ours =
        Regex::new("^(GIT_|RUST_TEST_|CARGO_TARGET_DIR|LD_LIBRARY_PATH|.*RUSTFLAGS)").unwrap();
    for (name, _) in std::env::vars().filter(|(name, _)| ours.is_match(name)) {
        command.env_remove(name);
    }
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "case")
            .env(format!("GIT_{role}_EMAIL"), "case@example.invalid");
    }
    command.env("GIT_CONFIG_GLOBAL", "/dev/null");
    command
}

fn files(root: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    WalkDir::new(root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}
