#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: [TESTS=REGEX] [V=1] check.sh [--slow]
# Runs the linters and every test that this machine can run, or with --slow the
# tests that take minutes. TESTS picks programs by the names that are printed,
# and V=1 shows all of their output. Logs are kept in build/check/.
# Example: make check TESTS='^asan/.*pattern'

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/tally.sh
. "$REPO/scripts/lib/tally.sh"
help_if_asked "$@"
[ "$*" = --slow ] || refuse_arguments "$@"

# chosen GROUP: pass on those paths for which TESTS matches GROUP/PATH.
chosen() {
	sed "s|^|$1/|" | { grep -E -- "${TESTS:-.}" || true; } | cut -d/ -f2-
}

# build FLAVOUR TARGET...: a build that fails is a test that fails.
build() {
	quietly "$REPO/scripts/build.sh" "$@" && return
	tally "build/$1" /dev/null 2
	return 1
}

# run NAME COMMAND...
run() {
	local log=$logs/${1//\//-}.log status=0 start=$SECONDS failed=$FAILED

	timeout --foreground --kill-after=30 "$limit" "${@:2}" </dev/null \
		>"$log" 2>&1 || status=$?
	tally "$1" "$log" "$status" $((SECONDS - start))
	if [ "$FAILED" -gt "$failed" ] || [ -n "${V-}" ]; then
		sed 's/^/    /' "$log"
	else
		sed -n 's/^ok .*# *SKIP/    &/p' "$log"
	fi
}

# run_one NAME COMMAND...: if TESTS picks it.
run_one() {
	if grep -qE -- "${TESTS:-.}" <<<"$1"; then
		run "$@"
	fi
}

# run_units FLAVOUR OUTPUT [EMULATOR...]
run_units() {
	local test tests

	mapfile -t tests < <(suite_list UNIT_TESTS | chosen "$1")
	[ ${#tests[@]} -gt 0 ] || return 0
	build "$1" ncdevmem_gpu test_builds "${tests[@]%.c}" || return 0
	for test in "${tests[@]%.c}"; do
		run "$1/$test" env BUILD="$2" NCDEVMEM_GPU="$2/ncdevmem_gpu" \
			"${@:3}" "$2/$test"
	done
}

# run_scripts GROUP: the scripts named on stdin.
run_scripts() {
	local test tests

	mapfile -t tests < <(chosen "$1")
	[ ${#tests[@]} -gt 0 ] || return 0
	need ip:iproute2 ps:procps jq strace
	build plain ncdevmem_gpu test_builds || return 0
	for test in "${tests[@]}"; do
		run "$1/$test" bash "$test"
	done
}

# run_own GROUP SCRIPT...: tests that need the scripts in this folder.
run_own() {
	local test

	for test in "${@:2}"; do
		run_one "$1/${test##*/}" bash "$test"
	done
}

# run_guest GROUP KERNEL LIST: a boot for each script, so that none can spoil
# the next, and a dead guest names its cause.
run_guest() {
	local test tests

	mapfile -t tests < <(suite_list "$3" | chosen "$1")
	for test in "${tests[@]}"; do
		run "$1/$test" env KERNEL="$2" "$REPO/scripts/guest.sh" \
			"bash ${test@Q}"
	done
}

need make git
find_kdir
# The tests choose these themselves, and must never reach a user's NIC.
unset FAULT KERNEL NETIF {LOCAL,REMOTE}_V{4,6} REMOTE_{TYPE,ARGS} RESULTS \
	DEVMEM_GPU_OPTS FILES OUT CMD
export REPO BUILD NCDEVMEM_GPU=$BUILD/ncdevmem_gpu
export UBSAN_OPTIONS=print_stacktrace=1
logs=$BUILD/check
mkdir -p "$logs"
cd "$SUITE"

if [ "${1-}" = --slow ]; then
	limit=14400
	need qemu-aarch64:qemu-user
	run_units arm64 "$BUILD/arm64" qemu-aarch64 -L /usr/aarch64-linux-gnu
	run_scripts slow < <(suite_list SLOW_TESTS)
	run_own slow/scripts "$REPO"/scripts/tests/slow/*_test.sh
else
	limit=1200
	run_one lint "$REPO/scripts/lint.sh"
	run_units plain "$BUILD"
	run_units asan "$BUILD/asan"
	run_one fuzz env TESTS= FUZZ_SECONDS=3 "$REPO/scripts/fuzz.sh"
	run_scripts host < <(suite_list HOST_TESTS)
	run_guest guest current GUEST_TESTS
	run_guest lts "lts" GUEST_LTS_TESTS
	run_own scripts "$REPO"/scripts/tests/*_test.sh
fi
[ $((PASSED + FAILED + SKIPPED)) -gt 0 ] || die "no test matches '${TESTS-}'"
tally_finish
