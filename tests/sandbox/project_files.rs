//! A test finds the project's files as `cargo test` would show them.

use crate::project::{Project, said};
use crate::rig::{text, write};
use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, UNIX_EPOCH};

const LIBRARY: &str = r#"
mod generated;
pub fn yes() -> bool { true }
#[test]
fn files() {
    use std::{fs, os::unix::fs::MetadataExt};
    let (text, about) = (|it| fs::read_to_string(it).unwrap(), |it| fs::metadata(it).unwrap());
    assert_eq!([about("keys").mode(), about("local").mode()], [0o40700, 0o40750]);
    assert_eq!(about("Cargo.toml").mode(), 0o100444);
    let time: i64 = text("keys/time").parse().unwrap();
    assert_eq!(["keys", "keys/time", "local/notes"].map(|it| about(it).mtime()), [time; 3]);
    assert_eq!(generated::VALUE, time);
    assert_eq!(text("corpus/sample"), "linked");
    assert!(fs::metadata("config/token").is_err());
    assert_eq!(env!("FROM_CONFIG"), "set");
    fs::write("local/notes", "changed").unwrap();
    fs::remove_dir_all("local").unwrap();
    fs::rename("keys/time", "target/time").unwrap();
    assert!(yes());
}"#;

#[test]
fn modes_times_links_and_ignored_files_are_as_in_the_project() {
    let project = Project::new(&[
        (".gitignore", "local\ngenerated.rs\n.cargo\ntarget"),
        (".cargo/config.toml", "[env]\nFROM_CONFIG = 'set'"),
        ("src/lib.rs", LIBRARY),
        ("local/notes", "unique notes"),
    ]);
    let (root, outside) = (&project.root, project.outside.path());
    write(outside.join("data/sample"), "linked");
    write(outside.join(".config/token"), "");
    symlink("../data", root.join("corpus")).unwrap();
    symlink("../.config", root.join("config")).unwrap();
    // The second round's files are older than the first one's build.
    for time in [2000, 1000] {
        write(root.join("keys/time"), &time.to_string());
        write(root.join("src/generated.rs"), &format!("pub const VALUE: i64 = {time};"));
        for name in ["keys/time", "keys", "local/notes", "src/generated.rs"] {
            let file = File::open(root.join(name)).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(time)).unwrap();
        }
        for (name, mode) in [("keys", 0o700), ("local", 0o750), ("Cargo.toml", 0o444)] {
            fs::set_permissions(root.join(name), PermissionsExt::from_mode(mode)).unwrap();
        }
        let output = project.nsmut(&["run", "--mutators=classic"]).output().unwrap();
        let said = said(&output);
        assert!(output.status.success() && said.contains("1 killed"), "{said}");
        assert!(said.contains(&format!("hides: {}", text(root.join("config/token")))), "{said}");
    }
    let search = project.command(&["grep", "-rl", "unique notes", "target"]).output().unwrap();
    assert_eq!(said(&search), "");
}

#[test]
#[ignore = "needs root"]
fn as_root_tests_read_an_ignored_file_of_another_user() {
    let library = r#"pub fn has() -> bool { std::fs::read("local").is_ok() } #[test] fn t() { assert!(has()) }"#;
    let project = Project::new(&[(".gitignore", "local"), ("local", ""), ("src/lib.rs", library)]);
    fs::set_permissions(project.root.join("local"), PermissionsExt::from_mode(0o600)).unwrap();
    std::os::unix::fs::chown(project.root.join("local"), Some(54321), Some(54321)).unwrap();
    let mutants = project.run(project.nsmut(&["run", "--mutators=classic", "-F", "with false"]));
    assert_eq!(mutants[0]["verdict"], "killed");
}
