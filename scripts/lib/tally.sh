# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Add up the TAP of many programs.

PASSED=0
FAILED=0
SKIPPED=0
FAILING=()

# tally NAME LOG STATUS [SECONDS]
tally() {
	local passed failed skipped why result=ok

	read -r passed failed skipped why < <(
		awk -v status="$3" -f "$REPO/scripts/tally.awk" "$2")
	PASSED=$((PASSED + passed))
	FAILED=$((FAILED + failed))
	SKIPPED=$((SKIPPED + skipped))
	if [ "$failed" -gt 0 ]; then
		result=FAILED
		FAILING+=("$1${why:+: $why}")
	elif [ "$passed" -eq 0 ]; then
		result=skip
	fi
	printf '%-6s %s (%d passed, %d failed, %d skipped%s)\n' "$result" "$1" \
		"$passed" "$failed" "$skipped" "${4:+, $4 s}"
}

tally_finish() {
	[ "$FAILED" -eq 0 ] || printf 'failed: %s\n' "${FAILING[@]}"
	echo "$PASSED passed, $FAILED failed, $SKIPPED skipped"
	[ "$FAILED" -eq 0 ]
}
