//! `--in-diff`.

use crate::project::*;

fn changed() -> Project {
    let project =
        Project::of(&[("my crate/Cargo.toml", MANIFEST), ("my crate/src/lib.rs", "mod é;")]);
    project.write("my crate/src/é.rs", LIBRARY);
    project.edit("my crate/src/lib.rs", "mod", "#[path = \"é.rs\"] mod");
    let project = project.committed();
    project.edit("my crate/src/é.rs", "99", "100");
    project
}

const LIST: &str = "-d 'my crate' --mutators classic --in-diff ../change";

#[test]
fn a_diff_may_come_from_either_root_and_be_saved_in_any_way() {
    let project = changed();
    for diff in [
        "git diff",
        "git -C 'my crate' diff --relative",
        "git diff --no-prefix -U0",
        "git -c diff.mnemonicPrefix=true -c core.quotePath=false diff",
        r"printf '\357\273\277'; git diff | sed 's/$/\r/'",
        r"git diff | sed 's/^ $//'",
        "git diff | sed 's/$/  /'",
        "git diff --color=always",
        "git show 'base:my crate/src/é.rs' | diff -u - 'my crate/src/é.rs' || true",
        "git commit -qam edit; git format-patch -1 --stdout",
    ] {
        project.sh(&format!("({diff}) > ../change")).exits(0);
        assert_eq!(project.list(LIST), OLD_MISSES, "{diff}");
    }
}

#[test]
fn an_empty_diff_passes_a_stale_one_is_5_and_an_unreadable_one_is_6() {
    let project = changed();
    let run = |diff: &str| project.sh(&format!("({diff}) > ../change; nsmut run {LIST}"));
    run("true").exits(0);
    run("git diff -R").exits(5).complains("é.rs differs at line 6");
    assert_eq!(project.report("my crate/target/nsmut").0["complete"], false);
    run("echo hello").exits(6).complains("cannot read the diff");
    project.sh("nsmut run -d 'my crate' -D absent").exits(6).complains("absent");
}

#[test]
fn a_combined_diff_is_refused_and_a_binary_one_touches_the_whole_file() {
    let project = changed();
    let merge = "git commit -qam ours; git checkout -qb side base; sed -i s/99/98/ */src/é.rs; \
                 git commit -qam theirs; git merge -q main || git diff > ../change";
    project.sh(merge).exits(0);
    project.sh(&format!("nsmut list {LIST}")).exits(6).complains("combined diff");
    project
        .sh("git reset -q --hard; echo '*.rs -diff' > .gitattributes; git diff base > ../change")
        .exits(0);
    assert_eq!(project.list(LIST).len(), 4);
}
