# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The wrapper that stands in for ncdevmem.

# Through a link, as when it takes ncdevmem's place.
spawn_ncdevmem() {
	ln -s "$SUITE/ncdevmem.sh" "$SCRATCH/ncdevmem"
	# shellcheck disable=SC2016
	spawn stderr sh -c 'exec "$@" >"$0"' "$SCRATCH/stdout" \
		"$SCRATCH/ncdevmem" -lf "$NETIF" -p 5555 "$@"
	await_line 'listening on'
}

ncdevmem_receives() {
	customise_nic
	spawn_ncdevmem -s "$LOCAL_V6" -c "$REMOTE_V6" -L
	expect_line 'src-port 5555 .* queue 15$'
	expect ip netns exec "$REMOTE_ARGS" socat -u - \
		"TCP6:[$LOCAL_V6]:5555,bind=[$REMOTE_V6]:5555" <<<hello
	await_exit
	expect_status 0
	expect_eq "$(<"$SCRATCH/stdout")" hello
	expect_nic_unchanged
}

ncdevmem_restores_when_ended() {
	customise_nic
	spawn_ncdevmem -s "$LOCAL_V4" -t 4 -q 2
	expect_line 'queue 4$'
	kill "$PID"
	await_exit
	expect_status 1
	expect group_is_gone
	expect_nic_unchanged
}

ncdevmem_tests_the_binding() {
	customise_nic
	run ./ncdevmem.sh -f "$NETIF"
	expect_status 0
	expect_line 'tcp-data-split auto$'
	expect_line 'ethtool -L '
	expect_no_line 'another reason|cannot try'
	expect_nic_unchanged
	# With -n, the split stays off and the bind is refused.
	run ./ncdevmem.sh -f "$NETIF" -n
	expect_status 1
	expect_no_line '^# ethtool'
}

upstream_devmem_py_passes() {
	local upstream=$KDIR/tools/testing/selftests/drivers/net/hw

	[[ $(uname -r) != 6.12* ]] || skip "6.12 cannot send from a dma-buf"
	fresh_nic
	remember_nic
	# The test looks for ncdevmem beside itself.
	expect cp "$upstream"/devmem*.py "$SCRATCH"
	expect ln -s "$upstream/lib" "$SCRATCH"
	expect ln -s "$SUITE/ncdevmem.sh" "$SCRATCH/ncdevmem"
	run python3 -B "$SCRATCH/devmem.py"
	expect_line '^# Totals: pass:5 fail:0 xfail:0 xpass:0 skip:0 error:0$'
	expect_nic_unchanged
}
