#!/bin/sh
# Runs Go tests in Portent's order. Arguments go to `go test`; with -failfast the first batch that fails is the last.
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
failfast=
for argument; do
    [ "$argument" != -failfast ] || failfast=yes
done

run() {
    [ -z "$failfast" ] || [ ! -e "$scratch/failed" ] || return 0
    { go test "$@" || : >"$scratch/failed"; } | tee "$scratch/output"
    if grep -q '\[no tests to run\]' "$scratch/output"; then
        echo "portent: the list of tests is stale: a batch matched no test. List and order them again." >&2
        : >"$scratch/failed"
    fi
}

finish() {
    [ ! -e "$scratch/failed" ]
}

