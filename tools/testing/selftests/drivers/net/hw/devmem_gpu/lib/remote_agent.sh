#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The far end of the ssh session: remote_agent.sh KIND BINARY_BYTES
# SCRIPT_BYTES SECONDS [SENDER_OPTION]...
#
# stdin brings the binary, sender.py, and later a line "PORT RUN_ID". When it
# closes, for whatever reason, the sender is killed and its folder removed.

if [ "$1" = --help ]; then
	echo "Usage: remote_agent.sh KIND BINARY_BYTES SCRIPT_BYTES SECONDS ..."
	echo "rx_*.sh run this on the sending host; it is of no use by hand."
	echo "Example: REMOTE_TYPE=ssh REMOTE_ARGS=root@peer ./rx_cuda.sh"
	exit
fi

kind=$1 binary_bytes=$2 script_bytes=$3 seconds=$4
shift 4

trap 'exit 1' HUP INT PIPE TERM
folder=$(mktemp -d "${TMPDIR:-/tmp}/devmem_gpu.XXXXXXXX") || exit
trap 'rm -rf "$folder"' EXIT

# One reader for both files: head may read ahead.
timeout "$seconds" head -c $((binary_bytes + script_bytes)) >"$folder/both" &&
	head -c "$binary_bytes" "$folder/both" >"$folder/ncdevmem_gpu" &&
	tail -c "$script_bytes" "$folder/both" >"$folder/sender.py" &&
	chmod +x "$folder/ncdevmem_gpu" || exit

if [ "$kind" != python ] &&
   "$folder/ncdevmem_gpu" send --help >/dev/null 2>&1; then
	echo "SENDER binary"
	set -- "$folder/ncdevmem_gpu" send "$@"
elif [ "$kind" != binary ] && command -v python3 >/dev/null; then
	echo "SENDER python"
	set -- python3 "$folder/sender.py" "$@"
else
	echo "SENDER none"
	exit
fi

# The deadline is for a connection that dies without a word.
start=$(timeout $((seconds * 10)) head -n 1)
[ -n "$start" ] || exit 0

"$@" --port "${start% *}" --run-id "${start#* }" </dev/null &
sender=$!
exec 3<&0
{
	read -r _ <&3
	kill -KILL "$sender"
} >/dev/null 2>&1 &
watcher=$!
trap 'kill -KILL $sender $watcher 2>/dev/null; rm -rf "$folder"' EXIT
wait "$sender"
status=$?
sender=
exit "$status"
