#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every assertion of tests/lib.sh can fail.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

declare -A BODY=(
	[holds]='run echo hi; expect_status 0; expect_line h; expect_not false'
	[skipped]='skip no such thing'
	[status]='run false; expect_status 0'
	[line]='run echo hi; expect_line ho'
	[no_line]='run echo hi; expect_no_line hi'
	[no_file]='expect_no_line hi /nonexistent'
	[count]='run seq 3; expect_count 2 .'
	[command]='expect false'
	[negation]='expect_not true'
	[misspelt]='expect_not no-such-command'
	[pipeline]='expect true; true | expect false; true'
	[deadline]='TEST_DEADLINE=1; spawn log sleep 60; await_line never'
	[spawned]='spawn log false; await_exit; expect_status 0'
	[empty]='true'
	[early]='expect true; exit 0'
)

inner() {
	run env ONLY= bash -c "source tests/lib.sh; t() { $1; }; run_tests t"
}

passes() {
	inner "${BODY[$1]}"
	expect_status 0
	expect_line "^ok 1 t\$"
}

skips() {
	inner "${BODY[skipped]}"
	expect_line '^ok 1 t # SKIP$'
}

fails() {
	inner "${BODY[$1]}"
	expect_status 1
	expect_line '^not ok 1 t$'
}

# The guest's tests set the NIC up, and do not put it back.
leaves_a_real_nic_alone() {
	run env NETIF=lo ONLY=^none bash "$1"
	expect_status 4
	expect_line '^1\.\.0 # SKIP .*make guest'
}

run_tests "passes holds" skips \
	"leaves_a_real_nic_alone tests/"{net/devmem,shell/guest}_test.sh \
	"leaves_a_real_nic_alone tests/nic/"{control,faults}_test.sh \
	"fails "{status,line,no_line,no_file,count,command,negation} \
	"fails "{misspelt,pipeline,deadline,spawned,empty,early}
