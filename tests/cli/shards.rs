//! `--shard` and `nsmut merge`.

use crate::project::*;

#[test]
fn shards_are_balanced_and_hold_each_mutant_once() {
    let project = Project::with(&[]);
    let shards = ["0/3", "1/3", "2/3"].map(|part| project.list(&format!("--shard {part}")));
    assert_eq!(shards.each_ref().map(Vec::len), [2, 1, 1]);
    let (mut dealt, mut all) = (shards.concat(), project.list(""));
    dealt.sort();
    all.sort();
    assert_eq!(dealt, all);
    let gitlab = "CI_NODE_INDEX=2 CI_NODE_TOTAL=3 nsmut list --shard auto";
    project.sh(gitlab).exits(0).prints(&shards[1][0]);
    assert!(project.run("--shard 4/5", 0).mutants().is_empty());
}

#[test]
fn shards_from_different_checkouts_add_up_to_the_whole_run() {
    let project = Project::with(&[]).committed();
    project.sh("nsmut run --shard 0/2 -o ../0").exits(2);
    project.sh("git clone -q . ../clone; cd ../clone; nsmut run --shard 1/2 -o ../1").exits(2);
    project.sh("cd ..; nsmut merge -o all 1 0").exits(2);
    let (merged, whole) = (project.report("../all"), project.run("", 2));
    for field in ["mutants", "summary", "tests", "complete", "shard", "planned"] {
        assert_eq!(merged.0[field], whole.0[field], "{field}");
    }
    let id = whole.id(ALWAYS_EVEN);
    project.sh(&format!("cd ..; nsmut show -o all {id}")).exits(0).prints("assertion failed");
    assert_eq!(project.list("-o ../all --only-missed"), OLD_MISSES);

    let merge = |shards: &str| project.sh(&format!("cd ..; nsmut merge -o no {shards}")).exits(1);
    merge("0").complains("shard 1/2 is missing");
    merge("0 1 0").complains("repeated");
    merge("0 absent").complains("absent holds no finished run");
    merge("p/target/nsmut").complains("holds no shard");
    project.edit("../1/report.json", "\"complete\":true", "\"complete\":false");
    merge("0 1").complains("1 holds an unfinished shard");
    project.edit("tests/it.rs", "(3)", "(5)");
    project.sh("nsmut run --shard 1/2 -o ../1").exits(2);
    merge("0 1").complains("foreign");
}
