#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stands in for ncdevmem. The binary takes the same flags, but leaves the NIC
# alone: this adds the set-up, and undoes it. stdin and stdout are the binary's.

# We may be a link, or a copy that sits where ncdevmem did.
self=$0
[[ -L $self || $self != */* ]] && self=$(readlink -f "$self")
for LIB in "${self%/*}"{,/devmem_gpu}/lib "${NCDEVMEM_GPU%/*}/lib"; do
	[[ -e $LIB/nic_setup.sh ]] && break
done
# shellcheck source=lib/common.sh
source "$LIB/common.sh" || exit 1
# shellcheck source=lib/bind_checks.sh
source "$LIB/bind_checks.sh"
# shellcheck source=lib/env.sh
source "$LIB/env.sh"
# shellcheck source=lib/job.sh
source "$LIB/job.sh"
# shellcheck source=lib/nic_setup.sh
source "$LIB/nic_setup.sh"
# shellcheck source=lib/nic_state.sh
source "$LIB/nic_state.sh"

# As ncdevmem does.
USAGE_STATUS=1
declare -A FLAG
STATUS=1

print_help() {
	cat <<EOF
Usage: $PROGRAM -f INTERFACE [OPTION]...
Runs "ncdevmem_gpu nc", whose options follow. To listen (-l), or to test the
binding (no -s), it first sets up the split, RSS and steering, unless given -n.

Example:
  ./$PROGRAM -l -f eth0 -s 192.0.2.1 -p 5201 -v 7

EOF
	[[ ! -x $NCDEVMEM_GPU ]] || "$NCDEVMEM_GPU" nc --help
}

parse_flags() {
	local flag flags=:Llns:c:p:v:q:t:f:z:b:

	while (($#)); do
		[[ $1 == -h || $1 == --help ]] && print_help && exit
		if [[ $1 == -[!-]* ]]; then
			OPTIND=1
			while ((OPTIND == 1)) &&
				getopts "$flags" flag "$1" "$2"; do
				FLAG[$flag]=${OPTARG:-yes}
			done
			((OPTIND > 2 && $# > 1)) && shift
		fi
		shift
	done
}

# ncdevmem's defaults: the last queue to listen on, the upper half to test.
choose_queues() {
	local count=${NIC[rx-queues]}

	if [[ -z ${FLAG[t]}${FLAG[q]} ]]; then
		((count > 1)) || fail "$NETIF needs at least 2 queues"
		FLAG[t]=$((count / 2)) FLAG[q]=$((count / 2))
		[[ ${FLAG[l]} ]] && FLAG[t]=$((count - 1)) FLAG[q]=1
	fi
	[[ ${FLAG[t]} =~ ^[0-9]{1,4}$ && ${FLAG[q]} =~ ^[1-9][0-9]{0,3}$ ]] ||
		fail "-t and -q go together, and take a queue and a count"
	FIRST=$((10#${FLAG[t]}))
	LAST=$((FIRST + FLAG[q] - 1))
	((LAST < count)) || fail "-t and -q: $NETIF has only $count queues"
}

# With -c, ncdevmem expects the client to send from the same port.
steer() {
	local address=${FLAG[s]#::ffff:} port=${FLAG[p]}

	nic_setup_ntuple
	[[ ${FLAG[c]} ]] && nic_try_rule "$address" "$port" "$FIRST" \
		src-ip "${FLAG[c]#::ffff:}" src-port "$port" && return 0
	nic_try_rule "$address" "$port" "$FIRST" || fail "$NIC_COMMAND: $OUTPUT"
}

finish() {
	if job_started binary; then
		job_signal binary TERM
		job_await_exit binary "$PATIENCE" || job_signal binary KILL
	fi
	[[ -z $NIC_JOURNAL ]] || nic_restore ||
		PROBLEM+=${PROBLEM:+; }$NIC_RESTORE_ERROR
	[[ $PROBLEM ]] || exit "$STATUS"
	echo "$PROGRAM: $PROBLEM" >&2
	exit 1
} >&2

parse_flags "$@"
require_binary
NETIF=${FLAG[f]}
if [[ ${FLAG[n]} || -z $NETIF || (-z ${FLAG[l]} && ${FLAG[s]}${FLAG[c]}) ]]
then
	exec "$NCDEVMEM_GPU" nc "$@"
fi
env_check_interface NETIF
[[ -z ${FLAG[l]} || (${FLAG[s]} && ${FLAG[p]} =~ ^[1-9][0-9]{0,4}$) ]] ||
	usage_error "-l needs -s ADDRESS and -p PORT"

on_exit finish
{
	nic_require_tools
	nic_claim
	choose_queues
	nic_survey
	nic_setup_gro on
	nic_setup "$FIRST" "$LAST"
	[[ ${FLAG[l]} ]] && steer
} >&2

set -- "$NCDEVMEM_GPU" nc "$@" -t "$FIRST" -q "${FLAG[q]}"
# In the background, so that a signal ends the wait.
"${JOB_TETHER[@]}" "$@" &
JOB_PID[binary]=$!
heed_signals
wait $!
STATUS=$?
heed_signals
if ((STATUS == 0)) && [[ -z ${FLAG[l]} ]]; then
	check_bind_needs_split "$@"
	check_bound_queues_stay "$@"
fi >&2
