# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Setting $NETIF up for devmem TCP. nic_state.sh undoes all of it.

# Empty for a row that also runs on a NIC without devmem support.
NIC_NEEDS_DEVMEM=yes
# Called with each command before it runs.
NIC_ANNOUNCE=note
NIC_OUR_RULES=
NIC_SPLIT_SET=

nic_require_tools() {
	local tool

	[[ $DRY_RUN ]] || ((EUID == 0)) ||
		cannot_run "setting $NETIF up needs root; use sudo"
	for tool in ethtool:ethtool flock:util-linux; do
		have "${tool%:*}" ||
			cannot_run "${tool%:*} is missing; install ${tool#*:}"
	done
}

# Reads all that the set-up depends on.
nic_survey() {
	nic_read_features || fail "ethtool -k $NETIF: $OUTPUT"
	# A NIC that cannot steer cannot list rules either.
	nic_read_rules || ! nic_can_steer ||
		[[ $OUTPUT == *"not supported"* ]] ||
		fail "ethtool -n $NETIF: $OUTPUT"
}

nic_can_steer() {
	[[ ${NIC[rx-ntuple-filter]} == on ||
	   ${NIC[rx-ntuple-filter.note]} != "[fixed]" ]]
}

# nic_try COMMAND...: change something, or print how in a dry run.
nic_try() {
	if [[ $DRY_RUN ]]; then
		show_command "$@"
		return 0
	fi
	quote "${1##*/}" "${@:2}"
	NIC_COMMAND=$QUOTED
	"$NIC_ANNOUNCE" "$NIC_COMMAND"
	capture "$@"
}

nic_change() {
	nic_try "$@" || fail "$NIC_COMMAND: $OUTPUT"
}

# nic_lacks CAUSE REMEDY: a skip for a devmem row, a note for a control.
nic_lacks() {
	[[ $NIC_NEEDS_DEVMEM ]] && cannot_run "$1; $2"
	note "$1; going on without it"
}

nic_lacks_support() {
	nic_lacks "$1" "use a NIC with devmem TCP (mlx5, bnxt, gve, fbnic)"
}

# nic_set_feature NAME on|off: fails if the NIC does not follow.
nic_set_feature() {
	local wanted=${NIC[$1]} answer

	[[ $wanted == "$2" ]] && return 0
	[[ ${NIC[$1.note]} =~ requested\ (on|off) ]] &&
		wanted=${BASH_REMATCH[1]}
	nic_save "$1" "$wanted"
	nic_try ethtool -K "$NETIF" "$1" "$2"
	[[ $DRY_RUN ]] && return 0
	answer=$OUTPUT
	nic_read_features || fail "ethtool -k $NETIF: $OUTPUT"
	[[ ${NIC[$1]} == "$2" ]] && return 0
	[[ ${NIC[$1.note]} == *requested* ]] ||
		fail "$NIC_COMMAND: ${answer:-it still reads ${NIC[$1]}}"
	return 1
}

# nic_setup_gro on|off. This comes first: mlx5 refuses the split without it.
nic_setup_gro() {
	local cause="the driver keeps rx-gro-hw ${NIC[rx-gro-hw]}"

	if [[ ${NIC[rx-gro-hw]} != on &&
	      ${NIC[rx-gro-hw.note]-[fixed]} == "[fixed]" ]]; then
		[[ $1 == on ]] || cannot_run "$NETIF has no rx-gro-hw to" \
			"turn off; drop --no-hw-gro"
		note "$NETIF has no rx-gro-hw: this run cannot test it"
	elif [[ $1 == off ]]; then
		if [[ ${NIC[rx-gro-hw.note]} == "[fixed]" ]] ||
		   ! nic_set_feature rx-gro-hw off; then
			cannot_run "$cause; drop --no-hw-gro"
		fi
	elif ! nic_set_feature rx-gro-hw on; then
		nic_lacks "$cause" "detach XDP, turn LRO and CQE compression \
off and rx-checksumming on"
	fi
}

# Learns whether an "on" or "off" was asked for or is the driver's own choice.
# The only way is to ask for "auto" and see whether that was a change.
nic_save_split() {
	nic_save split "${NIC[split]}"
	[[ $DRY_RUN || ${NIC[split]} == auto ]] && return 0
	if [[ ${NIC[bound-queues]} ]]; then
		# Somebody else's binding depends on it.
		nic_save split-setting explicit
	elif capture "$NCDEVMEM_GPU" nic-set "$NETIF" --ask-split; then
		nic_save split-setting "$OUTPUT"
	fi
}

nic_explain_split_failure() {
	local error="$NIC_COMMAND: $OUTPUT"

	case $OUTPUT in
	*XDP*)
		nic_lacks "$error" "detach it: ip link set dev $NETIF xdp off"
		;;
	*GRO* | *rx-gro-hw*)
		cannot_run "$error; this driver cannot split without rx-gro-hw"
		;;
	*"unknown parameter"* | *"bad command line"*)
		nic_lacks "this ethtool is too old to set tcp-data-split" \
			"install ethtool 6.7 or later"
		;;
	*"not supported"*)
		nic_lacks_support "$error"
		;;
	*)
		fail "$error"
		;;
	esac
}

