# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the binary says that this row will need.

PLAN_SUBTESTS=()
PLAN_NOTES=()
# FIRST-LAST, and PORT:QUEUE for each flow.
PLAN_QUEUES=
PLAN_RULES=()
PLAN_SKIP=
# The options that the plan was made for.
PLAN_OPTIONS=()

# Fails with the binary's status, and its words in $OUTPUT.
plan_make() {
	local command=("$NCDEVMEM_GPU" plan) key text status

	PLAN_OPTIONS=(--row "$ROW" --listen "${LOCAL_ADDR:-127.0.0.1}")
	if [[ $NETIF ]]; then
		PLAN_OPTIONS+=(--netif "$NETIF" ${PORT:+--port "$PORT"})
	else
		PLAN_OPTIONS+=(--port "${PORT:-0}")
	fi
	PLAN_OPTIONS+=("${QUEUE_OPTIONS[@]}")
	PLAN_OPTIONS+=(--name "$RUN_NAME" --timeout "$TIMEOUT" "${OPTIONS[@]}")
	[[ $VERB == soak ]] && command+=(--soak)
	[[ $RESULTS ]] && command+=(--results "$RESULTS")
	capture "${command[@]}" "${PLAN_OPTIONS[@]}"
	status=$?

	PLAN_SUBTESTS=() PLAN_NOTES=() PLAN_RULES=() PLAN_QUEUES='' PLAN_SKIP=''
	while read -r key text; do
		case $key in
		subtests) read -ra PLAN_SUBTESTS <<<"$text" ;;
		queues) PLAN_QUEUES=$text ;;
		steer) PLAN_RULES+=("${text/ /:}") ;;
		SKIP) PLAN_SKIP=$text ;;
		"#") PLAN_NOTES+=("$text") ;;
		esac
	done <<<"$OUTPUT"
	[[ $PLAN_SKIP ]] && status=0
	((status || ${#PLAN_SUBTESTS[@]})) || status=3
	return "$status"
}

# plan_refuse STATUS: there is no plan, so exit.
plan_refuse() {
	(($1 == 2)) && usage_error "${OUTPUT#ncdevmem_gpu plan: }"
	((${#PLAN_SUBTESTS[@]})) || PLAN_SUBTESTS=("$ROW")
	tap_begin "${PLAN_SUBTESTS[@]}"
	tap_finish fail "cannot plan the run: ${OUTPUT#subtests *$'\n'}"
}

plan_print_notes() {
	local text

	for text in "${PLAN_NOTES[@]}"; do
		note "$text"
	done
}

# Whatever somebody else's rule steers to a bound queue becomes unreadable to
# them. So the default shrinks to the longest run of queues that nobody uses.
plan_avoid_other_rules() {
	local first=${PLAN_QUEUES%-*} last=${PLAN_QUEUES#*-}
	local queue start=$first best='' longest=0 taken=''

	[[ $PLAN_QUEUES ]] || return 0
	for ((queue = first; queue <= last; queue++)); do
		if [[ " ${RULE_QUEUE[*]} " == *" $queue "* ]]; then
			taken=$queue
			start=$((queue + 1))
		elif ((queue - start + 1 > longest)); then
			longest=$((queue - start + 1))
			best=$start-$queue
		fi
	done
	[[ $taken ]] || return 0
	[[ $best && ${#QUEUE_OPTIONS[@]} == 0 ]] ||
		cannot_run "another ntuple rule steers to queue $taken;" \
			"delete it, or choose other --queues"
	note "another ntuple rule steers to queue $taken: using queues $best"
	QUEUE_OPTIONS=(--queues "$best")
	plan_make || fail "$OUTPUT"
	[[ -z $PLAN_SKIP ]] || cannot_run "$PLAN_SKIP"
}
