# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# How many messages it takes to call a commit clean, and what a sweep showed.

# messages_needed K/N: print the count, then the sum behind it. K/N may have
# been lucky, so reckon with the low end of its 95% (Wilson) interval.
messages_needed() {
	LC_ALL=C awk -v k="${1%/*}" -v n="${1#*/}" 'BEGIN {
		z = 1.96
		spread = z * sqrt(k * (n - k) / n + z * z / 4)
		p = (k + z * z / 2 - spread) / (n + z * z)
		needed = int(log(0.001) / log(1 - p)) + 1
		printf "%d ", needed
		printf "%d of %d failed on the corrupt commit, ", k, n
		printf "a rate of at least %.4g; miss chance ", p
		printf "(1 - %.4g)^%d = %.4g < 0.001\n", p, needed,
			(1 - p) ^ needed
	}'
}

# count_messages CSV: set
#   MESSAGES   that were judged
#   HITS       that show what we hunt, and FIRST_HIT, the first of them
#   OTHERS     that are corrupt in another way
#   WITNESSES  that are known not to show it; mixed and unknown could hide it
count_messages() {
	read -r MESSAGES HITS OTHERS WITNESSES FIRST_HIT < <(
		awk -F, -v hunted="$VERDICT" -v known=" $VERDICTS " '
		NR == 1 {
			for (i = 1; i <= NF; i++)
				column[$i] = i
			next
		}
		{ verdict = $column["verdict"] }
		verdict == "clean" { clean++ }
		!index(known, " " verdict " ") { next }
		hunted == "" || verdict == hunted {
			if (!hits++)
				first = clean + others + 1 " is " verdict
			next
		}
		{ others++ }
		verdict != "mixed" && verdict != "unknown" { named++ }
		END {
			print clean + hits + others, hits + 0, others + 0,
				clean + named, first
		}' "$1")
}

# sweep NAME COUNT [OPTION...]: run the row on the target, and count. Fails,
# with $TROUBLE, unless the row passed or found corruption.
sweep() {
	local status dir=$STEP/$1

	mkdir "$dir" || exit
	target_run "$dir" "./rx_${ROW/-/_}.sh" --sizes "$SIZE" --count "$2" \
		"${@:3}" "${ROW_OPTIONS[@]}" >"$dir.log" 2>&1
	status=$?

	MESSAGES=0 HITS=0 OTHERS=0 WITNESSES=0
	[[ ! -f $dir/$ROW/messages.csv ]] ||
		count_messages "$dir/$ROW/messages.csv"
	((HITS + OTHERS > 0 || (status == 0 && MESSAGES > 0))) && return
	case $status in
	1) TROUBLE="the row failed, but not by corruption" ;;
	4) TROUBLE="the row was skipped" ;;
	*) TROUBLE="the row did not run to its end (status $status)" ;;
	esac
	TROUBLE+="; see $dir.log"
	return 1
}
