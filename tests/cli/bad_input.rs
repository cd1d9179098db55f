//! Each refusal has its exit status, names its cause and says what to do.

use crate::project::*;

#[test]
fn wrong_usage_and_config_are_1() {
    let mut transcript = String::new();
    for script in [
        "nsmut run --sicne main",
        "nsmut run --shard 2/2",
        "nsmut run --memory 12",
        "nsmut run -F 'replace ('",
        "nsmut run -f 'src/[a'",
        "nsmut run --mutators clasic",
        "nsmut run -p subjcet",
        "nsmut run --mutant ffffff",
        "nsmut run -o .",
        "nsmut run -o Cargo.toml",
        "mkdir -p docs/build; nsmut run -o docs",
        "nsmut run -d absent",
        "nsmut run --config absent.toml",
        "nsmut run --known-misses Cargo.toml",
        "echo '{\"format\":2}' > later.json; nsmut run --known-misses later.json",
        "rm Cargo.toml; nsmut run",
        "echo 'min_score = 80' >> nsmut.toml; nsmut run",
        "echo 'timeout = \"long\"' >> nsmut.toml; nsmut run",
        "echo 'file = [' >> nsmut.toml; nsmut run",
        "echo 'sandbox.read = [\"absent\"]' >> nsmut.toml; nsmut run",
        "mkdir .cargo; echo 'exclude_re = 1' > .cargo/mutants.toml; nsmut run",
    ] {
        let said = Project::with(&[]).sh(script).exits(1);
        // The families grow, and have tests of their own.
        let message = said.err.split("; the families are").next().unwrap().trim_end();
        transcript += &format!("$ {script}\n{message}\n\n");
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn source_that_does_not_parse_or_is_absurd_is_named() {
    let deep = format!("fn f() -> u8 {{ {}1{} }}", "(".repeat(20_000), ")".repeat(20_000));
    for source in ["fn f( {", &deep] {
        let project = Project::with(&[("src/lib.rs", source)]);
        project.sh("nsmut run").exits(1).complains("src/lib.rs").complains("help:");
    }
}

#[test]
fn a_project_that_fails_unmutated_is_4() {
    let project = Project::with(&[("src/lib.rs", &LIBRARY.replace("(2)", "(two)"))]);
    project.sh("nsmut run").exits(4).complains("cannot find value `two`");
    assert_eq!(project.report("target/nsmut").0["complete"], false);

    project.write("src/lib.rs", LIBRARY);
    let fetch = "#[test]\nfn fetches() {\n    std::net::TcpStream::connect(\"192.0.2.7:8080\").unwrap();\n}\n";
    project.append("tests/it.rs", fetch);
    // Even without the sandbox the address then leads nowhere.
    let said = project.sh("unshare -rn nsmut run").exits(4);
    said.complains("subject/it fetches").complains("192.0.2.7:8080").complains("[[service]]");
    project
        .sh("unshare -rn nsmut run --skip-failing-tests -F is_even")
        .exits(0)
        .complains("fetches");
}

#[test]
fn nothing_to_test_is_7() {
    let project = Project::with(&[]);
    project.sh("nsmut run -f absent.rs").exits(7).complains("no mutant to test");
    project.append("src/lib.rs", "pub struct It;\npub fn it() -> It {\n    It\n}\n");
    assert_eq!(project.run("-F Default", 7).0["summary"]["unviable"], 1);
}

#[test]
fn no_sandbox_is_69() {
    let confined = "unshare -r sh -ec 'echo 0 > /proc/sys/user/max_user_namespaces; nsmut run'";
    Project::with(&[]).sh(confined).exits(69).complains("user.max_user_namespaces");
}

#[test]
fn a_refused_run_leaves_the_last_report() {
    let project = Project::with(&[]);
    let before = project.run("", 2);
    assert_eq!(project.run("-F '('", 1).0, before.0);
}
