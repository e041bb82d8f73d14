# shellcheck shell=bash
# Sourced by the commands in this folder. Moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export PATH="$PWD/.cache/venv/bin:$PWD/.cache/kubernetes/bin:$PATH"
export PYTHONPATH="$PWD/hack"
# Only a default: a build folder that exists keeps its generator.
export CMAKE_GENERATOR=Ninja

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Prints the comment that opens the calling command.
usage() {
    sed -n '2,/^$/s/^# \?//p' "hack/${0##*/}"
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    cmake -S . -B "$@" --log-level=WARNING >/dev/null
}

# build-sanitize/ is built by clang, since only that has libFuzzer.
prepare_sanitized() {
    hack/setup sanitize
    # A build folder keeps the compiler that it began with.
    grep -qs '^CMAKE_C_COMPILER:.*clang' build-sanitize/CMakeCache.txt && return
    rm -rf build-sanitize
    CC=clang configure build-sanitize
}

# build FOLDER [CMAKE OPTION...]: builds, and points the harness at the result.
build() {
    say "Building $1/tranche"
    configure "$@"
    cmake --build "$1" --parallel "$(nproc)"
    export TRANCHE_BINARY="$PWD/$1/tranche"
}
