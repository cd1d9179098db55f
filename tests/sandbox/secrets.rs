//! No secret is in what nsmut prints or leaves.

use crate::project::{Project, said};
use crate::rig::{self, Rig};
use nsmut::sandbox::{Job, Service, Services};
use std::fs;
use walkdir::WalkDir;

const TOKEN: &str = "madeup-q7Zx81LmW40rTb";

impl Project {
    fn with_dotenv(files: &[(&str, &str)]) -> Project {
        let dotenv = format!("API_TOKEN={TOKEN}\n");
        Project::new(
            &[&[(".gitignore", ".env\nlocal*\ntarget"), (".env", &dotenv)], files].concat(),
        )
    }

    /// What nsmut prints. Fails if any part of the token is there, or in a file that it leaves.
    #[track_caller]
    fn tells_no_secret(&self, arguments: &[&str]) -> String {
        let said = said(&self.nsmut(arguments).output().unwrap());
        let files = WalkDir::new(self.root.join("target")).into_iter().flatten();
        let files = files.filter_map(|it| Some((fs::read(it.path()).ok()?, it.into_path())));
        for (bytes, name) in files.chain([(said.clone().into(), "output".into())]) {
            assert!(memchr::memmem::find(&bytes, b"q7Zx81").is_none(), "{name:?}\n{said}");
        }
        said
    }
}

#[test]
fn a_secret_that_a_failing_test_prints_is_in_no_output() {
    let library = r#"pub fn yes() -> bool { true }
        #[test] fn t() {
            assert!(std::env::var("SIGNING_KEY").is_err());
            assert!(yes(), "{} {}", std::fs::read_to_string(".env").unwrap(), 1)
        }"#;
    let key = "{\"private_key\": \"other-q7Zx81-key\"}";
    let project = Project::with_dotenv(&[("src/lib.rs", library), ("local/creds.json", key)]);
    project.tells_no_secret(&["run", "--mutators=classic"]);
    let report = fs::read(project.root.join("target/nsmut/report.json")).unwrap();
    let mutant = &serde_json::from_slice::<serde_json::Value>(&report).unwrap()["mutants"][0];
    assert!(mutant["evidence"].as_str().unwrap().contains("API_TOKEN=[secret]"), "{mutant}");
    assert!(project.root.join("target/nsmut/build/source").exists(), "the build is kept");
    for arguments in
        [&["replay", mutant["id"].as_str().unwrap()][..], &["exec", "--", "cat", ".env"]]
    {
        assert!(project.tells_no_secret(arguments).contains("API_TOKEN=[secret]"));
    }

    let mut command = project.nsmut(&["run", "--fresh", "--mutators=classic"]);
    let said = said(&command.env("SIGNING_KEY", "madeup").output().unwrap());
    assert!(said.contains("withholds: SIGNING_KEY (src/lib.rs)"), "{said}");
}

#[test]
fn a_build_that_holds_a_secret_is_not_kept() {
    let library = r#"pub fn size() -> usize { include_str!("../.env").len() }
        #[test] fn t() { assert!(size() > 1) }"#;
    let project = Project::with_dotenv(&[("src/lib.rs", library)]);
    let said = project.tells_no_secret(&["run", "--mutators=classic"]);
    assert!(said.contains("the build will not be kept") && said.contains("2 killed"), "{said}");

    let script = r#"fn main() { panic!("{}", std::fs::read_to_string(".env").unwrap()) }"#;
    let error = r#"pub fn yes() -> bool { true } compile_error!(include_str!("../.env"));"#;
    for file in [("src/lib.rs", error), ("build.rs", script)] {
        rig::write(project.root.join(file.0), file.1);
        assert!(project.tells_no_secret(&["run"]).contains("API_TOKEN=[secret]"));
    }
}

#[test]
fn an_ignored_source_file_with_a_secret_is_not_mutated() {
    let local = format!("pub fn token() -> String {{ let token = \"{TOKEN}\"; token.into() }}");
    let library =
        "mod local; pub fn size() -> usize { local::token().len() } #[test] fn t() { size(); }";
    let project = Project::with_dotenv(&[("src/lib.rs", library), ("src/local.rs", &local)]);
    for command in ["list", "run"] {
        let said = project.tells_no_secret(&[command]);
        assert!(said.contains("it holds a secret") && said.contains("replace size"), "{said}");
    }
}

#[test]
fn cut_output_and_a_services_last_words_are_redacted() {
    let mut rig = Rig::with(|spec, _| {
        spec.secrets.gather(&[("TOKEN".into(), TOKEN.into())].into(), &[], &[]);
        let command = ["sh", "-c", &format!("echo {TOKEN}; exit 1")].map(String::from).into();
        let ready = Some("output:never".into());
        spec.services = vec![Service { name: "db".into(), command, prepare: vec![], ready }];
    });
    let outcome = rig.run(&Job { keep_bytes: 10, ..rig.shell(&format!("printf {TOKEN}")) });
    assert_eq!(outcome.stdout, "[secret]\n[11 bytes left out]\n[secret]");
    let started = rig.restart();
    assert!(
        matches!(&started, Services::Failed { output, .. } if output == "[secret]\n"),
        "{started:?}"
    );
}
