# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # other files use what this one sets
#
# The sender: on loopback, in a namespace, or on another host by ssh.

# auto, binary or python
SENDER_KIND=auto
SENDER_OPTIONS=()
# Whether it has reached the receiver, and the last thing that it said.
SENDER_GREETED=
SENDER_LAST_WORDS=

SSH=(ssh -T -o BatchMode=yes -o LogLevel=ERROR)

sender_uses_ssh() {
	[[ $NETIF && $REMOTE_TYPE == ssh ]]
}

sender_line() {
	case $LINE in
	READY*) SENDER_GREETED=yes ;;
	DONE* | "") ;;
	*)
		SENDER_LAST_WORDS=${LINE#'# '}
		note "sender: $SENDER_LAST_WORDS"
		;;
	esac
}

# See remote_agent.sh for what goes down the lifeline.
sender_open_session() {
	local files=("$NCDEVMEM_GPU" "$SUITE/sender.py") sizes input

	have ssh || cannot_run "ssh is missing; install the OpenSSH client"
	capture stat -L -c %s -- "${files[@]}" || fail "$OUTPUT"
	mapfile -t sizes <<<"$OUTPUT"
	quote sh -c "$(<"$SUITE/lib/remote_agent.sh")" remote_agent.sh \
		"$SENDER_KIND" "${sizes[@]}" "$PATIENCE" "${SENDER_OPTIONS[@]}"

	make_pipe
	input=$PIPE_READ
	JOB_LIFELINE=$PIPE_WRITE
	JOB_INPUT=$input job_start sender "${SSH[@]}" -- "$REMOTE_ARGS" \
		"$QUOTED"
	exec {input}<&-
	cat -- "${files[@]}" 1>&"$JOB_LIFELINE" 2>/dev/null &
}

sender_deploy() {
	sender_open_session
	job_follow sender sender_line '^SENDER '
	case $? in
	1)
		fail "cannot deploy the sender to $REMOTE_ARGS:" \
			"${SENDER_LAST_WORDS:-ssh ended}; it must be" \
			"reachable by ssh without a password"
		;;
	2)
		job_signal sender KILL
		job_end sender sender_line
		fail "waited $PATIENCE s for $REMOTE_ARGS to take the sender"
		;;
	esac
	case ${LINE#SENDER } in
	binary) ;;
	python)
		[[ $SENDER_KIND == python ]] ||
			note "$REMOTE_ARGS cannot run our binary;" \
				"sending with sender.py"
		;;
	*)
		cannot_run "$REMOTE_ARGS cannot run the sender; install" \
			"python3 there, and leave --sender at auto"
		;;
	esac
}

# All that can go wrong with the remote before the NIC is touched.
sender_prepare() {
	SENDER_OPTIONS+=(--connect "$LOCAL_ADDR" --source "$REMOTE_ADDR")
	if sender_uses_ssh; then
		[[ $DRY_RUN ]] || sender_deploy
		return 0
	fi
	[[ $SENDER_KIND != python ]] || have python3 ||
		cannot_run "python3 is missing; install it, or drop --sender"
	[[ -z $NETIF || -e /var/run/netns/$REMOTE_ARGS ]] ||
		fail "REMOTE_ARGS: there is no namespace '$REMOTE_ARGS'"
}

# sender_start PORT RUN_ID
sender_start() {
	local command=("$NCDEVMEM_GPU" send)

	[[ $SENDER_KIND == python ]] && command=(python3 "$SUITE/sender.py")
	command+=("${SENDER_OPTIONS[@]}" --port "$1" --run-id "$2")
	if sender_uses_ssh; then
		command=("${SSH[@]}" -- "$REMOTE_ARGS" "${command[@]##*/}")
	elif [[ $NETIF ]]; then
		command=(ip netns exec "$REMOTE_ARGS" "${command[@]}")
	fi

	if [[ $DRY_RUN ]]; then
		show_command "${command[@]}"
	elif sender_uses_ssh; then
		# In a subshell, which takes the SIGPIPE if ssh has gone.
		(echo "$1 $2" >&"$JOB_LIFELINE") 2>/dev/null
	else
		job_start sender "${command[@]}"
	fi
}

# Passes on what the sender has said so far, without waiting.
sender_poll() {
	local budget=100

	while ((budget--)) && read -r -t 0 -u "${JOB_FD[sender]}" &&
		job_read sender 1; do
		sender_line
	done
}

# sender_end [now]: wait for the sender, or end it. Fails if it does not go.
sender_end() {
	job_started sender || return 0
	if [[ $1 ]] && sender_uses_ssh; then
		exec {JOB_LIFELINE}>&-
		JOB_LIFELINE=
	elif [[ $1 ]]; then
		job_signal sender KILL
	fi
	job_end sender sender_line
} 2>/dev/null
