//! Cargo inside the sandbox, and `cargo fetch` outside it.

use crate::rig::{self, Rig, text, write};
use nsmut::sandbox::{Mount, on_host};
use std::fs;

#[test]
fn cargo_tests_a_crate_with_a_registry_dependency() {
    let mut rig = Rig::new();
    let (project, target) = (rig.outside.path().join("crate"), rig.outside.path().join("target"));
    // nsmut depends on memchr too, so Cargo has it already.
    write(
        project.join("Cargo.toml"),
        "[package]\nname = 'a'\nedition = '2021'\n[dependencies]\nmemchr = '2'",
    );
    write(project.join("build.rs"), r#"fn main() { std::fs::write("litter", "").unwrap() }"#);
    let library = "/// ```\n/// assert_eq!(a::find(), Some(1));\n/// ```\n\
        pub fn find() -> Option<usize> { memchr::memchr(b'b', b\"ab\") }\n\
        #[test] fn finds() { assert_eq!(find(), Some(1)) }";
    write(project.join("src/lib.rs"), library);
    fs::create_dir(&target).unwrap();
    rig.view.mounts = vec![
        Mount::Throwaway { at: project.clone(), layers: vec![project.clone()] },
        Mount::Writable { at: project.join("target"), folder: target.clone() },
    ];
    rig.project = project.clone();
    rig.env.remove("CARGO_TARGET_DIR");

    let output = rig.ok("cargo test");
    assert_eq!(output.matches("ok. 1 passed").count(), 2, "{output}");
    assert!(target.join("debug/deps").is_dir());
    for name in ["litter", "Cargo.lock", "target"] {
        assert!(!project.join(name).exists(), "{name}");
    }
}

#[test]
fn a_command_on_the_host_writes_to_the_copy() {
    let outside = rig::scratch();
    let (project, copy) =
        (outside.path().join("project"), outside.path().join("project/target/copy"));
    write(copy.join("file"), "copy");
    write(outside.path().join("host"), " host");
    let script = format!("cat file {}/host > lock", text(&outside));
    let command = ["sh".into(), "-c".into(), script];
    assert!(
        on_host(&rig::spec(), &[(copy.clone(), project.clone())], &project, &command)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(fs::read_to_string(copy.join("lock")).unwrap(), "copy host");
    assert!(!project.join("lock").exists());
}
