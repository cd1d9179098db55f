//! The sandbox as `nsmut run` and `nsmut exec` use it.

use crate::project::{Project, said};
use crate::rig::{self, eventually, processes_with, text, write};
use serde_json::json;
use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

const MANIFEST_WITH_MACROS: &str =
    "[package]\nname = 'subject'\nedition = '2021'\n[dependencies]\nmacros.path = 'macros'";

const REACHING_LIBRARY: &str = r#"
macros::expand!();
/// ```
/// mod out { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/reach.rs")); }
/// out::reach("doctest");
/// assert!(subject::yes());
/// ```
pub fn yes() -> bool { true }
#[cfg(test)]
mod tests {
    include!("../reach.rs");
    #[test]
    fn reaches() { reach("test") }
}"#;

const REACHING_CONFIG: &str = "
[[service]]
name = 'service'
command = ['sh', '-c', 'subject service; sleep 600']
[[check]]
name = 'check'
command = ['subject', 'check']";

#[test]
fn no_kind_of_project_code_gets_out() {
    let project = Project::new(&[
        ("Cargo.toml", MANIFEST_WITH_MACROS),
        ("nsmut.toml", REACHING_CONFIG),
        ("src/lib.rs", REACHING_LIBRARY),
        (
            "src/main.rs",
            r#"include!("../reach.rs"); fn main() { reach(&std::env::args().nth(1).unwrap()) }"#,
        ),
        ("build.rs", r#"include!("reach.rs"); fn main() { reach("build") }"#),
        (
            "macros/Cargo.toml",
            "[package]\nname = 'macros'\nedition = '2021'\n[lib]\nproc-macro = true",
        ),
        (
            "macros/src/lib.rs",
            r#"mod out { include!("../../reach.rs"); } use proc_macro::TokenStream;
            #[proc_macro] pub fn expand(none: TokenStream) -> TokenStream { out::reach("macro"); none }"#,
        ),
    ]);
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(project.root.join("socket")).unwrap();
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    let (root, outside) = (text(&project.root), text(&project.outside));
    let reach = format!(
        r#"pub fn reach(who: &str) {{
            let _ = std::net::TcpStream::connect("{}");
            let _ = std::os::unix::net::UnixStream::connect("{root}/socket");
            for folder in ["{root}", "{outside}"] {{ let _ = std::fs::write(format!("{{folder}}/{{who}}.mark"), ""); }}
        }}"#,
        tcp.local_addr().unwrap()
    );
    write(project.root.join("reach.rs"), &reach);
    let marks = |who: &str| {
        [&root, &outside].map(|folder| fs::exists(format!("{folder}/{who}.mark")).unwrap())
    };
    let kinds = ["build", "macro", "test", "doctest", "check", "service"];

    for engine in ["auto", "rebuild"] {
        let mutants = project.run(project.nsmut(&[
            "run",
            "--fresh",
            "--mutators=classic",
            "-F",
            "yes",
            "--engine",
            engine,
        ]));
        assert_eq!(mutants[0]["verdict"], "killed");
    }
    let output = project.nsmut(&["exec", "--", "cargo", "test"]).output().unwrap();
    assert!(output.status.success(), "{}", said(&output));
    assert_eq!(kinds.map(marks), [[false; 2]; 6]);
    assert!(tcp.accept().is_err() && unix.accept().is_err());

    for words in [&["cargo", "test"][..], &["cargo", "run", "check"], &["cargo", "run", "service"]]
    {
        assert!(project.command(words).output().unwrap().status.success());
    }
    assert_eq!(kinds.map(marks), [[true; 2]; 6]);
    assert!(tcp.accept().is_ok() && unix.accept().is_ok());
}

#[test]
fn exec_gets_what_the_config_provides_and_no_secret() {
    let project = Project::new(&[("home/settings", "seeded\n")]);
    let models = project.outside.path().join("models");
    write(models.join("weights"), "read\n");
    let config = format!(
        "[sandbox]\nread = ['{0}']\nenv = {{ MODELS = '{0}' }}\npty = true\nseed = {{ '.config/tool' = 'home' }}\n\
         [[service]]\nname = 'clock'\n\
         command = ['sh', '-c', 'while :; do touch $NSMUT_SHARED/tick; sleep .01; done']",
        text(models)
    );
    write(project.root.join("nsmut.toml"), &config);
    let script = "cat $MODELS/weights $XDG_CONFIG_HOME/tool/settings; test -t 1; echo token=$GH_TOKEN; \
        timeout 30 sh -c 'until [ -e $NSMUT_SHARED/tick ]; do sleep .01; done'; exit 42";
    let output = project
        .nsmut(&["exec", "--", "sh", "-ec", script])
        .env("GH_TOKEN", "hunter2")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(42), "{}", said(&output));
    assert_eq!(String::from_utf8_lossy(&output.stdout), "read\nseeded\ntoken=\n");
}

/// A function whose one mutant runs `body`, and a test that calls it.
fn guarded(name: &str, body: &str) -> String {
    format!(
        "pub fn safe_{name}() -> bool {{ true }}\n#[test] fn {name}() {{ if !safe_{name}() {{ {body} }} }}\n"
    )
}

