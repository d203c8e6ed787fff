#!/bin/sh
# Runs every fuzz target for FUZZTIME, FUZZJOBS at a time. Go keeps what fails in the
# package's testdata/fuzz, where the usual tests then run it.
set -u
cd "$(dirname "$0")/.." || exit
git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | sed -E 's|/[^/]*:func | |' |
	xargs -L 1 -P "${FUZZJOBS:-2}" sh -c '
		said=$(go test "./$1" -run "^$" -fuzz "^$2\$" -fuzztime "$0" -parallel 1 2>&1)
		status=$?
		if [ $status = 0 ]; then said=$(echo "$said" | grep "execs:" | tail -n 1); fi
		echo "$1 $2: $said"
		exit $status' "${FUZZTIME:-10m}"
