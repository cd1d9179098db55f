# Sourced by the scripts that try the recipes. Puts a fresh nsmut on PATH, and enters a git
# repository, removed at exit, whose crate has old misses and whose `origin/main` is its HEAD.
# shellcheck shell=bash

root=$PWD
cargo build --quiet --bin nsmut
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
install -D "${CARGO_TARGET_DIR:-target}/debug/nsmut" "$scratch/bin/nsmut"
PATH=$scratch/bin:$PATH
unset CARGO_TARGET_DIR
export GIT_CONFIG_GLOBAL=$scratch/gitconfig
git config --global user.name nsmut
git config --global user.email nsmut@example.com
git config --global init.defaultBranch main

cargo new --quiet --lib --vcs git "$scratch/shop"
cd "$scratch/shop" || exit
cat >src/lib.rs <<'RUST'
pub fn total(price: u32, count: u32) -> u32 {
    price * count + 5
}

pub fn is_bulk(count: u32) -> bool {
    count > 9
}

#[test]
fn totals() {
    assert_eq!(total(3, 4), 17);
    assert!(is_bulk(20));
}
RUST
cargo generate-lockfile --quiet --offline
git add . && git commit --quiet --message 'Open the shop'
git branch --move main
git init --quiet --bare "$scratch/origin.git"
git remote add origin "$scratch/origin.git"
git push --quiet origin main

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect STATUS COMMAND...
expect() {
    local status=0
    "${@:2}" >"$scratch/log" 2>&1 || status=$?
    [ "$status" = "$1" ] || { cat "$scratch/log" >&2; fail "${*:2}: status $status, not $1"; }
}

verdicts() {
    jq --compact-output '[.complete, (.mutants[] | [.id, .verdict])]' "$1"
}

# Shards must add up to exactly the run of one machine.
expect_whole_run() {
    [ -d "$scratch/whole" ] || expect 2 nsmut run -o "$scratch/whole"
    [ "$(verdicts "$1")" = "$(verdicts "$scratch/whole/report.json")" ] || fail "$1 is not the whole run"
}
