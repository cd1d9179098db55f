# shellcheck shell=bash
# Sourced by scripts that work on published crates: enters a scratch folder that goes away on exit.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Puts NAME@VERSION into the folder NAME-VERSION.
unpack() {
    cargo info -q "$1" >/dev/null
    local archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"${1/@/-}.crate")
    tar -xzf "${archives[0]}"
}
