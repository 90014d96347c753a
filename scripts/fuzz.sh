#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: [FUZZ_SECONDS=N] [TESTS=REGEX] fuzz.sh
# Runs each fuzzer whose path matches for N seconds (default 600), from its
# seeds, and prints TAP. What it finds is kept in build/fuzz/findings/.
# Example: make fuzz TESTS=frags FUZZ_SECONDS=30

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
help_if_asked "$@"
refuse_arguments "$@"

fuzz() {
	local corpus=$BUILD/fuzz/$1.corpus log=$BUILD/fuzz/$1.log seeds=()

	mkdir -p "$corpus" "$BUILD/fuzz/findings"
	[ ! -d "$1.corpus" ] || seeds=("$1.corpus")
	if "$BUILD/fuzz/$1" -max_total_time="$seconds" -timeout=30 \
		-close_fd_mask=3 "$corpus" "${seeds[@]}" \
		-artifact_prefix="$BUILD/fuzz/findings/${1##*/}-" >"$log" 2>&1
	then
		grep '^Done [0-9]* runs' "$log"
	else
		tail -n 80 "$log"
		return 1
	fi
}

seconds=${FUZZ_SECONDS:-600}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "FUZZ_SECONDS takes a number above 0"
find_kdir
mapfile -t fuzzers < <(suite_list FUZZERS | grep -E -- "${TESTS:-.}")
[ ${#fuzzers[@]} -gt 0 ] || die "no fuzzer matches '${TESTS-}'"
fuzzers=("${fuzzers[@]%.c}")
quietly "$REPO/scripts/build.sh" fuzz "${fuzzers[@]}"

cd "$SUITE"
tap_each fuzz "${fuzzers[@]}"
