# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Setting the NIC up, and getting it back as it was.
# shellcheck disable=SC2016 # shims expand their own variables

# All that a run could leave behind.
snapshot() {
	local option

	for option in -k -g -l -n -x; do
		ethtool "$option" "$NETIF"
	done 2>&1
	"$NCDEVMEM_GPU" nic-show "$NETIF" 2>&1
	echo /run/devmem_gpu* /run/netns/* /tmp/devmem_gpu* /sys/module/devmem*
}

remember_nic() {
	snapshot >"$SCRATCH/before"
}

expect_nic_unchanged() {
	snapshot >"$SCRATCH/after"
	diff "$SCRATCH/before" "$SCRATCH/after" | grep -vE '^. +[0-9]+: ' |
		cut -c -76 | sed 's/^/# /'
	expect cmp -s "$SCRATCH/before" "$SCRATCH/after"
}

# fresh_nic [DRIVER]: the default settings. A test that changes more than this
# puts right defers "sim.sh down".
fresh_nic() {
	[[ -d /sys/class/net/$NETIF ]] || expect lib/sim.sh up >/dev/null
	rm -f /run/devmem_gpu.*
	expect lib/sim.sh quirks "${1:-none}"
	expect ethtool -X "$NETIF" default
}

fault() {
	defer lib/sim.sh fault none
	expect lib/sim.sh fault "$@"
}

has_hds_thresh() {
	! "$NCDEVMEM_GPU" nic-show "$NETIF" | grep -q 'hds-thresh none'
}

# A NIC whose owner has opinions on everything that we change.
customise_nic() {
	fresh_nic
	{
		expect ethtool -K "$NETIF" rx-gro-hw off ntuple on
		expect ethtool -N "$NETIF" flow-type tcp4 dst-port 99 queue 3
		expect ethtool -X "$NETIF" weight 3 0 1 0 0 0 0 0 5 1 0 2
		expect ethtool -G "$NETIF" tcp-data-split off
	} >/dev/null
	if has_hds_thresh; then
		expect "$NCDEVMEM_GPU" nic-set "$NETIF" --hds-thresh 100
	fi
	remember_nic
}

sets_up_and_restores() {
	local row_commands

	customise_nic
	wrapper rx_udmabuf.sh
	expect_pass
	expect_line '^# \+ ethtool -X .* equal 8$'
	expect_line "^# \\+ ethtool -N .* dst-ip $LOCAL_V4 .* queue 8\$"
	expect_nic_unchanged
	row_commands=$(grep '^# + ' "$OUT")

	wrapper rx_tcp.sh
	expect_pass
	expect_eq "$(grep '^# + ' "$OUT")" "$row_commands" "the set-up"
	expect_nic_unchanged
}

changes_only_what_differs() {
	fresh_nic
	expect ethtool -K "$NETIF" rx-gro-hw on ntuple on
	expect ethtool -X "$NETIF" equal 4
	expect ethtool -G "$NETIF" tcp-data-split on
	remember_nic
	wrapper rx_udmabuf.sh -6
	expect_pass
	expect_count 2 '^# \+ '
	expect_line '^# \+ ethtool -G .* tcp-data-split on$'
	expect_line '^# \+ ethtool -N .* flow-type tcp6 '
	expect_nic_unchanged
}

# quirks DRIVER SPLIT
quirks() {
	local was=explicit

	fresh_nic "$1"
	[[ $1:$2 != mlx5:on ]] || expect ethtool -K "$NETIF" rx-gro-hw on
	expect ethtool -G "$NETIF" tcp-data-split "$2"
	remember_nic
	wrapper rx_udmabuf.sh
	expect_pass
	[[ $1 != fbnic ]] || expect_line '^# .* has no rx-gro-hw'
	expect_nic_unchanged

	# Only a kernel that stores the setting can tell "auto" from its state.
	[[ $(uname -r) == 6.12* ]] && return
	[[ $2 == auto ]] && was=auto
	expect_eq "$("$NCDEVMEM_GPU" nic-set "$NETIF" --ask-split)" "$was" \
		"the split's setting"
}

# A table that was the default follows the number of channels.
default_rss_stays_default() {
	fresh_nic
	wrapper rx_udmabuf.sh
	expect_pass
	defer lib/sim.sh down
	expect ethtool -L "$NETIF" combined 4
}

restores_after_corruption() {
	customise_nic
	FAULT=late-padding wrapper rx_udmabuf.sh --sizes 256K,512K
	expect_tap 1 '^not ok [12] udmabuf.[0-9]+K$'
	expect_nic_unchanged
	run lib/sim.sh fault
	expect_line ^none
}

restores_on() {
	customise_nic
	spawn_wrapper rx_udmabuf.sh
	# As a terminal and the runner's timeout do: to the whole group.
	kill "-$1" -- "-$PID"
	await_exit
	expect_tap 1 '^not ok [12] .* # '
	expect group_is_gone
	expect_nic_unchanged
}

restores_under_the_runners_timeout() {
	customise_nic
	run timeout --foreground 15 timeout 15 ./rx_udmabuf.sh \
		--results "$SCRATCH/results" "${ENDLESS[@]}"
	expect_status 124
	await_line '^# Totals: pass:0 fail:2 '
	expect_nic_unchanged
}

restores_when_nobody_listens() {
	customise_nic
	./rx_udmabuf.sh --results "$SCRATCH/results" "${SMALL[@]}" 2>&1 |
		grep -q 'ethtool -X'
	expect_nic_unchanged
}

# Every call of ethtool up to the last of the set-up fails in its turn: before
# it has any effect, or after.
restores_when_a_step_fails() {
	local effect=: call calls

	[[ $1 == after ]] && effect='"$real" "$@"'
	customise_nic
	export COUNTER=$SCRATCH/calls FAILING=0
	shim ethtool 'echo "$*" >>"$COUNTER"; mapfile calls <"$COUNTER"
		((${#calls[@]} == FAILING)) &&
		{ '"$effect"'; echo boom; exit 1; }'
	wrapper rx_udmabuf.sh
	calls=$(grep -n -m 1 flow-type "$COUNTER")
	for ((call = 1; call <= ${calls%%:*} + 1; call++)); do
		: >"$COUNTER"
		FAILING=$call wrapper rx_udmabuf.sh
		# A feature that reads back right is right.
		if [[ $1 != after || $(sed -n "${call}p" "$COUNTER") != -K* ]]
		then
			expect_failure boom
		fi
		expect_nic_unchanged
	done
}

# ignored OPTION: ethtool reports success, but nothing has changed.
ignored() {
	customise_nic
	shim ethtool "[[ \$1 == $1 ]] && exit 0"
	wrapper rx_udmabuf.sh
	expect_failure "(reads|still reaches|does not list)"
	expect_nic_unchanged
}

# after_sigkill --restore|--restore-without-netif|next-run
after_sigkill() {
	customise_nic
	spawn_wrapper rx_udmabuf.sh
	local first=$PID

	wrapper rx_tcp.sh
	expect_failure "another run is using $NETIF"
	run ./rx_tcp.sh --restore
	expect_status 1
	expect kill -KILL "$first"
	await_exit "$first"
	expect_not diff -q <(snapshot) "$SCRATCH/before" >/dev/null

	if [[ $1 == --restore ]]; then
		run ./rx_udmabuf.sh --restore
		expect_status 0
	elif [[ $1 == --restore-without-netif ]]; then
		run without_netif ./rx_tcp.sh --restore
		expect_status 0
	else
		wrapper rx_udmabuf.sh
		expect_pass
	fi
	expect_line 'putting back what an earlier run left'
	expect group_is_gone
	expect_nic_unchanged
}

# The rule exists, and nobody has seen its ID.
killed_while_adding_the_rule() {
	customise_nic
	shim ethtool '[[ $3 == flow-type ]] &&
		{ "$real" "$@"; kill -KILL "$(<"$VICTIM")"; exit; }'
	VICTIM=$SCRATCH/pid run bash -c 'echo $$ >"$VICTIM"; exec "$@"' - \
		./rx_udmabuf.sh --results "$SCRATCH/results" 2>/dev/null
	expect_status 137
	run ./rx_udmabuf.sh --restore
	expect_status 0
	expect_nic_unchanged
}

failed_restore_fails_the_run() {
	customise_nic
	shim ethtool '[[ $3 == delete && $BROKEN ]] && echo boom && exit 1'
	BROKEN=yes wrapper rx_udmabuf.sh
	expect_status 1
	expect_line '^not ok 2 .*cannot put back rules: boom.*--restore'
	run ./rx_udmabuf.sh --restore
	expect_status 0
	expect_nic_unchanged
}

keeps_a_rule_added_meanwhile() {
	fresh_nic
	expect ethtool -K "$NETIF" ntuple off
	spawn_wrapper rx_udmabuf.sh
	expect ethtool -N "$NETIF" flow-type tcp4 dst-port 99 queue 3 >/dev/null
	kill "$PID"
	await_exit
	run ethtool -n "$NETIF"
	expect_count 1 'Dest port: '
	expect_line 'Dest port: 99 '
}

avoids_a_queue_that_others_use() {
	customise_nic
	expect ethtool -N "$NETIF" flow-type tcp4 dst-port 98 queue 9 >/dev/null
	remember_nic
	wrapper rx_udmabuf.sh --queues 8-15
	expect_skip 'another ntuple rule steers to queue 9'
	wrapper rx_udmabuf.sh
	expect_pass
	expect_line 'using queues 10-15'
	expect_nic_unchanged
}

dry_run_changes_nothing() {
	customise_nic
	wrapper rx_udmabuf.sh --dry-run
	expect_status 0
	expect_count 4 '^ethtool -[KGXN] '
	expect_line 'ncdevmem_gpu recv '
	expect_line '^ip netns exec .* send '
	expect_nic_unchanged
	expect test ! -e "$SCRATCH/results"
}

not_disruptive() {
	customise_nic
	DISRUPTIVE=False wrapper rx_udmabuf.sh
	expect_skip 'set DISRUPTIVE=yes'
	expect_no_line '^# \+ '
}

old_ethtool() {
	customise_nic
	shim ethtool '[[ $3 == tcp-data-split ]] &&
		echo "ethtool (-G): unknown parameter \"$3\"" && exit 1'
	wrapper rx_udmabuf.sh
	expect_skip 'too old .* install ethtool 6.7'
	expect_nic_unchanged
	wrapper rx_tcp.sh
	expect_pass
	expect_line '^# .*too old .*going on without it'
	expect_nic_unchanged
}

stubborn_hds_thresh() {
	customise_nic
	has_hds_thresh || skip "this kernel has no hds-thresh"
	expect lib/sim.sh fail hds-thresh
	wrapper rx_udmabuf.sh
	expect_skip 'hds-thresh is 100 and cannot be zeroed .*update the'
	expect_nic_unchanged
}

queue_already_bound() {
	fresh_nic
	expect ethtool -K "$NETIF" rx-gro-hw on
	expect ethtool -G "$NETIF" tcp-data-split on
	spawn holder "$NCDEVMEM_GPU" -l -f "$NETIF" -s "$LOCAL_V4" -p 99 \
		-t 9 -q 1
	await_line 'listening on'
	remember_nic
	wrapper rx_udmabuf.sh
	expect_skip 'queue 9 .* is already bound; end the program'
	expect_nic_unchanged
	wrapper rx_udmabuf.sh --queues 12-15
	expect_pass
	expect_nic_unchanged
}

mlx5_cannot_split_without_gro() {
	fresh_nic mlx5
	remember_nic
	wrapper rx_udmabuf.sh --no-hw-gro
	expect_skip 'cannot split without rx-gro-hw'
	expect_nic_unchanged
}

wrong_interface() {
	fresh_nic
	NETIF=lo wrapper rx_tcp.sh
	expect_failure "goes through $NETIF, not lo"
}

link_goes_down() {
	customise_nic
	spawn_wrapper rx_udmabuf.sh --timeout 5
	defer lib/sim.sh down
	expect ip link set dev "$NETIF" down
	await_exit
	expect_failure ''
	wrapper rx_udmabuf.sh
	expect_failure "$NETIF is down"
	expect ip link set dev "$NETIF" up
	expect_nic_unchanged
}

names_stay_text() {
	local name='a;`id>x`$(ls)' namespace="it's \$(touch ran) *"

	fresh_nic
	defer ip link set dev "$name" name "$NETIF"
	expect ip link set dev "$NETIF" name "$name"
	defer rm "/run/netns/$namespace"
	expect ln -s "$REMOTE_ARGS" "/run/netns/$namespace"
	NETIF=$name REMOTE_ARGS=$namespace wrapper rx_udmabuf.sh
	expect_pass
	expect test ! -e x -a ! -e ran
}

# The register is a file here: the software NIC is not a PCI device.
relaxed_ordering_comes_back() {
	fresh_nic
	wrapper rx_udmabuf.sh --no-relaxed-ordering
	expect_skip 'is not a PCI device'

	export REGISTER=$SCRATCH/register
	echo 2930 >"$REGISTER"
	shim ethtool '[[ $1 == -i ]] && echo "bus-info: 0000:ff:00.0" && exit'
	shim setpci 'mapfile -t old <"$REGISTER"
		[[ $3 =~ =(.*):(.*) ]] || { echo "${old[-1]}"; exit; }
		set -- "0x${old[-1]}" "0x${BASH_REMATCH[1]}" \
			"0x${BASH_REMATCH[2]}"
		printf "%04x\n" $(($1 & ~$3 | $2 & $3)) >>"$REGISTER"; exit'
	wrapper rx_udmabuf.sh --no-relaxed-ordering
	expect_pass
	expect_eq "$(xargs <"$REGISTER")" "2930 2920 2930"
}

without_netif() {
	env -u NETIF -u REMOTE_TYPE -u REMOTE_ARGS -u LOCAL_V4 -u LOCAL_V6 \
		-u REMOTE_V4 -u REMOTE_V6 "$@"
}

brings_its_own_nic() {
	expect lib/sim.sh down
	remember_nic
	run without_netif ./rx_udmabuf.sh "${SMALL[@]}" --results "$SCRATCH/r"
	expect_pass
	expect_line 'using the software NIC'
	expect_nic_unchanged
}

removes_its_own_nic_after_sigkill() {
	expect lib/sim.sh down
	remember_nic
	NETIF='' spawn_wrapper rx_udmabuf.sh
	kill -KILL "$PID"
	await_exit
	run without_netif ./rx_udmabuf.sh --restore
	expect_status 0
	expect_nic_unchanged
}

xdp_attached() {
	customise_nic
	spawn holder "$BUILD/tests/nic/hold" xdp "$NETIF"
	await_line READY
	remember_nic
	wrapper rx_udmabuf.sh
	expect_line 'XDP.*xdp(generic)? off'
	expect_no_line '^ok [12] [^#]*$'
	expect_nic_unchanged
}

driver_refuses() {
	customise_nic
	expect lib/sim.sh fail "$1" "${2:-0}"
	wrapper rx_udmabuf.sh
	expect_failure 'Input/output error'
	expect_nic_unchanged
}