# Always set: a split that reads "on" may be automatic, and bind refuses that.
nic_setup_split() {
	local thresh=${NIC[hds-thresh]}

	nic_save_split
	if ! nic_try ethtool -G "$NETIF" tcp-data-split on; then
		nic_explain_split_failure
		return 0
	fi
	# Even ethtool 6.14 does not know hds-thresh.
	if [[ $thresh != none && $thresh != 0 ]]; then
		nic_save hds-thresh "$thresh"
		nic_try "$NCDEVMEM_GPU" nic-set "$NETIF" --hds-thresh 0 ||
			nic_lacks "hds-thresh is $thresh and cannot be zeroed \
($OUTPUT)" "devmem needs every packet split: update the driver or firmware"
	fi
	NIC_SPLIT_SET=yes
}

# nic_rss_reaches FIRST LAST
nic_rss_reaches() {
	local queue

	for ((queue = $1; queue <= $2; queue++)); do
		[[ ,${NIC[rss]}, == *,$queue,* ]] && return 0
	done
	return 1
}

# nic_setup_rss FIRST LAST: keep all other traffic off these queues.
nic_setup_rss() {
	local above=$((NIC[rx-queues] - $2 - 1)) spread=(equal "$1")

	if [[ ${NIC[rss]} == none ]]; then
		nic_lacks_support "$NETIF has no RSS table"
		return 0
	fi
	nic_rss_reaches "$1" "$2" || return 0
	if (($1 == 0)); then
		((above > 0)) || cannot_run "queues $1-$2 leave none for" \
			"other traffic; bind fewer"
		spread=(start $(($2 + 1)) equal "$above")
	fi
	nic_save rss "${NIC[rss]}"
	nic_change ethtool -X "$NETIF" "${spread[@]}"
}

# nic_setup FIRST LAST: all but GRO and the rules, for these queues.
nic_setup() {
	local queue

	for queue in ${NIC[bound-queues]}; do
		((queue < $1 || queue > $2)) ||
			cannot_run "queue $queue of $NETIF is already bound;" \
				"end the program that holds it, or choose" \
				"other queues"
	done
	nic_setup_split
	nic_setup_rss "$1" "$2"
	[[ $DRY_RUN ]] && return 0

	nic_read_settings || fail "$OUTPUT"
	[[ -z $NIC_SPLIT_SET || ${NIC[split]} == on ]] ||
		fail "tcp-data-split was set, but reads ${NIC[split]}"
	[[ -z $NIC_NEEDS_DEVMEM || ${NIC[hds-thresh]} =~ ^(0|none)$ ]] ||
		fail "hds-thresh was zeroed, but reads ${NIC[hds-thresh]}"
	! nic_rss_reaches "$1" "$2" ||
		fail "RSS was set, but still reaches queues $1-$2"
}

# Fails, with a note, if a control has to run without steering.
nic_setup_ntuple() {
	if ! nic_can_steer; then
		nic_lacks_support "$NETIF has no ntuple filters"
		return 1
	fi
	nic_save other-rules "${!RULE_PORT[*]}"
	nic_set_feature rx-ntuple-filter on ||
		fail "the driver keeps ntuple filters off"
}

# nic_try_rule ADDRESS PORT QUEUE [MATCH...]
nic_try_rule() {
	local type=tcp4

	[[ $1 == *:* ]] && type=tcp6
	NIC_OUR_RULES+=" $2:$3"
	nic_save rules "$NIC_OUR_RULES"
	nic_try ethtool -N "$NETIF" flow-type "$type" "${@:4}" \
		dst-ip "$1" dst-port "$2" queue "$3"
}

# nic_steer ADDRESS PORT:QUEUE...
nic_steer() {
	local address=$1 rule id listed=

	shift
	for rule; do
		nic_try_rule "$address" "${rule%:*}" "${rule#*:}" ||
			fail "$NIC_COMMAND: $OUTPUT"
	done
	[[ $DRY_RUN ]] && return 0

	nic_read_rules || fail "ethtool -n $NETIF: $OUTPUT"
	for id in "${!RULE_QUEUE[@]}"; do
		listed+=" ${RULE_PORT[$id]}:${RULE_QUEUE[$id]} "
	done
	for rule; do
		[[ $listed == *" $rule "* ]] ||
			fail "a rule for port ${rule%:*} was added, but" \
				"$NETIF does not list it"
	done
}

# Clears Enable Relaxed Ordering, bit 4 of the NIC's Device Control register.
nic_relaxed_ordering_off() {
	local bus='bus-info: ([[:xdigit:]]{4,}:[[:xdigit:]:]{5}\.[0-7])' device

	capture ethtool -i "$NETIF" || fail "ethtool -i $NETIF: $OUTPUT"
	[[ $OUTPUT =~ $bus ]] ||
		cannot_run "$NETIF is not a PCI device and has no relaxed" \
			"ordering; drop --no-relaxed-ordering"
	device=${BASH_REMATCH[1]}
	[[ ! -e /sys/bus/pci/devices/$device/physfn ]] ||
		cannot_run "$NETIF is a virtual function; turn relaxed" \
			"ordering off on its physical function"
	have setpci || cannot_run "setpci is missing; install pciutils"
	nic_relaxed_ordering_is_on "$device" ||
		cannot_run "relaxed ordering is off already;" \
			"drop --no-relaxed-ordering"

	nic_save relaxed-ordering "$device"
	nic_change setpci -s "$device" CAP_EXP+8.w=0:10
	[[ $DRY_RUN ]] || ! nic_relaxed_ordering_is_on "$device" ||
		fail "relaxed ordering was turned off, but reads on"
}

nic_relaxed_ordering_is_on() {
	if ! capture setpci -s "$1" CAP_EXP+8.w ||
	   [[ ! $OUTPUT =~ ^[[:xdigit:]]{4}$ ]]; then
		fail "cannot read Device Control of $1: $OUTPUT"
	fi
	((0x$OUTPUT & 0x10))
}
