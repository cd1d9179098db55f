//! The formats agree with discovery on where a mutant is.

use std::path::Path;
use std::process::Command;

pub fn nsmut(folder: &Path, args: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nsmut"));
    command.args(args).current_dir(folder).env_remove("CARGO_TARGET_DIR").env("NO_COLOR", "1");
    let output = command.output().unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn a_miss_is_placed_right_in_a_file_saved_on_windows_below_the_git_root() {
    let line = "pub fn f(a: bool) -> bool { \"é🦀\".is_empty() || a }";
    let repository = tempfile::tempdir().unwrap();
    let project = repository.path().join("my shop");
    std::fs::create_dir_all(project.join("src")).unwrap();
    let manifest = "[package]\nname = \"shop\"\nedition = \"2024\"\n[lib]\ndoctest = false\n";
    std::fs::write(project.join("Cargo.toml"), manifest).unwrap();
    let source = format!("\u{feff}{line}\r\n#[test]\r\nfn runs() {{ f(true); }}\r\n");
    std::fs::write(project.join("src/lib.rs"), source).unwrap();
    assert!(
        Command::new("git").args(["init", "-q"]).arg(repository.path()).status().unwrap().success()
    );

    let (status, screen) = nsmut(&project, &["run", "--re", "with &&"]);
    assert_eq!(status, Some(2), "{screen}");
    // The crab takes two cells of a terminal, and two UTF-16 units.
    let before = line[..line.find("||").unwrap()].encode_utf16().count();
    assert!(screen.contains(&format!("1 | {line}\n  | {}^^ ", " ".repeat(before))), "{screen}");

    let (_, sarif) = nsmut(&project, &["report", "--format", "sarif"]);
    let sarif: serde_json::Value = serde_json::from_str(&sarif).unwrap();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20shop/src/lib.rs");
    assert_eq!(place["region"]["startColumn"], before + 1);
}
