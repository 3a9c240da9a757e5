# shellcheck shell=bash
# Sourced by the tests of installation: a user's project, as the manual gives it.
source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shown LANGUAGE: that block of the page on installing.
shown() {
    awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$source/docs/installing.md"
}

# new_project FOLDER
new_project() {
    mkdir -p "$1/subprojects"
    cp "$source/examples/fit_curve.c" "$1/program.c"
    shown cmake >"$1/CMakeLists.txt"
    shown meson >"$1/meson.build"
}

# fits PROGRAM: it prints b of y = a exp(b x), as an independent computation has it.
fits() {
    "$@" | grep -F -e -0.505303
}
