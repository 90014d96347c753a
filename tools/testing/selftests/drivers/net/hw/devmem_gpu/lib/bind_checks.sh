# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The parts of ncdevmem's self test that change the NIC under the binary.
# Each takes the binary's command line.

check_bind_needs_split() {
	nic_change ethtool -G "$NETIF" tcp-data-split auto
	nic_read_settings || fail "$OUTPUT"
	if [[ ${NIC[split]} == on ]]; then
		note "$NETIF keeps splitting: cannot try a bind without it"
	elif capture "$@"; then
		fail "the queues could be bound without tcp-data-split"
	fi
	nic_change ethtool -G "$NETIF" tcp-data-split on
}

remember_line() {
	LAST_LINE=$LINE
}

check_bound_queues_stay() {
	local kind count=${NIC[rx-queues]}

	# A listener holds its binding. Nobody is meant to connect.
	job_start binary "$@" -l -s 127.0.0.1 -p $((10000 + $$ % 20000))
	job_follow binary remember_line 'listening on' ||
		fail "cannot hold the queues bound: $LAST_LINE"
	for kind in combined rx; do
		nic_save channels "$kind $count"
		nic_try ethtool -L "$NETIF" "$kind" "$LAST" &&
			fail "a bound queue could be taken away"
		[[ $OUTPUT == *"memory provider"* ]] && return 0
	done
	note "$NETIF refuses fewer channels for another reason: $OUTPUT"
}