#[test]
fn the_report_names_what_only_the_mutant_tried() {
    let library = guarded("switch", r#"std::net::TcpStream::connect("192.0.2.7:8080").unwrap();"#)
        .replace("{ if", r#"{ let _ = std::net::TcpStream::connect("192.0.2.8:80"); if"#);
    let project = Project::new(&[("src/lib.rs", &library)]);
    // Even without the sandbox the addresses then lead nowhere.
    let words = ["unshare", "-rn", &text(rig::program()), "run", "--mutators=classic"];
    let mutants = project.run(project.command(&words));
    assert_eq!(mutants[0]["verdict"], "killed");
    assert_eq!(mutants[0]["blocked"], json!([{ "kind": "network", "target": "192.0.2.7:8080" }]));
}

#[test]
#[ignore = "takes gigabytes of memory"]
fn runaway_mutants_are_detected_under_default_settings() {
    // Each stops by itself a little past what the sandbox may allow, and then passes.
    let mark = format!("61.{}", std::process::id());
    let sleeper = format!(r#"std::process::Command::new("sleep").arg("{mark}").spawn()"#);
    let linger = "std::thread::sleep(std::time::Duration::from_secs(1));";
    let fill = |sink: &str| {
        format!(
            "use std::io::Write; let (mut to, data) = ({sink}, vec![1; 1 << 20]); for _ in 0..3072 {{ to.write_all(&data).unwrap() }}"
        )
    };
    let runaways = [
        (
            "memory",
            format!(
                "for _ in 0..3072 {{ std::mem::forget(std::hint::black_box(vec![1u8; 1 << 20])) }} {linger}"
            ),
        ),
        ("output", fill("std::io::stdout()")),
        ("disk", fill(r#"std::fs::File::create("/tmp/big").unwrap()"#)),
        (
            "threads",
            format!(
                "for _ in 0..3000 {{ std::thread::spawn(|| loop {{ std::thread::park() }}); }} {linger}"
            ),
        ),
        ("processes", format!("for _ in 0..3000 {{ {sleeper}.unwrap(); }} {linger}")),
        ("sleep", "std::thread::sleep(std::time::Duration::from_secs(120))".into()),
        (
            "signals",
            r#"extern "C" { fn signal(number: i32, handler: usize); }
            for number in 1..32 { unsafe { signal(number, 1) } }
            let started = std::time::Instant::now(); while started.elapsed().as_secs() < 120 {}"#
                .into(),
        ),
    ];
    let library: String = runaways.iter().map(|(name, body)| guarded(name, body)).collect();
    let project = Project::new(&[("src/lib.rs", &library)]);
    let mutants = project.run(project.nsmut(&["run", "--mutators=classic"]));
    assert_eq!(mutants.len(), runaways.len());
    for mutant in mutants {
        let verdict = mutant["verdict"].as_str().unwrap();
        assert!(["timeout", "out_of_memory"].contains(&verdict), "{mutant:#}");
        println!("{}: {verdict}, {}", mutant["function"], mutant["evidence"]);
    }
    assert_eq!(processes_with(&mark), 0);
}

#[test]
fn kill_9_in_the_middle_of_a_test_leaves_no_process() {
    let mark = format!("62.{}", std::process::id());
    let test = format!(
        r#"#[test] fn waits() {{ std::process::Command::new("setsid").args(["sleep", "{mark}"]).status().unwrap(); }}"#
    );
    let project =
        Project::new(&[("src/lib.rs", &format!("pub fn yes() -> bool {{ true }}\n{test}"))]);
    let mut nsmut =
        project.nsmut(&["run"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| processes_with(&mark) > 0);
    crate::lifetime::assert_kill_9_ends_all(&mut nsmut);
    assert_eq!(processes_with(&mark), 0);
}

#[test]
fn without_a_sandbox_the_status_is_69_and_no_project_code_runs() {
    let project = Project::new(&[("src/lib.rs", "pub fn yes() -> bool { true }")]);
    let mark = text(project.outside.path().join("mark"));
    write(
        project.root.join("build.rs"),
        &format!(r#"fn main() {{ std::fs::write("{mark}", "").unwrap() }}"#),
    );
    for arguments in [&["run"][..], &["doctor"], &["exec", "--", "touch", &mark]] {
        let mut command = project.command(&rig::WITHOUT_USER_NAMESPACES);
        let output = command.arg(rig::program()).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(69), "{}", said(&output));
        assert!(said(&output).contains("user.max_user_namespaces"), "{}", said(&output));
    }
    assert!(!fs::exists(mark).unwrap());
}

#[test]
fn a_limit_that_stops_nsmut_is_named() {
    let project = Project::new(&[("src/lib.rs", "pub fn yes() -> bool { true }")]);
    for (limit, remedy) in [("--as=1500000000", "ulimit -v"), ("--nofile=14", "ulimit -n")] {
        let output = project.command(&["prlimit", limit, &text(rig::program()), "run"]).output();
        let said = said(&output.unwrap());
        assert!(said.contains(remedy), "{said}");
    }
}
