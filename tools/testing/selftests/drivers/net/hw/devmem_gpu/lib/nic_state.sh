# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reading $NETIF's settings, saving them, and putting them back.
#
# Each setting is appended to a journal before it changes. The journal is in
# /run, where only root writes, and which a reboot clears along with the NIC.

# What "ncdevmem_gpu nic-show" prints, and each feature that we may change.
declare -A NIC
# The destination port and the queue of each ntuple rule, by its ID.
declare -A RULE_PORT RULE_QUEUE
declare -A NIC_SAVED
# Set while we hold the lock.
NIC_JOURNAL=

nic_read_settings() {
	local key value

	capture "$NCDEVMEM_GPU" nic-show "$NETIF" || return 1
	while read -r key value; do
		NIC[$key]=$value
	done <<<"$OUTPUT"
}

# Sets NIC[feature] to on or off, and NIC[feature.note] to ethtool's remark.
nic_read_features() {
	local names state=': (on|off) ?(\[[a-z ]+\])?'

	capture ethtool -k "$NETIF" || return 1
	# As ethtool sets each, and as it shows it.
	for names in rx-gro-hw:rx-gro-hw rx-ntuple-filter:ntuple-filters; do
		[[ $OUTPUT =~ ${names#*:}$state ]] || continue
		NIC[${names%:*}]=${BASH_REMATCH[1]}
		NIC[${names%:*}.note]=${BASH_REMATCH[2]}
	done
}

nic_read_rules() {
	local line id

	RULE_PORT=() RULE_QUEUE=()
	capture ethtool -n "$NETIF" || return 1
	while read -r line; do
		case $line in
		"Filter: "*)
			id=${line##* }
			RULE_PORT[$id]=any
			;;
		"Dest port: "*" mask: 0x0")
			line=${line#Dest port: }
			RULE_PORT[$id]=${line%% *}
			;;
		"Action: Direct to queue "*)
			RULE_QUEUE[$id]=${line##* }
			;;
		esac
	done <<<"$OUTPUT"
}

# nic_journal [INTERFACE]: print its journal's path, or how each begins.
nic_journal() {
	local netns

	# A kernel without namespaces has only number 0.
	netns=$(stat -L -c %i /proc/self/ns/net 2>/dev/null)
	printf '/run/devmem_gpu.%s.%s' "${netns:-0}" "$1"
}

# nic_save KEY VALUE
nic_save() {
	[[ $DRY_RUN ]] || echo "$1 $2" >>"$NIC_JOURNAL" ||
		fail "cannot save $NETIF's settings in $NIC_JOURNAL"
}

# Locks the NIC, and puts right what a killed run left behind. Locking its
# folder in sysfs needs no file of ours.
nic_claim() {
	local journal

	nic_read_settings || fail "$OUTPUT"
	journal=$(nic_journal "$NETIF")
	if [[ $DRY_RUN ]]; then
		[[ -e $journal ]] &&
			note "$NETIF is in use, or awaits --restore"
		return 0
	fi
	take_lock "/sys/class/net/$NETIF" "$journal" ||
		fail "another run is using $NETIF; wait until it has ended"
	NIC_JOURNAL=$journal
	if [[ -e $journal ]]; then
		note "putting back what an earlier run left changed on $NETIF"
		nic_restore || {
			NIC_JOURNAL=
			fail "$NIC_RESTORE_ERROR"
		}
		nic_read_settings || fail "$OUTPUT"
	fi
	nic_save owner $$
	nic_save ifindex "${NIC[ifindex]}"
}

# The restore_ functions take the saved value, and leave an error in $OUTPUT.

# A rule's ID is known only once it exists, so ours are found by what they do.
restore_rules() {
	local id status=0 errors

	nic_read_rules || return 1
	for id in "${!RULE_QUEUE[@]}"; do
		[[ " ${NIC_SAVED[other-rules]} " != *" $id "* &&
		   " $1 " == *" ${RULE_PORT[$id]}:${RULE_QUEUE[$id]} "* ]] ||
			continue
		capture ethtool -N "$NETIF" delete "$id" ||
			status=1 errors=$OUTPUT
	done
	OUTPUT=$errors
	return "$status"
}

# ethtool fails if the device does not follow at once, so go by the reading.
restore_feature() {
	local error

	capture ethtool -K "$NETIF" "$1" "$2" && return 0
	error=$OUTPUT
	nic_read_features || return 1
	OUTPUT=$error
	[[ ${NIC[$1]} == "$2" || ${NIC[$1.note]} == "[requested $2]" ]]
}

restore_rx-gro-hw() {
	restore_feature rx-gro-hw "$1"
}

restore_rx-ntuple-filter() {
	local id

	nic_read_rules
	for id in "${!RULE_PORT[@]}"; do
		[[ " ${NIC_SAVED[other-rules]} " == *" $id "* ]] && continue
		note "leaving ntuple on: turning it off would delete rule $id"
		return 0
	done
	restore_feature rx-ntuple-filter "$1"
}

# A default table follows the number of channels, so it is tried first.
restore_rss() {
	capture ethtool -X "$NETIF" default && nic_read_settings &&
		[[ ${NIC[rss]} == "$1" ]] && return 0
	capture "$NCDEVMEM_GPU" nic-set "$NETIF" --rss "$1"
}

restore_hds-thresh() {
	capture "$NCDEVMEM_GPU" nic-set "$NETIF" --hds-thresh "$1"
}

# Not by ethtool: an old one may be why we are giving up.
set_split() {
	capture "$NCDEVMEM_GPU" nic-set "$NETIF" --split "$1"
}

# Some drivers report the split's state, not its setting. Unless we know that
# the setting was explicit, "auto" is right if it reads the same.
restore_split() {
	local setting=${NIC_SAVED[split-setting]}

	if [[ $setting == explicit ]]; then
		set_split "$1"
		return $?
	fi
	set_split auto
	nic_read_settings || return 1
	[[ ${NIC[split]} == "$1" ]] && return 0
	set_split "$1" || return 1
	# gve keeps its state when told "auto".
	[[ $setting != auto ]] || set_split auto
}

restore_fault() {
	capture "$SUITE/lib/sim.sh" fault "$1"
}

restore_channels() {
	nic_read_settings && [[ ${NIC[rx-queues]} == "${1#* }" ]] && return 0
	capture ethtool -L "$NETIF" "${1% *}" "${1#* }"
}

restore_relaxed-ordering() {
	capture setpci -s "$1" CAP_EXP+8.w=10:10
}

# Undoes the journal. Unbind first: the kernel refuses some of this otherwise.
# On failure, the journal stays for another try and $NIC_RESTORE_ERROR says why.
nic_restore() {
	local key value ifindex

	NIC_RESTORE_ERROR=
	[[ -e $NIC_JOURNAL ]] || return 0
	NIC_SAVED=()
	while read -r key value; do
		NIC_SAVED[$key]=$value
	done <"$NIC_JOURNAL"

	read -r ifindex 2>/dev/null <"/sys/class/net/$NETIF/ifindex"
	if [[ $ifindex != "${NIC_SAVED[ifindex]-$ifindex}" ]]; then
		note "the $NETIF that was changed is gone: nothing to put back"
		NIC_SAVED=()
	fi
	for key in channels relaxed-ordering rules rx-ntuple-filter rss \
		hds-thresh split rx-gro-hw fault; do
		[[ ${NIC_SAVED[$key]} ]] || continue
		"restore_$key" "${NIC_SAVED[$key]}" ||
			NIC_RESTORE_ERROR+="cannot put back $key: $OUTPUT; "
	done
	if [[ $NIC_RESTORE_ERROR ]]; then
		NIC_RESTORE_ERROR+="$NETIF is left changed: run again with"
		NIC_RESTORE_ERROR+=" --restore, or remove $NIC_JOURNAL"
		return 1
	fi
	rm -f "$NIC_JOURNAL"
}
