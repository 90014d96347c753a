#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Load, bind, send, disturb, kill and unload, on a kernel that checks memory
# and locking. slow_test.sh runs this in its guest.

# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

ROUNDS=${1:-200}
KMEMLEAK=/sys/kernel/debug/kmemleak

has_traffic()
{
	(($(<"/sys/class/net/$NETIF/statistics/rx_bytes") > $1))
}

# Each of these happens to a bound NIC in the middle of a message.
disturb()
{
	case $1 in
	0)
		;;
	1)
		expect ethtool -L "$NETIF" combined 10
		expect ethtool -L "$NETIF" combined 16
		run ethtool -L "$NETIF" combined 9
		expect test "$STATUS" != 0
		;;
	2)
		expect ip link set dev "$NETIF" down
		;;
	3)
		expect ip link set dev "$NETIF" down
		expect ip link set dev "$NETIF" up
		;;
	4)
		expect rmmod devmemsim
		;;
	esac
}

round()
{
	local number=$1 fault=$2 options=() receiver sender

	((number % 3)) || options=(--tx-provider udmabuf)
	expect lib/sim.sh up >/dev/null
	expect steer
	strike "$fault" "seed=$number"
	receive --sizes 1M --count 100000 --flows 2 --late-delay 1 \
		--capture none "${options[@]}"
	receiver=$PID
	spawn sender send
	sender=$PID

	await has_traffic 200000
	disturb $((number % 5))
	kill -KILL -- "-$receiver" "-$sender" 2>/dev/null
	await_exit "$receiver"
	await_exit "$sender"
	expect lib/sim.sh down
	rm -r "$SCRATCH/results"
}

survives_with_a_silent_log()
{
	local faults number

	expect test -e /proc/lockdep_stats -a -e "$KMEMLEAK"
	expect grep -qw kasan_report /proc/kallsyms
	mapfile -t faults < <(lib/sim.sh faults | grep -vx warn)
	expect lib/sim.sh down
	echo clear >"$KMEMLEAK"
	dmesg --clear

	for ((number = 0; number < ROUNDS; number++)); do
		round "$number" "${faults[number % ${#faults[@]}]}"
		((number % 20)) || note "round $number at $SECONDS s"
	done

	# kmemleak reports what is 5 s old and was unchanged in two scans.
	sleep 10
	echo scan >"$KMEMLEAK"
	echo scan >"$KMEMLEAK"
	run cat "$KMEMLEAK"
	expect_no_line .
	run dmesg --level emerg,alert,crit,err,warn
	expect_no_line .
	expect_line '^ debug_locks: +1$' /proc/lockdep_stats
}

run_tests survives_with_a_silent_log
