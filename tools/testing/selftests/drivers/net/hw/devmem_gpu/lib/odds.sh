# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # other files use what this one sets
#
# How many clean messages it takes to rule a fault out.

# odds_count CORRUPT MESSAGES [LEAST MOST]: set
#   ODDS_RATE   the low end of the 95% (Wilson) interval of that failure rate,
#               since the count may have been lucky
#   ODDS_COUNT  the messages that would show such a fault 999 times in 1000,
#               brought within the bounds
#   ODDS_MISS   the chance that so many are clean all the same
odds_count() {
	read -r ODDS_RATE ODDS_COUNT ODDS_MISS < <(LC_ALL=C awk -v k="$1" \
		-v n="$2" -v least="${3:-1}" -v most="$4" 'BEGIN {
		z = 1.96
		p = k + z * z / 2 - z * sqrt(k * (n - k) / n + z * z / 4)
		p /= n + z * z
		count = int(log(0.001) / log(1 - p)) + 1
		if (count < least)
			count = least
		if (most && count > most)
			count = most
		printf "%.15f %d %.15f\n", p, count, (1 - p) ^ count
	}')
}
