#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A --boot program that boots nothing. The "image" is a list of rules:
#	exit STATUS	end like that, without results
#	VERDICT N	every Nth message has it
#	die N		fail after N messages

declare -A every
while read -r rule number; do
	every[$rule]=$number
done <"$KERNEL/image"
[[ ! ${every[exit]} ]] || exit "${every[exit]}"

[[ $1 =~ \'--count\'\ \'([0-9]+)\' ]] || exit 2
count=${BASH_REMATCH[1]}
status=0
mkdir "$RESULTS/udmabuf"
exec >"$RESULTS/udmabuf/messages.csv"
echo message,verdict,size
for ((i = 1; i <= count; i++)); do
	verdict=clean
	for rule in "${!every[@]}"; do
		((i % every[$rule])) || verdict=$rule
	done
	[[ $verdict != die ]] || exit 1
	echo "$i,$verdict,1048576"
	[[ $verdict != clean ]] || continue
	status=1
	[[ $1 != *--stop-on-corrupt* ]] || break
done
exit "$status"
