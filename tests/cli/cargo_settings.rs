//! Cargo's settings and flags.

mod feature_sets;

use crate::project::Project;

const ONE: &str = "-F 'is_even.*true'";

#[test]
fn the_projects_wrappers_and_compiler_run_and_only_in_the_sandbox() {
    let config = "[build]\nrustc = './compiler'\nrustc-wrapper = './outer'\nrustc-workspace-wrapper = './inner'\n";
    let test =
        "#[cfg(all(compiler, outer, inner))] #[test] fn odd() { assert!(!subject::is_even(3)) }";
    let project = Project::with(&[(".cargo/config.toml", config), ("tests/it.rs", test)]);
    for (name, program) in [("compiler", "rustc"), ("outer", ""), ("inner", "")] {
        let trace = project.root.join("ran");
        project.write(
            name,
            &format!(
                "#!/bin/sh\n[ -e /nsmut ] || touch {trace:?}\nexec {program} \"$@\" --cfg {name}\n"
            ),
        );
    }
    project.sh("chmod +x compiler outer inner").exits(0);
    assert_eq!(project.run(ONE, 0).mutants()[0]["engine"], "switch");
    assert!(!project.root.join("ran").exists());
}

#[test]
fn flags_may_repeat_options_and_a_runner_may_come_from_an_argument() {
    let test = "#[test] fn odd() { assert!(!subject::is_even(env!(\"N\").parse().unwrap())); \
                std::env::var(\"RUNNER\").unwrap(); }";
    let project = Project::with(&[("tests/it.rs", test)]);
    let script = format!(
        r#"host=$(rustc --print host-tuple); cargo generate-lockfile -q
        RUSTC_WRAPPER=/nowhere/sccache nsmut run {ONE} --profile release -C -r --locked -C --locked \
          -C --message-format -C short -C --target -C $host -C --target=$host -C --config -C 'env.N="3"' \
          -C "--config=target.$host.runner=['env', 'RUNNER=1']" -C '--config=build.build-dir="elsewhere"'"#
    );
    project.sh(&script).exits(0);
    project
        .sh("nsmut run -C --target=a -C --target=b")
        .exits(1)
        .complains("set to build for a and b");
}

#[test]
fn a_failed_build_blames_the_sandbox_only_for_what_it_withheld() {
    let project = Project::with(&[("build.rs", "fn main() { panic!(\"no luck\") }")]);
    let said = project.sh("nsmut run --engine rebuild").exits(4).complains("no luck");
    assert!(!said.err.contains("sandbox"), "{}", said.err);

    project.write("../outside.txt", "");
    project.write("build.rs", "fn main() { std::fs::read(\"../outside.txt\").unwrap(); }");
    let said = project.sh("nsmut run --engine rebuild").exits(4);
    said.complains("outside.txt, which the sandbox withholds").complains("`read`");
}

#[test]
fn rebuilds_are_incremental_whatever_ci_sets() {
    let project = Project::with(&[]);
    project.sh(&format!("CI=true CARGO_INCREMENTAL=0 nsmut run --engine rebuild {ONE}")).exits(0);
    project.sh("find target/nsmut -name dep-graph.bin").prints("nsmut-incremental/subject-");
}

#[test]
fn the_output_folder_does_not_grow_with_the_builds_that_it_has_seen() {
    let project = Project::with(&[]);
    let script = format!(
        "for flag in a b c d; do
            RUSTFLAGS=--cfg=$flag nsmut run --engine rebuild {ONE} >&2; du -sk target/nsmut | cut -f1
        done"
    );
    let said = project.sh(&script).exits(0);
    let sizes: Vec<u64> = said.out.lines().map(|line| line.parse().unwrap()).collect();
    assert!(sizes[3] < sizes[0] * 5 / 2, "{sizes:?}");
    assert!(!project.root.join("target/nsmut/build/worker-0").exists());
}
